"""An instructor's other commands: the class, its deadlines, and the demo."""

import contextlib
import os
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograde.cli import cycle
from autograde.cli.common import AnyLab, Lab, counted, here, print_list, print_table, working_on
from autograde.errors import UserError

if TYPE_CHECKING:
    from autograde.grading.layout import Course

app = typer.Typer()
PANEL = "See and manage the class"


def _update_penalties(course: "Course", lab: str) -> None:
    """For nbgrader's own commands, which read the penalty that is stored."""
    from autograde.course.standings import standings

    standings(course, lab, skip_fingerprints=True)


@app.command(rich_help_panel=PANEL)
def status(lab: AnyLab = None) -> None:
    """Show each lab's stage and next command; for one lab, who has not submitted."""
    from autograde.course.status import stages

    course = here()
    found = stages(course, [course.find_lab(lab)] if lab else course.labs())
    rows = [
        [
            s.lab,
            s.stage,
            f"{s.submitted} of {s.submitted + len(s.missing)}" if s.submitted or s.missing else "",
            f"{s.due:%Y-%m-%d %H:%M %Z}" if s.due else "",
            s.next_step,
        ]
        for s in found
    ]
    print_table(["lab", "stage", "submitted", "due", "next"], rows)
    if lab:
        print_list("Not submitted", found[0].missing)


@app.command(rich_help_panel=PANEL)
def report(
    lab: Lab, output: Annotated[Path | None, typer.Option(help="Default: reports/LAB.html")] = None
) -> None:
    """Write one page on how the class did."""
    from autograde.course.report import write_report

    with working_on(lab) as (course, lab):
        output = output or course.root / "reports" / f"{lab}.html"
        write_report(course, lab, output)
    print(f"Wrote {output}.")


@app.command(rich_help_panel=PANEL)
def roster(
    file: Annotated[Path, typer.Argument(help="A CSV file with ids, names or e-mail addresses.")],
    lab: Annotated[str, typer.Option(help="The lab that its `extension` column is for.")] = "",
) -> None:
    """Add or update students from a spreadsheet."""
    from autograde.course.platforms.roster import import_roster
    from autograde.grading.store import course_lock

    course = here()
    with course_lock(course):
        done = import_roster(course, file, lab and course.find_lab(lab))
        if done.extensions:
            _update_penalties(course, course.find_lab(lab))
    print(f"{counted(done.students, 'student')}, {done.new} of them new.")
    print_list("Extensions", done.extensions)
    print_list("Please check", done.doubts)


@app.command(rich_help_panel=PANEL)
def merge(
    old: Annotated[str, typer.Argument(help="The id that goes.")],
    into: Annotated[str, typer.Argument(help="The student who stays: an id, name or address.")],
) -> None:
    """Join two records of one student, with their work, marks and extensions."""
    from autograde.course.platforms.people import People
    from autograde.grading.store import course_lock

    course = here()
    with course_lock(course):
        people = People(course)
        submitters = {student for lab in course.labs() for student in course.submitters(lab)}
        old, into = people.named(old, submitters), people.named(into, submitters)
        if old == into:
            raise UserError(f"Both of those are {into} already.")
        people.merge(old, into)
    print(f"{into} now has the work of {old}.")


@app.command(rich_help_panel=PANEL)
def deadline(
    lab: Lab,
    due: Annotated[str, typer.Argument(help='Such as "2027-03-01 23:59".')] = "",
    zone: Annotated[str, typer.Option(help="Such as Europe/Zurich. Default: this machine's.")] = "",
    penalty: Annotated[
        float | None, typer.Option(min=0, max=100, help="Percent off for each day begun.")
    ] = None,
    grace: Annotated[float | None, typer.Option(min=0, help="Minutes that cost nothing.")] = None,
) -> None:
    """Set or show a lab's due date and late policy."""
    from autograde.course import dates, lateness
    from autograde.course.edition import registered

    with working_on(lab) as (course, lab):
        old = lateness.policy_of(course, lab)
        policy = lateness.Policy(
            old.percent_a_day if penalty is None else penalty,
            old.grace_minutes if grace is None else grace,
            dates.zone_name(zone or old.zone),
        )
        moment = dates.read_date(due, policy.zone) if due else None
        registered(course, lab)
        lateness.set_policy(course, lab, policy, moment)
        stored = registered(course, lab).due
        _update_penalties(course, lab)
    print(f"{lab} is due {dates.spelled(stored, policy.zone)}." if stored else "No due date.")
    print(
        f"Each day begun after that costs {policy.percent_a_day:g}% of the score, "
        f"with {policy.grace_minutes:g} minutes of grace."
    )


@app.command(rich_help_panel=PANEL)
def extend(
    lab: Lab,
    student: Annotated[str, typer.Argument(help="An id, a name or an e-mail address.")],
    until: Annotated[str, typer.Argument(help="The student's own due date.")],
) -> None:
    """Give a student more time, before or after grading."""
    from autograde.course import dates, lateness
    from autograde.course.edition import registered
    from autograde.course.platforms.people import People

    with working_on(lab) as (course, lab):
        zone = dates.zone_name(lateness.policy_of(course, lab).zone)
        moment, entry = dates.read_date(until, zone), registered(course, lab)
        student = People(course).named(student, course.submitters(lab))
        lateness.extend(course, lab, entry, {student: moment})
        _update_penalties(course, lab)
    print(f"{student} has until {dates.spelled(lateness.naive_utc(moment), zone)}.")


@app.command(rich_help_panel=cycle.PANEL)
def gradescope(
    lab: Lab,
    output: Annotated[Path | None, typer.Option(help="Default: LAB-autograder.zip")] = None,
) -> None:
    """Write a Gradescope autograder for a lab. It holds the solutions."""
    from autograde.course.gradescope import write_autograder

    with working_on(lab) as (course, lab):
        output = output or Path(f"{lab}-autograder.zip")
        points = write_autograder(course, lab, output)
    print(f"Wrote {output}. On Gradescope, set the autograder's points to {points:g}.")


@app.command(rich_help_panel=cycle.PANEL)
def demo(
    folder: Annotated[Path | None, typer.Argument(help="Default: a new temporary folder.")] = None,
) -> None:
    """Run the whole cycle on a generated class."""
    from autograde.course import exchange
    from autograde.course.demo import submit_generated_class
    from autograde.course.init import init
    from autograde.course.standings import standings
    from autograde.grading.runner.sandbox import why_unavailable

    if not hasattr(os, "fork"):
        raise UserError("Grading needs Linux or macOS; on Windows, run the demo in WSL.")
    folder = (folder or Path(tempfile.mkdtemp(prefix="book-demo-"))).resolve()
    course = init(folder / "course")
    lab = course.labs()[0]
    with contextlib.chdir(course.root):
        cycle.release(lab)
        submit_generated_class(course, lab, folder / "students")
        exchange.collect(course, lab)
        print(f"Collected the work of {len(course.submitters(lab))} generated students.")
        if reason := why_unavailable():
            print(f"No sandbox here ({reason}). This class runs only the book's own code.")
        cycle.grade(lab, sandbox=not reason)
        rows = [
            [
                s.student,
                s.status,
                "" if s.score is None else f"{s.score:g} / {s.max_score:g}",
                "; ".join(s.notes),
            ]
            for s in standings(course, lab)
        ]
        print()
        print_table(["student", "status", "score", "notes"], rows)
        print()
        cycle.feedback(lab)
        report(lab)
        cycle.export(lab, output=course.root / "grades.csv")
    print(f"Wrote {course.root / 'grades.csv'}.")
