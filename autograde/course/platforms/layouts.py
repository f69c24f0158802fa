"""Whose is each file of a download: Canvas's names, Moodle's, or a plain folder's."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from autograde.grading.intake.folder import SECRET_FILE, TIMESTAMP_FILE, File

Known = Callable[[str], object]  # whether a name is that of a student in the course
MOODLE = re.compile(
    r"(?:.*?/)??(?P<prefix>(?P<name>[^/]*?)_(?P<id>\d+)_assignsubmission_(?P<plugin>[a-z]+)(?:_?/|_))"
    r"(?P<file>.+)",
    re.DOTALL,
)
CANVAS = re.compile(
    r"(?:.*/)?(?P<prefix>(?:(?P<early>LATE_)?(?P<anon>anon)_(?P<key>[A-Za-z0-9]+)"
    r"|(?P<name>[^/A-Z\s]*?)_(?P<late>(?i:LATE)_)?(?P<id>\d+))_(?P<attachment>\d+)_)(?P<file>[^/]+)"
)


@dataclass
class Bundle:
    """One person's files. `prefix` is how the platform wants a feedback file's name to start."""

    platform: str
    name: str
    id: str = ""
    late: bool = False
    prefix: str = ""
    files: list[File] = field(default_factory=list)


def sort_files(
    files: Sequence[File], lab: str, labs: Sequence[str], is_known: Known
) -> tuple[list[Bundle], list[File]]:
    """The bundles, and the files that belong to nobody."""
    if any(MOODLE.fullmatch(file.name) for file in files):
        return _moodle(files)
    if _is_canvas(files):
        return _canvas(files)
    return _plain(files, lab, labs, is_known)


def _is_canvas(files: Sequence[File]) -> bool:
    """Most names fit, and their numbers are ids: `ada_2027_03_01.ipynb` only holds a date."""
    matches = [
        m for file in files if file.name.count("/") < 2 and (m := CANVAS.fullmatch(file.name))
    ]
    named = {(m["id"], m["name"]) for m in matches if m["id"]}
    dated = all(re.search(r"_(19|20)\d\d_[01]\d_$", m["prefix"]) for m in matches)
    return 2 * len(matches) >= len(files) and len(named) == len(dict(named)) and not dated


def _students_own(file: File, name: str) -> File:
    """A platform says when work came in; a file from the student does not."""
    return replace(file, name=f"student-{name}" if name in (TIMESTAMP_FILE, SECRET_FILE) else name)


def _moodle(files: Sequence[File]) -> tuple[list[Bundle], list[File]]:
    bundles: dict[tuple[str, str], Bundle] = {}
    unmatched = []
    for file in files:
        if not (match := MOODLE.fullmatch(file.name)):
            unmatched.append(file)
            continue
        key = match["name"], match["id"]
        bundle = bundles.setdefault(key, Bundle("moodle", *key))
        if match["plugin"] == "file" or not bundle.prefix:
            bundle.prefix = match["prefix"]
        bundle.files.append(_students_own(file, match["file"].lstrip("/")))
    return list(bundles.values()), unmatched


def _canvas(files: Sequence[File]) -> tuple[list[Bundle], list[File]]:
    matches = [(CANVAS.fullmatch(file.name), file) for file in files]
    bundles: dict[str, Bundle] = {}
    found = [(match, file) for match, file in matches if match]
    for match, file in sorted(found, key=lambda pair: int(pair[0]["attachment"])):
        key = match["id"] or f"anon-{match['key']}"
        bundle = bundles.setdefault(key, Bundle("canvas", match["name"] or "", key))
        bundle.late, bundle.prefix = bool(match["late"] or match["early"]), match["prefix"]
        taken = any(other.name == match["file"] for other in bundle.files)
        name = f"{match['attachment']}-{match['file']}" if taken else match["file"]
        # Canvas dates every file by the download; a later upload has a higher attachment id.
        modified = max([file.modified, *(other.modified + 2 for other in bundle.files)])
        bundle.files.append(replace(_students_own(file, name), modified=modified))
    for bundle in bundles.values():  # a resubmitted helpers.py comes back as helpers-1.py
        renamed = {re.sub(r"-\d+(\.\w+)$", r"\1", file.name): file for file in bundle.files}
        held = {file.name for file in bundle.files}
        bundle.files += [
            _students_own(file, name)
            for name, file in renamed.items()
            if name not in held and not name.lower().endswith((".ipynb", ".zip"))
        ]
    return list(bundles.values()), [file for match, file in matches if not match]


def _plain(
    files: Sequence[File], lab: str, labs: Sequence[str], is_known: Known
) -> tuple[list[Bundle], list[File]]:
    paths = [PurePosixPath(file.name).parts for file in files]
    while _is_wrapped(paths, lab, is_known):
        paths = [parts[1:] for parts in paths]
    bundles: dict[str, Bundle] = {}
    unmatched = []
    for (first, *rest), file in zip(paths, files):
        if len(rest) > 1 and rest[0] in labs:  # nbgrader's own layout
            of_lab, *rest = rest
            if of_lab != lab:
                continue
        name = first if rest else _owner(first, lab)
        if name:
            bundle = bundles.setdefault(name.casefold(), Bundle("folder", name))
            bundle.files.append(replace(file, name="/".join(rest) or first))
        else:
            unmatched.append(file)
    return list(bundles.values()), unmatched


def _is_wrapped(paths: list[tuple[str, ...]], lab: str, is_known: Known) -> bool:
    """Whether one folder holds the whole class, rather than one student's work."""
    if len({parts[0] for parts in paths}) > 1 or min(map(len, paths)) < 2:
        return False
    notebooks = [parts for parts in paths if parts[-1].lower().endswith((".ipynb", ".zip"))]
    owners = {parts[1] if len(parts) > 2 else _owner(parts[1], lab) for parts in notebooks}
    if is_known(paths[0][0]) or any(map(is_known, owners)):
        return not is_known(paths[0][0])
    return len(owners - {"", lab}) > 1 or paths[0][0].lower() in (lab, "submitted", "submissions")


def _owner(file_name: str, lab: str) -> str:
    """The student in a name such as `ada.ipynb` or `01-linear-regression_ada (1).ipynb`."""
    path = PurePosixPath(file_name)
    if path.suffix.lower() not in (".ipynb", ".zip"):
        return ""
    spelled = r"[-_ ]?".join(map(re.escape, re.split(r"[-_ ]", lab)))
    return re.sub(
        rf"(?i){spelled}|\d{{4}}[-_]\d\d[-_]\d\d|\(\d+\)$|^copy of ", "", path.stem
    ).strip(" -_.")
