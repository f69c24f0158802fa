"""Drivers and properties for this lab's checks."""

import numpy as np


def same_up_to_ties(got, expected, P, R, discount, **_):
    """Another action passes where swapping it for the reference's gains and loses nothing."""
    (policy, V), (wanted, V_wanted) = got, expected
    if not np.isin(policy, range(R.shape[1])).all():
        return "Return the policy first, as action numbers, and then its values."
    if not np.allclose(V, V_wanted, rtol=1e-6, atol=1e-7):
        return ""
    for s, (a, b) in enumerate(zip(policy, wanted)):
        if abs(R[s, a] - R[s, b] + discount * (P[s, a] - P[s, b]) @ V_wanted) > 1e-7:
            return f"The values are right, but not for your policy: see its action in state {s}."
    return None


def tally(epsilon_greedy, q, epsilon, rng, n_draws):
    """How often each action is chosen, and whether a seed fixes the choices."""

    def draw(rng, n):
        return [epsilon_greedy(q, epsilon, rng) for _ in range(n)]

    actions, seed = draw(rng, n_draws), rng.integers(2**31)
    if np.ndim(actions) != 1:
        return {"counts": [0] * len(q), "repeatable": True}
    first, again = (draw(np.random.default_rng(seed), 25) for _ in range(2))
    actions = np.array(actions)
    return {"counts": [np.sum(actions == a) for a in range(len(q))], "repeatable": first == again}


def explores_fairly(got, expected, q, epsilon, n_draws, **_):
    counts = np.array(got["counts"])
    if counts.sum() != n_draws:
        return f"Return a single action number, from 0 to {len(q) - 1}."
    if not got["repeatable"]:
        return "The same seed gives different actions. Draw from `rng` and from nothing else."
    chance = epsilon / len(q)
    margin = 5.5 * np.sqrt(chance * (1 - chance) / n_draws)
    for action, share in enumerate(counts / n_draws):
        # One of several best actions may get anything from its random share upwards.
        if share < chance - margin or (share > chance + margin and q[action] < q.max()):
            return (
                f"You choose action {action} in {share:.0%} of the calls. Exploring should give "
                f"each action {chance:.0%}, and only a best action gets more."
            )
    return None


def table_step(state, action, leads_to, pays, ends):
    """A world without chance, read from its tables."""
    landed = int(leads_to[state, action])
    return float(pays[state, action]), landed, bool(ends[landed])
