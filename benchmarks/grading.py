"""Time `autograde` against stock nbgrader and Otter, side by side, as whole commands.

python benchmarks/grading.py [--otter PATH] [--scale] [--every-lab [LAB ...]] [--seed N]

The baselines grade a sample. Their time for the class is one start-up plus the class's size times
the time for one submission, so the sample does not count the start-up against them.
"""

import argparse
import itertools
import os
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from courses import (
    BIN,
    STOCK_CONFIG,
    book_class,
    book_course,
    copy_of,
    ordinary_class,
    ordinary_course,
    otter_autograder,
    submit,
    timed,
)

from autograde.cells import DEMO_TAG, Notebook, has_tag
from autograde.course.grade import usable_cores
from autograde.files import book_root

CLASS = 200
Class = dict[str, Notebook]


def first(notebooks: Class, count: int) -> Class:
    return dict(itertools.islice(notebooks.items(), count))


def row(measure: str, ours: float, theirs: float) -> None:
    print(f"| {measure} | {ours:.1f} | {theirs:.0f} | {theirs / ours:.1f} |", flush=True)


def for_class(course: Path, commands: list[list[object]], sample: int) -> float:
    """A second run finds nothing to do, which gives the start-up."""
    whole = timed(course, *commands).seconds
    start_up = timed(course, *commands).seconds
    return start_up + (whole - start_up) * CLASS / sample


def stock_grading(course: Path, lab: str, sample: Class) -> tuple[Path, float]:
    stock = copy_of(course, "stock", STOCK_CONFIG if (course / "labs").exists() else "")
    submit(stock, lab, sample)
    return stock, for_class(stock, [["nbgrader", "autograde", lab]], len(sample))


def stock_at_its_best(course: Path, lab: str, sample: Class) -> float:
    cores, best = usable_cores(), copy_of(course, "best", STOCK_CONFIG)
    stripped = {
        f"{number % cores}-{student}": nb
        | {"cells": [c for c in nb["cells"] if not has_tag(c, DEMO_TAG)]}
        for number, (student, nb) in enumerate(sample.items())
    }
    submit(best, lab, stripped)
    commands = [["nbgrader", "autograde", lab, f"--student={core}-*"] for core in range(cores)]
    return for_class(best, commands, len(sample))


def ours(course: Path, name: str, lab: str, notebooks: Class, *options: str) -> tuple[Path, float]:
    copy = copy_of(course, name)
    submit(copy, lab, notebooks)
    return copy, timed(copy, ["autograde", "grade", lab, *options]).seconds


def against_peers(scratch: Callable[[], Path], options: argparse.Namespace) -> None:
    print(f"| {CLASS} submissions | ours (s) | theirs (s) | ratio |\n|---|---|---|---|")
    lab, course = options.lab, book_course(scratch(), options.lab)
    notebooks = book_class(course, lab, CLASS, options.seed)
    sample = first(notebooks, options.sample)
    stock, theirs = stock_grading(course, lab, sample)
    graded, seconds = ours(course, "ours", lab, notebooks)
    row("`grade`, against `nbgrader autograde`", seconds, theirs)
    row(
        "against nbgrader without demos, on all cores",
        seconds,
        stock_at_its_best(course, lab, sample),
    )
    row("`grade --run-all`", ours(course, "all", lab, notebooks, "--run-all")[1], theirs)
    theirs = for_class(stock, [["nbgrader", "generate_feedback", lab]], len(sample))
    row("`feedback`", timed(graded, ["autograde", "feedback", lab]).seconds, theirs)

    course = ordinary_course(scratch())
    notebooks = ordinary_class(course, CLASS, options.seed)
    sample = first(notebooks, options.sample)
    stock, theirs = stock_grading(course, "ps", sample)
    seconds = ours(course, "ours", "ps", notebooks)[1]
    row("an ordinary assignment", seconds, theirs)
    if options.otter:
        autograder = otter_autograder(scratch(), options.otter)
        paths = sorted(stock.glob("submitted/*/ps/ps.ipynb"))
        runs = [timed(stock, [options.otter, "run", "-a", autograder, p]).seconds for p in paths]
        row("the same, against `otter run`", seconds, CLASS * sum(runs) / len(runs))


def at_scale(scratch: Callable[[], Path], options: argparse.Namespace) -> None:
    print("| submissions | grade (s) | again (s) | peak memory (MB) |\n|---|---|---|---|")
    for count in (500, 5000):
        course = book_course(scratch(), options.lab)
        submit(course, options.lab, book_class(course, options.lab, count, options.seed))
        command = ["autograde", "grade", options.lab]
        full, again = timed(course, command, memory=True), timed(course, command)
        print(f"| {count} | {full.seconds:.1f} | {again.seconds:.2f} | {full.peak_bytes >> 20} |")


def every_lab(scratch: Callable[[], Path], options: argparse.Namespace) -> None:
    print(f"| {CLASS} submissions | ours (s) | theirs (s) | ratio |\n|---|---|---|---|")
    labs = sorted(path.name for path in (book_root() / "labs").iterdir())
    for lab in (lab for lab in labs if lab.startswith(tuple(options.every_lab) or "")):
        course = book_course(scratch(), lab)
        notebooks = book_class(course, lab, CLASS, options.seed)
        theirs = stock_grading(course, lab, first(notebooks, options.sample))[1]
        row(lab, ours(course, "ours", lab, notebooks)[1], theirs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lab", default="01-linear-regression")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--sample", type=int, default=12)
    parser.add_argument("--otter", type=Path, help="the otter command, in its own environment")
    parser.add_argument("--scale", action="store_true", help="500 against 5,000 submissions")
    parser.add_argument("--every-lab", nargs="*", metavar="LAB", help="or just these")
    options = parser.parse_args()
    os.environ["PATH"] = f"{BIN}{os.pathsep}{os.environ['PATH']}"
    with tempfile.TemporaryDirectory() as root:
        folders: Iterator[Path] = (Path(root, str(n), "course") for n in itertools.count())
        measure = against_peers if options.every_lab is None else every_lab
        measure = at_scale if options.scale else measure
        measure(lambda: next(folders), options)


if __name__ == "__main__":
    main()
