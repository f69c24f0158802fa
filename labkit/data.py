"""The book's data sets. Each loader works offline and returns arrays that are yours to change."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

# A wheel carries the files inside the package; a checkout keeps them beside it.
_PACKAGED = Path(__file__).parent / "datasets"
_FOLDER = _PACKAGED if _PACKAGED.is_dir() else Path(__file__).parents[1] / "datasets"


@dataclass(frozen=True)
class Body:
    height: Floats
    weight: Floats
    male: Ints


def _read(name: str) -> dict[str, NDArray[Any]]:
    with np.load(_FOLDER / f"{name}.npz", allow_pickle=False) as file:
        return dict(file)


def body() -> Body:
    """507 adults: height (cm), weight (kg) and male (1 for a man, 0 for a woman), each (507,)."""
    file = _read("body")
    return Body(file["height"], file["weight"], file["male"].astype(np.int64))
