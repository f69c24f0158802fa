"""What a student needs on their own laptop: the released lab, and a wheel without solutions."""

import base64
import hashlib
import importlib.metadata
import io
import zipfile
from collections.abc import Mapping
from pathlib import Path

from autograde.files import PACKAGE, write_whole
from autograde.grading.intake.folder import walk
from autograde.grading.layout import Course

DISTRIBUTION = "ml-exercise-book"
INSTRUCTIONS = """\
1. Unzip this, and in a terminal in its folder, with Python 3.11 or newer, run:  python -m pip install {wheel}
2. Run:  python -m jupyterlab {notebook}
3. Save, and hand in {notebook}. To see what the grader will see:  python -m autograde check {notebook}
"""  # noqa: E501


def zipped(files: Mapping[str, bytes], executable: tuple[str, ...] = ()) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            info = zipfile.ZipInfo(name)
            info.external_attr = (0o100755 if name in executable else 0o100644) << 16
            packed = name.endswith((".npz", ".whl"))
            archive.writestr(info, content, zipfile.ZIP_STORED if packed else zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def files_in(folder: Path, prefix: str) -> dict[str, bytes]:
    return {prefix + file.name: file.read() for file in walk(folder.resolve()) if file.read}


def student_wheel() -> tuple[str, bytes]:
    """This installation without the book. The version differs whenever the contents do."""
    files = files_in(PACKAGE, "autograde/") | files_in(PACKAGE.parent / "labkit", "labkit/")
    files = {name: data for name, data in files.items() if not name.startswith("autograde/book/")}
    if not (PACKAGE.parent / "labkit" / "datasets").exists():  # a checkout
        files |= files_in(PACKAGE.parent / "datasets", "labkit/datasets/")
    installed = importlib.metadata.metadata(DISTRIBUTION)
    digest = hashlib.sha256(b"".join(files.values())).hexdigest()[:8]
    version = f"{installed['Version'].split('+')[0]}+student.h{digest}"
    stem = f"{DISTRIBUTION.replace('-', '_')}-{version}"
    fields = ["Metadata-Version: 2.1", f"Name: {DISTRIBUTION}", f"Version: {version}"]
    for field in ("Summary", "Requires-Python", "Provides-Extra", "Requires-Dist"):
        fields += [f"{field}: {value}" for value in installed.get_all(field) or ()]
    licence = next(f for f in importlib.metadata.files(DISTRIBUTION) or () if f.name == "LICENSE")
    about = {
        "METADATA": "\n".join([*fields, "License: MIT\n"]),
        "WHEEL": "Wheel-Version: 1.0\nGenerator: autograde\n"
        "Root-Is-Purelib: true\nTag: py3-none-any\n",
        "entry_points.txt": "[console_scripts]\nautograde = autograde.cli:main\n",
        "LICENSE": licence.read_text(),
    }
    files |= {f"{stem}.dist-info/{name}": text.encode() for name, text in about.items()}
    record = [
        f"{name},sha256={base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode()[:-1]},{len(data)}"
        for name, data in files.items()
    ]
    files[f"{stem}.dist-info/RECORD"] = "\n".join([*record, f"{stem}.dist-info/RECORD,,"]).encode()
    return f"{stem}-py3-none-any.whl", zipped(files)


def write_handout(course: Course, lab: str, path: Path) -> None:
    files = files_in(course.released(lab), f"{lab}/")
    notebook = next(name for name in files if name.endswith(".ipynb"))
    wheel, content = student_wheel()
    instructions = INSTRUCTIONS.format(wheel=wheel, notebook=notebook)
    write_whole(path, zipped({"README.txt": instructions.encode(), wheel: content, **files}))
