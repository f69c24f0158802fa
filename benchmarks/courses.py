"""Courses with generated classes, and a stopwatch for whole commands."""

import base64
import json
import random
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import psutil

from autograde.cells import DEMO_TAG, Notebook, has_tag, new_cell, new_notebook
from autograde.course.generated import answer_bank, save
from autograde.course.init import init

BIN = Path(sys.executable).parent
STOCK_CONFIG = """c.CourseDirectory.source_directory = "solutions"
c.CourseDirectory.release_directory = "labs"
"""
FIGURE_BYTES = 30_000
# Name, solution, a wrong solution, a visible test and a hidden one.
ORDINARY = [
    ("mean", "np.sum(x) / len(x)", "np.sum(x)", "f([1, 3]) == 2", "f([2, 4, 9]) == 5"),
    ("span", "np.max(x) - np.min(x)", "np.max(x)", "f([0, 3]) == 3", "f([2, 9, 4]) == 7"),
    ("norm", "np.sqrt(np.dot(x, x))", "np.dot(x, x)", "f([3, 4]) == 5", "f([5, 12]) == 13"),
    ("peak", "int(np.argmax(x))", "int(np.max(x))", "f([0, 1]) == 1", "f([9, 2, 4]) == 0"),
    ("rises", "np.sum(np.diff(x) > 0)", "len(x) - 1", "f([1, 2]) == 1", "f([3, 1, 2]) == 1"),
    ("middle", "np.median(x)", "np.mean(x)", "f([1, 2, 3]) == 2", "f([1, 2, 9]) == 2"),
]


@dataclass(frozen=True)
class Timing:
    seconds: float
    peak_bytes: int = 0


def timed(folder: Path, *commands: Sequence[object], memory: bool = False) -> Timing:
    """Run commands side by side. Memory is the peak of all their processes' proportional sets."""
    start, peak = time.perf_counter(), 0
    log = (folder.parent / "log.txt").open("w")
    running = [
        psutil.Popen([str(BIN / str(name)), *map(str, rest)], cwd=folder, stdout=log, stderr=log)
        for name, *rest in commands
    ]
    while memory and any(process.poll() is None for process in running):
        peak = max(peak, sum(map(_memory, running)))
        time.sleep(0.5)
    failed = any([process.wait() for process in running])  # noqa: C419  (wait for all)
    # Stock nbgrader may lose a submission whose figure outlasts its time limit.
    if failed and "Timeout waiting" not in Path(log.name).read_text():
        raise SystemExit(f"{commands[0]} failed:\n{Path(log.name).read_text()[-2000:]}")
    return Timing(time.perf_counter() - start, peak)


def _memory(process: psutil.Process) -> int:
    total = 0
    try:
        for member in [process, *process.children(recursive=True)]:
            try:
                total += member.memory_full_info().pss
            except psutil.Error:  # a runner lives for milliseconds
                continue
    except psutil.Error:
        pass
    return total


def book_course(folder: Path, lab: str) -> Path:
    init(folder)
    timed(folder, ["autograde", "release", lab])
    return folder


def book_class(course: Path, lab: str, count: int, seed: int) -> dict[str, Notebook]:
    """Distinct work of mixed quality, saved with a figure's worth of output under each demo."""
    bank, rng = answer_bank(course, lab), random.Random(seed)
    picture = base64.b64encode(rng.randbytes(FIGURE_BYTES)).decode()
    output = {"output_type": "display_data", "metadata": {}, "data": {"image/png": picture}}
    notebooks = {f"s{number:05}": bank.mixed(rng) for number in range(count)}
    for notebook in notebooks.values():
        for cell in notebook["cells"]:
            if has_tag(cell, DEMO_TAG):
                cell["outputs"] = [output]
    return notebooks


def submit(course: Path, lab: str, notebooks: dict[str, Notebook]) -> None:
    for student, notebook in notebooks.items():
        save(notebook, course / "submitted" / student / lab / f"{lab}.ipynb")


def copy_of(course: Path, name: str, config: str | None = None) -> Path:
    """The course as released, without its submissions or marks if it is copied before them."""
    copy = shutil.copytree(course, course.with_name(name))
    if config is not None:
        (copy / "nbgrader_config.py").write_text(config)
    return copy


def ordinary_course(folder: Path) -> Path:
    """Plain nbgrader, with asserts and hidden regions."""
    cells = [new_cell("code", "import numpy as np", "imports")]
    for name, solution, _, visible, hidden in ORDINARY:
        body = f"    ### BEGIN SOLUTION\n    return {solution}\n    ### END SOLUTION"
        test = f"f = {name}\nassert {visible}\n"
        test += f"### BEGIN HIDDEN TESTS\nassert {hidden}\n### END HIDDEN TESTS"
        roles = ({"solution": True}, {"grade": True, "locked": True, "points": 2})
        for text, cell_id, role in zip(
            (f"def {name}(x):\n{body}", test), (name, f"test_{name}"), roles
        ):
            flags = {"grade": False, "locked": False, "solution": False, "schema_version": 3}
            metadata = {"nbgrader": {**flags, **role, "grade_id": cell_id}}
            cells.append(new_cell("code", text, cell_id) | {"metadata": metadata})
    save(new_notebook(cells), folder / "source" / "ps" / "ps.ipynb")
    (folder / "nbgrader_config.py").write_text("")
    timed(folder, ["nbgrader", "generate_assignment", "ps"])
    return folder


def ordinary_class(course: Path, count: int, seed: int) -> dict[str, Notebook]:
    rng, blank = random.Random(seed), (course / "release" / "ps" / "ps.ipynb").read_text()
    notebooks = {f"s{number:05}": json.loads(blank) for number in range(count)}
    for student, notebook in notebooks.items():
        for cell, (name, right, wrong, _, _) in zip(notebook["cells"][1::2], ORDINARY):
            answer = right if rng.random() < 0.75 else wrong
            cell["source"] = f"def {name}(x):\n    # {student}\n    return {answer}"
        if rng.random() < 0.5:
            scratch = f"print(np.arange({rng.randint(2, 99)}).sum())"
            notebook["cells"].insert(3, new_cell("code", scratch, "scratch"))
    return notebooks


def otter_autograder(folder: Path, otter: Path) -> Path:
    """The ordinary assignment's tests, as Otter wants them."""
    (folder / "tests").mkdir(parents=True)
    for name, _, _, visible, hidden in ORDINARY:
        cases = [
            f"@test_case(hidden={is_hidden})\ndef test_{is_hidden}({name}):\n"
            f"    f = {name}\n    assert {test}\n"
            for is_hidden, test in ((False, visible), (True, hidden))
        ]
        head = "from otter.test_files import test_case\n"
        head += f"OK_FORMAT = False\nname = {name!r}\npoints = 2\n"
        (folder / "tests" / f"{name}.py").write_text("\n".join([head, *cases]))
    subprocess.run([otter, "generate", "-o", "autograder.zip"], cwd=folder, check=True)
    return folder / "autograder.zip"
