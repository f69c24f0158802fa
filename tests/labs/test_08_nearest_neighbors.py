import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from labkit import accuracy
from tests.labs.kit import reference, solved

LAB = "08-nearest-neighbors"


@pytest.fixture
def problem():
    """Queries and examples. The first query coincides with one example, the second with two."""
    rng = np.random.default_rng(0)
    queries, X = rng.normal(size=(30, 3)), rng.normal(size=(50, 3))
    X[:3] = queries[[0, 1, 1]]
    return queries, X, rng.integers(4, size=50)


@pytest.mark.parametrize("p", [1, 1.5, 2, 3, np.inf])
def test_distances_match_scipy(problem, p):
    queries, X, _ = problem
    expected = cdist(queries, X, "minkowski", p=p)
    assert_allclose(reference(LAB).pairwise_distances(queries, X, p), expected)


@pytest.mark.parametrize("k", [1, 4, 9])
def test_neighbours_votes_and_means_match_scikit_learn(problem, k):
    lab, (queries, X, y) = reference(LAB), problem
    X, y = X[3:], y[3:]
    distances, model = cdist(queries, X), KNeighborsClassifier(k).fit(X, y)
    assert_array_equal(lab.nearest(distances, k), model.kneighbors(queries)[1])
    assert_array_equal(lab.knn_classify(distances, y, k), model.predict(queries))
    assert_allclose(
        lab.knn_mean(distances, y, k), KNeighborsRegressor(k).fit(X, y).predict(queries)
    )


@pytest.mark.filterwarnings("error")
def test_weighted_mean_matches_scikit_learn_at_distance_zero_too(problem):
    queries, X, _ = problem
    y = np.sin(np.arange(len(X)))
    # The repeated example must not straddle the edge of a neighbourhood, where either may be taken.
    queries = queries[np.diff(np.sort(cdist(queries, X))[:, 4:6])[:, 0] > 0]
    model = KNeighborsRegressor(5, weights="distance", algorithm="kd_tree").fit(X, y)
    assert_allclose(reference(LAB).knn_weighted(cdist(queries, X), y, 5), model.predict(queries))


def test_risks_match_their_integrals():
    eta = np.sin(np.pi / 2 * (np.arange(10_000) + 0.5) / 10_000) ** 2
    assert_allclose(reference(LAB).limiting_risks(eta), [1 / 2 - 1 / np.pi, 1 / 4], rtol=1e-6)


def test_sides_match_the_simulation():
    lab = solved(LAB)
    for share, found in lab.sides.items():
        assert_allclose(
            [lab.neighbourhood_side(share, D) for D in lab.dimensions], found, atol=0.03
        )
    assert lab.neighbourhood_side(0.01, 100) == pytest.approx(0.955, abs=1e-3)


@pytest.mark.parametrize("p", [1, 1.5, 2, 4, np.inf])
def test_units_decide_the_species_of_the_newcomer_whatever_p_is(p):
    lab = solved(LAB)
    raw, scaled = (
        lab.knn_classify(
            lab.pairwise_distances(lab.newcomer / u, lab.birds / u, p), lab.species, 15
        )
        for u in lab.units.values()
    )
    assert [lab.penguins.classes[label[0]] for label in (raw, scaled)] == ["Adelie", "Chinstrap"]


def test_a_moderate_k_is_best_and_chinstraps_vanish_first():
    lab = solved(LAB)
    training, held_out = lab.errors.values()
    assert training[0] == 0
    assert max(held_out[1:7]) < held_out[0]
    assert np.bincount(lab.species).tolist() == [151, 68, 123]
    assert held_out[-1] == pytest.approx(191 / 342)
    assert set(lab.knn_classify(lab.from_map, lab.species, 251)) == {0, 2}


def test_position_halves_the_error_and_weights_forgive_a_large_k():
    lab = solved(LAB)
    plain, weighted = lab.misses.values()
    baseline = np.abs(lab.price[lab.sold].mean() - lab.price[lab.for_sale]).mean()
    assert 0.9 * min(plain) < min(weighted) < min(plain) < baseline / 2
    assert weighted[-1] < 0.8 * plain[-1]


def test_64_features_ruin_the_penguins_but_not_the_digits():
    lab = solved(LAB)
    assert lab.right[64] < 0.6 < 0.9 < lab.right[2]
    pairs = lab.cursed[64][np.triu_indices(342, 1)]
    assert pairs.std() < 0.1 * pairs.mean()
    assert accuracy(lab.digits.y[lab.unknown], lab.read) > 0.98


def test_the_limit_is_reached_in_one_dimension_and_the_bound_is_not_in_64():
    lab = solved(LAB)
    bayes, limit = lab.limiting_risks(lab.eta_true)
    assert bayes < limit < 2 * bayes < min(lab.risks[64])
    assert_allclose(lab.risks[1][lab.counts.index(16) :], limit, atol=0.025)
