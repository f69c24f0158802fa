"""The data files match their cards, and the loaders return what they document."""

import hashlib
import inspect
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from labkit import data

FOLDER = Path(__file__).parents[1] / "datasets"
NAMES = sorted(file.stem for file in FOLDER.glob("*.npz"))


def arrays(name: str) -> list[np.ndarray]:
    fields = vars(getattr(data, name)()).values()
    return [field for field in fields if isinstance(field, np.ndarray)]


def test_files_cards_and_loaders_come_together() -> None:
    functions = inspect.getmembers(data, inspect.isfunction)
    loaders = [n for n, f in functions if f.__module__ == data.__name__ and not n.startswith("_")]
    cards = sorted(card.stem for card in FOLDER.glob("*.md") if card.stem != "README")
    assert NAMES == loaders == cards


def test_everything_fits_in_20_mb() -> None:
    assert 0 < sum(file.stat().st_size for file in FOLDER.glob("*.*")) < 20_000_000


@pytest.mark.parametrize("name", NAMES)
def test_card_has_the_checksum_terms_and_credit(name: str) -> None:
    card = (FOLDER / f"{name}.md").read_text(encoding="utf-8")
    checksum = hashlib.sha256((FOLDER / f"{name}.npz").read_bytes()).hexdigest()
    assert f"**SHA-256:** `{checksum}`" in card
    for field in ("Source", "Terms", "Credit", "Simulated", "Changes"):
        assert f"**{field}:** " in card
    assert f"({name}.md)" in (FOLDER / "README.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", NAMES)
def test_arrays_are_wide_finite_and_fresh(name: str) -> None:
    for first, second in zip(arrays(name), arrays(name), strict=True):
        assert first.dtype in (np.float64, np.int64)
        assert first.flags.writeable and not np.shares_memory(first, second)
        assert name == "penguins" or np.isfinite(first).all()


@pytest.mark.parametrize(
    ("name", "shape", "counts"),
    [
        ("adult", (48842, 14), {"<=50K": 37155, ">50K": 11687}),
        ("breast_cancer", (569, 30), {"benign": 357, "malignant": 212}),
        ("credit", (30000, 32), {"paid": 23364, "defaulted": 6636}),
        ("mushrooms", (5644, 22), {"edible": 3488, "poisonous": 2156}),
        ("penguins", (344, 7), {"Adelie": 152, "Chinstrap": 68, "Gentoo": 124}),
        ("shuttle", (49097, 9), {"normal": 45586, "anomaly": 3511}),
        ("spam", (4601, 57), {"ham": 2788, "spam": 1813}),
        ("telescope", (19020, 10), {"hadron": 6688, "gamma": 12332}),
        ("votes", (435, 16), {"Democrat": 267, "Republican": 168}),
    ],
)
def test_class_counts(name: str, shape: tuple[int, int], counts: dict[str, int]) -> None:
    table = getattr(data, name)()
    assert table.X.shape == (len(table.y), len(table.columns)) == shape
    assert list(zip(table.classes, np.bincount(table.y))) == list(counts.items())


@pytest.mark.parametrize(
    ("name", "shape", "mean", "column", "first"),
    [
        ("ames", (2930, 73), 180796.06, "Lot_Area", 31770),
        ("bikes", (8645, 12), 143.79, "temp", 0.24),
        ("diabetes", (442, 10), 152.13, "bmi", 32.1),
    ],
)
def test_regression_tables(
    name: str, shape: tuple[int, int], mean: float, column: str, first: float
) -> None:
    table = getattr(data, name)()
    assert table.X.shape == (len(table.y), len(table.columns)) == shape
    assert table.y.mean() == pytest.approx(mean, abs=0.01)
    assert table.column(column)[0] == first
    assert table.classes == ()


@pytest.mark.parametrize(
    ("name", "count"),
    [("adult", 8), ("ames", 40), ("bikes", 1), ("mushrooms", 22), ("penguins", 2)],
)
def test_every_category_code_has_a_name(name: str, count: int) -> None:
    table = getattr(data, name)()
    assert len(table.categories) == count
    for column, names in table.categories.items():
        codes = table.column(column)
        assert set(codes[~np.isnan(codes)]) == set(range(len(names)))


@pytest.mark.parametrize(
    ("name", "count", "shape", "labels"),
    [("mnist", 5000, (28, 28), 10), ("digits", 1797, (8, 8), 10), ("faces", 398, (56, 46), 40)],
)
def test_images_resemble_their_class(
    name: str, count: int, shape: tuple[int, int], labels: int
) -> None:
    images = getattr(data, name)()
    assert images.shape == shape and images.X.shape == (count, shape[0] * shape[1])
    assert images.X.min() >= 0 and 0.85 < images.X.max() <= 1
    assert set(images.y) == set(range(labels))
    means = np.array([images.X[images.y == label].mean(axis=0) for label in range(labels)])
    nearest = np.argmax(images.X @ means.T - (means**2).sum(axis=1) / 2, axis=1)
    assert np.mean(nearest == images.y) > 0.75


@pytest.mark.parametrize("name", ["mnist", "spam", "telescope"])
def test_sets_sorted_at_the_source_are_shuffled(name: str) -> None:
    y = getattr(data, name)().y
    assert set(y[:100]) == set(y[-100:]) == set(y)


def test_body_is_in_centimetres_and_kilograms() -> None:
    body = data.body()
    assert body.height.shape == body.weight.shape == body.male.shape == (507,)
    assert np.bincount(body.male).tolist() == [260, 247]
    assert (body.height.mean(), body.weight.mean()) == pytest.approx((171.14, 69.15), abs=0.01)
    assert body.height[body.male == 1].mean() > body.height[body.male == 0].mean() + 10


def test_photos_are_rgb_in_the_unit_interval() -> None:
    photos = data.photos()
    assert (photos.coffee.shape, photos.cat.shape) == ((400, 600, 3), (300, 451, 3))
    for photo in (photos.coffee, photos.cat):
        red, green, blue = photo.mean(axis=(0, 1))
        assert red > green > blue and photo.min() >= 0 and photo.max() <= 1


def test_faithful_is_in_minutes() -> None:
    X = data.faithful().X
    assert X.shape == (272, 2)
    assert X.mean(axis=0) == pytest.approx([3.4878, 70.8971], abs=1e-4)


def test_ratings_point_at_the_right_films() -> None:
    films = data.movielens()
    assert films.user.shape == films.item.shape == films.rating.shape == (100_004,)
    assert (films.user.max(), films.item.max()) == (670, 9065)
    assert films.genres.shape == (len(films.titles), len(films.genre_names)) == (9066, 19)
    assert set(films.rating) == set(np.arange(1, 11) / 2)
    top = np.bincount(films.item).argmax()
    assert (films.titles[top], films.years[top]) == ("Forrest Gump", 1994)
    assert films.genres[top, films.genre_names.index("Drama")] == 1


def test_speeches_line_up_with_their_speakers() -> None:
    speeches = data.speeches()
    assert {len(field) for field in vars(speeches).values()} == {249}
    assert speeches.year[[0, -1]].tolist() == [1790, 2026] and np.diff(speeches.year).min() >= 0
    n = next(n for n, text in enumerate(speeches.texts) if "axis of evil" in text)
    assert (speeches.year[n], speeches.party[n]) == (2002, "Republican")
    assert speeches.president[n] == "George W. Bush"


def test_adult_groups_have_their_known_sizes() -> None:
    adult = data.adult()
    assert adult.categories["sex"] == ("Female", "Male")
    assert np.bincount(adult.sex).tolist() == [16192, 32650]
    assert np.sum(adult.race == adult.categories["race"].index("Black")) == 4685


def test_foul_mushrooms_are_poisonous() -> None:
    table = data.mushrooms()
    assert table.X.dtype == np.int64
    assert set(table.y[table.column("odor") == table.categories["odor"].index("foul")]) == {1}


def test_missing_values_are_kept() -> None:
    assert np.isnan(data.penguins().X).sum(axis=0).tolist() == [0, 2, 2, 2, 2, 11, 0]
    assert np.sum(data.votes().X == 0) == 392


def test_unknown_column_lists_the_known_ones() -> None:
    with pytest.raises(ValueError, match=r"'BMI'.*age, sex, bmi"):
        data.diabetes().column("BMI")


def test_files_are_found_inside_an_installed_package(tmp_path: Path) -> None:
    packaged = tmp_path / "package" / "datasets"
    packaged.mkdir(parents=True)
    shutil.copy(FOLDER / "body.npz", packaged)
    shutil.copy(data.__file__, packaged.parent)
    command = [sys.executable, "-c", "from package import data; print(data.body().male.sum())"]
    assert subprocess.check_output(command, cwd=tmp_path, text=True).strip() == "247"
