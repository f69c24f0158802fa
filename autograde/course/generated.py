"""A generated class, for the demo, the tests and the benchmarks. None of its students exists."""

import ast
import copy
import json
import random
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from autograde.authoring.mutants import mutants
from autograde.authoring.source import load_source
from autograde.cells import (
    RUBRIC,
    Notebook,
    grade_id,
    is_answer,
    new_cell,
    read_notebook,
    without_solution_markers,
)
from autograde.grading.slicing import Step, needed
from autograde.grading.statements import parse_cell

SCRATCH = (
    "print(np.arange({n}).reshape(-1, 1).shape)",
    "import matplotlib.pyplot as plt\nplt.plot(np.linspace(0, {n}, 50) ** 2)\nplt.show()",
    "%%time\ntotal = sum(k * k for k in range({n}000))",
    "trial = np.ones((3, {n}))\ntrial @ trial",
    "hint({name})",
)


@dataclass(frozen=True)
class AnswerBank:
    """Answers to one lab as a student would type them, by exercise."""

    blank: Notebook
    model: dict[str, str]
    right: dict[str, list[str]]
    mistaken: dict[str, dict[str, str]]  # by the message that each should draw
    slips: dict[str, list[str]]

    def notebook(self, answers: Mapping[str, str]) -> Notebook:
        filled = copy.deepcopy(self.blank)
        for cell in filled["cells"]:
            cell["source"] = answers.get(grade_id(cell), cell["source"])
        return filled

    def mixed(self, rng: random.Random) -> Notebook:
        """Work of mixed quality, in text that no other call gives, often with scratch cells."""
        skill = rng.betavariate(5, 1.5)
        answers = {name: text for name, text in self.model.items() if rng.random() < skill}
        for name, right in self.right.items():
            kinds = [right, [*self.mistaken[name].values()] or right, self.slips[name] or right, []]
            (choices,) = rng.choices(kinds, [skill, *(w * (1 - skill) for w in (0.5, 0.3, 0.2))])
            answers.pop(name, None)
            if choices:
                text = rng.choice(choices)
                mark = f"\n    # attempt {rng.getrandbits(32)}\n    "
                answers[name] = mark.join(re.split(r"\n    (?=\w)", text, maxsplit=1))
        filled = self.notebook(answers)
        for number in range(rng.choice([0, 0, 1, 2, 4])):
            text = rng.choice(SCRATCH).format(n=rng.randint(4, 99), name=next(iter(self.right)))
            position = rng.randrange(5, len(filled["cells"]))
            filled["cells"].insert(position, new_cell("code", text, f"scratch-{number}"))
        return filled


def answer_bank(root: Path, lab: str) -> AnswerBank:
    source = load_source(root / "solutions", lab)
    solved = {grade_id(cell): cell for cell in source.cells if is_answer(cell)}
    model = {n: without_solution_markers(c["source"]).split(RUBRIC)[0] for n, c in solved.items()}
    checks = (root / "solutions" / f"{lab}.checks.py").read_text(encoding="utf-8")
    steps = list(_plain_steps(checks))
    bank = AnswerBank(read_notebook(root / "labs" / lab / f"{lab}.ipynb"), model, {}, {}, {})
    for name, declared in source.checks.exercises.items():
        typed = {
            answer: text
            for answer in [*declared.right_answers, *(wrong for _, wrong in declared.mistakes)]
            if (text := _typed(steps, answer.__name__, name, model[name]))
        }
        bank.right[name] = [model[name], *(typed[a] for a in declared.right_answers if a in typed)]
        bank.mistaken[name] = {text: typed[a] for text, a in declared.mistakes if a in typed}
        # A changed loop condition could run for ever, which real students rarely hand in.
        loops = "while " in model[name]
        bank.slips[name] = [] if loops else [m.source for m in mutants(solved[name]["source"])]
    return bank


def _plain_steps(checks: str) -> Iterator[Step]:
    """The statements of a checks file, without what declares the exercises."""
    for node in ast.parse(checks).body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            kept = (
                d
                for d in node.decorator_list
                if not re.search(r"\.(mistake|also_)", ast.unparse(d))
            )
            node.decorator_list = list(kept)
        text = ast.unparse(node)
        if not re.search(r"lab\.exercise\(|Checks\b", text):
            yield from (Step(statement, 0, True) for statement in parse_cell(text).statements)


def _typed(steps: list[Step], function: str, name: str, reference: str) -> str:
    """A function of the checks file as the text of an answer cell, or "" where it cannot be."""
    sources = [step.statement.source for step in needed(steps, [function])]
    text = "\n\n\n".join(source for source in sources if source != "import numpy as np")
    if not text or "lab.probes" in text:
        return ""
    if re.search(rf"lab\.reference\.{name}\b", text):
        text = re.sub(rf"lab\.reference\.{name}\b", f"plain_{name}", text)
        text = re.sub(rf"(?<![.\w]){name}\b(?=[(:])", f"plain_{name}", reference) + "\n\n\n" + text
    return re.sub(rf"(?<![.\w]){function}\b(?=[(:])", name, text.replace("lab.reference.", ""))


def save(notebook: Notebook, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(notebook, indent=1), encoding="utf-8")
