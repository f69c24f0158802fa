"""Comparison, the general diagnoses and the scoring rule."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from autograde.checking import Close, UpToOrder, UpToRenaming, UpToSign
from autograde.checking.calling import Outcome
from autograde.checking.cases import Case, Exercise
from autograde.checking.compare import agrees
from autograde.checking.diagnose import diagnose
from autograde.checking.local import check_answer
from autograde.checking.panel import result_panel
from autograde.checking.results import Result, Verdict, judge, share_earned
from autograde.checking.values import TooLarge, decode, encode

VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text(max_size=5)
    | st.sets(st.integers(), max_size=3)
    | arrays.arrays(
        st.sampled_from([float, int, bool, complex]), arrays.array_shapes(min_side=0, max_side=3)
    ),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.tuples(inner, inner)
        | st.dictionaries(st.text(max_size=2), inner, max_size=2)
    ),
    max_leaves=6,
)
X_TRAIN = np.ones((5, 3))
ROWS = 5


def exercise_of(reference, compare=None):
    rng = np.random.default_rng(0)
    drawn = [{"X": rng.normal(size=(N, D)), "w": rng.normal(size=D)} for N, D in ((5, 3), (4, 6))]
    cases = (Case(f"case {n}", True, encode(i), reference(**i)) for n, i in enumerate(drawn))
    return Exercise("f", 1, tuple(cases), compare or Close())


def product(X, w):
    return X @ w


def scaled(X, w):
    return X * w


def pair(X, w):
    return X @ w, X.sum()


def scales_in_place(X, w):
    X *= w
    return X


@pytest.mark.parametrize(
    ("reference", "answer", "said"),
    [
        (product, lambda X, w: None, "`return` missing"),
        (product, lambda X, w: X @ w[:, None], "drop the axis of length 1"),
        (scaled, lambda X, w: (X * w).T, "transposed"),
        (product, lambda X, w: -X @ w, "wrong sign"),
        (product, lambda X, w: X @ w / 2, "is 1/2 times the right one"),
        (product, lambda X, w: X @ w * len(X), "too large by a factor of N"),
        (product, lambda X, w: X @ w / (2 * len(X)), "too small by a factor of 2 N"),
        (pair, lambda X, w: (X.sum(), X @ w), "first and second results are right, but swapped"),
        (pair, lambda X, w: (X @ w, -X.sum()), "second result has the wrong sign"),
        (pair, lambda X, w: X @ w, "Return 2 values"),
        (lambda X, w: np.mean(X @ w), product, "The mean of your entries"),
        (product, lambda X, w: np.exp(1e9 * X @ w), "NaN or infinity"),
        (scaled, scales_in_place, "changes its input `X`"),
        (product, lambda X, w: X_TRAIN @ w, "reads `X_TRAIN` from the notebook"),
        (product, lambda X, w: (X @ w) * len(X) / ROWS, "With `X.shape[0]` in its place"),
        (product, lambda X, w: w @ X, "raised ValueError in the line"),
        (product, lambda X, w: print, "returns a `builtin_function_or_method`"),
    ],
)
def test_general_diagnoses(reference, answer, said):
    (diagnosis,) = check_answer(exercise_of(reference), answer, {}).diagnoses
    assert said in diagnosis


def test_what_the_numbers_do_not_confirm_gets_no_diagnosis_but_is_shown_side_by_side():
    result = check_answer(exercise_of(product), lambda X, w: X @ w + 1, {})
    assert result.diagnoses == ()
    assert all(
        word in result_panel(result).text() for word in ("X of shape (5, 3)", "expected", "got")
    )


def test_lists_python_floats_and_printing_are_as_good_as_arrays():
    def answer(X, w):
        print(np.log(0))
        return [(X @ w).tolist(), float(X.sum())]

    assert check_answer(exercise_of(pair), answer, {}).share == 1


@pytest.mark.parametrize(
    ("how", "expected", "right", "wrong"),
    [
        (UpToSign(), np.eye(2) + 1, [[-2, -1], [1, 2]], [[-2, 1], [1, 2]]),
        (UpToOrder(), np.eye(2), [[0, 1], [1, 0]], [[0, 1], [0, 1]]),
        (UpToRenaming(), np.array([0, 0, 1, 2]), [5, 5, 0, 1], [5, 5, 0, 0]),
        ((UpToSign(), Close()), (np.ones(2), 1.0), ([-1, -1], 1), ([1, 1], -1)),
        (Close(), {"a": {1, 2}}, {"a": [2, 1]}, {"a": [1, 1]}),
        (Close(), np.array([np.inf, 1]), [np.inf, 1], [5.0, 1]),
        (Close(), 1.0, 1 + 1e-7, 1 + 1e-5),
    ],
)
def test_each_comparison_passes_what_it_should_and_no_more(how, expected, right, wrong):
    assert agrees(how, right, expected)
    assert not agrees(how, wrong, expected)


@pytest.mark.parametrize(
    ("main", "edge", "changed", "share"),
    [
        ([True, False], [True], (), 0),
        ([True], [], (), 1),
        ([True], [False], (), 0.7),
        ([True], [True, False, True], (), 0.9),
        ([True], [False], ("X",), 0.6),
    ],
)
def test_the_scoring_rule(main, edge, changed, share):
    verdicts = [
        Verdict(Case(f"{is_main}{n}", is_main, None, None), Outcome(changed=changed), passed)
        for is_main, group in ((True, main), (False, edge))
        for n, passed in enumerate(group)
    ]
    assert share_earned(verdicts) == pytest.approx(share)


@given(VALUES)
def test_values_survive_the_trip_as_strict_json(value):
    text = json.dumps(encode(value), allow_nan=False)
    assert json.dumps(encode(decode(json.loads(text)))) == text


@given(VALUES, VALUES, st.sampled_from([product, scaled, pair, lambda X, w: X.sum()]))
def test_no_returned_value_can_break_a_verdict_or_slip_markup_into_the_panel(one, other, reference):
    for how in (Close(), UpToSign(), UpToOrder()):
        exercise = exercise_of(reference, how)
        outcomes = [Outcome(decode(encode(value)), printed="<script>") for value in (one, other)]
        verdicts = tuple(judge(how, *given, {}) for given in zip(exercise.cases, outcomes))
        result = Result(exercise, verdicts, diagnose(exercise, verdicts, {}, lambda case: []))
        assert result.share == 0
        assert "<script" not in result_panel(result).html()


def test_endless_and_circular_values_are_refused():
    circular = []
    circular.append(circular)
    for value in (circular, iter(int, 1), 10**5000):
        with pytest.raises(TooLarge):
            encode(value)
