"""Test the suspicion that a function reads a notebook variable in place of an argument."""

import builtins
import dis
import itertools
from collections.abc import Iterator
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from autograde.checking.calling import call
from autograde.checking.compare import Namespace
from autograde.checking.values import decode

MAX_TRIALS = 24


def global_names(answer: Any) -> set[str]:
    """The global names that a function, or the methods of a class, read."""

    def read_by(code: CodeType) -> Iterator[str]:
        yield from (op.argval for op in dis.get_instructions(code) if op.opname == "LOAD_GLOBAL")
        for constant in code.co_consts:
            if isinstance(constant, CodeType):
                yield from read_by(constant)

    parts = vars(answer).values() if isinstance(answer, type) else [answer]
    return {name for f in parts if isinstance(f, FunctionType) for name in read_by(f.__code__)}


def trials(answer: Any, encoded_inputs: Any, probes: Namespace) -> list[list[Any]]:
    """[global, what stood in for it, outcome] for each plausible stand-in."""
    if not isinstance(answer, FunctionType):
        return []
    stand_ins = decode(encoded_inputs)
    arrays = [(k, v) for k, v in stand_ins.items() if isinstance(v, np.ndarray)]
    for name, array in arrays[:1]:
        stand_ins |= {f"{name}.shape[{axis}]": size for axis, size in enumerate(array.shape)}
    scope = answer.__globals__
    pairs = (
        (name, source)
        for name in sorted(global_names(answer))
        for source, value in stand_ins.items()
        if (_alike(scope[name], value) if name in scope else not hasattr(builtins, name))
    )
    results = []
    for name, source in itertools.islice(pairs, MAX_TRIALS):
        mended = FunctionType(
            answer.__code__,
            scope | {name: stand_ins[source]},
            argdefs=answer.__defaults__,
            closure=answer.__closure__,
        )
        results.append([name, source, call(mended, encoded_inputs, None, probes)])
    return results


def _alike(one: Any, other: Any) -> bool:
    if isinstance(one, np.ndarray):
        return isinstance(other, np.ndarray) and one.ndim == other.ndim
    return isinstance(one, int | float | np.number) and isinstance(other, int | float)
