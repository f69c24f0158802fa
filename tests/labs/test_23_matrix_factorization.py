import itertools
from collections import Counter

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import binned_statistic, chisquare
from sklearn.linear_model import Ridge
from sklearn.metrics import mean_squared_error

from tests.labs.kit import reference, slopes, solved

LAB = "23-matrix-factorization"


@pytest.fixture
def problem():
    rng = np.random.default_rng(0)
    user, item = np.divmod(rng.permutation(35)[:22], 7)
    return user, item, rng.uniform(1, 5, 22), rng.normal(size=(5, 3)), rng.normal(size=(7, 3))


@pytest.mark.parametrize("seed", range(5))
def test_filter_keeps_the_largest_subset_that_brute_force_finds(seed):
    user, item = np.divmod(np.random.default_rng(seed).permutation(25)[:10], 5)
    allowed = [
        mask
        for mask in map(np.array, itertools.product([False, True], repeat=10))
        if all(1 not in Counter(ids[mask]).values() for ids in (user, item))
    ]
    assert_array_equal(reference(LAB).filter_rare(user, item, 2), max(allowed, key=sum))


def test_every_allowed_split_is_equally_likely():
    user, rng = np.array([2, 0, 2, 2, 0, 2, 2]), np.random.default_rng(0)
    draws = np.array([reference(LAB).hide_ratings(user, 2, rng) for _ in range(1000)])
    assert (draws[:, user == 0].sum(axis=1) == 1).all()
    assert (draws[:, user == 2].sum(axis=1) == 2).all()
    counts = np.unique(draws, axis=0, return_counts=True)[1]
    assert len(counts) == 2 * 10
    assert chisquare(counts).pvalue > 0.001


def test_group_means_match_scipy(problem):
    user, _, rating, _, _ = problem
    means = binned_statistic(user, rating, bins=np.arange(8)).statistic
    assert_allclose(
        reference(LAB).group_means(user, rating, 7), np.nan_to_num(means, nan=rating.mean())
    )


def test_loss_matches_scikit_learn_plus_a_penalty_weighted_by_counts(problem):
    user, item, rating, U, V = problem
    penalty = np.bincount(user) @ np.diag(U @ U.T) + np.bincount(item) @ np.diag(V @ V.T)
    expected = mean_squared_error(rating, (U @ V.T)[user, item]) + 0.3 * penalty / len(rating)
    assert_allclose(reference(LAB).factor_loss(*problem, 0.3), expected / 2)


def test_sgd_follows_the_finite_differences_of_one_rating(problem):
    lab, pair = reference(LAB), problem[3][:2]

    def loss(pair):
        return lab.factor_loss([0], [1], np.array([4.0]), pair, pair, 0.3)

    assert_allclose(lab.sgd_step(*pair, 4.0, 0.1, 0.3), pair - 0.1 * slopes(loss, pair), atol=1e-8)


def test_als_is_ridge_regression_and_leaves_no_gradient(problem):
    lab, (user, item, rating, _, V) = reference(LAB), problem
    groups = [(item[user == a], rating[user == a]) for a in range(5)]
    U = lab.als_update(groups, V, 0.3)
    for u, (rated, stars) in zip(U, groups):
        assert_allclose(u, Ridge(0.3 * len(rated), fit_intercept=False).fit(V[rated], stars).coef_)
    gradient = slopes(lambda U: lab.factor_loss(user, item, rating, U, V, 0.3), U)
    assert_allclose(gradient, 0, atol=1e-8)


def test_no_list_of_unseen_films_beats_the_recommendation(problem):
    *_, U, V = problem
    lists = itertools.permutations([0, 2, 3, 5, 6], 3)
    best = max(lists, key=lambda films: [V[i] @ U[0] for i in films])
    assert_array_equal(reference(LAB).recommend(U[0], V, np.array([4, 1]), 3), best)


def test_the_filter_costs_most_films_and_a_third_of_the_ratings():
    lab = solved(LAB)
    assert np.mean(np.bincount(lab.films.item) == 1) == pytest.approx(1 / 3, abs=0.01)
    assert lab.n_items / len(lab.films.titles) == pytest.approx(1 / 7, abs=0.01)
    assert lab.keep.mean() == pytest.approx(2 / 3, abs=0.02)


def test_the_three_sets_share_no_rating_and_a_tenth_is_for_testing():
    lab = solved(LAB)
    rows = np.concatenate([lab.fit, lab.validation, lab.test])
    assert_array_equal(np.sort(rows), np.arange(len(lab.rating)))
    assert len(lab.test) / len(rows) == pytest.approx(0.1, abs=0.005)


def test_sgd_draws_level_with_the_best_baseline_and_als_passes_it():
    lab = solved(LAB)
    baseline = lab.to_beat["both means"]
    assert baseline == min(lab.to_beat.values()) < 0.75 * lab.to_beat["global mean"]
    assert lab.sgd_run[-1][1] == pytest.approx(baseline, abs=0.015)
    losses, errors = np.transpose(lab.als_run)
    assert (np.diff(losses) < 0).all()
    assert losses[-1] < lab.sgd_run[-1][0]
    assert errors[-1] < baseline - 0.02


def test_the_largest_model_is_worst_with_a_weak_penalty_and_best_with_the_right_one():
    lab = solved(LAB)
    fitted, held_out = np.transpose([lab.errors[K, 0.01] for K in lab.ranks])
    assert (np.diff(fitted) < 0).all()
    assert (np.diff(held_out) > 0).all()
    assert (lab.K_best, lab.lam_best) == (12, 0.12)


def test_the_test_mse_is_under_one_and_under_every_baseline():
    lab = solved(LAB)
    predicted = (lab.U_best @ lab.V_best.T)[lab.user[lab.test], lab.item[lab.test]]
    error = mean_squared_error(lab.rating[lab.test], predicted)
    *names, factors = lab.final
    assert names == ["global mean", "user mean", "film mean", "both means"]
    assert error == pytest.approx(lab.final[factors])
    assert error < 1.0
    assert all(error < lab.final[name] - 0.03 for name in names)
    assert error == pytest.approx(0.7, abs=0.05)
    assert lab.final["both means"] - error < lab.final["global mean"] - lab.final["both means"]


def test_the_map_finds_quality_first_and_then_genres():
    lab = solved(LAB)
    quality = lab.group_means(lab.item, lab.rating, lab.n_items)
    assert abs(np.corrcoef(lab.places[:, 0], quality)[0, 1]) > 0.9
    spots = lab.places[:, 1:3] / lab.places[:, 1:3].std(axis=0)
    members = lab.films.genres[lab.film_ids].T == 1
    centre = {
        name: spots[m].mean(axis=0) for name, m in zip(lab.films.genre_names, members) if m.any()
    }
    for one, other in [("Action", "Drama"), ("Horror", "Musical")]:
        assert centre[one] @ centre[other] < 0
        assert np.linalg.norm(centre[one] - centre[other]) > 0.8
    first, second, fargo = (spots[lab.titles.index(t)] for t in [*lab.shelves["action"], "Fargo"])
    assert np.linalg.norm(first - second) < np.linalg.norm(first - fargo) / 2


def test_a_newcomer_who_likes_action_is_offered_more_of_it():
    lab = solved(LAB)
    is_action = lab.films.genres[lab.film_ids, lab.films.genre_names.index("Action")]
    fan, critic = (
        is_action[lab.recommend(lab.newcomer(**stars), lab.V_best, lab.watched, 30)].mean()
        for stars in (
            {"action": 5, "dark": 2, "musical": 2},
            {"action": 1, "dark": 5, "musical": 2},
        )
    )
    assert fan > critic + 0.2
