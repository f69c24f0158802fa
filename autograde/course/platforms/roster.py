"""The class list, from a spreadsheet."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from autograde.course import dates, lateness
from autograde.course.edition import registered
from autograde.course.platforms.people import People, join, name_fields, slug
from autograde.course.platforms.sheet import Row, Sheet, plain, read_sheet
from autograde.errors import UserError
from autograde.grading.layout import Course
from autograde.grading.store import Store

HEADINGS = {
    "id": "SIS Login ID, username, login, login id, student id, id, user id, student number, "
    "ID number, SIS User ID, matriculation number, Matrikelnummer, sciper",
    "name": "name, full name, student name, student",
    "first_name": "first name, given name, forename, first, Vorname, prénom, nombre",
    "last_name": "last name, surname, family name, last, Nachname, nom, nom de famille, apellidos",
    "email": "email, email address, mail, E-Mail-Adresse, courriel, adresse de courriel, correo",
    "lms_user_id": "lms user id, canvas id, canvas user id",
    "extension": "extension, extension until, extended until, extended to, due, due date, deadline",
}
NOT_STUDENTS = {"pointspossible", "studenttest", "teststudent"}


@dataclass
class Imported:
    students: int = 0
    new: int = 0
    extensions: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)


def import_roster(course: Course, path: Path, lab: str = "") -> Imported:
    """Nothing is saved unless the whole file can be read."""
    known = {
        plain(h) for kind, text in HEADINGS.items() for h in text.split(",") if kind != "extension"
    }
    what = "roster (with a heading such as id, name or email)"
    sheet = read_sheet(path, what, lambda row, _: any(plain(cell) in known for cell in row))
    columns = {kind: sheet.column(*text.split(",")) for kind, text in HEADINGS.items()}
    if sheet.column("SIS Login ID", "SIS User ID") is not None:  # Canvas's own gradebook
        columns["lms_user_id"] = sheet.column("ID")
    if columns["first_name"] is not None and columns["last_name"] is None:
        columns["last_name"] = columns["name"]
    people, done = People(course), Imported()
    before, enrolled = set(people.details), {s for s, listed in people.on_roster.items() if listed}
    rows: dict[str, Row] = {}
    listed: dict[str, str] = {}
    for row in sheet.rows:
        cells = {kind: row[column] for kind, column in columns.items()}
        named = {kind: cells[kind] for kind in ("first_name", "last_name")}
        named = named if any(named.values()) else name_fields(cells["name"])
        name = " ".join(named.values()).strip()
        if plain(name) in NOT_STUDENTS:
            continue
        is_footer = sum(map(bool, row.cells)) == 1 and sum(map(bool, sheet.header.cells)) > 2
        if not plain(cells["id"] + cells["email"] + name) or (
            is_footer and " " in "".join(row.cells)
        ):
            done.doubts.append(f"row {row.line} names no student, and was left out")
            continue
        given = cells["id"] and slug(cells["id"])
        known_as = people.having("lms", cells["lms_user_id"])
        twins = (people.with_login(given, name) if given else set()) - rows.keys()
        if len(known_as) == len(twins) == 1 and not people.on_roster.get(min(known_as)):
            done.doubts.append(join(people, known_as.pop(), twins.pop()))
        found = people.find(id=given, email=cells["email"], lms=cells["lms_user_id"], name=name)
        if given and not people.having("id", given):  # a new id is a new person, if one had an id
            found -= {
                *rows,
                *(s for s in enrolled if s not in people.having("email", cells["email"])),
            }
        student = found.pop() if len(found) == 1 else ""
        if student in rows:
            if [plain(c) for c in rows[student].cells] == [plain(c) for c in row.cells]:
                done.doubts.append(f"row {row.line} repeats row {rows[student].line}")
                continue
            raise UserError(
                f"Rows {rows[student].line} and {row.line} of {path} are both {student}; "
                "give each student an id of their own."
            )
        student = student or people.unused(
            given or cells["email"].split("@")[0].lower() or name.lower()
        )
        people.note(student, email=cells["email"], lms_user_id=cells["lms_user_id"], **named)
        rows[student], listed[student] = row, given or people.on_roster.get(student, "")
    if not rows:
        raise UserError(f"{path} has a header but no students.")

    own_dates = {s: row for s, row in rows.items() if row[columns["extension"]].strip("-–")}
    if own_dates and not lab:
        done.doubts.append("the column of dates was not used; pass --lab LAB to grant extensions")
    elif own_dates:
        entry, zone = registered(course, lab), dates.zone_name(lateness.policy_of(course, lab).zone)
        until = _extensions(sheet, own_dates, columns["extension"], zone)
        lateness.extend(course, lab, entry, until)
        done.extensions = [
            f"{s}: {dates.spelled(lateness.naive_utc(t), zone)}" for s, t in until.items()
        ]
    people.save()
    Store(course).put("roster", "", listed)
    done.students, done.new = len(rows), len(set(rows) - before)
    return done


def _extensions(
    sheet: Sheet, rows: dict[str, Row], column: int | None, zone: str
) -> dict[str, datetime]:
    day_first = dates.day_comes_first([row[column] for row in rows.values()])
    until = {}
    for student, row in rows.items():
        try:
            until[student] = dates.read_date(row[column], zone, day_first)
        except UserError as error:
            raise UserError(f"Row {row.line} of {sheet.path}: {error}") from None
    return until
