import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import BernoulliNB, MultinomialNB

from labkit import accuracy, with_ones
from tests.labs.kit import reference, solved

LAB = "25-naive-bayes"


@pytest.mark.parametrize(("heads", "tails"), [(3, 8), (2500, 4000)])
def test_the_coin_matches_scipys_beta_and_binomial(heads, tails):
    grid = np.linspace(0, 1, 20001)[1:-1]
    beta = stats.beta(heads + 2, tails + 3.5)
    density, likelihood = beta.pdf(grid), stats.binom.logpmf(heads, heads + tails, grid)
    found = reference(LAB).coin_posterior(grid, heads, tails, 2, 3.5)
    assert_allclose(found, density / density.sum(), atol=1e-12)
    expected = grid[likelihood.argmax()], grid[density.argmax()], beta.mean()
    assert_allclose(reference(LAB).coin_estimates(heads, tails, 2, 3.5), expected, atol=3e-5)


def test_variances_match_scipy():
    samples = np.random.default_rng(0).normal(size=(4, 6))
    expected = [(stats.norm.fit(row)[1] ** 2, stats.kstat(row, 2)) for row in samples]
    assert_allclose(np.transpose(reference(LAB).variance_estimates(samples)), expected)


def test_information_matches_scipy():
    p, q = np.array([0.5, 0, 0.2, 0.3, 0]), np.array([0.1, 0.2, 0.3, 0.4, 0])
    entropy, divergence = stats.entropy(p, base=2), stats.entropy(p, q, base=2)
    assert_allclose(reference(LAB).information(p, q), [entropy, entropy + divergence, divergence])


@pytest.mark.parametrize("alpha", [0.3, 1])
def test_the_spam_filter_and_its_weights_match_scikit_learn(alpha):
    lab = solved(LAB)
    oracle = BernoulliNB(alpha=alpha).fit(lab.X_train, lab.y_train)
    prior, theta = lab.fit_bernoulli(lab.X_train, lab.y_train, 2, alpha)
    assert_allclose(np.log(prior), oracle.class_log_prior_)
    assert_allclose(np.log(theta), oracle.feature_log_prob_)
    joint = oracle.predict_joint_log_proba(lab.X_test)
    assert_allclose(lab.bernoulli_log_joint(lab.X_test, prior, theta), joint)
    assert_allclose(with_ones(lab.X_test) @ lab.linear_weights(prior, theta), joint @ [-1, 1])


@pytest.mark.parametrize("length", [20, None])
def test_dating_matches_scikit_learn(length):
    lab = solved(LAB)
    oracle = MultinomialNB(alpha=0.1).fit(lab.counts[~lab.held_out], lab.era[~lab.held_out])
    assert_allclose(np.log(lab.era_model[0]), oracle.class_log_prior_)
    assert_allclose(np.log(lab.era_model[1]), oracle.feature_log_prob_)
    X = np.array([lab.corpus.opening(n, length) for n in np.flatnonzero(lab.held_out)])
    assert_allclose(
        lab.multinomial_posterior(X, *lab.era_model), oracle.predict_proba(X), atol=1e-9
    )


def test_the_rival_is_scikit_learns_logistic_regression():
    lab = solved(LAB)
    oracle = LogisticRegression(C=1, fit_intercept=False, tol=1e-10, max_iter=1000)
    oracle.fit(with_ones(lab.X_train), lab.y_train)
    assert_allclose(lab.w_logistic, oracle.coef_[0], atol=0.05)


def test_small_samples_mislead_maximum_likelihood():
    lab = solved(LAB)
    meeting = lab.spam[:, lab.names.index("meeting")]
    assert meeting[:10].sum() == 0 < meeting.sum()
    shares = lab.mean_estimates / lab.heights.var()
    assert_allclose(shares[:, 0], 1 - 1 / lab.sample_sizes, rtol=0.04)
    assert_allclose(shares[:, 1], 1, rtol=0.04)


def test_naive_bayes_overcounts_a_signature_leads_early_and_levels_off():
    lab = solved(LAB)
    assert accuracy(lab.y_test, lab.log_odds > 0) == pytest.approx(0.9, abs=0.02)
    signature = [1 + lab.names.index(word) for word in ("hpl", "telnet", "num857")]
    assert np.all(lab.w_naive[signature] < lab.w_logistic[signature] - 2)
    naive, free, penalised = np.transpose(lab.errors)
    assert np.mean(free[:6] - naive[:6]) > 0.005
    assert np.ptp(naive[4:]) < 0.01
    assert max(free[-1], penalised[-1]) < naive[-1] - 0.02


def test_the_right_era_is_least_surprised():
    lab = solved(LAB)
    assert lab.bits[:, 2].argmin() == lab.era[lab.mystery]
    assert np.ptp(lab.bits[:, 1]) < 1


def test_dating_is_good_overconfident_and_spoilt_by_extreme_smoothing():
    lab = solved(LAB)
    truth = lab.era[lab.held_out]
    tiny, good, huge = (lab.date_all(alpha).argmax(axis=1) for alpha in (1e-30, 0.1, 100))
    assert accuracy(truth, good) == pytest.approx(0.9, abs=0.02)
    assert np.abs(good - truth).max() == 1 and lab.least > 0.9999
    assert accuracy(truth, huge) < accuracy(truth, tiny) < 0.7
    words = np.bincount(lab.era[~lab.held_out], lab.counts[~lab.held_out].sum(axis=1))
    assert words.max() < 400_000 and set(huge) == set(np.argsort(words)[-2:])
