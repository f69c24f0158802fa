import itertools
from collections import Counter
from functools import reduce

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit
from scipy.stats import chisquare
from sklearn.linear_model import SGDClassifier
from sklearn.metrics import log_loss
from sklearn.utils import gen_batches

from labkit.network import mlp
from labkit.streams import learn, read_files, tape_gradient
from tests.labs.kit import reference, slopes, solved

LAB = "32-learning-at-scale"


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def problem(rng):
    X = rng.normal(size=(1000, 3))
    return X, (X @ [1, -2, 0.5] + rng.normal(size=1000) > 0).astype(int)


def assert_uniform(outcomes, possible):
    counts = Counter(outcomes)
    assert set(counts) == set(possible)
    assert chisquare(list(counts.values())).pvalue > 1e-3


@pytest.mark.parametrize("offset", [0, 1e9])
def test_merged_moments_match_numpy_on_all_rows(problem, offset):
    X = problem[0] + offset
    summaries = [(len(p), p.mean(axis=0), p.var(axis=0)) for p in np.split(X, [1, 30, 700])]
    n, mean, variance = reduce(reference(LAB).merge_moments, summaries, (0, 0, 0))
    assert n == len(X)
    assert_allclose([mean, variance], [X.mean(axis=0), X.var(axis=0)], rtol=1e-6)


def test_streamed_batches_match_scikit_learns_slices(problem):
    X, y = problem
    batches = reference(LAB).stream_batches(read_files(X, y), 64)
    for (X_batch, y_batch), rows in zip(batches, gen_batches(len(y), 64), strict=True):
        assert_array_equal(X_batch, X[rows])
        assert_array_equal(y_batch, y[rows])


def test_the_buffer_is_uniform_over_the_orders_within_its_reach(rng):
    orders = itertools.permutations(range(5))
    possible = [o for o in orders if all(item < place + 3 for place, item in enumerate(o))]
    drawn = [tuple(reference(LAB).shuffle_buffer(range(5), 3, rng)) for _ in range(3000)]
    assert_uniform(drawn, possible)


def test_map_reduce_matches_finite_differences_of_the_whole_loss(problem, rng):
    (X, y), w = problem, rng.normal(size=3)
    shards = list(zip(np.split(X, [5, 5, 800]), np.split(y, [5, 5, 800])))
    wanted = slopes(lambda w: log_loss(y, expit(X @ w)) + 0.15 * w @ w, w)
    assert_allclose(reference(LAB).map_reduce_gradient(tape_gradient, shards, w, 0.3), wanted, 1e-6)


def test_online_errors_match_scikit_learns_partial_fit(problem):
    batches = [(x[None], label[None]) for x, label in zip(*problem)][:80]
    settings = {"learning_rate": "invscaling", "eta0": 2.0, "power_t": 0.5}
    model = SGDClassifier("log_loss", penalty=None, fit_intercept=False, **settings)
    wanted = []
    for X, y in batches:
        wanted.append(1 - model.score(X, y) if wanted else y[0])
        model.partial_fit(X, y, classes=[0, 1])
    got = reference(LAB).online_errors(tape_gradient, batches, np.zeros(3), lambda t: 2 / t**0.5)
    assert_array_equal(got, wanted)


def test_forgetting_matches_a_search_over_all_stages(rng):
    A, falls = rng.uniform(size=(6, 6)), {}
    for task, stage in itertools.combinations_with_replacement(range(5), 2):
        falls[task] = max(falls.get(task, -1), A[stage, task] - A[5, task])
    assert_allclose(reference(LAB).forgetting(A), sum(falls.values()) / 5)


def test_the_reservoir_is_uniform_over_all_subsets(rng):
    def sample():
        memory = []
        for item in range(6):
            memory = reference(LAB).remember(memory, item, item + 1, 2, rng)
        return tuple(sorted(memory))

    assert_uniform([sample() for _ in range(3000)], itertools.combinations(range(6), 2))


def test_replay_is_uniform_over_all_subsets_and_keeps_pairs(rng):
    memory = [(np.full(2, k), k) for k in range(5)]
    batch = np.full((1, 2), 9), np.array([9])
    drawn = [reference(LAB).with_replay(*batch, memory, 2, rng) for _ in range(1000)]
    assert all(np.array_equal(X[:, 0], y) for X, y in drawn)
    possible = [(*pair, 9) for pair in itertools.combinations(range(5), 2)]
    assert_uniform([tuple(sorted(y)) for _, y in drawn], possible)


def test_the_network_steps_down_the_cross_entropy(rng):
    network, X, y = mlp([2, 4, 3], rng), rng.normal(size=(6, 2)), np.arange(6) % 3

    def loss(biases):
        odds = np.exp(network(X) + biases)
        return log_loss(y, odds / odds.sum(axis=1, keepdims=True))

    assert_allclose(learn(network, X, y, 0.3).parameters[-1], -0.3 * slopes(loss, np.zeros(3)))


def test_one_pass_nears_the_full_fit_unless_the_stream_is_sorted():
    lab = solved(LAB)
    assert_allclose(lab.streamed[1:], [lab.centre, lab.variance])
    assert abs(np.mean(lab.stamps**2) - lab.stamps.mean() ** 2 - lab.stamps.var()) > 0.9
    assert min(lab.passes["random order"][125:]) > lab.in_memory - 0.02
    assert lab.passes["sorted by class"][-1] == pytest.approx(1 - lab.y_test.mean(), abs=0.005)


def test_the_buffer_must_hold_about_half_of_the_data(rng):
    lab = solved(LAB)
    small, third, half = (
        lab.one_pass(np.array(list(lab.shuffle_buffer(lab.by_class, size, rng))))[-1]
        for size in (1000, 5000, 7000)
    )
    assert small < 0.4
    assert third < lab.in_memory - 0.025 < half


def test_map_reduce_takes_the_same_steps_and_the_shortcut_favours_hadrons():
    lab = solved(LAB)
    assert_allclose(lab.paths["your map-reduce"], lab.paths["one machine"], atol=1e-12)
    assert np.mean(lab.X_test @ lab.paths["an equal say"][-1] > 0) < 0.5
    assert lab.descents["an equal say"][-1] < lab.descents["one machine"][-1] - 0.05


def test_only_a_moderate_constant_step_tracks_the_drift():
    lab = solved(LAB)
    assert np.abs(lab.paths["one machine"][-1][1:]).argmax() == lab.alpha
    slow, right, wild = (lab.run(lambda t, step=step: step) for step in (0.003, 0.3, 30))
    assert lab.rivals["frozen"][475:].mean() > 0.55
    assert lab.rivals["step 3/t"][525:700].mean() > right[525:700].mean() + 0.15
    assert right.mean() + 0.04 < min(slow.mean(), wild.mean())


def test_tasks_in_turn_are_wiped_out_and_replay_wins_most_back():
    lab = solved(LAB)
    assert np.diag(lab.in_turn).min() > 0.8
    assert np.tril(lab.in_turn, -1).max() < 0.1
    assert lab.told > 0.9
    assert np.mean((lab.own_pair.argmax(axis=1) == lab.y_exam)[lab.y_exam < 2]) > 0.9
    lost = lab.mixed[-1].mean() - lab.in_turn[-1].mean()
    assert lab.replays[200][0][-1].mean() - lab.in_turn[-1].mean() > 0.8 * lost > 0.5
    ample = lab.replays[1000][0][-1]
    assert ample[:-1].mean() < lab.mixed[-1, :-1].mean() - 0.05
    assert ample[-1] > lab.mixed[-1, -1]
