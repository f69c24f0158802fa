"""Take in a download from a learning platform, or a folder of work."""

import contextlib
import os
import shutil
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from autograde.course import dates, lateness
from autograde.course.edition import registered
from autograde.course.loading import load_templates
from autograde.course.platforms.layouts import Bundle, sort_files
from autograde.course.platforms.owners import find_owners
from autograde.course.platforms.people import People
from autograde.course.platforms.worksheet import Worksheet, read_worksheet
from autograde.errors import UserError
from autograde.files import write_whole
from autograde.grading.intake.choose import OtherLab, choose
from autograde.grading.intake.folder import (
    MAX_UNPACKED_BYTES,
    TIMESTAMP_FILE,
    File,
    fingerprint,
    members,
    walk,
    within_limits,
)
from autograde.grading.intake.reading import Unreadable
from autograde.grading.intake.template import Template
from autograde.grading.layout import Course
from autograde.grading.store import Store
from autograde.grading.timestamps import timestamp_text

MAX_DOWNLOAD_FILES = 200_000
MAX_DOWNLOAD_BYTES = 50 * 2**30
SAMPLE = 12


@dataclass
class Collected:
    new: int = 0
    replaced: int = 0
    unchanged: int = 0
    unmatched: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)


def import_submissions(course: Course, lab: str, source: Path, sheet: Path | None) -> Collected:
    entry, store, done = registered(course, lab), Store(course), Collected()
    worksheet = read_worksheet(sheet) if sheet else None
    with _opened(source) as files:
        people = People(course)
        bundles, unmatched = sort_files(
            files, lab, course.labs(), lambda name: people.find(id=name, email=name, name=name)
        )
        if not bundles:
            raise UserError(
                f"No file in {source} can be told to be a student's; name each notebook or "
                "folder after its student."
            )
        if _is_another_labs(bundles, load_templates(course, lab, entry)):
            raise UserError(
                f"The notebooks in {source} are not those of {lab}, so nothing was collected; "
                "check which download this is."
            )
        times = _times(course, lab, bundles, worksheet)
        owners = find_owners(people, bundles, worksheet, store.get("import", lab), done.doubts)
        imports = store.get("import", lab)  # finding the owners may have joined two records
        refused = {}
        try:
            for (student, bundle), time in zip(owners.items(), times):
                known = imports.setdefault(student, {"versions": []})
                refused[student] = _take(course, lab, student, bundle, time, known, done)
                done.doubts += [f"{student}: {note}" for note in refused[student]]
        finally:
            store.put(
                "import", lab, {s: known for s, known in imports.items() if known["versions"]}
            )
            store.put("refused", lab, refused)
        for file in unmatched:
            problems = _write(course.root / "unmatched" / lab, [file])
            done.unmatched.append(problems[0] if problems else file.name)
    if entry.due and not worksheet and bundles[0].platform == "moodle":
        done.doubts.append("Moodle's zip has no times, so nobody is late; add --sheet WORKSHEET")
    return done


@contextlib.contextmanager
def _opened(source: Path) -> Iterator[list[File]]:
    with contextlib.ExitStack() as stack:
        try:
            if source.is_dir():
                found = walk(source.resolve())
            elif source.suffix.lower() == ".ipynb":
                facts = source.stat()
                found = iter([File(source.name, facts.st_size, facts.st_mtime, source.read_bytes)])
            else:
                found = members(stack.enter_context(zipfile.ZipFile(source)))
        except FileNotFoundError:
            raise UserError(f"There is no file or folder {source}.") from None
        except zipfile.BadZipFile:
            raise UserError(
                f"{source} is not a folder, a notebook or a whole zip file; download it again."
            ) from None
        files = [file for file, _ in zip(found, range(MAX_DOWNLOAD_FILES + 1))]
        if len(files) > MAX_DOWNLOAD_FILES or sum(f.size for f in files) > MAX_DOWNLOAD_BYTES:
            raise UserError(
                f"{source} holds more than {MAX_DOWNLOAD_FILES:,} files or "
                f"{MAX_DOWNLOAD_BYTES >> 30} GB; import it in parts."
            )
        if not files:
            raise UserError(f"{source} holds no files.")
        yield files


def _is_another_labs(bundles: list[Bundle], templates: list[Template]) -> bool:
    """Whether most of a sample is. In any class, a few students hand in the wrong lab."""
    votes = 0
    for bundle in bundles[:: 1 + len(bundles) // SAMPLE]:
        try:
            choose(bundle.files, templates)
            votes -= 1
        except Unreadable as error:
            votes += isinstance(error, OtherLab)
    return votes > 0


def _times(
    course: Course, lab: str, bundles: list[Bundle], worksheet: Worksheet | None
) -> list[str]:
    """Each bundle's time of submission, as the text of nbgrader's timestamp.txt."""
    if not worksheet:
        return [""] * len(bundles)
    zone, column = dates.zone_name(lateness.policy_of(course, lab).zone), worksheet.submitted
    day_first = dates.day_comes_first([row[column] for row in worksheet.rows.values()])
    times = []
    for bundle in bundles:
        rows = [r for r in worksheet.rows_for(bundle.name, bundle.id) if r[column].strip("-")]
        try:
            times.append(
                timestamp_text(dates.read_date(rows[0][column], zone, day_first)) if rows else ""
            )
        except UserError as error:
            raise UserError(f"Row {rows[0].line} of {worksheet.sheet.path}: {error}") from None
    return times


def _take(
    course: Course,
    lab: str,
    student: str,
    bundle: Bundle,
    time: str,
    known: dict[str, Any],
    done: Collected,
) -> list[str]:
    """Put a bundle in submitted/, moving the version before it to earlier/. Returns refusals."""
    folder = course.folder("submitted", student, lab)
    draft = course.private / "incoming"
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir()
    try:
        refused = _write(draft, within_limits(iter(bundle.files)))
    except Unreadable as error:
        refused = [f"not collected: {error}"]
    version = fingerprint(draft)
    versions = known["versions"]
    is_current = folder.exists() and versions[-1:] == [version]
    if time and known.get("time") not in (None, "", time):
        is_older = time < known["time"]
    elif bundle.platform == "canvas" == known.get("platform"):
        is_older = _attachment(bundle.prefix) < _attachment(known["prefix"])
    else:
        is_older = version in versions[:-1]
    if is_older and folder.exists():
        done.unchanged += 1
        done.doubts.append(f"{student}: this is an earlier version, so the later one stays")
        if version not in versions:
            versions.insert(0, version)
            _keep_earlier(course, lab, student, draft)
        return []
    if is_current:
        done.unchanged += 1
    else:
        done.replaced, done.new = done.replaced + folder.exists(), done.new + (not folder.exists())
        if folder.exists():
            _keep_earlier(course, lab, student, folder)
        folder.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(draft, folder)
        versions.append(version)
        known["time"] = ""
    if time and time != known.get("time"):
        write_whole(folder / TIMESTAMP_FILE, time)
        known["time"] = time
    known.update(
        {name: getattr(bundle, name) for name in ("platform", "name", "id", "late", "prefix")}
    )
    return refused


def _attachment(canvas_prefix: str) -> int:
    return int(canvas_prefix.split("_")[-2])


def _keep_earlier(course: Course, lab: str, student: str, folder: Path) -> None:
    shelf = course.root / "earlier" / student / lab
    shelf.mkdir(parents=True, exist_ok=True)
    shutil.move(folder, shelf / str(len(list(shelf.iterdir())) + 1))


def _write(folder: Path, files: list[File]) -> list[str]:
    refused = []
    for file in files:
        path = folder / file.name
        try:
            if not file.read or file.size > MAX_UNPACKED_BYTES:
                raise Unreadable(f"{file.name} is a link or too large")
            content = file.read()
            while path.exists() and path.read_bytes() != content:  # an archive may repeat a name
                path = path.with_stem(f"{path.stem}-again")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
            os.utime(path, (file.modified, file.modified))
        except Unreadable as error:
            refused.append(f"{error}, and was not collected")
        except (NotADirectoryError, FileExistsError, IsADirectoryError):
            refused.append(f"{file.name} clashes with another name, and was not collected")
    return refused
