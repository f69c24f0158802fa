"""Each text that a lab's cells have had, since students keep the edition that they were given."""

from autograde.cells import read_notebook
from autograde.grading.intake.template import wording
from autograde.grading.layout import Course
from autograde.grading.store import Store


def remember_wordings(course: Course, lab: str) -> None:
    for path in course.released(lab).glob("*.ipynb"):
        cells = (cell for cell in read_notebook(path)["cells"] if "id" in cell)
        found = {wording(cell["source"]): cell["id"] for cell in cells}
        Store(course).put("wording", f"{lab}/{path.stem}", found)


def known_wordings(course: Course, lab: str, notebook: str) -> dict[str, str]:
    return Store(course).get("wording", f"{lab}/{notebook}")
