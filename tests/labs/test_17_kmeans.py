from collections import Counter
from itertools import permutations

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster import hierarchy, vq
from scipy.stats import chisquare, norm
from sklearn import metrics
from sklearn.cluster import KMeans

from tests.labs.kit import reference, solved

LAB = "17-kmeans"


@pytest.fixture
def X():
    return np.random.default_rng(0).normal(size=(60, 3))


@pytest.mark.parametrize("max_iter", [1, 2, 100])
def test_kmeans_and_its_objective_match_scikit_learn(X, max_iter):
    fit = KMeans(4, init=X[:4], n_init=1, max_iter=max_iter, tol=0).fit(X)
    centers, labels = reference(LAB).kmeans(X, X[:4], max_iter)
    assert_allclose(centers, fit.cluster_centers_)
    assert_array_equal(labels, fit.labels_)
    assert_allclose(reference(LAB).kmeans_objective(X, centers, labels), fit.inertia_ / len(X))


def test_both_steps_match_scipy_with_an_empty_cluster(X):
    start = np.vstack([X[:2], [50, 50, 50]])
    with pytest.warns(UserWarning, match="empty"):
        centers, labels = vq.kmeans2(X, start, iter=1, minit="matrix")
    assert_array_equal(reference(LAB).assign_clusters(X, start), labels)
    assert_allclose(reference(LAB).update_centers(X, start, labels), centers)


def test_plus_plus_draws_with_the_enumerated_probabilities():
    line, rng = [0, 2, 3, 6], np.random.default_rng(0)
    X = np.array(line)[:, None]
    seen = Counter(tuple(reference(LAB).kmeans_plus_plus(X, 3, rng)[:, 0]) for _ in range(3000))

    def chance(point, *chosen):
        odds = {x: min((x - c) ** 2 for c in chosen) for x in line}
        return odds[point] / sum(odds.values())

    exact = {(a, b, c): chance(b, a) * chance(c, a, b) / 4 for a, b, c in permutations(line, 3)}
    assert chisquare([seen[key] for key in exact], [3000 * p for p in exact.values()])[1] > 1e-3


def test_the_three_scores_match_scikit_learn(X):
    lab, truth = reference(LAB), np.digitize(X[:, 0], [-0.5, 0.5])
    centers, z = lab.kmeans(X, X[:4], 100)
    assert_allclose(lab.davies_bouldin(X, centers, z), metrics.davies_bouldin_score(X, z))
    assert_allclose(lab.adjusted_rand(truth, z), metrics.adjusted_rand_score(truth, z))
    assert_allclose(
        lab.normalized_mutual_information(truth, z), metrics.normalized_mutual_info_score(truth, z)
    )


@pytest.mark.parametrize("linkage", ["single", "complete", "average"])
def test_merges_match_scipy(X, linkage):
    members, expected = [{n} for n in range(15)], hierarchy.linkage(X[:15], linkage)
    for i, j in expected[:, :2].astype(int):
        members.append(members[i] | members[j])
    groups, gaps = zip(*reference(LAB).agglomerate(X[:15], linkage))
    assert list(groups) == members[15:]
    assert_allclose(gaps, expected[:, 2])


def test_bic_is_that_of_round_gaussians(X):
    lab = solved(LAB)
    centers, z = lab.kmeans(X, X[:4], 100)
    noise = X - centers[z]
    fit = norm.logpdf(noise, scale=noise.std()).sum() + np.log(np.bincount(z)[z] / 60).sum()
    assert_allclose(lab.bic(X, centers, z), -2 * fit + (12 + 3 + 1) * np.log(60))


def test_no_turn_raises_the_objective_and_the_last_ones_rest():
    lab = solved(LAB)
    assert np.diff(lab.costs).max() <= 0
    assert lab.costs[-1] == lab.costs[-2] < lab.costs[0] / 5
    assert round(lab.minutes[:, 1].std() / lab.minutes[:, 0].std()) == 12


def test_plus_plus_usually_finds_every_clump_and_a_random_start_seldom():
    lab = solved(LAB)
    best = lab.clumps.reshape(12, 15, 2).var(axis=1).sum(axis=1).mean()
    plain, spread = (np.isclose(costs, best).mean() for costs in lab.end_costs.values())
    assert plain < 0.15 and 0.55 < spread < 1


def test_the_eight_colours_are_warm_from_near_black_to_cream():
    lab = solved(LAB)
    palette, _ = lab.best_of(lab.pixels[lab.some], 8, n_starts=3)
    assert (np.diff(palette, axis=1) < 0).all()
    assert palette.mean(axis=1).min() < 0.1 and palette.mean(axis=1).max() > 0.85


def test_the_criteria_agree_on_the_geyser_and_not_on_the_penguins():
    geyser, penguins = (
        {name: min(values, key=values.get) for name, values in scores.items()}
        for scores in solved(LAB).scores.values()
    )
    assert geyser["BIC"] == geyser["Davies-Bouldin"] == penguins["Davies-Bouldin"] == 2
    assert penguins["BIC"] >= 5


def test_three_standardized_clusters_match_best_and_nmi_rewards_chance():
    lab = solved(LAB)
    scores = np.array(list(lab.agreement.values()))
    assert_array_equal(scores.argmax(axis=0), [2, 2])
    assert abs(scores[-1, 0]) < 0.01 and scores[-1, 1] > 0.15
    by_mass = lab.attempts["K = 3, grams and mm"][np.argsort(lab.raw[:, 3])]
    assert np.count_nonzero(np.diff(by_mass)) == 2


def test_gentoos_merge_last_and_single_linkage_cuts_off_three_chinstraps():
    lab = solved(LAB)
    gentoos = set(np.flatnonzero(lab.species[::6] == 2))
    cuts = {
        (name, K): hierarchy.fcluster(hierarchy.linkage(lab.birds[::6], name), K, "maxclust")
        for name, K in [("average", 2), ("single", 3)]
    }
    assert gentoos in [members for members, _ in lab.trees["average"]]
    assert metrics.adjusted_rand_score(cuts["average", 2], lab.species[::6] == 2) == 1
    smallest, _ = Counter(cuts["single", 3]).most_common()[-1]
    assert lab.species[::6][cuts["single", 3] == smallest].tolist() == [1, 1, 1]
