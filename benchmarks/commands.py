"""Follow the instructor's page for generated classes of several sizes, timing each command.

python benchmarks/commands.py [SIZE ...]

The first lab goes through Canvas and the second through Moodle.
"""

import csv
import json
import random
import sqlite3
import sys
import tempfile
import zipfile
from collections import defaultdict
from pathlib import Path

from courses import timed

from autograde.course.generated import answer_bank

FIRST, SECOND = "01-linear-regression", "06-logistic-regression"
WORKSHEET = "Identifier,Full name,Email address,Grade,Maximum Grade,Last modified (submission)\n"


def write_downloads(root: Path, size: int) -> None:
    rng, numbers = random.Random(size), range(1, size + 1)
    names = {
        FIRST: "n{n}generated_{late}{n}_9{n}_lab.ipynb",
        SECOND: "Generated N{n}_{n}_assignsubmission_file/lab.ipynb",
    }
    for lab, name in names.items():
        bank = answer_bank(root / "course", lab)
        with zipfile.ZipFile(root / f"{lab}.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            for n in numbers:
                late = "LATE_" * (n % 20 == 0)
                archive.writestr(name.format(n=n, late=late), json.dumps(bank.mixed(rng), indent=1))
    sheets = {
        "roster": ("id;first name;last name;email\n", "s{n};Generated;N{n};s{n}@example.org\n"),
        "canvas": ("Student,ID,SIS Login ID,Lab 1 (7)\n", '"N{n}, Generated",{n},s{n},\n'),
        "moodle": (
            WORKSHEET,
            'Participant {n},Generated N{n},s{n}@example.org,,20.00,"1 March 2027, 9:05 PM"\n',
        ),
    }
    for name, (head, row) in sheets.items():
        (root / f"{name}.csv").write_text(head + "".join(row.format(n=n) for n in numbers))


def mark_written_answers(course: Path) -> None:
    """Stands in for the markers in formgrader."""
    with sqlite3.connect(course / "gradebook.db") as db:
        db.execute(
            "UPDATE grade SET manual_score = 1, needs_manual_grade = 0 WHERE needs_manual_grade"
        )


def follow(root: Path, size: int) -> dict[str, float]:
    seconds, course = {}, root / "course"

    def step(label: str, *words: object) -> None:
        seconds[label] = timed(course, ["autograde", *words]).seconds

    course.mkdir()
    step("init", "init", ".")
    write_downloads(root, size)
    step("roster", "roster", "../roster.csv")
    for lab, platform in ((FIRST, "canvas"), (SECOND, "moodle")):
        sheet = ["--sheet", f"../{platform}.csv"]
        step(
            "deadline", "deadline", lab, "2027-03-01 23:59", "--zone=Europe/Zurich", "--penalty=10"
        )
        step("release --zip", "release", lab, "--zip", "../handout.zip")
        times = sheet if platform == "moodle" else []
        step(f"collect, {platform}", "collect", lab, "--from", f"../{lab}.zip", *times)
        step(f"grade, lab {int(lab[:2])}", "grade", lab)
        mark_written_answers(course)
        step("extend", "extend", lab, "s20", "2027-03-09")
        step("report", "report", lab)
        step("feedback --zip", "feedback", lab, "--zip", "../feedback.zip")
        step(
            f"export, {platform}", "export", lab, "--format", platform, *sheet, "--output=../filled"
        )
        with (root / "filled").open() as filled:
            grades = [row[3] for row in csv.reader(filled)][1:]
        if len(grades) != size or not all(grades):
            raise SystemExit(f"The {platform} sheet is not filled.")
    step("export, both labs as csv", "export")
    step("gradescope", "gradescope", FIRST)
    step("status", "status")
    step("--help", "--help")
    return seconds


def main() -> None:
    sizes = [int(size) for size in sys.argv[1:]] or [50, 500, 5000]
    table = defaultdict(list)
    for size in sizes:
        with tempfile.TemporaryDirectory() as root:
            for label, seconds in follow(Path(root), size).items():
                table[label].append(f"{seconds:.2f}" if seconds < 1 else f"{seconds:.1f}")
    print(f"| seconds for | {' | '.join(f'{size:,}' for size in sizes)} |")
    print("|---" * (len(sizes) + 1) + "|")
    for label, cells in table.items():
        print(f"| {label} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
