"""Find each of the lab's notebooks among the files handed in."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from autograde.files import CASES_FILE, PROBES_FILE
from autograde.grading.intake.folder import (
    SECRET_FILE,
    TIMESTAMP_FILE,
    File,
    unpacked,
    walk,
    within_limits,
)
from autograde.grading.intake.reading import MAX_NOTEBOOK_BYTES, Unreadable, read_cells
from autograde.grading.intake.rebuild import Rebuilt, rebuild
from autograde.grading.intake.template import Template

NOT_WORK = {TIMESTAMP_FILE, SECRET_FILE, CASES_FILE, PROBES_FILE}
EXPORTS = (".pdf", ".html", ".py", ".docx", ".rar", ".7z", ".gz", ".tar")


class OtherLab(Unreadable):
    """The notebooks are whole, but none is of this lab."""


@dataclass
class Submission:
    """`notes` say what was repaired; `flags` ask a person to look."""

    notebooks: dict[str, Rebuilt] = field(default_factory=dict)
    files: dict[str, Callable[[], bytes]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)


def take_in(folder: Path, templates: Sequence[Template]) -> Submission:
    try:
        return choose(within_limits(walk(folder)), templates)
    except (OSError, RecursionError) as error:
        raise Unreadable(f"the submission cannot be opened ({error})") from None


def choose(handed_in: list[File], templates: Sequence[Template]) -> Submission:
    damaged: list[str] = []
    files = within_limits(unpacked(handed_in, damaged))
    links = [f"{file.name} is a link, which is not followed" for file in files if not file.read]
    found: dict[str, list[tuple[File, Rebuilt]]] = {template.name: [] for template in templates}
    foreign = []
    for file in filter(_may_be_notebook, files):
        try:
            rebuilt = _best_fit(file, templates)
        except Unreadable as error:
            if ".ipynb" in file.name.lower():
                damaged.append(f"{file.name} {error}")
            continue
        if rebuilt:
            found[rebuilt.template.name].append((file, rebuilt))
        else:
            foreign.append(f"{file.name} is not a notebook of this lab")

    # A blank copy beside a damaged file is not a zero: the work is probably in the damaged one.
    worked = any(rebuilt.answered for group in found.values() for _, rebuilt in group)
    broken = damaged + [link for link in links if ".ipynb" in link]
    if not any(found.values()) or (broken and not worked):
        names = ", ".join(f.name for f in files if f.name not in NOT_WORK)[:200] or "nothing"
        causes = damaged + links + foreign or [f"there is no notebook; it holds {names}"]
        raise (OtherLab if foreign and not broken else Unreadable)("; ".join(causes[:5]))

    submission = Submission(notes=links[:5] + foreign[:5], flags=damaged[:5])
    others = [f for f in files if f.name.lower().endswith(EXPORTS) and f.name not in NOT_WORK]
    if not worked and (others or foreign):
        submission.flags.append("the notebook is blank, and other files came with it")
    for template in templates:
        if not found[template.name]:
            submission.flags.append(f"{template.name}.ipynb was not handed in")
            continue
        file, rebuilt = _newest(found[template.name], submission)
        submission.notebooks[template.name] = rebuilt
        if file.name != f"{template.name}.ipynb":
            submission.notes.append(f"graded the file {file.name}")
        submission.notes += rebuilt.notes
        home = PurePosixPath(file.name).parent
        submission.files |= {
            str(path.relative_to(home)): other.read
            for other in files
            if (path := PurePosixPath(other.name)).is_relative_to(home)
            and other.read
            and path.name not in NOT_WORK
            and path.suffix != ".ipynb"
            and not any(part.lower().endswith(".zip") for part in path.relative_to(home).parts[:-1])
        }
    return submission


def _may_be_notebook(file: File) -> bool:
    path = PurePosixPath(file.name.lower())
    renamed = path.suffix in (".json", ".txt", "") and path.name not in NOT_WORK
    is_export = path.suffix in (*EXPORTS, ".zip")
    return bool(file.read) and (renamed or (".ipynb" in path.name and not is_export))


def _best_fit(file: File, templates: Sequence[Template]) -> Rebuilt | None:
    assert file.read
    if file.size > MAX_NOTEBOOK_BYTES:
        raise Unreadable(f"is larger than {MAX_NOTEBOOK_BYTES >> 20} MB")
    cells = read_cells(file.read())
    fits = [rebuilt for template in templates if (rebuilt := rebuild(template, cells)).belongs]
    stem = PurePosixPath(file.name).stem

    def fit(rebuilt: Rebuilt) -> tuple[float, bool]:
        return rebuilt.recognised / len(rebuilt.template.cells), rebuilt.template.name == stem

    return max(fits, key=fit, default=None)


def _newest(group: list[tuple[File, Rebuilt]], submission: Submission) -> tuple[File, Rebuilt]:
    worked = [pair for pair in group if pair[1].answered] or group
    file, rebuilt = max(worked, key=lambda p: (p[0].modified, len(p[1].answered), p[0].name))
    if differing := [other.name for other, theirs in worked if theirs.answered != rebuilt.answered]:
        submission.flags.append(
            f"several worked notebooks: graded the newest, {file.name}, "
            f"and not {', '.join(differing[:5])}"
        )
    return file, rebuilt
