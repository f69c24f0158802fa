"""The ways to decide whether a returned value is right."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from autograde.checking.values import is_finite, is_numbers, numeric

Namespace = Mapping[str, Any]


@dataclass(frozen=True)
class Close:
    """Equal to the reference within a tolerance. Lists, tuples and dicts go part by part."""

    rtol: float = 1e-6
    atol: float = 1e-9

    def agrees(self, got: Any, expected: Any) -> bool:
        if is_numbers(expected):
            array, target = numeric(got), np.asarray(expected, dtype=float)
            if array is None or not _same_shape(array, target):
                return False
            with np.errstate(all="ignore"):
                return self.arrays_agree(array.astype(float).reshape(target.shape), target)
        if isinstance(expected, list | tuple):
            parts = as_parts(got)
            return (
                parts is not None
                and len(parts) == len(expected)
                and all(map(self.agrees, parts, expected))
            )
        if isinstance(expected, dict):
            return (
                isinstance(got, dict)
                and got.keys() == expected.keys()
                and all(self.agrees(got[key], part) for key, part in expected.items())
            )
        if isinstance(expected, set):
            members = list(got) if isinstance(got, set) else as_parts(got)
            return members is not None and _can_pair(members, list(expected), self)
        return type(got) is type(expected) and got == expected

    def arrays_agree(self, got: np.ndarray, expected: np.ndarray) -> bool:
        # The first test settles nearly every call, several times faster than np.allclose.
        if (np.abs(got - expected) - self.rtol * np.abs(expected) <= self.atol).all():
            return True
        return not np.isfinite(expected).all() and np.allclose(
            got, expected, self.rtol, self.atol, equal_nan=True
        )


@dataclass(frozen=True)
class UpToSign(Close):
    """Each vector along `axis` may be negated: each row of a matrix, by default."""

    axis: int = -1

    def arrays_agree(self, got: np.ndarray, expected: np.ndarray) -> bool:
        overlap = np.sum(got * expected, axis=self.axis if got.ndim else None, keepdims=True)
        return super().arrays_agree(np.where(overlap < 0, -got, got), expected)


@dataclass(frozen=True)
class UpToOrder(Close):
    """The rows of an array, or the items of a list, may come in any order."""

    def agrees(self, got: Any, expected: Any) -> bool:
        parts = list(got) if isinstance(got, set) else as_parts(got)
        wanted = list(expected) if isinstance(expected, set) else as_parts(expected)
        close = Close(self.rtol, self.atol)
        if parts is None or wanted is None:
            return close.agrees(got, expected)
        return _can_pair(parts, wanted, close)


@dataclass(frozen=True)
class UpToRenaming(Close):
    """Labels that group the samples in the same way, whatever each group is called."""

    def arrays_agree(self, got: np.ndarray, expected: np.ndarray) -> bool:
        pairs = set(zip(got.ravel().tolist(), expected.ravel().tolist()))
        return is_finite(got) and len(pairs) == len(np.unique(got)) == len(np.unique(expected))


@dataclass(frozen=True)
class Property:
    """Judged by `name(got, expected, **inputs)` in probes.py: None, or what is wrong.

    With `same_form`, the property only sees finite values shaped like the reference's.
    """

    name: str
    same_form: bool = True


Comparison = Close | Property | tuple[Close, ...]


def objection(
    how: Comparison, got: Any, expected: Any, inputs: Namespace, probes: Namespace
) -> str | None:
    """None when `got` is right. Otherwise a property's sentence, or "" where there is none."""
    if not isinstance(how, Property):
        return None if agrees(how, got, expected) else ""
    judge = probes[how.name]
    try:
        if how.same_form:
            got = _in_form_of(got, expected)
            if is_finite(expected) and not is_finite(got):
                return ""
        with np.errstate(all="ignore"):
            return judge(got, expected, **inputs)
    except Exception:  # a value that the property cannot read is a wrong value
        return ""


def agrees(how: Comparison, got: Any, expected: Any) -> bool:
    """Whether two results are the same answer. Under a property, that means the same numbers."""
    if isinstance(how, Close):
        return how.agrees(got, expected)
    if isinstance(how, Property) or not isinstance(expected, tuple) or len(expected) != len(how):
        return Close().agrees(got, expected)
    parts = as_parts(got)
    return (
        parts is not None
        and len(parts) == len(expected)
        and all(way.agrees(*pair) for way, *pair in zip(how, parts, expected))
    )


def as_parts(value: Any) -> list[Any] | None:
    if isinstance(value, np.ndarray) and value.ndim:
        return value.tolist() if value.ndim == 1 else list(value)
    return list(value) if isinstance(value, list | tuple) else None


def _same_shape(got: np.ndarray, expected: np.ndarray) -> bool:
    # An empty list cannot say how many columns it would have had.
    return got.shape == expected.shape or (got.shape == (0,) and expected.shape[:1] == (0,))


def _can_pair(got: list[Any], expected: list[Any], close: Close) -> bool:
    if len(got) != len(expected):
        return False
    unused = list(got)
    for target in expected:
        index = next((i for i, item in enumerate(unused) if close.agrees(item, target)), None)
        if index is None:
            return False
        del unused[index]
    return True


def _in_form_of(got: Any, expected: Any) -> Any:
    if is_numbers(expected):
        array = numeric(got)
        if array is None or not _same_shape(array, np.asarray(expected)):
            raise ValueError("another shape")
        kind = np.asarray(expected).dtype
        if kind.kind != "f" and np.array_equal(array, array.astype(kind)):
            array = array.astype(kind)
        return array.reshape(np.shape(expected))[()]
    if isinstance(expected, list | tuple):
        parts = zip(as_parts(got), expected, strict=True)  # type: ignore[arg-type]
        return type(expected)(_in_form_of(*pair) for pair in parts)
    if isinstance(expected, dict):
        return {key: _in_form_of(got[key], part) for key, part in expected.items()}
    return got


_KINDS = {kind.__name__: kind for kind in (Close, UpToSign, UpToOrder, UpToRenaming, Property)}


def comparison_to_data(how: Comparison) -> Any:
    if isinstance(how, tuple):
        return [comparison_to_data(part) for part in how]
    return {"kind": type(how).__name__, **asdict(how)}


def comparison_from_data(data: Any) -> Any:
    if isinstance(data, list):
        return tuple(comparison_from_data(part) for part in data)
    return _KINDS[data["kind"]](**{key: value for key, value in data.items() if key != "kind"})
