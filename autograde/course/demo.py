"""A small generated class that fetches and submits through nbgrader's exchange."""

import json
import random
from pathlib import Path

from traitlets.config import Config

from autograde.cells import new_cell
from autograde.course.generated import AnswerBank, answer_bank
from autograde.course.nbgrader_calls import run_nbgrader
from autograde.grading.layout import Course


def generated_work(bank: AnswerBank) -> dict[str, str]:
    names = list(bank.right)
    code = {name: bank.model[name] for name in names}
    mistakes = {name: next(iter(bank.mistaken[name].values())) for name in names[:2]}
    retyped = bank.notebook({name: code[name] for name in names[1:]})
    retyped["cells"].append(new_cell("code", code[names[0]], "retyped"))
    notebooks = {
        "all-right": bank.notebook(bank.model),
        "other-ways": bank.notebook({name: bank.right[name][-1] for name in names}),
        "half-done": bank.notebook({name: code[name] for name in names[: len(names) // 2]}),
        "known-mistakes": bank.notebook(code | mistakes),
        "mixed": bank.mixed(random.Random(3)),
        "retyped": retyped,
        "blank": bank.blank,
    }
    texts = {student: json.dumps(notebook, indent=1) for student, notebook in notebooks.items()}
    return texts | {"broken-file": texts["all-right"][:5000]}


def submit_generated_class(course: Course, lab: str, homes: Path) -> None:
    from nbgrader.exchange import ExchangeFactory

    exchange = ExchangeFactory()
    for student, text in generated_work(answer_bank(course.root, lab)).items():
        home = homes / student
        home.mkdir(parents=True, exist_ok=True)
        settings = {"assignment_dir": str(home), "cache": str(home / ".cache")}
        theirs = Course(
            course.root,
            Config({**course.config, "Exchange": {**course.config["Exchange"], **settings}}),
        )
        run_nbgrader(exchange.fetch_assignment, theirs, lab)
        (home / lab / f"{lab}.ipynb").write_text(text, encoding="utf-8")
        run_nbgrader(exchange.submit, theirs, lab)
        # nbgrader names a submission after the account, and here all share one.
        inbound = course.exchange / course.option("course_id") / "inbound"
        newest = max(inbound.glob(f"*+{lab}+*"), key=lambda path: path.name.rsplit("+", 3)[2])
        newest.rename(inbound / "+".join([student, *newest.name.rsplit("+", 3)[1:]]))
