import itertools
import runpy

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import LinearConstraint, linprog, minimize, nnls
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_flow
from sklearn.linear_model import Lasso

from tests.labs.kit import SOLUTIONS, reference, solved

LAB = "30-constrained-optimization"


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def slsqp(f, start, *constraints, **options):
    found = minimize(f, start, method="SLSQP", constraints=constraints, tol=1e-13, **options)
    return found.x


def test_lagrange_solve_matches_scipy_and_its_multipliers_are_prices(rng):
    root, c, A, b = (rng.normal(size=shape) for shape in [(8, 5), 5, (2, 5), 2])

    def f(w):
        return np.sum((root @ w) ** 2) / 2 + c @ w

    def best(b):
        return slsqp(f, np.zeros(5), LinearConstraint(A, b, b))

    w, nu = reference(LAB).lagrange_solve(root.T @ root, c, A, b)
    assert_allclose(w, best(b), atol=1e-6)
    assert_allclose(nu, [(f(best(b - d)) - f(best(b + d))) / 0.2 for d in 0.1 * np.eye(2)], 1e-5)


def test_kkt_accepts_the_solution_of_linprog_and_measures_each_fault(rng):
    c, A = rng.normal(size=4), np.ones((1, 4))
    G, h = np.vstack([np.eye(4), -np.eye(4)]), np.ones(8)
    found = linprog(c, G, h, A, [0.5], bounds=(None, None))
    nu, mu = -found.eqlin.marginals, -found.ineqlin.marginals
    proof = {"g": c, "w": found.x, "A": A, "b": 0.5, "G": G, "h": h, "nu": nu, "mu": mu}

    def violations(**changes):
        return reference(LAB).kkt_violations(**proof | changes)

    assert_allclose(violations(), 0, atol=1e-12)
    assert_allclose(violations(nu=nu - 0.3), [0.3, 0, 0, 0], atol=1e-12)
    assert_allclose(violations(b=0.7), [0, 0.2, 0, 0], atol=1e-12)
    assert_allclose(violations(h=h + 0.1), [0, 0, 0, 0.1 * mu.max()], atol=1e-12)
    assert_allclose(violations(mu=-mu)[2], mu.max())


@pytest.mark.parametrize("size", [0.3, 2, 20])
def test_projections_match_scipy(rng, size):
    lab, v = reference(LAB), rng.normal(size=5)
    signs = list(itertools.product([-1, 1], repeat=5))

    def nearest(*constraints, **options):
        return slsqp(lambda w: (w - v) @ (w - v), np.zeros(5), *constraints, **options)

    simplex = nearest(LinearConstraint(np.ones(5), size, size), bounds=[(0, None)] * 5)
    assert_allclose(lab.project_simplex(v, size), simplex, atol=1e-5)
    diamond = nearest(LinearConstraint(signs, ub=size))
    assert_allclose(lab.project_ball(v, size, 1), diamond, atol=1e-5)
    ball = nearest({"type": "ineq", "fun": lambda w: size**2 - w @ w})
    assert_allclose(lab.project_ball(v, size, 2), ball, atol=1e-5)


def test_projected_gradient_solves_non_negative_least_squares(rng):
    X, y = rng.normal(size=(20, 5)), rng.normal(size=20)
    found = reference(LAB).projected_gradient(
        lambda w: X.T @ (X @ w - y), lambda w: w.clip(0), np.zeros(5), 0.02, 500
    )
    assert_allclose(found, nnls(X, y)[0], atol=1e-9)


def test_max_flow_matches_the_graph_algorithm_of_scipy(rng):
    for _ in range(10):
        edges = np.array([rng.permutation(7)[:2] for _ in range(22)])
        capacities = rng.integers(1, 10, 22, dtype=np.int32)
        graph = csr_array((capacities, tuple(edges.T.astype(np.int32))), shape=(7, 7))
        program = reference(LAB).max_flow_program(edges, capacities, 7, 2, 4)
        assert -linprog(**program).fun == pytest.approx(maximum_flow(graph, 2, 4).flow_value)


def test_greedy_and_the_relaxation_bracket_the_optimum_of_brute_force(rng):
    lab, subsets = reference(LAB), np.array(list(itertools.product([0, 1], repeat=9)))
    for _ in range(10):
        covers, costs = rng.random((12, 9)) < 0.3, rng.uniform(1, 2, 9)
        covers[np.arange(12), rng.integers(9, size=12)] = True
        best = np.min(subsets[(subsets @ covers.T).all(axis=1)] @ costs)
        program, chosen = lab.cover_program(covers, costs), lab.greedy_cover(covers, costs)
        assert linprog(**program, integrality=1).fun == pytest.approx(best)
        assert covers[:, chosen].any(axis=1).all()
        assert linprog(**program).fun - 1e-9 <= best <= costs[chosen].sum() + 1e-9
        assert costs[chosen].sum() <= best * (1 + np.log(12))


def test_greedy_falls_into_the_classic_trap_and_the_triangle_has_a_gap():
    lab = reference(LAB)
    covers = np.column_stack([np.eye(5), np.ones(5)]).astype(bool)
    assert lab.greedy_cover(covers, np.r_[1 / np.arange(1, 6), 1.01]) == [4, 3, 2, 1, 0]
    triangle = lab.cover_program(~np.eye(3, dtype=bool), np.ones(3))
    assert_allclose([linprog(**triangle, integrality=whole).fun for whole in (0, 1)], [1.5, 2])


@pytest.mark.parametrize(
    ("program", "complaint"),
    [
        (None, "Return a dictionary"),
        ({"c": [1, 1, 1], "integrality": 1}, "Return a dictionary"),
        ({"c": [1]}, "an entry for each variable"),
        ({"c": [1, 1, 1], "A_ub": [[1, 1]], "b_ub": [1]}, "refuses"),
        ({"c": [-1, -1, -1]}, "without end"),
        ({"c": [1, 1, 1], "A_ub": [[1, 1, 1]], "b_ub": [-1]}, "No point"),
        ({"c": [1, 1, 1]}, "less than fully covered"),
        ({"c": [0, 0, 0], "bounds": (0.5, 1)}, "more than it need"),
    ],
)
def test_the_judge_says_what_is_wrong_with_a_program(program, complaint):
    judge = runpy.run_path(str(SOLUTIONS / LAB / "probes.py"))["is_cover_program"]
    covers = ~np.eye(3, dtype=bool)
    assert complaint in judge(program, reference(LAB).cover_program(covers, np.ones(3)), covers)


def test_the_free_portfolio_borrows_and_its_multiplier_predicts():
    lab = solved(LAB)
    assert round(lab.w_free[0], 2) == -0.99
    change = lab.objective(lab.w_richer) - lab.objective(lab.w_free)
    assert change == pytest.approx(-0.001 * lab.nu_free[0], rel=1e-3)


def test_only_the_last_guess_is_proved_and_descent_finds_it():
    lab = solved(LAB)
    failed = [np.flatnonzero(np.array(found) > 1e-7).tolist() for found in lab.verdicts.values()]
    assert failed == [[1], [1], [2], []]
    best = lab.candidates["firms and gold"]
    assert_allclose(best, [0, 0, 0, 0.36, 0.25, 0.14, 0.25], atol=0.006)
    assert_allclose(lab.portfolios[40], best, atol=1e-6)
    assert not lab.portfolios[40][:3].any()
    assert 0.8 < lab.portfolios[0][0] < 0.95
    slope = lab.covariance @ lab.candidates["firms only"] - lab.appetite * lab.returns
    assert slope.argmin() == lab.funds.index("gold")


def test_only_the_diamond_holds_glucose_at_zero():
    lab = solved(LAB)
    assert [R for R, w in lab.fits[1].items() if w[1] == 0] == list(range(2, 25, 2))
    assert min(w[1] for w in lab.fits[2].values()) > 1
    for by_radius in lab.fits.values():
        assert_allclose(by_radius[60], np.linalg.lstsq(lab.Z[:, lab.two], lab.score)[0])


def test_price_and_budget_both_give_the_lasso_of_scikit_learn():
    lab = solved(LAB)
    best = Lasso(2.0, fit_intercept=False, tol=1e-14).fit(lab.Z, lab.score).coef_
    assert_allclose(lab.admm_lasso(lab.Z, lab.score, 2.0, 0.3, 300), best, atol=1e-8)
    assert_allclose(lab.w_budget, best, atol=1e-8)
    assert np.sum(lab.w_budget == 0) == 3
    weak, fair, stiff = (
        np.abs(lab.admm_lasso(lab.Z, lab.score, 2.0, rho, 40) - best).max()
        for rho in (0.003, 0.3, 30)
    )
    assert fair < 1e-4 < 1 < min(weak, stiff)


def test_the_pipes_with_a_price_are_a_full_cut():
    lab = solved(LAB)
    priced = lab.gains > 1e-7
    assert lab.widths[priced].tolist() == [4, 8]
    assert_allclose(lab.flow[priced], [4, 8])
    assert lab.flow @ lab.into_sink == pytest.approx(12)
    assert_allclose(lab.best_flow(lab.widths * ~priced) @ lab.into_sink, 0)


def test_the_masts_cost_what_the_text_says():
    lab, whole, dearer = solved(LAB), 0, 0
    for reach, plans in lab.plans.items():
        cost = {name: lab.millions @ plan for name, plan in plans.items()}
        for plan in plans.values():
            assert np.all((lab.apart <= reach) @ plan > 1 - 1e-7)
        assert 1.13 < cost["greedy"] / cost["optimum"] < 1.32
        assert 0.99 < cost["relaxation"] / cost["optimum"] < 1 + 1e-9
        whole += np.allclose(plans["relaxation"], plans["relaxation"].round())
        dearer += cost["rounded"] > cost["greedy"]
    assert whole >= 3
    assert dearer >= 1
