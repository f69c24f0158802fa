"""Recognise a student again, whichever file names them."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

from autograde.course.nbgrader_calls import create_gradebook
from autograde.course.platforms.merging import merge_records, refuse_clashes
from autograde.course.platforms.sheet import plain
from autograde.errors import UserError
from autograde.grading.gradebook import Gradebook
from autograde.grading.layout import Course
from autograde.grading.store import Store

FIELDS = ("first_name", "last_name", "email", "lms_user_id")


def slug(text: str) -> str:
    """An id that is safe as a folder's name, and for nbgrader."""
    letters = "".join(
        c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c)
    )
    cleaned = re.sub(r"[^\w.@-]+", "-", unicodedata.normalize("NFC", letters))
    return cleaned.strip(".-@")[:60] or "student"


def name_fields(name: str) -> dict[str, str]:
    last, comma, first = name.partition(",")
    if not comma:
        first, _, last = name.rpartition(" ")
    return {"first_name": first.strip(), "last_name": last.strip()}


class People:
    def __init__(self, course: Course) -> None:
        self._course = course
        self.details: dict[str, dict[str, str]] = {}
        self._index: dict[tuple[str, str], set[str]] = defaultdict(set)
        for student, row in Gradebook(course).students().items():
            self.note(student, **{field: getattr(row, field) or "" for field in FIELDS})
        # A student who came in by a download keeps that id, and answers to the roster's too.
        self.on_roster: dict[str, str] = Store(course).get("roster")
        for student, listed_as in self.on_roster.items():
            self._index["id", listed_as.casefold()].add(student)
        self._aliases: dict[str, list[list[str]]] = Store(course).get("aliases")
        for student, keys in self._aliases.items():
            for kind, value in keys:
                self._index[kind, value].add(student)

    def note(self, student: str, **details: str) -> None:
        known = self.details.setdefault(student, {})
        known.update({field: value for field, value in details.items() if value})
        first, last = known.get("first_name", ""), known.get("last_name", "")
        keys = [
            ("id", student.casefold()),
            ("email", known.get("email", "").casefold()),
            ("lms", known.get("lms_user_id", "")),
            ("name", plain(first + last)),
            ("name", plain(last + first)),  # Canvas runs the two together
        ]
        for key in keys:
            self._index[key].add(student)

    def having(self, kind: str, value: str) -> set[str]:
        words = value.split()
        # A name may have the family name, of any number of words, first or last.
        rotations = (plain("".join(words[i:] + words[:i])) for i in range(len(words)))
        keys = filter(None, rotations if kind == "name" else [value.casefold()])
        return set().union(*(self._index.get((kind, key), ()) for key in keys))

    def find(self, *, id: str = "", email: str = "", lms: str = "", name: str = "") -> set[str]:
        """Those who match the surest thing given. A namesake with another address or id is out."""
        for kind, value in (("lms", lms), ("id", id), ("email", email)):
            if found := self.having(kind, value):
                return found
        given = {"email": email.casefold(), "lms_user_id": lms}
        return {
            student
            for student in self.having("name", name)
            if not any(value and self.details[student].get(f) for f, value in given.items())
        }

    def with_login(self, login: str, name: str) -> set[str]:
        """An id that was made up from a name or an address may be someone else's login."""
        return {
            student
            for student in self.having("id", slug(login))
            if not self.details[student].get("lms_user_id")
            and (
                self.on_roster.get(student)
                or not self.details[student].get("last_name")
                or student in self.having("name", name)
            )
        }

    def merge(self, old: str, into: str) -> None:
        """Give all that `old` has to `into`, who from now on answers to the old names too."""
        refuse_clashes(self._course, old, into)
        self.note(into, **{**self.details.get(old, {}), **self.details.get(into, {})})
        self.save()
        merge_records(self._course, old, into)
        keys = [key for key, students in self._index.items() if old in students]
        for key in keys:
            self._index[key] = self._index[key] - {old} | {into}
        self._aliases[into] = [*self._aliases.get(into, ()), *map(list, keys)]
        self._aliases[old] = []
        Store(self._course).put("aliases", "", {s: self._aliases[s] for s in (old, into)})
        self.details.pop(old, None)
        self.on_roster = Store(self._course).get("roster")

    def unused(self, wanted: str) -> str:
        student, number = slug(wanted), 1
        while self.having("id", student):
            number += 1
            student = f"{slug(wanted)}-{number}"
        return student

    def named(self, typed: str, submitters: Iterable[str]) -> str:
        found = {typed} & {*submitters, *self.details}
        found = found or self.having("id", typed) or self.having("email", typed)
        found = found or self.having("name", typed)
        if len(found) != 1:
            advice = (
                f"use one of the ids {', '.join(sorted(found))}" if found else "check the roster"
            )
            raise UserError(f"{len(found) or 'No'} students match “{typed}”; {advice}.")
        return found.pop()

    def save(self) -> None:
        if not Gradebook(self._course).exists:
            create_gradebook(self._course)
        Gradebook(self._course).add_students(self.details)


def join(people: People, old: str, into: str) -> str:
    """Merge two records that a sheet shows to be one student, and say how it went."""
    try:
        people.merge(old, into)
    except UserError as error:
        return f"{old} is {into}, but they were not joined: {error}"
    return f"{old} is {into}, who now has the work of both"
