"""A learner's commands."""

from pathlib import Path
from typing import Annotated

import typer

from autograde.cli.common import counted, print_table
from autograde.files import lab_number

app = typer.Typer()
PANEL = "Study"
WORKSPACE = Path("workspace")
Workspace = Annotated[Path | None, typer.Argument(help="Your folder; ./workspace when left out.")]


def _workspace(folder: Path | None) -> Path:
    from autograde.study.contents import PLAN_FILE
    from autograde.study.workspace import CONTENTS_FILE

    inside = (p for p in (Path.cwd(), Path.cwd().parent) if (p / CONTENTS_FILE).exists())
    return (folder or next((p for p in inside if (p / PLAN_FILE).exists()), WORKSPACE)).resolve()


@app.command(rich_help_panel=PANEL)
def study(
    folder: Workspace = None,
    update: Annotated[
        bool, typer.Option("--update", help="Take this edition, or mend notebooks; keeps a backup.")
    ] = False,
    launch: Annotated[bool, typer.Option(help="Open JupyterLab afterwards.")] = True,
    browser: Annotated[bool, typer.Option(help="Open a browser, or just print the link.")] = True,
    port: Annotated[int | None, typer.Option(help="JupyterLab's port.")] = None,
) -> None:
    """Copy the book to a workspace, never over your work, and open it in JupyterLab."""
    from autograde.files import book_root
    from autograde.study.workspace import fill_workspace

    workspace = _workspace(folder)
    if update:
        from autograde.update import update_workspace

        print(*update_workspace(book_root(), workspace) or ["Nothing needed updating."], sep="\n")
    elif outdated := fill_workspace(book_root(), workspace):
        print(f"{counted(len(outdated), 'lab')} can be updated: `autograde study --update`.")
    print(f"Your workspace is {workspace}.", flush=True)
    if launch:
        from autograde.study.launch import launch as open_jupyterlab

        options = ["--no-browser"] * (not browser) + [f"--port={port}"] * bool(port)
        raise typer.Exit(open_jupyterlab(workspace, options))


@app.command(rich_help_panel=PANEL)
def progress(folder: Workspace = None) -> None:
    """Show how far you are in each lab, and where to go on."""
    from autograde.study.contents import next_lab, parts, read_entries

    workspace = _workspace(folder)
    entries = read_entries(workspace)
    rows = []
    for title, part in parts(workspace, entries).items():
        rows.append([title.upper()])
        for entry in part:
            needs = ", ".join(map(lab_number, entry.needs))
            rows.append([f"{entry.number:>3}. {entry.title}", entry.progress, entry.time, needs])
    print_table(["lab", "passed", "time", "needs"], rows)
    upcoming = next_lab(entries)
    print(f"\nNext: {upcoming.name}. {upcoming.question}" if upcoming else "\nAll done.")


@app.command(rich_help_panel=PANEL)
def check(notebook: Annotated[Path, typer.Argument(help="A lab's notebook.")]) -> None:
    """Run the visible checks on a saved notebook, as the grader will read it."""
    from autograde.checking.panel import result_panel
    from autograde.cli.common import printable
    from autograde.grading.self_check import check_notebook
    from autograde.study.records import save_progress

    marked, notes = check_notebook(notebook)
    if notebook.stem == notebook.resolve().parent.name:  # the lab itself, and not a copy
        save_progress(notebook.parent, {name: m.result.state for name, m in marked.items()})
    for exercise in marked.values():
        print(printable(result_panel(exercise.result).text()))
    for note in notes:
        print(printable(f"Note: {note}"))
    passed = sum(exercise.share == 1 for exercise in marked.values())
    print(f"{passed} of {counted(len(marked), 'exercise')} pass.")
    raise typer.Exit(passed < len(marked))
