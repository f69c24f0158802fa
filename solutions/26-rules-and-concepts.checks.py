"""Checks for rules and concepts."""

import itertools
import string

import numpy as np

from autograde.checking import Checks, Close, Property, Reject, UpToOrder

lab = Checks()


def rule_base(text, facts, goal=None):
    """Rules such as "ab>c", under freshly drawn letters. Their order is part of the case."""

    def draw(rng):
        letters = string.ascii_lowercase
        name = dict(zip(letters, rng.permutation(list(letters)).tolist()))
        pairs = [rule.split(">") for rule in text.split()]
        rules = [(tuple(name[c] for c in conditions), name[then]) for conditions, then in pairs]
        case = {"rules": rules, "facts": {name[fact] for fact in facts}}
        return case | ({"goal": name[goal]} if goal else {})

    return draw


forward_chain = lab.exercise(
    "forward_chain",
    main={
        "a chain out of order": rule_base("e>f d>e bc>d a>c az>y", "ab"),
        "two branches": rule_base("de>f a>d b>e fz>g y>x f>h", "abc"),
    },
    edge={
        "a circle": rule_base("b>c c>b a>b x>y y>x", "a"),
        "a rule with no conditions": rule_base("a>b >a z>y", ""),
        "nothing fires": rule_base("az>b", "ac"),
    },
    hints=[
        "A rule that cannot fire now may fire after another has. One pass is not enough.",
        "Go through all the rules, adding conclusions. Stop after a pass that adds no new fact.",
        "`set(facts)` makes a copy, and `known.issuperset(conditions)` tests a rule.",
    ],
    explanation="""
        Each round collects the conclusions of all the rules that can fire, and removes those
        already known. A round either adds a fact or is the last, so there is at most one round
        more than there are rules, circles or not. The result is the smallest set that holds
        the facts and breaks no rule: two facts that only support each other stay out.
    """,
)


@forward_chain.mistake("""You go through the rules once. A rule early in the list may need the
    conclusion of a later one, so repeat until nothing changes.""")
def one_pass(rules, facts):
    known = set(facts)
    for conditions, then in rules:
        if known.issuperset(conditions):
            known.add(then)
    return known


@forward_chain.mistake("A rule of yours fires when any condition holds. It needs all of them.")
def any_condition(rules, facts):
    split = [((c,), then) for conditions, then in rules for c in conditions]
    return lab.reference.forward_chain(split, facts)


@forward_chain.mistake("You return only the derived facts. Include the given ones.")
def only_new(rules, facts):
    return lab.reference.forward_chain(rules, facts) - facts


@forward_chain.also_right
def crossing_off(rules, facts):
    waiting = [(set(conditions), then) for conditions, then in rules]
    agenda, known = [*facts, *(then for needs, then in waiting if not needs)], set()
    while agenda:
        known.add(fact := agenda.pop())
        for needs, then in waiting:
            if needs == {fact}:
                agenda.append(then)
            needs.discard(fact)
    return known


# ---------------------------------------------------------------------------------------------

backward_chain = lab.exercise(
    "backward_chain",
    main={
        "a chain": rule_base("d>g a>x bc>d a>c", "ab", "g"),
        "a dead end first": rule_base("cz>g a>c de>g a>d y>e b>e", "ab", "g"),
        "two proofs": rule_base("c>g d>g a>c ab>d", "ab", "g"),
        "no proof": rule_base("cd>g a>c z>d", "ab", "g"),
    },
    edge={
        "the goal is a fact": rule_base("a>g", "ag", "g"),
        "a circle with a way out": rule_base("c>g g>c d>c a>d", "a", "g"),
        "only a circle": rule_base("c>g ag>c", "a", "g"),
        "a step that is needed twice": rule_base("de>g c>d c>e >c", "a", "g"),
    },
    compare=Property("is_proof", same_form=False),
    hints=[
        "If the goal is no fact, try each rule that concludes it, and prove that rule's conditions "
        "by calling your own function. If one of them fails, go on to the next rule.",
        "The proof is the proofs of the conditions, joined, and then the rule itself. Give the "
        "inner calls only the rules that do not conclude the present goal.",
        "`[]` is a success and `None` a failure, but both are false in an `if`. Test `is None`.",
    ],
    explanation="""
        Each level of the recursion has fewer rules than the one above, so it must end. The
        shorter list is passed down and never shared sideways, which lets two branches use the
        same step. This is how Prolog searches, though Prolog does not guard against circles.
        With no memory of solved goals it may prove the same one many times over.
    """,
)


def search(rules, facts, goal, tries=None, guard=True):
    if goal in facts:
        return []
    others = [rule for rule in rules if rule[1] != goal or not guard]
    for rule in [rule for rule in rules if rule[1] == goal][:tries]:
        proofs = [search(others, facts, c, tries, guard) for c in rule[0]]
        if None not in proofs:
            return [*itertools.chain(*proofs), rule]
    return None


@backward_chain.mistake("""You give up when the first rule for a goal fails. Another rule may
    conclude the same goal: return `None` only after trying them all.""")
def first_rule_only(rules, facts, goal):
    return search(rules, facts, goal, tries=1)


@backward_chain.mistake("""Your search follows a circle of rules for ever. While you prove a
    goal's conditions, leave out the rules that conclude that goal.""")
def unguarded(rules, facts, goal):
    return search(rules, facts, goal, guard=False)


@backward_chain.mistake("""Your list starts with the rule for the goal. A rule comes after the
    proofs of its conditions, so that the list can be fired in order.""")
def goal_first(rules, facts, goal):
    if goal in facts:
        return []
    for rule in [rule for rule in rules if rule[1] == goal]:
        proofs = [goal_first([r for r in rules if r[1] != goal], facts, c) for c in rule[0]]
        if None not in proofs:
            return [rule, *itertools.chain(*proofs)]
    return None


@backward_chain.also_right
def last_rule_first_without_repeats(rules, facts, goal):
    def prove(goal, above):
        if goal in facts:
            return []
        for rule in reversed(rules):
            if rule[1] == goal and goal not in above:
                parts = [prove(c, above | {goal}) for c in reversed(rule[0])]
                if all(part is not None for part in parts):
                    return list(dict.fromkeys([*itertools.chain(*parts), rule]))
        return None

    return prove(goal, set())


# ---------------------------------------------------------------------------------------------

resolve = lab.exercise(
    "resolve",
    main={
        "an exception to an exception": rule_base(">p a>q ba>r abz>s", "abc"),
        "rules that cannot be compared": rule_base("bc>q b>r a>p z>s", "abc"),
    },
    edge={
        "no rule applies": rule_base("z>p az>q", "a"),
        "the same conditions twice": rule_base("ab>p ba>q a>r", "ab"),
        "an overridden rule agrees with the winner": rule_base("a>p abc>p ab>q", "abc"),
    },
    hints=[
        "First keep the rules that apply. Then compare each of those with the others.",
        "A rule is overridden if its conditions are a proper subset of another applying rule's. "
        "Having fewer conditions is not enough.",
        "For sets, `a <= b` tests for a subset and `a < b` for a proper subset.",
    ],
    explanation="""
        Subsets order the rules only partly, so several can be left, and the function reports
        the conflict where it might have hidden it. Note what we gave up: learning a new fact
        can now withdraw a conclusion. Such reasoning is called non-monotonic, and forward
        chaining's indifference to order does not carry over to it.
    """,
)


def applying(rules, facts):
    return [(set(conditions), then) for conditions, then in rules if facts >= set(conditions)]


@resolve.mistake("""You keep the rules with the most conditions, which is right under another
    convention. Here a longer rule wins only if it includes all the shorter one's conditions.""")
def longest(rules, facts):
    rules = applying(rules, facts)
    return {then for mine, then in rules if len(mine) == max(len(other) for other, _ in rules)}


@resolve.mistake("""You let a rule be overridden by one that does not apply. An exception
    counts only when its own conditions hold.""")
def overridden_by_any(rules, facts):
    return {
        then for mine, then in applying(rules, facts) if not any(mine < set(c) for c, _ in rules)
    }


@resolve.mistake("You return every rule that applies. Leave out those that are overridden.")
def all_that_apply(rules, facts):
    return {then for _, then in applying(rules, facts)}


@resolve.also_right
def longest_first(rules, facts):
    winners = []
    for mine, then in sorted(applying(rules, facts), key=lambda rule: -len(rule[0])):
        if all(mine - other or mine == other for other, _ in winners):
            winners.append((mine, then))
    return {then for _, then in winners}


# ---------------------------------------------------------------------------------------------


def matches(h, x):
    return all(a in (-1, b) for a, b in zip(h, x))


def recoded(rng, *tables):
    """Rows such as "01?2", with the columns shuffled and each column's codes drawn afresh."""
    rows = [[[-1 if c == "?" else int(c) for c in row] for row in t.split()] for t in tables]
    D = len(rows[0][0])
    codes = np.array([[*rng.permutation(4), -1] for _ in range(D)])
    order = rng.permutation(D)
    return [codes[np.arange(D), np.array(table)][:, order] for table in rows]


def examples(rows, labels):
    return lambda rng: {"X": recoded(rng, rows)[0], "y": np.array([int(c) for c in labels])}


find_s = lab.exercise(
    "find_s",
    main={
        "a positive first": examples("00000 01000 11211 00100 20122 00010", "110101"),
        "a negative first": examples("1111 0000 0100 2012 0001 0000 3210", "0110110"),
    },
    edge={
        "one positive": examples("111 000 012", "010"),
        "nothing in common": examples("000 011 101 222", "1110"),
    },
    hints=[
        "Only the positives matter. Which conditions do all of them meet?",
        "Column d keeps its value if all the positives have the same one there, and is −1 if not.",
        "`X[y == 1]` picks the positives. Compare them with the first, and use `np.all` with "
        "`axis=0` and `np.where`.",
    ],
    explanation="""
        A condition survives exactly when no positive breaks it, so the loop over examples
        becomes one comparison, and their order cannot matter. Ignoring the negatives is safe if
        the concept is a conjunction: then s lies inside it. Otherwise s may cover negatives,
        and Find-S will not notice.
    """,
)


@find_s.mistake("You generalise at the negatives too. Find-S looks only at rows with y = 1.")
def every_row(X, y):
    return lab.reference.find_s(X, np.ones_like(y))


@find_s.mistake("You start from row 0 even when it is negative. Start from the first positive.")
def from_row_zero(X, y):
    return lab.reference.find_s(X, np.append(1, y[1:]))


@find_s.mistake("""You compare only the first and the last positive. A condition that any
    positive breaks stays dropped.""")
def first_and_last(X, y):
    first, last = X[y == 1][[0, -1]]
    return np.where(first == last, first, -1)


@find_s.also_right
def by_sets_of_values(X, y):
    return [min(values) if len(values) == 1 else -1 for values in map(set, X[y == 1].T.tolist())]


# ---------------------------------------------------------------------------------------------


def boundary(rows):
    return lambda rng: dict(zip("gsx", recoded(rng, rows)[0]))


specialise = lab.exercise(
    "specialise",
    main={
        "no conditions yet": boundary("????? 000?0 11021"),
        "two conditions already": boundary("00???? 0000?0 001031"),
    },
    edge={"s covers x": boundary("0??? 00?0 0020"), "one way out": boundary("??? 0?0 011")},
    compare=UpToOrder(),
    hints=[
        "The new condition is copied from `s`. Which of the conditions of `s` does `x` break?",
        "For each d where `s[d]` is not −1 and differs from `x[d]`, make a copy of `g` with "
        "`s[d]` in place d.",
        "Use `g.copy()` in a loop. `np.reshape(rows, (-1, len(g)))` gives an empty list its shape.",
    ],
    explanation="""
        Row d of `one_more` is `g` with entry d taken from `s`, and the mask keeps the rows that
        shut `x` out. Where `g` already has a condition, `s` and `x` both meet it, so those rows
        go by themselves. If `s` covers `x`, nothing is left: no conjunction can separate this
        negative from the positives.
    """,
)


def with_conditions(g, s, columns):
    return np.where(np.eye(len(g), dtype=bool), s, g)[columns]


@specialise.mistake("""Where `s` is −1 it differs from `x` but has no condition to lend, so you
    return `g` unchanged, which still covers `x`. Skip those columns.""")
def copies_any(g, s, x):
    return with_conditions(g, s, s != x)


@specialise.mistake("""Some of your hypotheses still cover `x`. A condition helps only where `x`
    breaks it.""")
def ignores_x(g, s, x):
    return with_conditions(g, s, (s != -1) & (g == -1))


@specialise.mistake("""Your rows lose the conditions that `g` already had, and would let earlier
    negatives back in. Start each from a copy of `g`.""")
def forgets_g(g, s, x):
    return lab.reference.specialise(np.full_like(g, -1), s, x)


@specialise.also_right
def trying_every_value(g, s, x):
    tries = [[*g[:d], v, *g[d + 1 :]] for v in range(4) for d in np.flatnonzero(g == -1)]
    return [h for h in tries if matches(h, s) and not matches(h, x)]


# ---------------------------------------------------------------------------------------------


def hypotheses(rows):
    return lambda rng: {"H": rng.permutation(recoded(rng, rows)[0])}


most_general = lab.exercise(
    "most_general",
    main={
        "boundaries of two lengths": hypotheses("0??? 00?? ?00? ?000 0?0? ??10"),
        "different values": hypotheses("0???? 10??? 1?0?0 100?? 00?00 ???1?"),
    },
    edge={
        "a repeated row": hypotheses("0?? 0?? ?00 00?"),
        "no rows": lambda rng: {"H": np.zeros((0, rng.integers(2, 6)), dtype=int)},
    },
    compare=UpToOrder(),
    hints=[
        "Every row covers itself, and two equal rows cover each other. Remove the repeats first.",
        "Column k of `covers(H, H)` tells which rows are at least as general as row k. Keep row k "
        "if it is the only one.",
        "`np.unique(H, axis=0)` removes repeated rows. Then sum down the columns.",
    ],
    explanation="""
        Generality is a partial order: of two hypotheses, often neither covers the other, and
        then both stay, whatever their lengths. That is why G is a set, and on unlucky data an
        exponentially large one, while s is always a single conjunction.
    """,
)


@most_general.mistake("""You keep the most specific rows. Entry (k, n) of `covers` says that row k
    covers row n, so look down the columns.""")
def most_specific(H):
    H = np.unique(H, axis=0)
    return H[lab.reference.covers(H, H).sum(axis=1) == 1]


@most_general.mistake("""Two equal rows cover each other, and you drop both. Remove the repeats
    first, so that one stays.""")
def drops_twins(H):
    return H[lab.reference.covers(H, H).sum(axis=0) == 1]


@most_general.mistake("""You keep the rows with the fewest conditions. A longer row stays too,
    unless another row covers it.""")
def shortest(H):
    lengths = np.sum(H != -1, axis=1)
    return np.unique(H[lengths == lengths.min(initial=99)], axis=0)


@most_general.also_right
def shortest_first(H):
    kept = []
    for h in sorted(H.tolist(), key=lambda h: -h.count(-1)):
        if not any(matches(g, h) for g in kept):
            kept.append(h)
    return kept


# ---------------------------------------------------------------------------------------------

candidate_elimination = lab.exercise(
    "candidate_elimination",
    main={
        "positives first": examples("00000 00001 11000 01102", "1100"),
        "a late positive": examples("0000 1101 0110 2012 0002", "10001"),
        "taking turns": examples("00000 11100 00010 00111 10002 00020", "101001"),
    },
    edge={
        "one example": examples("000", "1"),
        "no negatives": examples("000 010", "11"),
        "a negative collapses it": examples("0000 0110 0100 1110", "1101"),
        "a positive collapses it": examples("000 110 220 011", "1010"),
    },
    compare=(Close(), UpToOrder()),
    hints=[
        "For each example, first find which members of G cover it. Both branches need that.",
        "Positive: G becomes the members that cover it. Negative: G becomes the most general of "
        "those that do not, together with `specialise(g, s, x)` for each `g` that does.",
        "Start from `np.full((1, D), -1)`. `covers(G, x)[:, 0]` is a mask for the rows of G, and "
        "`np.vstack` joins arrays even if some have no rows.",
    ],
    explanation="""
        No example is looked at twice: s sums up the positives, and G the negatives. A member of
        G that misses a positive cannot be mended, since anything more general covers an earlier
        negative. The boundaries depend only on the set of examples, but G stays smaller on the
        way if the positives come early, because s then has fewer conditions to lend.
    """,
)


def eliminate(X, y, prune=True, tidy=True, keep=True):
    s, G = X[0], np.full((1, X.shape[1]), -1)
    for x, label in zip(X, y):
        hit = lab.reference.covers(G, x)[:, 0]
        if label:
            s, G = np.where(s == x, s, -1), G[hit | (not prune)]
        else:
            G = np.vstack([G[~hit & keep], *(lab.reference.specialise(g, s, x) for g in G[hit])])
            G = lab.reference.most_general(G) if tidy else G
    return s, G


@candidate_elimination.mistake("""A positive changes only your s. It must also remove the members
    of G that do not cover it.""")
def never_prunes(X, y):
    return eliminate(X, y, prune=False)


@candidate_elimination.mistake("""Your G holds rows that other rows of G cover. Call
    `most_general` after each negative, on the old and the new members together.""")
def untidy(X, y):
    return eliminate(X, y, tidy=False)


@candidate_elimination.mistake("""At a negative you lose the members of G that already exclude
    it. They are still consistent: keep them as they are.""")
def loses_the_innocent(X, y):
    return eliminate(X, y, keep=False)


@candidate_elimination.also_right
def list_then_eliminate(X, y):
    s = lab.reference.find_s(X, y)
    above = itertools.product(*({-1, value} for value in s.tolist()))
    space = [h for h in above if not any(matches(h, x) for x in X[y == 0])]
    return s, [h for h in space if sum(matches(g, h) for g in space) == 1]


# ---------------------------------------------------------------------------------------------


def version_space(s, G, X):
    def draw(rng):
        specific, general, rows = recoded(rng, s, G, X)
        return {"s": specific[0], "G": general, "X": rng.permutation(rows)}

    return draw


verdicts = lab.exercise(
    "verdicts",
    main={
        "two general rules": version_space(
            "0000", "0??? ?00?", "0000 0111 1002 1101 0012 2210 0003"
        ),
        "three general rules": version_space(
            "0000?", "00??? 0?0?? ???0?", "00002 00111 11101 12010 00010 01110"
        ),
    },
    edge={"one hypothesis left": version_space("0?0", "0?0", "010 011 100 020")},
    hints=[
        "The hardest member to satisfy is `s`. The easiest ones are in `G`.",
        "1 where `s` covers the row; 0 where no member of `G` does; −1 for the rest.",
        "`covers(s, X)[0]` and `covers(G, X).any(axis=0)` are both `(N,)`. Combine them with "
        "`np.where`.",
    ],
    explanation="""
        K + 1 tests poll a version space that may have millions of members. The undecided rows
        are also the only ones worth labelling: whichever label comes back, it eliminates
        somebody. Asking for just those labels is the idea behind active learning.
    """,
)


@verdicts.mistake("""You say 0 as soon as one member of G rejects the row. Another member may
    cover it: 0 needs all of them to reject it.""")
def one_rejection(s, G, X):
    by_s, by_G = lab.reference.covers(s, X)[0], lab.reference.covers(G, X)
    return np.where(by_s, 1, np.where(by_G.all(axis=0), -1, 0))


@verdicts.mistake("""You say 1 when all of G covers the row. The version space also holds more
    specific members, down to `s`, and they must agree too.""")
def polls_only_g(s, G, X):
    votes = lab.reference.covers(G, X)
    return np.where(votes.all(axis=0), 1, np.where(votes.any(axis=0), -1, 0))


@verdicts.also_right
def polling_everyone(s, G, X):
    above = itertools.product(*({-1, value} for value in s.tolist()))
    space = [h for h in above if any(matches(g, h) for g in G)]
    votes = [{matches(h, x) for h in space} for x in X]
    return [int(min(vote)) if len(vote) == 1 else -1 for vote in votes]


# ---------------------------------------------------------------------------------------------


def either_of_two(N, D):
    def draw(rng):
        X = rng.integers(3, size=(N, D))
        y = (X[:, 1] == 0) | ((X[:, 0] == 1) & (X[:, -1] != 2))
        if not 4 <= y.sum() <= N - 5:
            raise Reject
        return {"X": X, "y": y.astype(int)}

    return draw


learn_rules = lab.exercise(
    "learn_rules",
    main={
        "four features": either_of_two(16, 4),
        "six features": either_of_two(13, 6),
        "two kinds of positive": examples("0000 0100 0010 1000 1110 2221 0001", "1001010"),
    },
    edge={
        "exclusive or": examples("000 010 100 110", "0110"),
        "one positive": examples("100 000 010", "010"),
        "no negatives": examples("000 011", "11"),
    },
    compare=Property("is_rule_base", same_form=False),
    hints=[
        "Two loops: an outer one while some positive is uncovered, and an inner one over the "
        "columns of the rule that you are making from it.",
        "Set one entry to −1. If the rule now covers a negative, put the entry back. Test each "
        "drop on the rule as shortened so far, and against all the negatives.",
        "`covers(rule, negatives).any()` is the test, and `left[~covers(rule, left)[0]]` removes "
        "the covered positives. Copy a row before you change it.",
    ],
    explanation="""
        One pass over the columns is enough: a condition that was needed is still needed after
        others have gone, since the rule only grows more general. Each rule covers the positive
        that it came from, so the outer loop ends. The result is not the smallest rule base,
        which is NP-hard to find. All the rules have the same conclusion, so they cannot conflict.
    """,
)


def covering(shorten, X, y):
    rules = []
    for x in X[y == 1]:
        if not any(matches(rule, x) for rule in rules):
            rules.append(shorten(x, X[y == 0]))
    return np.array(rules)


@learn_rules.mistake("""Your rules are the positives themselves, which is the memoriser. Drop
    every condition that no negative makes necessary.""")
def memorises(X, y):
    return covering(lambda x, negatives: x, X, y)


@learn_rules.mistake("""You test each drop on the full example and then make all the drops at
    once. Two conditions can each be spared but not both: test on the rule as it stands.""")
def drops_at_once(X, y):
    def shorten(x, negatives):
        alone = np.where(np.eye(len(x), dtype=bool), -1, x)
        return np.where(lab.reference.covers(alone, negatives).any(axis=1), x, -1)

    return covering(shorten, X, y)


@learn_rules.mistake("You stop after one rule. Go on until every positive is covered.")
def one_rule(X, y):
    return lab.reference.learn_rules(X, y)[:1]


@learn_rules.also_right
def shortest_rule_for_each(X, y):
    def shorten(x, negatives):
        tries = sorted(
            itertools.product(*([v, -1] for v in x.tolist())), key=lambda h: -h.count(-1)
        )
        return next(h for h in tries if not lab.reference.covers(h, negatives).any())

    return covering(shorten, X[::-1], y[::-1])
