"""The `autograde` command. Each command imports what it needs, so that `--help` is instant."""

import os
import sys

import typer

from autograde.cli import author, cycle, learner, overview
from autograde.errors import UserError

app = typer.Typer(
    help="A machine-learning exercise book and its autograder.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for group in (learner, cycle, overview, author):
    app.add_typer(group.app)


def main() -> None:
    # Cases are tiny and work is shared out by process, so BLAS threads would only compete.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):  # a console or pipe on Windows may lack ✓
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        app(prog_name="autograde")
    except (UserError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(1)
