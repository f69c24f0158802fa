"""Checks for fairness."""

import numpy as np

from autograde.checking import Checks, Reject

lab = Checks()


def members(rng, sizes):
    return rng.permutation(np.repeat(np.arange(len(sizes)), sizes))


def some_of_each(rng, sizes):
    group = members(rng, sizes)
    among = rng.random(len(group)) < 0.65
    counts = np.bincount(group[among], minlength=len(sizes))
    if np.any(counts < 2) or np.any(counts == sizes):
        raise Reject
    return {"among": among, "group": group, "n_groups": len(sizes)}


def measured(*sizes):
    return lambda rng: {"values": rng.random(sum(sizes))} | some_of_each(rng, sizes)


def zeros_and_ones(rng):
    case = some_of_each(rng, (6, 5))
    return {"values": rng.permutation(np.resize([1, 1, 0], 11))} | case


def nobody_in_the_first(rng):
    case = measured(4, 5, 3)(rng)
    return case | {"among": case["among"] & (case["group"] > 0)}


def one_member(rng):
    case = measured(4, 5)(rng)
    case["group"][case["among"].argmax()] = 2
    return case | {"n_groups": 3}


mean_by_group = lab.exercise(
    "mean_by_group",
    main={
        "two groups": measured(4, 6),
        "three groups": measured(5, 3, 4),
        "shares": zeros_and_ones,
    },
    edge={
        "nobody chosen in one group": nobody_in_the_first,
        "the last group is absent": lambda rng: measured(4, 5)(rng) | {"n_groups": 3},
        "a group of one": one_member,
    },
    hints=[
        "Keep only the rows in `among`. Each group then needs a total and a count.",
        r"Entry $a$ is $\sum_{n \in S_a} v_n / \lvert S_a\rvert$, where $S_a$ holds the rows that "
        r"are both in `among` and in group $a$.",
        "`among & (group == a)` picks one group's rows. Or use `np.bincount`, with `weights` and "
        "`minlength`, for all groups at once.",
    ],
    explanation="""
        This is a conditional expectation, and everything behind the bar goes into the
        denominator. Most confusions about fairness come from dividing the same count by
        different people. NaN spreads through later arithmetic, so a rate that was never
        measured cannot pass for a small one.
    """,
)


@mean_by_group.mistake("""You divide by the size of the whole group. Divide by the number of its
    members that are in `among`.""")
def whole_group_below(values, among, group, n_groups):
    return [np.mean((values * among)[group == a]) for a in range(n_groups)]


@mean_by_group.mistake("You average over the whole group. Only the rows in `among` count.")
def ignores_among(values, among, group, n_groups):
    return lab.reference.mean_by_group(values, among | True, group, n_groups)


@mean_by_group.mistake("You report 0 for a group with nobody to average over. Return NaN there.")
def zero_for_nobody(*arguments):
    return np.nan_to_num(lab.reference.mean_by_group(*arguments))


@mean_by_group.also_right
def list_by_list(values, among, group, n_groups):
    lists = [
        [v for v, ok, g in zip(values, among, group) if ok and g == a] for a in range(n_groups)
    ]
    return [sum(found) / len(found) if found else float("nan") for found in lists]


# ---------------------------------------------------------------------------------------------


def decided(n_groups):
    def draw(rng):
        # Four different counts in each group, so that no two of its rates need coincide.
        counts = np.concatenate([rng.permutation([1, 2, 3, 5]) for _ in range(n_groups)])
        cell = members(rng, counts)
        return {"y": cell % 2, "decision": cell // 2 % 2, "group": cell // 4, "n_groups": n_groups}

    return draw


def all_refused(rng):
    case = decided(2)(rng)
    return case | {"decision": case["decision"] * case["group"]}


audit = lab.exercise(
    "audit",
    main={"two groups": decided(2), "three groups": decided(3)},
    edge={"nobody approved in one group": all_refused},
    hints=[
        "Each row is one call of `mean_by_group`. The table names its `values` and its mask.",
        r"Rows 0 to 2 average $D$, over everyone, $Y = 1$ and $Y = 0$. Rows 3 and 4 average $Y$, "
        r"over $D = 1$ and $D = 0$.",
        "`y == 1` is a mask, and `y` itself is not. `np.full(len(y), True)` picks everyone, and "
        "`np.array` stacks a list of rows.",
    ],
    explanation="""
        TPR and precision have the same numerator, the approved high earners. The TPR divides by
        the high earners and is the applicant's view: given who I am, what will happen? Precision
        divides by the approved and is the lender's view: given what I did, who is this?
    """,
)


@audit.mistake("""You swap the event and the condition. TPR and FPR are shares of the people with
    a given `y`; precision and omission rate are shares of those with a given `decision`.""")
def conditions_swapped(*arguments):
    return lab.reference.audit(*arguments)[[0, 3, 4, 1, 2]]


@audit.mistake("""Your last row is the share of high earners who are refused, 1 − TPR. The omission
    rate is the share of the refused who are high earners.""")
def false_negative_rate(*arguments):
    rates = lab.reference.audit(*arguments)
    return np.vstack([rates[:4], 1 - rates[1]])


@audit.mistake("""Your last row is the share of refusals that are right, the negative predictive
    value. That is right under another convention; the omission rate is 1 minus it.""")
def negative_predictive_value(*arguments):
    rates = lab.reference.audit(*arguments)
    return np.vstack([rates[:4], 1 - rates[4]])


@audit.also_right
def from_counts(y, decision, group, n_groups):
    counts = np.zeros((2, 2, n_groups))
    np.add.at(counts, (y, decision, group), 1)
    (tn, fp), (fn, tp) = counts
    return np.divide(
        [tp + fp, tp, fp, tp, fn], [tp + fp + tn + fn, tp + fn, fp + tn, tp + fp, fn + tn]
    )


# ---------------------------------------------------------------------------------------------


def table(n_groups, spreads):
    def draw(rng):
        order = rng.permuted(np.tile(np.linspace(0, 1, n_groups), (5, 1)), axis=1)
        widths = np.multiply(spreads, rng.uniform(0.8, 1.2, 5))
        return {"rates": rng.uniform(0.05, 0.4, (5, 1)) + widths[:, None] * order}

    return draw


fairness_gaps = lab.exercise(
    "fairness_gaps",
    main={
        "two groups": table(2, [0.2, 0.3, 0.1, 0.05, 0.4]),
        "four groups": table(4, [0.4, 0.05, 0.2, 0.3, 0.1]),
        "three groups": table(3, [0.1, 0.4, 0.2, 0.3, 0.05]),
    },
    edge={"one group": table(1, [0.1] * 5)},
    hints=[
        "Find one gap for each of the five rows. Then ask which rows each criterion speaks of.",
        "Independence is row 0, separation the larger of rows 1 and 2, and sufficiency the "
        "larger of rows 3 and 4.",
        "`np.ptp(rates, axis=1)` is each row's largest entry minus its smallest.",
    ],
    explanation="""
        Taking the worst pair of groups and the worse of two rates means that a gap is 0 only if
        the criterion holds in full. Differences are one choice among several. FPRs of 2% and 9%
        differ by only 7 points, and yet one is more than four times the other.
    """,
)


@fairness_gaps.mistake("""You compare only the TPRs and the precisions. Separation needs equal FPRs
    too, and sufficiency equal omission rates.""")
def positives_only(rates):
    return tuple(np.ptp(rates, axis=1)[[0, 1, 3]])


@fairness_gaps.mistake("""You average the two gaps of a criterion, which is right under another
    convention. We take the larger.""")
def averaged(rates):
    gaps = np.ptp(rates, axis=1)
    return gaps[0], gaps[1:3].mean(), gaps[3:].mean()


@fairness_gaps.also_right
def every_pair(rates):
    differences = rates[:, :, None] - rates[:, None, :]
    return [differences[rows].max() for rows in ([0], [1, 2], [3, 4])]


# ---------------------------------------------------------------------------------------------


def binned(n_groups, n_bins):
    def draw(rng):
        cell = members(rng, rng.integers(2, 4, n_groups * n_bins))
        scores = (cell // n_groups + rng.uniform(0.05, 0.95, len(cell))) / n_bins
        y = (rng.random(len(cell)) < scores).astype(int)
        sizes = {"n_groups": n_groups, "n_bins": n_bins}
        return {"y": y, "scores": scores, "group": cell % n_groups} | sizes

    return draw


def certain(rng):
    case = binned(2, 3)(rng)
    return case | {"scores": case["scores"].round()}


def low_scores(rng):
    case = binned(3, 2)(rng)
    return case | {"scores": case["scores"] / 2, "n_bins": 4}


calibration = lab.exercise(
    "calibration",
    main={"three bins": binned(2, 3), "three groups": binned(3, 4)},
    edge={"scores of 0 and 1": certain, "empty bins": low_scores},
    hints=[
        "Give everyone a bin number. A bin is then an `among` for `mean_by_group`.",
        r"A score $r$ is in bin $\min(\lfloor rB \rfloor,\ B - 1)$. Average the scores there, "
        "and the labels.",
        "`np.floor` and `np.minimum` give the bins. Collect one row for each bin, and stack them "
        "with `np.array`.",
    ],
    explanation="""
        We compare with the mean score and not the middle of the bin, because scores crowd to one
        side: most of the lowest bin is near 0. More bins show more detail, with fewer people in
        each and so more noise.
    """,
)


@calibration.mistake("""You promise the middle of each bin, which is right under another
    convention. We use the mean score of the people in it.""")
def midpoints(y, scores, group, n_groups, n_bins):
    _, observed = lab.reference.calibration(y, scores, group, n_groups, n_bins)
    return (np.arange(n_bins)[:, None] + 0.5) / n_bins + 0 * observed, observed


@calibration.mistake("A score of exactly 1 falls outside your bins. It belongs to the last.")
def loses_the_ones(y, scores, group, n_groups, n_bins):
    kept = scores < 1
    return lab.reference.calibration(y[kept], scores[kept], group[kept], n_groups, n_bins)


@calibration.also_right
def by_histograms(y, scores, group, n_groups, n_bins):
    def total(weights):
        spans = [(0, 1), (0, n_groups)]
        return np.histogram2d(scores, group, (n_bins, n_groups), spans, weights=weights)[0]

    return total(scores) / total(None), total(y) / total(None)


# ---------------------------------------------------------------------------------------------


def proxy(first, second):
    """Each group's number of people with each value, before a little noise."""

    def draw(rng):
        counts = np.array([first, second])[:, rng.permutation(len(first))]
        cell = members(rng, (counts + (counts > 0) * rng.integers(3, size=counts.shape)).ravel())
        return {"feature": cell % len(first), "group": cell // len(first)}

    return draw


proxy_strength = lab.exercise(
    "proxy_strength",
    main={
        "three values": proxy([5, 1, 1], [2, 9, 6]),
        "four values": proxy([8, 6, 1, 7], [1, 1, 5, 1]),
    },
    edge={
        "values that a group lacks": proxy([4, 0, 0, 1, 0], [1, 0, 7, 6, 0]),
        "a perfect proxy": proxy([2, 0, 0], [0, 4, 3]),
        "a constant feature": proxy([2], [7]),
    },
    equivalent={
        "shares = [matches[group != a].mean(axis=0) for a in (0, 1)]": "It swaps the two groups, "
        "and the maximum treats them alike."
    },
    hints=[
        "Make a histogram of the feature in each group, over the same values, and scale each to "
        "add up to 1.",
        r"$p_a(v)$ is the number in group $a$ with the value $v$, over the size of group $a$. "
        r"Add up the larger of $p_0(v)$ and $p_1(v)$, and halve.",
        "`np.bincount` with `minlength=feature.max() + 1` gives histograms of equal length. "
        "`np.maximum` compares them entry by entry.",
    ],
    explanation="""
        The result is ½ plus half of the total variation distance between the two histograms, so
        it is ½ exactly when the feature is distributed alike in both groups. It looks at one
        column at a time: two columns that each score ½ can still give the group away together,
        as the inputs of XOR do.
    """,
)


def joint_counts(feature, group):
    return np.array([np.bincount(feature[group == a], minlength=feature.max() + 1) for a in (0, 1)])


@proxy_strength.mistake("""You compute the plain accuracy, which flatters a guess of the larger
    group. Divide each group's counts by that group's own size first.""")
def unbalanced(feature, group):
    return joint_counts(feature, group).max(axis=0).sum() / len(group)


@proxy_strength.mistake("""You return the total variation distance, which is right under another
    convention: it runs from 0 to 1. The balanced accuracy is ½ plus half of it.""")
def total_variation(feature, group):
    return 2 * lab.reference.proxy_strength(feature, group) - 1


@proxy_strength.also_right
def best_rule(feature, group):
    women, men = joint_counts(feature, group)
    guess = (men / men.sum() > women / women.sum())[feature]
    return (np.mean(guess[group == 1]) + np.mean(~guess[group == 0])) / 2


# ---------------------------------------------------------------------------------------------


def applicants(sizes, low, high):
    def draw(rng):
        case = {"scores": rng.random(sum(sizes))} | some_of_each(rng, sizes)
        return case | {"rate": rng.uniform(low, high)}

    return draw


def tied(rng):
    case = applicants((9, 8), 0.55, 0.65)(rng)
    return case | {"scores": np.floor(4 * case["scores"])}


group_thresholds = lab.exercise(
    "group_thresholds",
    main={
        "two groups": applicants((12, 9), 0.26, 0.33),
        "three groups": applicants((7, 10, 8), 0.67, 0.74),
    },
    edge={
        "approve them all": applicants((5, 6), 1, 1),
        "a tiny share": applicants((6, 5), 0.01, 0.05),
        "tied scores": tied,
    },
    hints=[
        "Line up one group's chosen members, best score first. How many must you approve, and "
        "whose score is then the threshold?",
        r"Of $n$ people you need $m = \lceil \text{rate} \cdot n \rceil$. The threshold is the "
        r"$m$-th largest score.",
        "`np.sort` puts the largest last, so the m-th largest has the index `-m`. `np.ceil` "
        "returns a float; an index needs `int`.",
    ],
    explanation="""
        The share approved changes only when the threshold passes someone's score, so the highest
        threshold that works is one of the scores. Ties can push the share above `rate`, never
        below. Nothing is retrained: within a group, the order of the applicants stays as it was.
    """,
)


def each_group(choose):
    return lambda scores, among, group, n_groups, rate: [
        choose(scores[among & (group == a)], rate) for a in range(n_groups)
    ]


@group_thresholds.mistake("""`np.quantile` interpolates between two scores, so its threshold is
    either too high to approve enough people or lower than it need be. Pick one of the scores.""")
def interpolated(*arguments):
    return each_group(lambda own, rate: np.quantile(own, 1 - rate))(*arguments)


@group_thresholds.mistake("""You count from the lowest score, so `rate` is the share at or below
    your threshold. The approved are at the top.""")
def from_the_bottom(scores, *others):
    return -lab.reference.group_thresholds(-scores, *others)


@group_thresholds.mistake("""You count the whole group. Only its members in `among` decide the
    threshold.""")
def counts_everyone(scores, among, *others):
    return lab.reference.group_thresholds(scores, among | True, *others)


@group_thresholds.also_right
def try_every_score(*arguments):
    return each_group(lambda own, rate: max(t for t in own if np.mean(own >= t) >= rate))(
        *arguments
    )


# ---------------------------------------------------------------------------------------------


def reachable(k, u):
    def draw(rng):
        tpr, fpr = rng.uniform(0.55, 0.8), rng.uniform(0.05, 0.18)
        keep, lift = rng.uniform(*k), rng.uniform(*u)
        target_tpr, target_fpr = (keep * rate + lift * (1 - rate) for rate in (tpr, fpr))
        return {"tpr": tpr, "fpr": fpr, "target_tpr": target_tpr, "target_fpr": target_fpr}

    return draw


coin_chances = lab.exercise(
    "coin_chances",
    main={
        "a small change": reachable((0.85, 0.95), (0.02, 0.04)),
        "a large change": reachable((0.55, 0.7), (0.15, 0.25)),
    },
    edge={
        "a pure lottery": reachable((0.3, 0.3), (0.3, 0.3)),
        "a perfect classifier": lambda rng: {
            "tpr": 1.0,
            "fpr": 0.0,
            "target_tpr": rng.uniform(0.6, 0.8),
            "target_fpr": rng.uniform(0.05, 0.15),
        },
    },
    hints=[
        "These are two linear equations in two unknowns. Try subtracting one from the other.",
        r"$\text{TPR}' - \text{FPR}' = (k - u)(\text{TPR} - \text{FPR})$ gives $k - u$. Then "
        r"$\text{FPR}' = u + (k - u)\,\text{FPR}$ gives $u$.",
        "Plain arithmetic is enough; `np.linalg.solve` on the 2 × 2 system works too.",
    ],
    explanation="""
        The coin multiplies TPR − FPR by k − u, which is at most 1. It can only throw information
        away. So equalising odds in this way brings the group that the model tells apart better
        down to the level of the other, and never the reverse.
    """,
)


@coin_chances.mistake("""Your first number is the chance of overturning an approval. Return the
    chance k of keeping it.""")
def chance_of_flipping(*rates):
    k, u = lab.reference.coin_chances(*rates)
    return 1 - k, u


@coin_chances.mistake("""You solve for each rate with one dial alone. Both dials move both rates,
    because the coin cannot see who is a high earner: solve the two equations together.""")
def one_at_a_time(tpr, fpr, target_tpr, target_fpr):
    return target_tpr / tpr, (target_fpr - fpr) / (1 - fpr)


@coin_chances.also_right
def as_a_system(tpr, fpr, target_tpr, target_fpr):
    return np.linalg.solve([[tpr, 1 - tpr], [fpr, 1 - fpr]], [target_tpr, target_fpr])


# ---------------------------------------------------------------------------------------------


def separated(G):
    return lambda rng: {
        "base_rates": rng.uniform(0.05, 0.9, G),
        "tpr": rng.uniform(0.55, 0.75),
        "fpr": rng.uniform(0.05, 0.2),
    }


implied_rates = lab.exercise(
    "implied_rates",
    main={"two groups": separated(2), "four groups": separated(4)},
    edge={"a perfect classifier": lambda rng: separated(2)(rng) | {"tpr": 1.0, "fpr": 0.0}},
    hints=[
        "Split a group four ways, by income and by decision, and write down each part's share.",
        r"The approval rate is $s = p\,\text{TPR} + (1 - p)\,\text{FPR}$. The refused high "
        r"earners are $p\,(1 - \text{TPR})$ of the group, and all the refused are $1 - s$.",
        "Arithmetic on `base_rates` works on all groups at once.",
    ],
    explanation="""
        A group's table of incomes against decisions has four shares that add up to 1, so three
        numbers fix it. The base rate is given to us, and separation spends the other two. Nothing
        is left with which to equalise any further rate.
    """,
)


@implied_rates.mistake("""Your omission rate is the refused high earners' share of the whole group.
    Divide it by the share who are refused.""")
def joint_share(base_rates, tpr, fpr):
    approval, precision, _ = lab.reference.implied_rates(base_rates, tpr, fpr)
    return approval, precision, base_rates * (1 - tpr)


@implied_rates.mistake("""Your omission rate is 1 − precision, the share of approvals that are
    wrong. It is the share of refusals that are wrong.""")
def wrong_approvals(base_rates, tpr, fpr):
    approval, precision, _ = lab.reference.implied_rates(base_rates, tpr, fpr)
    return approval, precision, 1 - precision


@implied_rates.mistake("""Your third rate is the share of refusals that are right. The omission rate
    is the share of the refused who are high earners.""")
def right_refusals(base_rates, tpr, fpr):
    approval, precision, omission = lab.reference.implied_rates(base_rates, tpr, fpr)
    return approval, precision, 1 - omission


@implied_rates.also_right
def four_cells(base_rates, tpr, fpr):
    tp, fn = np.outer([tpr, 1 - tpr], base_rates)
    fp, tn = np.outer([fpr, 1 - fpr], 1 - base_rates)
    return 1 - fn - tn, tp / (tp + fp), fn / (fn + tn)
