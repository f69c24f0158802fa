"""An instructor's cycle, from a new course to exported grades."""

import enum
import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograde.cli.common import AnyLab, Lab, counted, here, print_list, print_table, working_on
from autograde.errors import UserError
from autograde.files import write_whole

if TYPE_CHECKING:
    from autograde.course.grade import Graded

app = typer.Typer()
PANEL = "Run a course"
Sheet = Annotated[
    Path | None, typer.Option(help="The sheet that you downloaded from the platform.")
]
MAX_LISTED = 40


class Format(enum.StrEnum):
    csv = "csv"
    json = "json"
    canvas = "canvas"
    moodle = "moodle"


@app.command(rich_help_panel=PANEL)
def init(
    folder: Annotated[Path, typer.Argument(help="A new folder.")],
    exchange: Annotated[Path | None, typer.Option(help="Default: beside the course.")] = None,
) -> None:
    """Make a private course that holds the book and has its own secret seed."""
    from autograde.course import init as making

    course = making.init(folder, exchange)
    print(f"Made the course {course.root}. In that folder, run `autograde status`.")
    print("Students who share this machine need these lines in ~/.jupyter/nbgrader_config.py:")
    print(making.student_config(course), end="")


@app.command(rich_help_panel=PANEL)
def release(
    lab: Lab,
    zip_file: Annotated[
        Path | None, typer.Option("--zip", help="Write a hand-out here, not to the exchange.")
    ] = None,
    reveal: Annotated[
        bool, typer.Option("--reveal", help="Even if it shows an ungraded lab's answer.")
    ] = False,
) -> None:
    """Build and register a lab, draw its hidden cases, and hand it out."""
    from autograde.course import exchange, handout

    with working_on(lab) as (course, lab):
        print_list("This lab shows earlier answers", exchange.prepare_release(course, lab, reveal))
        if zip_file:
            handout.write_handout(course, lab, zip_file)
        else:
            exchange.release(course, lab)
        exchange.mark_stage(course, lab, "released")
    print(f"Released {lab} to {zip_file or course.exchange}.")


@app.command(rich_help_panel=PANEL)
def collect(
    lab: Lab,
    source: Annotated[
        Path | None, typer.Option("--from", help="A Canvas or Moodle zip, a folder or a notebook.")
    ] = None,
    sheet: Annotated[
        Path | None, typer.Option(help="Moodle's grading worksheet, for times and addresses.")
    ] = None,
) -> None:
    """Take in submissions, from nbgrader's exchange or from a download."""
    from autograde.course import exchange

    with working_on(lab) as (course, lab):
        if source:
            from autograde.course.platforms.importing import import_submissions

            done = import_submissions(course, lab, source, sheet)
            print(f"{done.new} new, {done.replaced} replaced, {done.unchanged} unchanged.")
            print_list("Not matched to a student, and kept in unmatched/", done.unmatched)
            print_list("Please check", done.doubts)
            changed = bool(done.new or done.replaced)
        else:
            print_list("nbgrader warns", exchange.collect(course, lab))
            changed = True
        if changed:
            exchange.mark_stage(course, lab, "collected")
    print(f"{lab} has {counted(len(course.submitters(lab)), 'submission')}.")


def _with_progress(graded: "Graded", total: int) -> "Graded":
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    # No refresh thread: the workers are forked while this runs.
    with Progress(*columns, console=Console(stderr=True), auto_refresh=False) as progress:
        task = progress.add_task("Grading", total=total)
        for done, item in enumerate(graded):
            progress.update(task, advance=1, refresh=done % max(1, total // 200) == 0)
            yield item


@app.command(rich_help_panel=PANEL)
def grade(
    lab: Lab,
    workers: Annotated[int | None, typer.Option(min=1, help="Default: one a core.")] = None,
    run_all: Annotated[
        bool, typer.Option("--run-all", help="Also run every cell, for the marker's figures.")
    ] = False,
    force: Annotated[bool, typer.Option("--force", help="Regrade unchanged work too.")] = False,
    sandbox: Annotated[bool, typer.Option(help="Confine the students' code.")] = True,
) -> None:
    """Grade what is new or changed, on all cores, in a sandbox."""
    from autograde.course import grade as grading
    from autograde.course.standings import standings

    with working_on(lab) as (course, lab):
        if not course.submitters(lab):
            raise UserError(f"{lab} has no submissions; run `autograde collect {lab}` first.")
        graded = grading.grade(
            course,
            lab,
            workers=workers,
            run_all=run_all,
            sandbox=sandbox,
            force=force,
            track=_with_progress,
        )
        everyone = standings(course, lab, skip_fingerprints=True)
    statuses = Counter(standing.status for standing in everyone)
    print(f"Graded {graded}; {len(course.submitters(lab)) - graded} unchanged.")
    print(", ".join(f"{count} {status}" for status, count in statuses.most_common()) + ".")
    if waiting := sum(bool(standing.unmarked) for standing in everyone):
        print(f"Written answers of {counted(waiting, 'student')} wait in formgrader.")
    if looks := [[s.student, s.status, "; ".join(s.concerns)] for s in everyone if s.concerns]:
        print()
        print_table(["needs a look", "status", "why"], looks[:MAX_LISTED])
        if len(looks) > MAX_LISTED:
            print(f"and {len(looks) - MAX_LISTED} more: see `autograde report {lab}`.")
    if statuses["error"]:
        raise typer.Exit(1)


@app.command(rich_help_panel=PANEL)
def feedback(
    lab: Lab,
    zip_file: Annotated[
        Path | None, typer.Option("--zip", help="Pack the pages for upload to the platform.")
    ] = None,
    send: Annotated[bool, typer.Option(help="Put the pages in nbgrader's exchange.")] = True,
) -> None:
    """Write each student's feedback page, and give it back."""
    from autograde.course import exchange
    from autograde.course.feedback import write_feedback

    with working_on(lab) as (course, lab):
        written, skipped = write_feedback(course, lab)
        print(f"Wrote {counted(len(written), 'page')}: {course.folder('feedback', '*', lab)}")
        print_list(f"No page until `autograde grade {lab}` has run", skipped)
        if waiting := sum(bool(standing.unmarked) for standing in written):
            print(f"{waiting} of them say that written answers are not marked yet.")
        if zip_file:
            from autograde.course.platforms.feedback_zip import write_feedback_zip

            write_feedback_zip(course, lab, [standing.student for standing in written], zip_file)
            print(f"Packed them in {zip_file}.")
        elif send and (sent := exchange.release_feedback(course, lab)):
            print(f"{counted(sent, 'student')} can fetch theirs from the exchange.")
        exchange.mark_stage(course, lab, "feedback")


@app.command(rich_help_panel=PANEL)
def export(
    lab: AnyLab = None,
    format: Annotated[Format, typer.Option(case_sensitive=False)] = Format.csv,
    output: Annotated[Path | None, typer.Option(help="Default: standard output.")] = None,
    sheet: Sheet = None,
    column: Annotated[str, typer.Option(help="The heading of the column to fill.")] = "",
) -> None:
    """Write the grades, or fill them into a Canvas or Moodle sheet."""
    from autograde.course.export import as_csv, as_json
    from autograde.course.standings import standings
    from autograde.grading.gradebook import Gradebook

    course = here()
    if output and output.suffix.lower() in (".xlsx", ".xls", ".ods"):
        raise UserError(f"The export is text; name it {output.stem}.csv, which spreadsheets open.")
    labs = [course.find_lab(lab)] if lab else Gradebook(course).labs()
    if format in (Format.csv, Format.json):
        if sheet:
            raise UserError("--sheet goes with --format canvas or --format moodle.")
        everyone = [standing for name in labs for standing in standings(course, name)]
        text = as_json(everyone) if format == Format.json else as_csv(everyone)
        content = text.encode(errors="replace")
    else:
        from autograde.course.platforms.filling import fill_sheet

        if not (lab and sheet):
            raise UserError(
                f"Name the lab and the sheet that you downloaded: `autograde export LAB --format "
                f"{format} --sheet FILE`."
            )
        filled = fill_sheet(course, labs[0], format, sheet, column)
        content = filled.content
        print(filled.summary, file=sys.stderr)
        print_list("Left as they were", filled.left, error=True)
    if output:
        write_whole(output, content)
    else:
        sys.stdout.buffer.write(content)
