"""Decide which student each bundle of a download belongs to."""

from collections import Counter
from typing import Any

from autograde.course.platforms.layouts import Bundle
from autograde.course.platforms.people import People, join, name_fields, slug
from autograde.course.platforms.sheet import plain
from autograde.course.platforms.worksheet import Worksheet


def find_owners(
    people: People,
    bundles: list[Bundle],
    worksheet: Worksheet | None,
    imports: dict[str, Any],
    doubts: list[str],
) -> dict[str, Bundle]:
    """Each bundle's student, in the bundles' order. Two bundles never share one."""
    again = {(known["platform"], known["name"], known["id"]): s for s, known in imports.items()}
    namesakes = Counter(plain(bundle.name) for bundle in bundles)
    owners: dict[str, Bundle] = {}
    for bundle in bundles:
        rows = worksheet.rows_for(bundle.name, bundle.id) if worksheet else []
        email = rows[0][worksheet.email] if worksheet and len(rows) == 1 else ""
        lms = bundle.id if bundle.platform == "canvas" and bundle.name else ""
        if worksheet and not rows:
            doubts.append(f"{bundle.name} ({bundle.id}) is not in the worksheet")
        typed = bundle.name if bundle.platform == "folder" else ""
        sure = people.find(id=typed and slug(typed), email=email or typed, lms=lms)
        found = sure or people.find(email=email, lms=lms, name=bundle.name)
        # Under blind marking, everyone has the same name and no identity to keep.
        blind = not bundle.name or plain(bundle.name) == "participant"
        unsure = not sure and (len(found) > 1 or namesakes[plain(bundle.name)] > 1)
        student = again.get((bundle.platform, bundle.name, bundle.id), "")
        if student and email and len(sure) == 1 and student not in {*sure, *people.on_roster}:
            doubts.append(join(people, student, min(sure)))
            student = student if student in people.details else min(sure)
        if not student and len(found) == 1 and not unsure and not blind:
            (student,) = found
            # In one Moodle assignment, a name with another participant's number is a namesake.
            other = imports.get(student, {}).get("id", bundle.id) != bundle.id
            if bundle.platform == "moodle" and other and not sure:
                student, unsure = "", True
        if not student or student in owners:
            apart = lms or blind or (unsure and not email)
            wanted = email.split("@")[0] or (f"{bundle.name} {bundle.id}" if apart else bundle.name)
            student = people.unused(typed or wanted.lower())
            if unsure and not blind and (found or not (email or lms)):
                doubts.append(f"{student}: several students have this name; kept apart")
            elif people.on_roster:
                doubts.append(
                    f"{student}: not on the roster; if they are, run `autograde merge {student} ID`"
                )
        named = (
            {}
            if blind or typed or people.details.get(student, {}).get("first_name")
            else name_fields(bundle.name)
        )
        people.note(student, email=email, lms_user_id=lms, **named)
        owners[student] = bundle
    people.save()
    return owners
