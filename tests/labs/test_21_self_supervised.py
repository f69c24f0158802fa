from dataclasses import replace
from unittest import mock

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import subspace_angles
from scipy.ndimage import affine_transform
from scipy.special import softmax
from scipy.stats import chisquare, kstest
from sklearn.decomposition import PCA
from sklearn.linear_model import Ridge
from sklearn.metrics import log_loss, mean_squared_error
from sklearn.metrics.pairwise import cosine_similarity

from labkit.autodiff import tanh
from labkit.network import mlp
from labkit.pretraining import warp
from tests.labs.kit import reference, slopes, solved

LAB = "21-self-supervised"


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_reconstruction_loss_matches_scikit_learn_and_finite_differences(rng):
    X, X_hat = rng.random((2, 5, 3))
    loss, G = reference(LAB).reconstruction_loss(X, X_hat)
    assert_allclose(loss, 3 * mean_squared_error(X, X_hat) / 2)
    assert_allclose(G, slopes(lambda A: 3 * mean_squared_error(X, A) / 2, X_hat), atol=1e-8)


@pytest.mark.parametrize("inpainting", [False, True])
def test_gradients_of_both_networks_match_finite_differences(rng, inpainting):
    lab, X = reference(LAB), rng.random((5, 4))
    pair = [mlp([4, 3, 2], rng, tanh), mlp([2, 3, 4], rng, tanh)]
    if inpainting:
        counted = rng.random(X.shape) < 0.4
        seen = X * ~counted
        value, *found = lab.inpainting_gradients(*pair, X, counted)
    else:
        seen, counted = X, np.ones(X.shape, dtype=bool)
        value, *found = lab.autoencoder_gradients(*pair, X, lambda A: lab.reconstruction_loss(X, A))

    def loss(part, which, index):
        networks, parameters = list(pair), list(pair[which].parameters)
        parameters[index] = part
        networks[which] = replace(pair[which], parameters=parameters)
        return np.sum((networks[1](networks[0](seen)) - X)[counted] ** 2) / 10

    assert_allclose(value, loss(pair[0].parameters[0], 0, 0))
    for which, index in np.ndindex(2, 4):
        wanted = slopes(lambda p, at=(which, index): loss(p, *at), pair[which].parameters[index])
        assert_allclose(found[which][index], wanted, atol=1e-8)


def test_cosines_match_scipy(rng):
    A, B = rng.normal(size=(2, 3, 8))
    assert_allclose(reference(LAB).subspace_cosines(A, B), np.cos(subspace_angles(A.T, B.T))[::-1])


def test_holes_are_uniform_over_all_whole_squares(rng):
    squares = {
        np.pad(np.ones((3, 3), dtype=bool), ((top, 2 - top), (left, 2 - left))).tobytes()
        for top, left in np.ndindex(3, 3)
    }
    masks, counts = np.unique(
        reference(LAB).random_holes(2000, 5, 3, rng), axis=0, return_counts=True
    )
    assert {mask.tobytes() for mask in masks} == squares
    assert chisquare(counts).pvalue > 1e-3


def test_views_are_scipys_affine_maps_with_uniform_draws(rng):
    X, spy = rng.random((50, 196)), mock.Mock(wraps=warp)
    views = reference(LAB).augmented_pairs(X, spy, 0.3, 2, rng)
    _, A, b = spy.call_args.args
    for n, view in enumerate(views):
        offset = b[n] + 6.5 - A[n] @ [6.5, 6.5]
        image = X[n % 50].reshape(14, 14)
        wanted = affine_transform(image, A[n], offset, order=1, mode="grid-constant")
        assert_allclose(view, wanted.ravel(), atol=1e-12)
    for draws in ((A - np.eye(2)) / 0.3, b / 2):
        assert kstest(draws.ravel(), "uniform", (-1, 2)).pvalue > 1e-3


def test_contrastive_loss_is_a_cross_entropy_with_the_right_gradient(rng):
    lab, Z = reference(LAB), rng.normal(size=(8, 3))
    P = softmax(cosine_similarity(Z) / 0.3 - 1e9 * np.eye(8), axis=1)
    assert_allclose(lab.contrastive_loss(Z, 0.3), log_loss([4, 5, 6, 7, 0, 1, 2, 3], P))
    assert_allclose(lab.contrastive_loss(np.ones((8, 3)), 0.3), np.log(7))
    wanted = slopes(lambda Z: lab.contrastive_loss(Z, 0.3), Z)
    assert_allclose(lab.contrastive_gradient(Z, 0.3), wanted, atol=1e-7)


def test_probe_matches_scikit_learn(rng):
    H, y = rng.normal(size=(9, 12)), np.arange(9) % 3
    ridge = Ridge(9 * 0.3, fit_intercept=False).fit(H, 1.0 * (y[:, None] == np.arange(4)))
    assert_allclose(reference(LAB).linear_probe(H, y, 4, 0.3), ridge.coef_.T, atol=1e-12)


def test_a_linear_autoencoder_finds_the_subspace_of_pca_and_relus_beat_it():
    lab = solved(LAB)
    pca = PCA(6, svd_solver="full").fit(lab.X_pool)
    missed = lab.X_pool - pca.inverse_transform(pca.transform(lab.X_pool))
    assert_allclose(lab.pca_loss, np.sum(missed**2) / 8000)
    assert_allclose(np.abs(lab.components @ pca.components_.T), np.eye(6), atol=1e-8)
    assert lab.linear_losses[-1] == pytest.approx(lab.pca_loss, rel=0.02)
    assert lab.curved_losses[-1] < 0.7 * lab.pca_loss
    assert lab.subspace_cosines(pca.components_, lab.decoder_rows).min() > 0.95
    assert np.abs(cosine_similarity(pca.components_, lab.decoder_rows)).max(axis=1).mean() < 0.9


def test_inpainting_beats_the_mean_image_on_unseen_digits(rng):
    lab = solved(LAB)
    holes = lab.random_holes(1000, 14, 6, rng)
    loss = lab.inpainting_gradients(*lab.painter, lab.X_test, holes)[0]
    assert loss < 0.6 * np.sum((lab.X_test - lab.X_pool.mean(axis=0))[holes] ** 2) / 2000


def test_only_distorted_views_gather_the_digits_though_their_loss_is_higher():
    lab = solved(LAB)
    same = lab.y_test[:, None] == lab.y_test

    def contrast(encoder):
        cosines = cosine_similarity(encoder(lab.X_test))
        return cosines[same].mean() - cosines[~same].mean()

    assert contrast(lab.matcher) > 3 * max(contrast(lab.control), contrast(lab.untrained))
    assert lab.control_losses[-1] < lab.matcher_losses[-1] < np.log(199) - 2


def test_the_ranking_with_thirty_labels():
    marks = solved(LAB).marks
    at_30 = {name: row[1] for name, row in marks.items()}
    assert at_30["pixels"] == pytest.approx(0.6, abs=0.03)
    assert at_30["copying"] == pytest.approx(at_30["pixels"], abs=0.03)
    assert at_30["contrastive"] > max(0.8, marks["pixels"][3])
    assert at_30["pixels"] + 0.04 < at_30["inpainting"] < at_30["contrastive"]
    assert marks["inpainting"][-1] < marks["pixels"][-1]
    assert max(at_30["untrained"], at_30["no distortion"]) < at_30["pixels"] - 0.1


def test_contrastive_codes_win_under_another_seed():
    lab = solved(LAB)
    untrained = mlp([196, 192, 96, 32], np.random.default_rng(1))
    with mock.patch.dict(lab.examine.__globals__, SEED=1, untrained=untrained, budgets=[30]):
        assert lab.examine(lab.fit_contrastive(0.25, 1.5, "")[0])[0] > 0.8
