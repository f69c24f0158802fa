"""Grade one submission. `autograde grade`, nbgrader's button and Gradescope all come here."""

import hashlib
from pathlib import Path
from typing import Any

from autograde.cells import (
    Notebook,
    checked_name,
    grade_id,
    is_code,
    is_test,
    is_written,
    released_text,
)
from autograde.grading.exercises import ExerciseGrader
from autograde.grading.intake.choose import Submission, take_in
from autograde.grading.intake.reading import Unreadable
from autograde.grading.intake.rebuild import Rebuilt
from autograde.grading.intake.template import squeezed
from autograde.grading.lab import Lab
from autograde.grading.marked_copy import marked_copy, panel_output
from autograde.grading.record import Record
from autograde.grading.runner.nursery import Nursery
from autograde.grading.whole_notebook import NotebookRun, hidden_verdict, needs_shell

Outputs = dict[int, list[dict[str, Any]]]
DOCUMENTS = (".pdf", ".doc", ".docx", ".odt", ".rtf")


def grade_folder(lab: Lab, folder: Path, nursery: Nursery) -> tuple[Record, dict[str, Notebook]]:
    """The record for the gradebook, and the marked copy of each notebook."""
    try:
        submission = take_in(folder, lab.templates)
        record = Record("graded", submission.notes, submission.flags)
        notebooks = {}
        for template in lab.templates:
            if rebuilt := submission.notebooks.get(template.name):
                notebooks[template.name] = _grade_notebook(
                    lab, submission, rebuilt, nursery, record
                )
        return record, notebooks
    except Unreadable as error:
        return Record("unreadable", [str(error)]), {}
    finally:
        nursery.reset({})


def _grade_notebook(
    lab: Lab, submission: Submission, rebuilt: Rebuilt, nursery: Nursery, record: Record
) -> Notebook:
    name = rebuilt.template.name
    scores = record.scores[name] = {}
    answers = record.answers[name] = {
        cell: hashlib.sha256(squeezed(text).encode()).hexdigest()[:16]
        for cell, text in rebuilt.answered.items()
    }
    documents = any(
        file.lower().endswith(DOCUMENTS) for file in submission.files.keys() - lab.files.keys()
    )
    for written in map(grade_id, filter(is_written, rebuilt.template.cells)):
        elsewhere = written not in answers and (documents or rebuilt.may_hold_answer(written))
        scores[written] = None if written in answers or elsewhere else 0.0
        if elsewhere:
            where = "an attached document" if documents else "another cell"
            record.notes.append(f"{written}: the cell is blank, but the answer may be in {where}")
    outputs = _ordinary_cells(lab, submission, rebuilt, nursery, record)
    if lab.checks:
        nursery.reset(submission.files)
        grader = ExerciseGrader(nursery, lab.checks, rebuilt)
        marked = grader.grade()
        for index, placed in enumerate(rebuilt.cells):
            cell = placed.original
            if cell and is_test(cell) and (exercise := marked.get(checked_name(cell))):
                scores[grade_id(cell)] = exercise.score
                outputs[index] = [panel_output(exercise.panel())]
                record.exercises[checked_name(cell)] = exercise.summary()
                record.notes += [
                    f"{checked_name(cell)}: {note}" for note in exercise.instructor_notes()
                ]
        record.flags += grader.flags()
    return marked_copy(rebuilt, outputs, with_model_answers=bool(lab.checks))


def _ordinary_cells(
    lab: Lab, submission: Submission, rebuilt: Rebuilt, nursery: Nursery, record: Record
) -> Outputs:
    """Score the tests that are not `check` calls, and return outputs that a student may see."""
    checked = list(lab.checks.visible.exercises) if lab.checks else []
    tests = {
        index: cell
        for index, placed in enumerate(rebuilt.cells)
        if (cell := placed.original) and is_test(cell) and checked_name(cell) not in checked
    }
    marked_by_hand = any(is_written(cell) and is_code(cell) for cell in rebuilt.template.cells)
    if lab.checks and not (tests or marked_by_hand or lab.run_all):
        return {}
    files = {**submission.files, **lab.files}
    notebook = NotebookRun(nursery, rebuilt, lab.cell_seconds, checked)
    nursery.reset(files)
    shown = scored = notebook.run(hidden_tests=False, demos=lab.run_all or not lab.checks)
    outputs = {index: ran.outputs for index, ran in shown.items()}
    # Code that has met a hidden test could print it, so that run gives scores and no outputs.
    secret = {index for index, cell in tests.items() if released_text(cell) != cell["source"]}
    if secret or (tests and lab.checks and lab.run_all):
        nursery.reset(files)
        scored = notebook.run(hidden_tests=True, demos=not lab.checks)
    for index, cell in tests.items():
        record.scores[rebuilt.template.name][grade_id(cell)] = (
            None if needs_shell(cell["source"]) else scored[index].score(cell)
        )
        if index in secret:
            outputs[index].append(hidden_verdict(scored[index], cell))
    if tests and any(ran.denied for ran in scored.values()):
        lost = any(scored[index].error or scored[index].denied for index in tests)
        (record.flags if lost else record.notes).append(
            "the sandbox denied a file, a program or the network"
        )
    if notebook.stuck:
        record.notes.append(f"code was stopped: {next(iter(notebook.stuck.values()))}")
    return outputs
