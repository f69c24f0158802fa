"""Properties for this lab's checks."""

import numpy as np


def is_proof(got, expected, rules, facts, goal):
    if expected is None:
        return None if got is None else f"`{goal}` does not follow, so the answer is `None`."
    if got is None:
        return f"You return `None`, but `{goal}` has a proof."
    steps = [(set(conditions), then) for conditions, then in got]
    given = [(set(conditions), then) for conditions, then in rules]
    if goal in facts:
        return f"`{goal}` is a given fact, so its proof is `[]`." if steps else None
    if any(step not in given for step in steps):
        return "Each step must be one of the rules, as a pair `(conditions, conclusion)`."
    for at, (conditions, _) in enumerate(steps):
        if missing := conditions - facts - {then for _, then in steps[:at]}:
            return f"Step {at + 1} needs `{min(missing)}`, which is not known by then."
    if not steps or steps[-1][1] != goal:
        return f"The last rule must conclude `{goal}`."
    for at, (_, then) in enumerate(steps[:-1]):
        if not any(then in conditions for conditions, _ in steps[at + 1 :]):
            return f"Step {at + 1} concludes `{then}`, which no later step uses."
    return None


def is_rule_base(got, expected, X, y):
    rules = np.asarray(got, dtype=float)
    if rules.ndim != 2 or rules.shape[1] != X.shape[1]:
        return f"Return one rule a row, in an array with {X.shape[1]} columns."
    broken = (rules[:, None] != -1) & (rules[:, None] != X)
    covered = ~broken.any(axis=2)
    if (wrong := covered.any(axis=0) != y).any():
        n = wrong.argmax()
        return (
            f"No rule covers the positive row {n}."
            if y[n]
            else f"A rule covers the negative row {n}."
        )
    if len(np.unique(rules, axis=0)) < len(rules):
        return "A rule appears twice. Start only from positives that no rule covers yet."
    if not covered.any(axis=1).all():
        return f"Rule {covered.any(axis=1).argmin()} covers no positive."
    # A condition is needed when some negative breaks it and no other.
    needed = (broken & (broken.sum(axis=2, keepdims=True) == 1))[:, y == 0].any(axis=1)
    for k, d in np.argwhere((rules != -1) & ~needed):
        return f"Rule {k} would cover no negative even without its condition on column {d}."
    return None
