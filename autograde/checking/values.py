"""Plain values as JSON: the only things that are stored, or that leave a student's process."""

import base64
import math
import numbers
from collections import deque
from collections.abc import Iterator, Mapping, MappingView
from dataclasses import dataclass
from typing import Any

import numpy as np

MAX_ITEMS = 200_000
MAX_DEPTH = 60


class TooLarge(ValueError):
    """A value is past the limits above."""


@dataclass(frozen=True)
class Seed:
    """Stands for `np.random.default_rng(value)` among a case's inputs."""

    value: int


@dataclass(frozen=True)
class Opaque:
    """Stands for a returned object that is not plain data. It equals no expected value."""

    kind: str


class Probe:
    """A callable input: the function `name` of the lab's probes.py, with keywords bound."""

    def __init__(self, name: str, /, **bound: Any) -> None:
        self.name = name
        self.bound = bound


def encode(value: Any) -> Any:
    """Turn a value into what `json.dumps` takes."""
    left = MAX_ITEMS

    def spend(items: int) -> None:
        nonlocal left
        left -= items
        if left < 0:
            raise TooLarge(f"it holds more than {MAX_ITEMS:,} items")

    def walk(item: Any, depth: int) -> Any:
        spend(1)
        if depth > MAX_DEPTH:
            raise TooLarge(f"it is nested more than {MAX_DEPTH} deep")
        if isinstance(item, np.ndarray):
            spend(item.size)
            array = np.asarray(item)
            if array.ndim == 0 or array.dtype.kind not in "biufc":
                return walk(array.tolist(), depth + 1)
            data = base64.b64encode(array.tobytes()).decode()
            return {"array": [array.dtype.str, array.shape, data]}
        if item is None:
            return None
        if isinstance(item, bool | np.bool_):
            return bool(item)
        if isinstance(item, str):
            spend(len(item) // 8)
            return str(item)
        if isinstance(item, numbers.Integral):
            spend(int(item).bit_length() // 4096 * MAX_ITEMS)
            return int(item)
        if isinstance(item, numbers.Real):
            return float(item) if math.isfinite(item) else {"float": str(float(item))}
        if isinstance(item, numbers.Complex):
            return {"complex": [walk(item.real, depth), walk(item.imag, depth)]}
        if isinstance(item, Seed):
            return {"seed": item.value}
        if isinstance(item, Probe):
            return {"probe": [item.name, walk(item.bound, depth + 1)]}
        if isinstance(item, Mapping):
            return {"dict": [[walk(k, depth + 1), walk(v, depth + 1)] for k, v in item.items()]}
        if isinstance(item, tuple):
            return {"tuple": [walk(part, depth + 1) for part in item]}
        if isinstance(item, set | frozenset):
            return {"set": sorted((walk(part, depth + 1) for part in item), key=repr)}
        if isinstance(item, list | range | deque | Iterator | MappingView):
            return [walk(part, depth + 1) for part in item]  # type: ignore[union-attr]
        if hasattr(item, "__array__") and not isinstance(item, type):
            # A tensor must leave its autograd graph before it can become an array.
            return walk(np.asarray(item.detach() if hasattr(item, "detach") else item), depth + 1)
        return {"opaque": item.kind if isinstance(item, Opaque) else type(item).__name__}

    return walk(value, 0)


def decode(data: Any) -> Any:
    """The inverse of `encode`. Malformed data raises; nothing in it is ever run."""
    if isinstance(data, list):
        return [decode(item) for item in data]
    if not isinstance(data, dict):
        return data
    ((kind, body),) = data.items()
    match kind:
        case "array":
            dtype = np.dtype(str(body[0]))
            if dtype.kind not in "biufc":
                raise ValueError("only arrays of numbers are plain data")
            array = np.frombuffer(bytearray(base64.b64decode(body[2])), dtype).reshape(body[1])
            if max(array.shape, default=0) > MAX_ITEMS:
                raise TooLarge("an axis is too long")
            return array
        case "float":
            return float(body)
        case "complex":
            return complex(*decode(body))
        case "tuple":
            return tuple(decode(body))
        case "set":
            return {_hashable(item) for item in decode(body)}
        case "dict":
            return {_hashable(key): value for key, value in decode(body)}
        case "seed":
            return Seed(int(body))
        case "probe":
            return Probe(str(body[0]), **decode(body[1]))
        case "opaque":
            return Opaque(str(body)[:80])
    raise ValueError(f"unknown kind of value: {kind}")


def _hashable(item: Any) -> Any:
    if isinstance(item, tuple):
        return tuple(_hashable(part) for part in item)
    return frozenset(item) if isinstance(item, set) else item


def numeric(value: Any) -> np.ndarray | None:
    """The value as an array of real numbers, or None where it is not one."""
    if value is None or isinstance(value, str | dict | set):
        return None
    try:
        array = np.asarray(value)
    except (ValueError, OverflowError):
        return None
    if array.dtype.kind == "c" and not array.imag.any():
        array = array.real
    return array if array.dtype.kind in "biuf" else None


def is_numbers(value: Any) -> bool:
    return isinstance(value, np.ndarray | int | float)


def leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        for part in value:
            yield from leaves(part)
    else:
        yield value


def is_finite(value: Any) -> bool:
    return all(np.isfinite(x).all() for x in leaves(value) if isinstance(x, np.ndarray | float))
