import math

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.signal import find_peaks
from scipy.stats import poisson
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge
from sklearn.metrics import pairwise
from sklearn.svm import SVC, LinearSVC

from labkit import accuracy
from tests.labs.kit import reference, solved

LAB = "10-kernels"


@pytest.fixture
def problem():
    rng = np.random.default_rng(0)
    return rng.normal(size=(30, 3)), rng.normal(size=30), rng.normal(size=(8, 3))


def test_kernels_and_features_match_scikit_learn(problem):
    A, _, B = problem
    lab = reference(LAB)
    assert_allclose(lab.polynomial_kernel(A, B, 1, 0), pairwise.linear_kernel(A, B))
    assert_allclose(
        lab.polynomial_kernel(A, B, 3, 0.7), pairwise.polynomial_kernel(A, B, 3, 1, 0.7)
    )
    assert_allclose(lab.rbf_kernel(A, B, 0.3), pairwise.rbf_kernel(A, B, 0.3))
    products = lab.quadratic_features(A) @ lab.quadratic_features(B).T
    assert_allclose(products, pairwise.polynomial_kernel(A, B, 2, 1, 1))


def test_both_forms_of_ridge_match_scikit_learn(problem):
    X, y, X_new = problem
    lab = reference(LAB)
    w, beta = lab.ridge_two_ways(X, y, 0.2)
    assert_allclose(w, Ridge(30 * 0.2, fit_intercept=False).fit(X, y).coef_)
    assert_allclose(beta, KernelRidge(30 * 0.2).fit(X, y).dual_coef_)
    expected = KernelRidge(30 * 0.2, kernel="laplacian").fit(X, y).predict(X_new)
    assert_allclose(lab.kernel_ridge(pairwise.laplacian_kernel, X, y, 0.2, X_new), expected)


def test_kernel_svm_matches_a_linear_svm_on_explicit_features(problem):
    X, y, _ = problem
    y, K = np.sign(y), pairwise.rbf_kernel(X, gamma=0.5)
    Phi = np.linalg.cholesky(K)
    model = LinearSVC(loss="hinge", C=1 / (0.02 * 30), fit_intercept=False, tol=1e-10)
    w = model.set_params(max_iter=100_000, random_state=0).fit(Phi, y).coef_[0]
    assert_allclose(Phi.T @ reference(LAB).kernel_svm(K, y, 0.02, 300), w, atol=1e-7)


def test_mercers_test_agrees_with_cholesky(problem):
    def factorises(K):
        try:
            np.linalg.cholesky(K + 1e-8 * np.eye(len(K)))
        except np.linalg.LinAlgError:
            return False
        return True

    gram = problem[0] @ problem[0].T
    matrices = [gram + shift * np.eye(30) for shift in (1, 0, -1e-9, -1e-7, -1)]
    verdicts = [reference(LAB).passes_mercer(K, 1e-8) for K in matrices]
    assert verdicts == [factorises(K) for K in matrices] == [True, True, True, False, False]
    assert not reference(LAB).passes_mercer(np.array([[2.0, 1], [0, 2]]), 1e-8)


@pytest.mark.parametrize("degree", [0, 3, 30])
def test_the_truncated_series_is_a_poisson_share_of_the_rbf_kernel(problem, degree):
    A, B = np.abs(problem[0]), np.abs(problem[2])
    expected = pairwise.rbf_kernel(A, B, 0.3) * poisson.cdf(degree, 0.6 * A @ B.T)
    assert_allclose(reference(LAB).truncated_rbf(A, B, 0.3, degree), expected)


def test_voting_matches_libsvm():
    rng = np.random.default_rng(0)
    X, y, X_new = rng.normal(size=(60, 2)), rng.choice([1, 4, 5, 9], 60), rng.normal(size=(50, 2))
    settings = {"gamma": 1, "tol": 1e-9}

    def duel(X_pair, signs, X_new):
        return SVC(**settings).fit(X_pair, signs).decision_function(X_new)

    expected = SVC(**settings).fit(X, y).predict(X_new)
    assert_array_equal(reference(LAB).one_vs_one(duel, X, y, X_new), expected)


def test_the_routes_agree_and_the_right_width_finds_both_rush_hours():
    lab = solved(LAB)
    assert_allclose(*lab.routes.values(), atol=1e-4)
    _, smooth, spiky = lab.fits.values()
    assert_allclose(lab.clock[find_peaks(smooth, height=250)[0], 0], [8, 17.5], atol=0.5)
    assert np.abs(spiky[5::10]).max() < 0.02 * spiky.max()


def test_narrow_bumps_memorise():
    lab = solved(LAB)
    X, y = lab.plane[lab.few], lab.signs[lab.few]

    def fit(gamma):
        beta = lab.kernel_svm(lab.rbf_kernel(X, X, gamma), y, 1e-3, 40)
        guesses = np.sign(lab.rbf_kernel(lab.plane[:3000], X, gamma) @ beta)
        right = [accuracy(lab.signs[rows], guesses[rows]) for rows in (lab.few, lab.test)]
        return *right, np.mean(beta != 0)

    (_, wide, _), (_, best, _), (seen, unseen, support) = map(fit, (0.01, 1, 300))
    assert max(wide, unseen) < best - 0.03
    assert min(seen, support) > 0.95


def test_curved_boundaries_beat_the_straight_one():
    linear, quadratic, rbf = solved(LAB).results.values()
    assert linear == pytest.approx(0.79, abs=0.01)
    assert quadratic > linear + 0.02
    assert 1 - rbf < 0.8 * (1 - linear)


def test_only_the_top_row_passes_and_the_series_fills_the_bump():
    lab = solved(LAB)
    assert list(lab.verdicts.values()) == [True] * 3 + [False] * 3
    whole = lab.rbf_kernel(lab.along, lab.centre, 1.0)
    assert np.diff([np.abs(part - whole).max() for part in lab.partial.values()]).max() < 0


def test_the_tournament_reads_the_digits():
    lab = solved(LAB)
    assert accuracy(lab.digits.y[lab.unknown], lab.read) > 0.98


def test_the_quoted_numbers_of_features():
    X = np.random.default_rng(0).normal(size=(150, 10))
    assert np.linalg.matrix_rank(reference(LAB).quadratic_features(X)) == 66
    assert math.comb(784 + 5, 5) == pytest.approx(2.5e12, rel=0.02)
