"""Say why an answer is wrong, and only what its numbers confirm."""

import itertools
import re
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from autograde.checking.calling import NOT_STARTED, STOPPED, Outcome
from autograde.checking.cases import Case, Exercise, Mistake
from autograde.checking.compare import Close, Namespace, agrees, as_parts
from autograde.checking.results import Verdict, judge
from autograde.checking.values import Opaque, is_finite, is_numbers, numeric

Trials = Callable[[Case], Iterable[Sequence[Any]]]
Sample = tuple[Case, np.ndarray, np.ndarray]  # a case, what came back, what was expected
CLOSE = Close()
ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth")


def diagnose(
    exercise: Exercise, verdicts: Sequence[Verdict], probes: Namespace, trials: Trials
) -> tuple[str, ...]:
    failed = [verdict for verdict in verdicts if not verdict.passed]
    changed = list(dict.fromkeys(name for v in verdicts for name in v.outcome.changed))
    if not (failed or changed) or all(v.outcome.error == NOT_STARTED for v in verdicts):
        return ()
    known = _known_mistake(exercise, verdicts)
    found = [known.message] if known else []
    if failed and not known:
        found.append(
            _stray_global(exercise, verdicts, probes, trials)
            or _raised(failed[0].outcome)
            or _wrong_value(exercise, verdicts, failed)
        )
    if changed:
        found.append(
            f"Your code changes its input {' and '.join(f'`{name}`' for name in changed)}, so the "
            "caller's data is different afterwards. Operators such as `-=` and assignments to "
            "`a[...]` work in place: build a new array, or start from a copy."
        )
    return tuple(filter(None, found))


def _known_mistake(exercise: Exercise, verdicts: Sequence[Verdict]) -> Mistake | None:
    def matches(verdict: Verdict, recorded: Outcome | None) -> bool:
        got = verdict.outcome
        if recorded is None:
            return not verdict.passed
        if got.error or recorded.error:
            return got.error == recorded.error
        return set(recorded.changed) <= set(got.changed) and agrees(
            exercise.compare, got.value, recorded.value
        )

    if len(verdicts) < len(exercise.cases):
        return None
    # The most specific record wins.
    ranked = sorted(exercise.mistakes, key=lambda m: sum(o is None for o in m.outcomes))
    return next((m for m in ranked if all(map(matches, verdicts, m.outcomes))), None)


def _stray_global(
    exercise: Exercise, verdicts: Sequence[Verdict], probes: Namespace, trials: Trials
) -> str:
    failed = [v.case for v in verdicts if not v.passed and v.outcome.error != STOPPED]
    if exercise.driver or not failed:
        return ""
    for name, source, data in trials(failed[0]):
        if judge(exercise.compare, failed[0], Outcome.from_data(data), probes).passed:
            return (
                f"Your function reads `{name}` from the notebook, not from its arguments. "
                f"With `{source}` in its place, the case “{failed[0].name}” passes."
            )
    return ""


def _raised(outcome: Outcome) -> str:
    if not outcome.error or outcome.error == STOPPED:
        return outcome.message
    if outcome.error == "RecursionError":
        return "Your function calls itself without end (RecursionError)."
    if outcome.error == "MemoryError":
        return "Your code asks for more memory than it may have (MemoryError)."
    if outcome.error == "ModuleNotFoundError":
        return f"{outcome.message}: that package is not installed here."
    tip = " A Python list does no arithmetic: make it an array with `np.array`."
    is_list = outcome.error == "TypeError" and re.search(
        "'list'|multiply sequence", outcome.message
    )
    where = f" in the line `{outcome.line}`" if outcome.line else ""
    cause = f": {outcome.message.rstrip('.')}" if outcome.message else ""
    return f"Your code raised {outcome.error}{where}{cause}.{tip if is_list else ''}"


def _wrong_value(exercise: Exercise, verdicts: Sequence[Verdict], failed: list[Verdict]) -> str:
    first = failed[0]
    got, expected = first.outcome.value, first.case.expected
    if got is None:
        return "Your function returns `None`. Is a `return` missing?"
    if isinstance(got, Opaque):
        return f"Your function returns a `{got.kind}`, where plain numbers or arrays are expected."
    if is_finite(expected) and not is_finite(got):
        return (
            f"In the case “{first.case.name}” your result holds NaN or infinity. Look for a "
            "division by zero, the logarithm of zero, or an exponential that overflows."
        )
    if first.objection:
        return first.objection
    returned = [v for v in verdicts if not v.outcome.error]
    if not isinstance(expected, tuple):
        return _compare_arrays(
            "result", [(v.case, v.outcome.value, v.case.expected) for v in returned]
        )
    parts = as_parts(got)
    if parts is None or len(parts) != len(expected):
        return f"Return {len(expected)} values, as a tuple, in the order that the docstring gives."
    whole = [v for v in returned if len(as_parts(v.outcome.value) or ()) == len(expected)]
    for i, j in itertools.combinations(range(len(expected)), 2):
        order = list(range(len(expected)))
        order[i], order[j] = j, i
        if j < len(ORDINALS) and all(
            agrees(exercise.compare, [v.outcome.value[k] for k in order], v.case.expected)
            for v in whole
        ):
            return f"Your {ORDINALS[i]} and {ORDINALS[j]} results are right, but swapped."
    for index, ordinal in enumerate(ORDINALS[: len(expected)]):
        how = exercise.compare[index] if isinstance(exercise.compare, tuple) else exercise.compare
        if not agrees(how, parts[index], expected[index]):
            rows = [(v.case, v.outcome.value[index], v.case.expected[index]) for v in whole]
            return _compare_arrays(f"{ordinal} result", rows)
    return ""


def _compare_arrays(noun: str, rows: list[tuple[Case, Any, Any]]) -> str:
    samples = [
        (case, array.astype(float), np.asarray(expected, dtype=float))
        for case, got, expected in rows
        if is_numbers(expected) and (array := numeric(got)) is not None
    ]
    wrong = [sample for sample in samples if not CLOSE.agrees(sample[1], sample[2])]
    if not wrong:
        return ""
    if all(got.ndim == 2 and CLOSE.agrees(got.T, expected) for _, got, expected in wrong):
        return f"Your {noun} is transposed: its rows should be its columns."
    _, got, expected = wrong[0]
    if got.shape != expected.shape:
        return _shape(noun, got, expected)
    with np.errstate(all="ignore"):
        return _factor(noun, [sample for sample in samples if sample[0].main])


def _shape(noun: str, got: np.ndarray, expected: np.ndarray) -> str:
    has = f"has shape {got.shape}" if got.ndim else "is a single number"
    wanted = f"have shape {expected.shape}" if expected.ndim else "be a single number"
    sentence = f"Your {noun} {has}, and it should {wanted}."
    if got.ndim > expected.ndim and CLOSE.agrees(got.squeeze(), expected.squeeze()):
        return f"{sentence} The numbers are right: drop the axis of length 1."
    for name, reduce in (("sum", np.sum), ("mean", np.mean)):
        if got.size and not expected.ndim and CLOSE.agrees(reduce(got), expected):
            return f"{sentence} The {name} of your entries is the right answer."
    return sentence


def _factor(noun: str, samples: list[Sample]) -> str:
    if len(samples) < 2:
        return ""
    ratios = []
    for _, got, expected in samples:
        if got.shape != expected.shape or not expected.any():
            return ""
        ratio = float(np.sum(got * expected) / np.sum(expected**2))
        if not np.isfinite(ratio) or ratio == 0 or not CLOSE.agrees(got / ratio, expected):
            return ""
        ratios.append(ratio)
    if np.allclose(ratios, 1):
        return ""
    if np.allclose(ratios, -1):
        return f"Your {noun} has the wrong sign: the size is right."
    if np.allclose(ratios, ratios[0], atol=0):
        return f"Your {noun} is {_number(ratios[0])} times the right one in every main case."
    arrays = [
        next(((k, v) for k, v in case.inputs.items() if isinstance(v, np.ndarray)), None)
        for case, _, _ in samples
    ]
    sizes = np.array([len(found[1]) if found else np.nan for found in arrays], float)
    for power, word in ((1, "large"), (-1, "small")):
        rest = np.array(ratios) / sizes**power
        if arrays[0] and np.allclose(rest, rest[0], atol=0):
            factor = "N" if np.isclose(rest[0], 1) else f"{_number(rest[0] ** power)} N"
            return (
                f"Your {noun} is too {word} by a factor of {factor}, where N is "
                f"`len({arrays[0][0]})`. Check what is summed and what is averaged."
            )
    return ""


def _number(value: float) -> str:
    fraction = Fraction(value).limit_denominator(12)
    return str(fraction) if abs(fraction - value) < 1e-6 * abs(value) else f"{value:.4g}"
