"""Where a course keeps things, read from its nbgrader_config.py without importing nbgrader."""

import contextlib
import difflib
import glob
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jupyter_core.paths import jupyter_config_path
from traitlets.config import Config
from traitlets.config.loader import PyFileConfigLoader

from autograde.errors import UserError
from autograde.files import lab_number

CONFIG_FILE = "nbgrader_config.py"
# nbgrader's defaults; a test holds them to nbgrader's own.
DEFAULTS = {
    "directory_structure": "{nbgrader_step}/{student_id}/{assignment_id}",
    "source_directory": "source",
    "release_directory": "release",
    "submitted_directory": "submitted",
    "autograded_directory": "autograded",
    "feedback_directory": "feedback",
    "course_id": "",
    "student_id_exclude": "",
}


@dataclass(frozen=True)
class Course:
    root: Path
    config: Config

    def setting(self, section: str, name: str, default: Any = None) -> Any:
        return self.config.get(section, {}).get(name, default)

    def option(self, name: str) -> str:
        return self.setting("CourseDirectory", name, DEFAULTS[name])

    @property
    def db_url(self) -> str:
        url = self.setting("CourseDirectory", "db_url") or "sqlite:///gradebook.db"
        scheme, _, path = url.partition(":///")
        return f"sqlite:///{self.root / path}" if scheme == "sqlite" else url

    @property
    def private(self) -> Path:
        """The seed, the hidden cases and the store."""
        return self.root / ".autograde"

    @property
    def exchange(self) -> Path:
        return self.root / self.setting("Exchange", "root", "/usr/local/share/nbgrader/exchange")

    @property
    def uses_exchange(self) -> bool:
        return (self.exchange / self.option("course_id")).is_dir()

    def folder(self, step: str, student: str, lab: str) -> Path:
        return self.root / self.option("directory_structure").format(
            nbgrader_step=self.option(f"{step}_directory"), student_id=student, assignment_id=lab
        )

    def source(self, lab: str) -> Path:
        return self.folder("source", ".", lab)

    def released(self, lab: str) -> Path:
        return self.folder("release", ".", lab)

    def checks_file(self, lab: str) -> Path:
        return self.source(lab).with_name(f"{lab}.checks.py")

    def is_book_lab(self, lab: str) -> bool:
        return self.checks_file(lab).exists()

    def labs(self) -> list[str]:
        return _fillings(self.source("\0"))

    def submitters(self, lab: str) -> list[str]:
        excluded = self.option("student_id_exclude").split(",")
        return [s for s in _fillings(self.folder("submitted", "\0", lab)) if s not in excluded]

    def find_lab(self, typed: str) -> str:
        """The lab that a user means: by its name, or by a start that only one name has."""
        labs = self.labs()
        typed = Path(typed).name
        numbered = [lab for lab in labs if lab_number(lab) == typed]
        starting = numbered or [lab for lab in labs if lab.lower().startswith(typed.lower())]
        if typed in labs or len(starting) == 1:
            return typed if typed in labs else starting[0]
        near = starting or difflib.get_close_matches(typed, labs, cutoff=0.5)
        advice = f"did you mean {' or '.join(near[:3])}?" if near else "see `autograde status`."
        raise UserError(f"This course has no lab called {typed}; {advice}")


def _fillings(pattern: Path) -> list[str]:
    """The names that make a folder of `pattern` when put in place of its NUL."""
    before, after = str(pattern).split("\0")
    ending = after.partition(os.sep)[0]  # globbing one level only saves a call for each student
    paths = glob.glob(f"{glob.escape(before)}*{glob.escape(ending)}")
    names = {path[len(before) : len(path) - len(ending)] for path in paths} - {"__pycache__"}
    return sorted(name for name in names if os.path.isdir(before + name + after))


def open_course(folder: Path) -> Course:
    """Read the configuration as nbgrader does: Jupyter's folders first, then this one."""
    folder = folder.resolve()
    config = Config()
    for place in [*map(Path, reversed(jupyter_config_path())), folder]:
        if (place / CONFIG_FILE).exists():
            try:
                with contextlib.chdir(folder):
                    config.merge(PyFileConfigLoader(CONFIG_FILE, str(place)).load_config())
            except Exception as error:
                raise UserError(f"{place / CONFIG_FILE} does not load: {error!r}.") from None
    course = Course(folder / config.get("CourseDirectory", {}).get("root", ""), config)
    if not (folder / CONFIG_FILE).exists() and not course.labs():
        raise UserError(
            f"{folder} is not a course; go to the course's folder, or make one with "
            "`autograde init DIR`."
        )
    return course
