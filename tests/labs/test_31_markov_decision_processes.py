import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import chisquare

from labkit.gridworld import SQUARES, WIDTH, quay
from tests.labs.kit import reference, slopes, solved

LAB = "31-markov-decision-processes"
UP, RIGHT, DOWN, LEFT = range(4)
START, LOCKER, CUSTOMER = (SQUARES.index(square) for square in "SLC")


def process(seed):
    rng = np.random.default_rng(seed)
    return rng.dirichlet(np.full(4, 0.4), (4, 3)), rng.normal(size=(4, 3))


def follow(P, R, plan, discount):
    """Expected returns of one policy for each move, by pushing probabilities forwards."""
    states = np.arange(len(R))
    where, total = np.eye(len(R)), np.zeros(len(R))
    for k, policy in enumerate(plan):
        total += discount**k * where @ R[states, policy]
        where = where @ P[states, policy]
    return total


def brute_force(P, R, discount):
    policies = itertools.product(range(R.shape[1]), repeat=len(R))
    return np.max([follow(P, R, [np.array(p)] * 100, discount) for p in policies], axis=0)


def best_plan(slip=0.2, move_cost=0.2, discount=0.95):
    world = quay(slip, move_cost)
    policy, V = reference(LAB).policy_iteration(world.P, world.R, np.ones(35, int), discount, 50)
    fate = np.linalg.matrix_power(world.P[np.arange(35), policy], 1000)[START]
    return policy, V, fate


def test_the_return_is_a_polynomial_in_the_discount():
    rewards = np.random.default_rng(0).normal(size=9)
    assert_allclose(reference(LAB).discounted_return(rewards, 0.8), np.polyval(rewards[::-1], 0.8))


def test_values_and_q_values_match_summed_expected_rewards():
    (P, R), policy = process(0), np.array([2, 0, 1, 2])
    V = reference(LAB).evaluate_policy(P, R, policy, 0.8)
    assert_allclose(V, follow(P, R, [policy] * 150, 0.8))
    deviations = [follow(P, R, [np.full(4, a)] + [policy] * 150, 0.8) for a in range(3)]
    assert_allclose(reference(LAB).q_values(P, R, V, 0.8), np.transpose(deviations))


@pytest.mark.parametrize(("seed", "tied"), [(0, False), (1, False), (2, True)])
def test_both_planners_match_brute_force_over_all_policies(seed, tied):
    P, R = process(seed)
    if tied:
        P, R = P[:, [0, 1, 1]], R[:, [0, 1, 1]]
    best = brute_force(P, R, 0.8)
    policy, V = reference(LAB).policy_iteration(P, R, np.zeros(4, int), 0.8, 50)
    assert_allclose(V, best, atol=1e-8)
    assert_allclose(follow(P, R, [policy] * 100, 0.8), best, atol=1e-8)
    assert_allclose(reference(LAB).value_iteration(P, R, np.ones(4), 0.8, 100), best, atol=1e-8)


def test_two_sweeps_give_the_best_plan_of_two_moves():
    P, R = process(3)
    P, R = P[:, :2], R[:, :2]
    plans = np.reshape(list(itertools.product(range(2), repeat=8)), (-1, 2, 4))
    best = np.max([follow(P, R, plan, 0.8) for plan in plans], axis=0)
    assert_allclose(reference(LAB).value_iteration(P, R, np.zeros(4), 0.8, 2), best)


@pytest.mark.parametrize(("done", "target"), [(False, 2 + 0.9 * 7), (True, 2)])
def test_the_update_is_a_gradient_step_towards_the_target(done, target):
    Q = np.array([[1.0, 3.0], [7.0, -4.0]])
    slope = slopes(lambda q: (target - q[1]) ** 2 / 2, Q[0])[1]
    assert_allclose(reference(LAB).q_update(Q, 0, 1, 2, 1, done, 0.3, 0.9), 3 - 0.3 * slope)


def test_epsilon_greedy_has_the_stated_frequencies():
    rng, q = np.random.default_rng(0), np.array([0.0, 2.0, 1.0, -1.0])
    counts = np.bincount([reference(LAB).epsilon_greedy(q, 0.4, rng) for _ in range(10_000)])
    assert chisquare(counts, [1000, 7000, 1000, 1000]).pvalue > 1e-3


def test_q_learning_approaches_the_brute_force_values():
    (P, R), rng = process(1), np.random.default_rng(0)

    def step(s, a):
        return R[s, a], P[s, a].cumsum().searchsorted(rng.random()), False

    Q = np.zeros((4, 3))
    for step_size in (0.2, 0.03, 0.005):
        Q = reference(LAB).q_learning(step, Q, 0, 1.0, step_size, 0.6, 10_000, rng)
    assert_allclose(Q.max(axis=1), brute_force(P, R, 0.6), atol=0.05)


def test_the_quay_follows_its_stated_rules():
    world = quay()
    assert_allclose(world.P.sum(axis=2), 1)
    assert_allclose(world.P[START, RIGHT, START + np.array([1, -WIDTH, WIDTH])], [0.8, 0.1, 0.1])
    assert_allclose(world.R[START, RIGHT], -0.2 - 0.1 * 30)
    assert not world.R[world.ends].any()
    assert np.sum(~world.ends) == 25
    with pytest.raises(ValueError, match="probability"):
        quay(slip=1.5)


def test_simulated_trips_agree_with_the_solve():
    lab = solved(LAB)
    doubt = 2 * lab.returns.std() / np.sqrt(len(lab.returns))
    assert doubt == pytest.approx(1, abs=0.15)
    assert lab.returns.mean() == pytest.approx(lab.V_direct[START], abs=1.5 * doubt)
    assert lab.V_direct[START] == pytest.approx(0.7, abs=0.05)
    assert lab.V_direct[START - WIDTH] == pytest.approx(11.6, abs=0.05)
    assert lab.q_values(lab.world.P, lab.world.R, lab.V_direct, 0.95)[START].argmax() == UP


def test_two_rounds_lead_inland_and_never_lose_value():
    lab = solved(LAB)
    assert np.diff([V for _, V in lab.rounds], axis=0).min() > -1e-9
    assert_array_equal([lab.rounds[2][0], lab.rounds[3][0]], [lab.best] * 2)
    assert lab.V_best[START] == pytest.approx(14.9, abs=0.05)
    assert_array_equal(lab.best[START:CUSTOMER], UP)
    assert_array_equal(lab.best[START - WIDTH : CUSTOMER - WIDTH], RIGHT)


def test_the_rules_decide_where_the_robot_goes():
    assert_array_equal(best_plan(slip=0)[0][START:CUSTOMER], RIGHT)
    assert best_plan(discount=0.7)[2][LOCKER] > 0.9
    assert best_plan(move_cost=40)[0][START] == DOWN
    _, V, _ = best_plan(move_cost=-2)
    # Only a trip that does not end can be worth 2 / (1 − 0.95).
    assert V[START] == pytest.approx(40)


def test_sweeps_beat_their_guarantee_and_first_favour_the_locker():
    lab = solved(LAB)
    assert np.all(lab.errors[1:] <= 0.95 * lab.errors[:-1])
    assert lab.errors[40] < 1e-3 * lab.errors[0] * 0.95**40
    assert lab.q_values(lab.world.P, lab.world.R, lab.sweeps[2], 0.95)[LOCKER + 1].argmax() == LEFT
    trips = lab.world.trips(lab.best, 300, np.random.default_rng(0))
    assert np.median([len(trip) for trip in trips]) <= 12


def test_only_the_random_robot_and_the_optimist_get_past_the_locker():
    lab = solved(LAB)
    final = {name: np.median(runs[:, -1]) for name, runs in lab.marks.items()}
    for name in ("ε = 0", "ε = 0.1"):
        assert final[name] < 4.5
        assert lab.endings[name].count("L") > 0.9 * len(lab.endings[name])
    assert lab.endings["ε = 1"].count("~") > 0.6 * len(lab.endings["ε = 1"])
    assert lab.endings["optimist"].count("C") > 0.7 * len(lab.endings["optimist"])
    assert 9 < final["ε = 1"] < final["optimist"]
    assert final["optimist"] > lab.V_best[START] - 0.5
