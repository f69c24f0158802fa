"""Run labs on a real kernel: time the solution, each check and each slider, and save the figures.

python benchmarks/labs.py [LAB ...] [--figures DIR]
"""

import argparse
import base64
import io
import json
import os
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from PIL import Image

SOLUTIONS = Path(__file__).parents[1] / "solutions"

# CPU time, so that the figures hold on a busy machine.
BEFORE = """
import time as _time, ipywidgets as _widgets
_made, _times = [], []
_widgets.Widget.on_widget_constructed(_made.append)
get_ipython().events.register("pre_run_cell", lambda info: _times.append(_time.process_time()))
"""
AFTER = """
import json as _json
from IPython.display import Image as _Image, display as _display
_slowest = 0
for _box in [w for w in _made if isinstance(w, _widgets.VBox)]:
    *_controls, _picture, _trouble = _box.children
    _display(_Image(bytes(_picture.value)))
    for _control in _controls:
        _start = _control.index
        for _index in (0, len(_control.options) // 2, len(_control.options) - 1):
            _began = _time.process_time()
            _control.index = _index
            _slowest = max(_slowest, _time.process_time() - _began)
            assert not _trouble.value, _trouble.value
            if _index != _start and _index in (0, len(_control.options) - 1):
                _display(_Image(bytes(_picture.value)))
        _control.index = _start
print(_json.dumps({"times": _times, "slider": _slowest}))
"""


def run(lab: str) -> tuple[list[nbformat.NotebookNode], dict[str, float]]:
    notebook = nbformat.read(SOLUTIONS / lab / f"{lab}.ipynb", 4)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    notebook.cells = [nbformat.v4.new_code_cell(BEFORE), *cells, nbformat.v4.new_code_cell(AFTER)]
    NotebookClient(
        notebook, timeout=600, resources={"metadata": {"path": SOLUTIONS / lab}}
    ).execute()
    measured = json.loads(notebook.cells[-1].outputs.pop().text)
    spent = [end - start for start, end in zip(measured["times"], measured["times"][1:])]
    checks = [t for t, cell in zip(spent, cells) if cell.source.startswith("check(")]
    return notebook.cells, {"run": sum(spent), "check": max(checks), "slider": measured["slider"]}


def pictures_of(cells: list[nbformat.NotebookNode]) -> list[Image.Image]:
    found = (output.get("data", {}).get("image/png") for cell in cells for output in cell.outputs)
    return [Image.open(io.BytesIO(base64.b64decode(png))) for png in found if png]


def save_figures(cells: list[nbformat.NotebookNode], folder: Path, lab: str) -> None:
    """Print the text, and paste the pictures on sheets: the figures, then the sliders' ends."""
    pictures = pictures_of(cells)
    for output in (output for cell in cells for output in cell.outputs):
        data = output.get("data", {})
        if not {"image/png", "application/vnd.jupyter.widget-view+json"} & data.keys():
            print(output.get("name", ""), (output.get("text") or data["text/plain"]).rstrip())
    folder.mkdir(parents=True, exist_ok=True)
    for number, start in enumerate(range(0, len(pictures), 8), 1):
        columns = [pictures[start + offset : start + 8 : 2] for offset in (0, 1)]
        widths = [max((p.width for p in column), default=0) for column in columns]
        heights = [
            max(p.height for p in pictures[i : i + 2]) for i in range(start, len(pictures), 2)
        ]
        sheet = Image.new("RGB", (sum(widths), sum(heights[:4])), "white")
        for left, column in zip((0, widths[0]), columns):
            for row, picture in enumerate(column):
                sheet.paste(picture, (left, sum(heights[:row])))
        sheet.save(folder / f"{lab}-{number}.png")
        print(folder / f"{lab}-{number}.png")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labs", nargs="*", default=[""])
    parser.add_argument("--figures", type=Path)
    options = parser.parse_args()
    os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")
    print("| lab | solution (s) | slowest check (s) | slowest slider (s) |\n|---|---|---|---|")
    for path in sorted(p for lab in options.labs for p in SOLUTIONS.glob(f"{lab}*/*.ipynb")):
        cells, seconds = run(path.stem)
        if options.figures:
            save_figures(cells, options.figures, path.stem)
        print("| {} | {run:.1f} | {check:.3f} | {slider:.2f} |".format(path.stem, **seconds))


if __name__ == "__main__":
    main()
