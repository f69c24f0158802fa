"""The book's data sets. Each loader works offline and returns arrays that are yours to change.

Features come raw: unscaled, and without a column of ones. Sources, terms and credit are on the
cards in `datasets/`.
"""

from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Names = tuple[str, ...]
_Feature = TypeVar("_Feature", np.float64, np.int64)
_Target = TypeVar("_Target", np.float64, np.int64)

# A wheel carries the files inside the package; a checkout keeps them beside it.
_PACKAGED = Path(__file__).parent / "datasets"
_FOLDER = _PACKAGED if _PACKAGED.is_dir() else Path(__file__).parents[1] / "datasets"


@dataclass(frozen=True)
class Table(Generic[_Feature, _Target]):
    """X (N, D) and y (N,). `classes[k]` names label k, and is empty for regression.

    A column listed in `categories` holds codes: `categories[column][k]` names code k.
    """

    X: NDArray[_Feature]
    y: NDArray[_Target]
    columns: Names
    classes: Names
    categories: dict[str, Names]

    def column(self, name: str) -> NDArray[_Feature]:
        """A copy of the named column of X, shape (N,)."""
        if name not in self.columns:
            raise ValueError(f"No column is called {name!r}; use one of {', '.join(self.columns)}.")
        return self.X[:, self.columns.index(name)].copy()


Regression = Table[np.float64, np.float64]
Classification = Table[np.float64, np.int64]


@dataclass(frozen=True)
class Census(Table[np.float64, np.int64]):
    """A table with two groupings, each (N,): codes into `categories["sex"]` and `["race"]`."""

    sex: Ints
    race: Ints


@dataclass(frozen=True)
class Body:
    height: Floats
    weight: Floats
    male: Ints


@dataclass(frozen=True)
class Points:
    X: Floats
    columns: Names


@dataclass(frozen=True)
class Images:
    """One grey image a row, in [0, 1]: `X[n].reshape(shape)` is picture n."""

    X: Floats
    y: Ints
    shape: tuple[int, int]


@dataclass(frozen=True)
class Photos:
    coffee: Floats
    cat: Floats


@dataclass(frozen=True)
class Ratings:
    """`user[n]` gave film `item[n]` the score `rating[n]`; `item` indexes the film fields.

    `years` is 0 where unknown; `genres[i, g]` is 1 if film i belongs to `genre_names[g]`.
    """

    user: Ints
    item: Ints
    rating: Floats
    titles: Names
    years: Ints
    genres: Ints
    genre_names: Names


@dataclass(frozen=True, repr=False)  # The usual repr would print two million words.
class Speeches:
    texts: Names
    year: Ints
    party: Names
    president: Names


def _read(name: str) -> dict[str, NDArray[Any]]:
    with np.load(_FOLDER / f"{name}.npz", allow_pickle=False) as file:
        return dict(file)


def _names(array: NDArray[Any]) -> Names:
    return tuple(array.tolist())


def _table(name: str, feature: type[_Feature], target: type[_Target]) -> Table[_Feature, _Target]:
    file = _read(name)
    columns = _names(file["columns"])
    classes = _names(file["classes"]) if "classes" in file else ()
    categories = {c: _names(file[key]) for c in columns if (key := f"categories_{c}") in file}
    return Table(file["X"].astype(feature), file["y"].astype(target), columns, classes, categories)


def _images(name: str, brightest: int) -> Images:
    file = _read(name)
    count, height, width = file["images"].shape
    X = file["images"].reshape(count, -1).astype(np.float64) / brightest
    return Images(X, file["y"].astype(np.int64), (height, width))


def body() -> Body:
    """507 adults: height (cm), weight (kg) and male (1 for a man, 0 for a woman), each (507,)."""
    file = _read("body")
    return Body(file["height"], file["weight"], file["male"].astype(np.int64))


def diabetes() -> Regression:
    """X (442, 10): age, sex, BMI, blood pressure and six blood tests, in their own units.
    y: a score of how far the disease had progressed a year later."""
    return _table("diabetes", np.float64, np.float64)


def ames() -> Regression:
    """X (2930, 73): houses, areas in square feet, 40 columns as codes into `categories`.
    y: sale price in US dollars."""
    return _table("ames", np.float64, np.float64)


def breast_cancer() -> Classification:
    """X (569, 30): shape and texture of cell nuclei. y: 1 for malignant, 0 for benign."""
    return _table("breast_cancer", np.float64, np.int64)


def telescope() -> Classification:
    """X (19020, 10): simulated MAGIC events, shuffled. y: 1 for a gamma ray, 0 for a hadron."""
    return _table("telescope", np.float64, np.int64)


def bikes() -> Regression:
    """X (8645, 12): calendar and weather for the hours of 2011, in order. y: rentals that hour."""
    return _table("bikes", np.float64, np.float64)


def credit() -> Classification:
    """X (30000, 32): card holders, amounts in Taiwan dollars. y: 1 for default the next month."""
    return _table("credit", np.float64, np.int64)


def mnist() -> Images:
    """X (5000, 784): shuffled 28 × 28 digits in [0, 1], 1 being ink. y: the digit, 500 of each."""
    return _images("mnist", 255)


def digits() -> Images:
    """X (1797, 64): 8 × 8 digits in [0, 1], 1 being ink. y: the digit."""
    return _images("digits", 16)


def faces() -> Images:
    """X (398, 2576): 56 × 46 portraits in [0, 1], sorted by person. y: the person, 0 to 39."""
    return _images("faces", 255)


def photos() -> Photos:
    """Two RGB photographs in [0, 1]: coffee (400, 600, 3) and cat (300, 451, 3)."""
    file = _read("photos")
    return Photos(file["coffee"].astype(np.float64) / 255, file["cat"].astype(np.float64) / 255)


def faithful() -> Points:
    """X (272, 2): length of an Old Faithful eruption and the wait for the next, in minutes."""
    file = _read("faithful")
    return Points(file["X"], _names(file["columns"]))


def movielens() -> Ratings:
    """100,004 ratings, 0.5 to 5 stars, by users 0 to 670 of films 0 to 9065; genres is (9066, 19).
    For non-commercial use only."""
    file = _read("movielens")
    return Ratings(
        user=file["user"].astype(np.int64),
        item=file["item"].astype(np.int64),
        rating=file["half_stars"].astype(np.float64) / 2,
        titles=_names(file["titles"]),
        years=file["years"].astype(np.int64),
        genres=file["genres"].astype(np.int64),
        genre_names=_names(file["genre_names"]),
    )


def spam() -> Classification:
    """X (4601, 57): shuffled emails as 48 word and 6 character percentages, then 3 statistics of
    runs of capitals. y: 1 for spam."""
    return _table("spam", np.float64, np.int64)


def speeches() -> Speeches:
    """249 State of the Union texts, 1790 to 2026 in order, each with year, party and president."""
    file = _read("speeches")
    utf8 = file["utf8"].tobytes()
    texts = tuple(utf8[start:end].decode() for start, end in pairwise([0, *file["ends"].tolist()]))
    year = file["year"].astype(np.int64)
    return Speeches(texts, year, _names(file["party"]), _names(file["president"]))


def adult() -> Census:
    """X (48842, 14): US census records, 8 columns as codes. y: 1 for income over $50,000 a year.
    `sex` (0 female, 1 male) and `race` repeat those two columns of X as integer groups."""
    table = _table("adult", np.float64, np.int64)
    sex, race = (table.column(name).astype(np.int64) for name in ("sex", "race"))
    return Census(table.X, table.y, table.columns, table.classes, table.categories, sex, race)


def shuttle() -> Classification:
    """X (49097, 9): space shuttle sensor readings, units unknown. y: 1 for an anomaly (7%)."""
    return _table("shuttle", np.float64, np.int64)


def mushrooms() -> Table[np.int64, np.int64]:
    """X (5644, 22): hypothetical mushrooms, integer codes into `categories`. y: 1 if poisonous."""
    return _table("mushrooms", np.int64, np.int64)


def penguins() -> Classification:
    """X (344, 7): island, three lengths (mm), mass (g), sex and year; NaN where missing.
    y: 0 for Adelie, 1 for Chinstrap, 2 for Gentoo."""
    return _table("penguins", np.float64, np.int64)


def votes() -> Classification:
    """X (435, 16): US House votes of 1984, 1 for, -1 against, 0 for no known position.
    y: 1 for a Republican, 0 for a Democrat."""
    return _table("votes", np.float64, np.int64)
