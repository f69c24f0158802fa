"""Make the README's two pictures: python -m docs.pictures"""

import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import expect

from benchmarks.labs import SOLUTIONS, pictures_of, run
from tests.browser import TOKEN, chromium_page, run_cell, serving, wait_for_kernel

DOCS = Path(__file__).parent
LAB = "02-ridge-and-lasso"
WRONG = """def ridge_regression(X, y, lam):
    return np.linalg.solve(X.T @ X + lam * np.eye(X.shape[1]), X.T @ y)"""
# Each row of the gallery: a lab's number, and which of its pictures.
ROWS = [
    [("01", 7), ("22", 7), ("12", 3)],
    [("17", 9), ("31", 6), ("18", 7)],
    [("27", 7), ("29", 5), ("09", 5)],
]
WIDTH, GAP = 1800, 24


def diagnosis() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        chromium_page(device_scale_factor=2) as page,
        serving(folder, "autograde", "study") as address,
    ):
        page.goto(f"{address}/lab/tree/{LAB}/{LAB}.ipynb?token={TOKEN}")
        wait_for_kernel(page)
        run_cell(page, "import numpy")
        answer = run_cell(page, "def ridge_regression", WRONG)
        check = run_cell(page, "check(ridge_regression)")
        expect(check).to_contain_text("multiplied by N")
        page.add_style_tag(content=".jp-cell-toolbar { display: none }")
        check.evaluate("cell => cell.scrollIntoView({block: 'center'})")
        top, bottom = answer.bounding_box(), check.bounding_box()
        assert top and bottom
        height = bottom["y"] + bottom["height"] - top["y"] + 4
        page.screenshot(path=DOCS / "diagnosis.png", clip={**top, "height": height})


def gallery() -> None:
    sheet, top = Image.new("RGB", (WIDTH, WIDTH), "white"), 0
    for row in ROWS:
        labs = [next(SOLUTIONS.glob(f"{number}-*/*.ipynb")).stem for number, _ in row]
        chosen = [pictures_of(run(lab)[0])[index] for lab, (_, index) in zip(labs, row)]
        height = round((WIDTH - GAP * (len(row) - 1)) / sum(p.width / p.height for p in chosen))
        left = 0
        for picture in chosen:
            width = round(height * picture.width / picture.height)
            sheet.paste(picture.resize((width, height), Image.Resampling.LANCZOS), (left, top))
            left += width + GAP
        top += height + GAP
    sheet.crop((0, 0, WIDTH, top - GAP)).save(DOCS / "gallery.png", optimize=True)


if __name__ == "__main__":
    diagnosis()
    gallery()
