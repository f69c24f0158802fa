import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from labkit import data
from tests.labs.kit import reference, solved

LAB = "19-pca"


def cloud(N, D):
    rng = np.random.default_rng(0)
    return rng.normal(size=(N, D)) @ rng.normal(size=(D, D)) + 5


def test_covariance_matches_numpy():
    X = cloud(20, 4)
    assert_allclose(reference(LAB).covariance(X), np.cov(X.T, bias=True))


@pytest.mark.parametrize("name", ["pca", "pca_gram"])
@pytest.mark.parametrize(("N", "D"), [(30, 6), (8, 40)])
def test_both_routes_match_scikit_learn(name, N, D):
    X = cloud(N, D)
    components, variances = getattr(reference(LAB), name)(X, 4)
    oracle = PCA(4).fit(X)
    assert_allclose(np.abs(components @ oracle.components_.T), np.eye(4), atol=1e-9)
    assert_allclose(variances, oracle.explained_variance_ * (N - 1) / N)


def test_new_samples_are_projected_and_rebuilt_as_in_scikit_learn():
    lab, (X, new) = reference(LAB), np.split(cloud(30, 6), [22])
    oracle = PCA(3).fit(X)
    Z = lab.project(new, oracle.mean_, oracle.components_)
    assert_allclose(Z, oracle.transform(new))
    assert_allclose(
        lab.reconstruct(Z, oracle.mean_, oracle.components_), oracle.inverse_transform(Z)
    )


@pytest.mark.parametrize("share", [0.2, 0.7, 0.99])
def test_the_number_of_components_matches_scikit_learn(share):
    X = cloud(50, 12)
    needed = reference(LAB).components_needed(PCA().fit(X).explained_variance_, share)
    assert needed == PCA(share).fit(X).n_components_


def test_low_rank_matches_arpack():
    A, oracle = cloud(12, 7), TruncatedSVD(3, algorithm="arpack", random_state=0)
    assert_allclose(
        reference(LAB).low_rank(A, 3), oracle.inverse_transform(oracle.fit_transform(A))
    )


def test_fisher_direction_matches_scikit_learn():
    house = data.votes()
    w = LinearDiscriminantAnalysis().fit(house.X, house.y).coef_[0]
    assert_allclose(reference(LAB).fisher_direction(house.X, house.y), w / np.linalg.norm(w))


def test_the_best_line_is_at_58_degrees_until_the_units_change():
    lab = solved(LAB)
    (in_cm,), _ = lab.pca(lab.bodies, 1)
    (in_mm,), _ = lab.pca(lab.bodies * [10, 1], 1)
    assert np.degrees(np.arctan(in_cm[1] / in_cm[0])) == pytest.approx(58, abs=0.5)
    assert_allclose(np.abs(in_cm), [0.53, 0.85], atol=0.005)
    assert abs(in_mm[0]) > 0.99


def test_one_component_holds_half_of_the_votes_and_the_scores_are_uncorrelated():
    lab = solved(LAB)
    assert_allclose(lab.vote_variances[:2] / lab.vote_variances.sum(), [0.47, 0.09], atol=0.005)
    by_weight = [lab.house.columns[d] for d in np.argsort(np.abs(lab.vote_axes[0]))]
    assert by_weight[:2] == ["immigration", "water_project"]
    assert by_weight[-2:] == ["contra_aid", "el_salvador_aid"]
    assert_allclose(np.corrcoef(lab.vote_scores.T), np.eye(16), atol=1e-10)


def test_99_percent_of_the_training_faces_is_86_percent_of_the_strangers():
    lab = solved(LAB)
    assert lab.known.shape == (348, 2576)
    assert (lab.needed[0.5], lab.needed[0.99]) == (5, 255)
    assert lab.kept["strangers"][254] == pytest.approx(0.86, abs=0.005)


def test_the_svd_meets_the_floor_and_no_rival_does():
    lab = solved(LAB)
    directions, portraits, best = map(np.array, lab.misses.values())
    assert_allclose(best, [lab.face_variances[k:].sum() for k in lab.ranks])
    assert (best < portraits).all()
    ten = best[lab.ranks.index(10)]
    assert ten == pytest.approx(portraits[lab.ranks.index(30)], rel=0.15)
    assert ten < directions[-1] / 2


def test_labels_help_and_point_to_one_vote():
    lab = solved(LAB)
    assert_allclose(list(lab.right.values()), [0.87, 0.96], atol=0.005)
    assert lab.house.columns[lab.heaviest] == "physician_fee_freeze"
    assert abs(lab.w_fisher[lab.heaviest]) > 0.9
    freeze = lab.house.column("physician_fee_freeze")
    assert np.mean(freeze[lab.house.y == 0] < 0) > 0.9
    assert np.mean(freeze[lab.house.y == 1] > 0) > 0.9
