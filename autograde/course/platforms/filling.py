"""Fill a lab's grades into the sheet that the instructor downloaded, and change nothing else."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from autograde.course.platforms.people import People
from autograde.course.platforms.sheet import Row, Sheet, plain, read_sheet
from autograde.course.platforms.worksheet import number, read_worksheet
from autograde.course.standings import Standing, standings
from autograde.errors import UserError
from autograde.grading.layout import Course
from autograde.grading.store import Store


@dataclass(frozen=True)
class Filled:
    content: bytes
    summary: str
    left: list[str]


@dataclass(frozen=True)
class Target:
    """Each student's row, with their id in the course where one was found."""

    sheet: Sheet
    column: int
    maximum: str
    rows: list[tuple[Row, str, str | None]]


def fill_sheet(course: Course, lab: str, platform: str, path: Path, heading: str) -> Filled:
    everyone = {standing.student: standing for standing in standings(course, lab)}
    target = (_canvas if platform == "canvas" else _moodle)(course, lab, path, heading)
    maximum, values, left = number(target.maximum), {}, []
    if maximum is None and (target.maximum or platform == "moodle"):
        raise UserError(
            f"The maximum grade in {path} reads “{target.maximum}”, which is no number of points; "
            "set the assignment to be graded in points and download the sheet again."
        )
    ours = next((standing.max_score for standing in everyone.values()), 0)
    scale = maximum / ours if maximum and ours else 1
    for row, name, student in target.rows:
        standing = everyone.get(student or "")
        if row[target.column].upper() == "EX":
            left.append(f"{name}: excused")
        elif standing is None or standing.status != "graded":
            left.append(f"{name}: {_why_not(standing)}")
        else:
            score = (standing.score or 0) * scale
            if platform == "moodle" and maximum:  # Moodle skips a grade above its maximum
                score = min(score, maximum)
            values[row.line] = f"{score:.2f}".replace(".", "," if "," in target.maximum else ".")
    placed = {student for _, _, student in target.rows}
    left += [
        f"{student}: has work here, but no row in the sheet"
        for student, standing in everyone.items()
        if student not in placed and standing.status != "missing"
    ]
    summary = f"Filled {len(values)} grades into “{target.sheet.header[target.column]}”"
    summary += f", scaled from {ours:g} to its {maximum:g} points." if scale != 1 else "."
    return Filled(target.sheet.with_cells(target.column, values), summary, left)


def _why_not(standing: Standing | None) -> str:
    if standing is None:
        return "no submission matches this row"
    waiting = ["written answers are not marked yet"] if standing.unmarked else []
    return "; ".join(standing.concerns + waiting) or "no submission"


def _chosen_column(sheet: Sheet, heading: str) -> int:
    titles = [plain(re.sub(r"\(\d+\)$", "", cell)) for cell in sheet.header.cells]
    column = sheet.column(heading)
    if column is None and titles.count(plain(heading)) != 1:
        raise UserError(f"{sheet.path} has no single column called “{heading}”.")
    return titles.index(plain(heading)) if column is None else column


def _canvas(course: Course, lab: str, path: Path, heading: str) -> Target:
    sheet = read_sheet(
        path,
        "Canvas gradebook (with Student and ID)",
        lambda row, _: {"student", "id"} <= {*map(plain, row)},
    )
    column = _chosen_column(sheet, heading) if heading else _canvas_column(sheet, lab)
    name, lms = sheet.column("Student"), sheet.column("ID")
    logins = [sheet.column("SIS Login ID"), sheet.column("SIS User ID")]
    maximum = next((r[column] for r in sheet.rows if plain(r[name]) == "pointspossible"), "")
    people = People(course)
    students = [row for row in sheet.rows if row[lms]]
    names = Counter(plain(row[name]) for row in students)
    rows = []
    for row in students:
        found = people.having("lms", row[lms])
        for login in filter(None, (row[column] for column in logins)):
            found = found or people.having("email", login) or people.with_login(login, row[name])
        if not found and names[plain(row[name])] == 1:
            found = people.find(lms=row[lms], name=row[name])
        rows.append((row, row[name], found.pop() if len(found) == 1 else None))
    claims = Counter(student for _, _, student in rows)
    return Target(
        sheet, column, maximum, [(r, n, s if claims[s] == 1 else None) for r, n, s in rows]
    )


def _canvas_column(sheet: Sheet, lab: str) -> int:
    """Canvas would make a new assignment of an unknown column, so one is never added."""
    titles = {
        i: m[1]
        for i, cell in enumerate(sheet.header.cells)
        if (m := re.fullmatch(r"(.*)\(\d+\)", cell))
    }
    digits, _, topic = lab.partition("-") if lab[0].isdigit() else ("", "", lab)
    tests = (
        lambda title: plain(title) == plain(lab),
        lambda title: (
            topic and re.fullmatch(rf"(lab)?0*({digits.lstrip('0')})?{plain(topic)}", plain(title))
        ),
        lambda title: digits and re.match(rf"(?i)lab\W*0*{digits.lstrip('0')}\W*$", title),
    )
    for fits in tests:
        if len(found := [i for i, title in titles.items() if fits(title)]) == 1:
            return found[0]
    choices = ", ".join(f"“{title.strip()}”" for title in titles.values()) or "no assignments"
    raise UserError(f"Say with --column which column of {sheet.path} is {lab}; it has {choices}.")


def _moodle(course: Course, lab: str, path: Path, heading: str) -> Target:
    worksheet, people = read_worksheet(path), People(course)
    sheet, email = worksheet.sheet, worksheet.email
    column = _chosen_column(sheet, heading) if heading else worksheet.grade
    if column is None:
        raise UserError(f"Say with --column which column of {path} is for the grade.")
    imports = {
        s: k for s, k in Store(course).get("import", lab).items() if k["platform"] == "moodle"
    }
    owners = {
        row.line: student
        for student, known in imports.items()
        for row in worksheet.rows_for(known["name"], known["id"])
    }
    if imports and not owners:
        raise UserError(f"{path} has none of the participants of {lab}; is it another lab's sheet?")
    names = Counter(plain(row[worksheet.identifier + 1]) for row in worksheet.rows.values())
    rows = []
    for row in worksheet.rows.values():
        name = row[worksheet.identifier + 1]
        found = people.find(email=row[email], name=name if names[plain(name)] == 1 else "")
        found -= imports.keys()
        student = owners.get(row.line) or (found.pop() if len(found) == 1 else None)
        rows.append((row, f"{row[worksheet.identifier]} {name}", student))
    return Target(sheet, column, rows[0][0][worksheet.maximum], rows)
