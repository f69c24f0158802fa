"""Checks for classification."""

import itertools

import numpy as np

from autograde.checking import Checks, Reject

lab = Checks()


def signed(N, D):
    def draw(rng):
        X, y = rng.normal(size=(N, D)), rng.permutation(np.resize([1, -1], N))
        return {"X": X, "y": y, "w0": rng.normal(size=D)}

    return draw


def from_zero(rng):
    return signed(5, 3)(rng) | {"w0": np.zeros(3)}


def all_right(rng):
    case = signed(6, 2)(rng)
    return case | {"y": np.where(case["X"] @ case["w0"] > 0, 1, -1)}


perceptron_pass = lab.exercise(
    "perceptron_pass",
    main={"nine samples": signed(9, 3), "twelve samples": signed(12, 4)},
    edge={"a start at zero": from_zero, "nothing to correct": all_right},
    hints=[
        "This needs a loop: each sample is judged by the weights as the earlier ones left them.",
        r"If $y_n\, x_n^\top w \le 0$, add $y_n x_n$ to $w$ and 1 to the count. Otherwise do "
        "nothing.",
        "`for x, label in zip(X, y)` visits the rows. `w = w + ...` leaves `w0` alone, whereas "
        "`w += ...` would not.",
    ],
    explanation="""
        Multiplying the score by the label folds both kinds of error into one test. The test
        includes 0, or a start at w = 0 would never move. There is no step size because, from
        zero, it would only rescale w and change no sign. The rule is SGD on the loss
        max(0, −y xᵀw), which is flat wherever a sample is already right.
    """,
)


@perceptron_pass.mistake("""A score of exactly 0 has to count as a mistake, or the perceptron never
    leaves w = 0. Test with `<=`.""")
def strict(X, y, w0):
    return lab.reference.perceptron_pass(X, y, w0) if w0.any() else (w0, 0)


@perceptron_pass.mistake("""You judge every sample by `w0` and correct once, which is the batch
    perceptron. Here each correction takes effect before the next sample is judged.""")
def batch(X, y, w0):
    wrong = y * (X @ w0) <= 0
    return w0 + y[wrong] @ X[wrong], wrong.sum()


@perceptron_pass.mistake("""You count the errors that are left after the pass. Count the
    corrections that you make during it.""")
def errors_left(X, y, w0):
    w, _ = lab.reference.perceptron_pass(X, y, w0)
    return w, np.sum(y * (X @ w) <= 0)


@perceptron_pass.also_right
def from_mistake_to_mistake(X, y, w0):
    ahead, used = X * y[:, None], [w0]
    while len(wrong := np.flatnonzero(ahead @ sum(used) <= 0)):
        used.append(ahead[wrong[0]])
        ahead = ahead[wrong[0] + 1 :]
    return sum(used), len(used) - 1


# ---------------------------------------------------------------------------------------------


def labelled(N, D, M, present, n_classes):
    def draw(rng):
        X = np.column_stack([np.ones(N + M), rng.normal(size=(N + M, D - 1))])
        y = rng.permutation(np.resize(present, N))
        return {"X": X[:N], "y": y, "X_new": X[N:], "n_classes": n_classes}

    return draw


least_squares_scores = lab.exercise(
    "least_squares_scores",
    main={"two classes": labelled(7, 3, 4, [0, 1], 2), "three": labelled(9, 4, 5, [0, 1, 2], 3)},
    edge={"an absent class": labelled(6, 2, 3, [0, 2], 4)},
    hints=[
        "Turn the labels into an (N, K) table of 0 and 1. Each of its columns is an ordinary "
        "regression target.",
        r"$W = (X^\top X)^{-1} X^\top Y$, and the scores are $X_{\text{new}} W$.",
        "`np.eye(n_classes)[y]` picks a row of the identity for each label. `np.linalg.lstsq` "
        "accepts a matrix of targets.",
    ],
    explanation="""
        The K regressions share X, so one call solves them all. Each row of Y adds up to 1, and
        the column of ones fits a constant exactly, so each row of scores adds up to 1 too. They
        are still not probabilities: nothing keeps a straight line between 0 and 1.
    """,
)


@least_squares_scores.mistake("""Your targets are −1 and +1, which is right under another
    convention and picks the same class. Use 0 and 1, so that the scores imitate probabilities.""")
def signed_targets(X, y, X_new, n_classes):
    return 2 * lab.reference.least_squares_scores(X, y, X_new, n_classes) - 1


@least_squares_scores.mistake("""You regress on the labels themselves, as if class 2 were twice
    class 1. Make a 0/1 column for each class.""")
def on_the_labels(X, y, X_new, n_classes):
    return X_new @ np.linalg.lstsq(X, y)[0]


@least_squares_scores.mistake("""You make columns only for the classes that occur in `y`. Make
    `n_classes` of them, so that column k always means class k.""")
def present_classes(X, y, X_new, n_classes):
    return lab.reference.least_squares_scores(X, y, X_new, n_classes)[:, np.unique(y)]


@least_squares_scores.also_right
def class_by_class(X, y, X_new, n_classes):
    weights = [np.linalg.solve(X.T @ X, X[y == k].sum(axis=0)) for k in range(n_classes)]
    return np.column_stack([X_new @ w for w in weights])


# ---------------------------------------------------------------------------------------------


def guesses(N, present, n_classes):
    def draw(rng):
        y, predicted = rng.permutation(np.resize(present, N)), rng.choice(present, N)
        if np.array_equal(np.sort(y), np.sort(predicted)):
            raise Reject  # the matrix could be symmetric
        return {"y": y, "predicted": predicted, "n_classes": n_classes}

    return draw


confusion_matrix = lab.exercise(
    "confusion_matrix",
    main={"two classes": guesses(9, [0, 1], 2), "three classes": guesses(14, [0, 1, 2], 3)},
    edge={"absent classes": guesses(7, [0, 2], 4)},
    hints=[
        "Start from a table of zeros. Each sample adds 1 to exactly one cell.",
        "Sample n belongs in row `y[n]` and column `predicted[n]`.",
        "A loop over `zip(y, predicted)` will do. Without a loop you need `np.add.at`, because "
        "`C[y, predicted] += 1` counts a repeated pair only once.",
    ],
    explanation="""
        `C[y, predicted] += 1` reads all the cells, adds 1 and writes them back, so a cell that is
        named a hundred times still ends at 1. `np.add.at` adds once for each mention. Books
        differ on whether the truth goes in rows or columns, so read the axes of any confusion
        matrix before its numbers.
    """,
)


@confusion_matrix.mistake("""Your rows are the predictions, which is right under another
    convention. Here rows are the true classes.""")
def predictions_in_rows(y, predicted, n_classes):
    return lab.reference.confusion_matrix(predicted, y, n_classes)


@confusion_matrix.mistake("""No cell gets past 1. `C[y, predicted] += 1` counts a repeated pair
    only once: use a loop, or `np.add.at`.""")
def counted_once(y, predicted, n_classes):
    return np.minimum(lab.reference.confusion_matrix(y, predicted, n_classes), 1)


@confusion_matrix.mistake("""You take the size from the largest label. A class may never occur, so
    use `n_classes`.""")
def size_from_labels(y, predicted, n_classes):
    return lab.reference.confusion_matrix(y, predicted, y.max() + 1)


@confusion_matrix.also_right
def product_of_indicators(y, predicted, n_classes):
    return np.eye(n_classes)[y].T @ np.eye(n_classes)[predicted]


# ---------------------------------------------------------------------------------------------


def table(K, empty_row=None, empty_column=None):
    def draw(rng):
        confusion = 1 + rng.permutation(40)[: K * K].reshape(K, K)
        if empty_row is not None:
            confusion[empty_row] = 0
        if empty_column is not None:
            confusion[:, empty_column] = 0
        return {"confusion": confusion}

    return draw


def class_of_one(rng):
    case = table(3, 1, 1)(rng)
    case["confusion"][1, 1] = 1
    return case


TABLES = {"two classes": table(2), "four classes": table(4)}
SPARSE = {
    "a class never predicted": table(3, empty_column=1),
    "an absent class": table(3, 2, 2),
    "a class of one": class_of_one,
}

precision_recall = lab.exercise(
    "precision_recall",
    main=TABLES,
    edge=SPARSE,
    hints=[
        "Both have the diagonal as their numerator. Which total counts the samples called k, and "
        "which those that are k?",
        "Precision divides by the column totals, and recall by the row totals.",
        "`np.diag` takes the diagonal, and `sum(axis=0)` gives column totals. "
        "`np.maximum(totals, 1)` avoids 0 / 0.",
    ],
    explanation="""
        Where a total is 0 its diagonal entry is 0 too, so dividing by 1 there gives the 0 that we
        want, and other counts are at least 1 already. Recall stays within one true class, so it
        does not depend on how common the class is. Precision mixes the classes, and does.
    """,
)


@precision_recall.mistake("""Precision and recall have changed places. Rows are the truth, so
    recall divides by the row totals (`axis=1`) and precision by the column totals.""")
def swapped(confusion):
    return lab.reference.precision_recall(confusion.T)


@precision_recall.mistake("""A class that is never predicted, or never occurs, gives 0 / 0, which
    is NaN. Return 0 there.""")
def undefined(confusion):
    return np.diag(confusion) / confusion.sum(axis=0), np.diag(confusion) / confusion.sum(axis=1)


@precision_recall.also_right
def one_class_at_a_time(confusion):
    def shares(lines):
        return [line[k] / sum(line) if any(line) else 0 for k, line in enumerate(lines)]

    return shares(confusion.T), shares(confusion)


# ---------------------------------------------------------------------------------------------

f1_scores = lab.exercise(
    "f1_scores",
    main=TABLES,
    edge=SPARSE,
    hints=[
        "Macro divides for each class and then averages. Micro adds up first and divides once.",
        r"$F_k$ is twice the diagonal entry over its row total plus its column total. Summed over "
        r"$k$, these denominators count every sample twice, so micro is $\sum_k C_{kk} / N$.",
        "Use `np.diag` and `sum` along each axis, and guard against 0 / 0 as you did before.",
    ],
    explanation="""
        Each error is a false alarm for one class and a miss for another, so pooled precision,
        pooled recall and micro F1 all equal the accuracy. They differ only when a sample can have
        several labels, or when some classes are left out of the pool. The form with counts has
        no trouble with a class whose precision and recall are both 0.
    """,
    equivalent={
        "return (hits.sum() / confusion.sum(), np.mean(2 * hits / np.maximum(involved, 2)))": (
            "A hit counts in both totals, so a denominator below 2 has the numerator 0."
        )
    },
)


@f1_scores.mistake("""Your macro score is the F1 of the mean precision and the mean recall, which
    is right under another convention. Here each class gets its own F1 first.""")
def f1_of_means(confusion):
    P, R = np.mean(lab.reference.precision_recall(confusion), axis=1)
    return np.trace(confusion) / confusion.sum(), 2 * P * R / (P + R)


@f1_scores.mistake("""You take the ordinary mean of precision and recall. F1 is their harmonic
    mean, 2PR / (P + R), which stays near the smaller one.""")
def arithmetic_mean(confusion):
    return np.trace(confusion) / confusion.sum(), np.mean(lab.reference.precision_recall(confusion))


@f1_scores.mistake("""When precision and recall are both 0, 2PR / (P + R) is NaN. That class has
    F1 = 0.""")
def zero_over_zero(confusion):
    P, R = lab.reference.precision_recall(confusion)
    return np.trace(confusion) / confusion.sum(), np.mean(2 * P * R / (P + R))


@f1_scores.also_right
def from_precision_and_recall(confusion):
    pairs = zip(*lab.reference.precision_recall(confusion))
    each = [2 / (1 / P + 1 / R) if P else 0 for P, R in pairs]
    hits, errors = np.trace(confusion), confusion.sum() - np.trace(confusion)
    return 2 * hits / (2 * hits + errors + errors), sum(each) / len(each)


# ---------------------------------------------------------------------------------------------


def ranked(N, positives, levels=None):
    def draw(rng):
        y = rng.permutation(np.arange(N) < positives).astype(int)
        if levels:
            return {"y": y, "scores": rng.permutation(np.arange(N) % levels)}
        return {"y": y, "scores": rng.normal(y)}

    return draw


roc_curve = lab.exercise(
    "roc_curve",
    main={"few positives": ranked(8, 3), "many positives": ranked(11, 7)},
    edge={"tied scores": ranked(10, 4, levels=3), "one score for all": ranked(5, 2, levels=1)},
    hints=[
        "Find the thresholds first. At each, count the flagged samples of each true class.",
        r"At threshold $t$, the true positive rate is the share of class 1 with a score $\ge t$, "
        "and the false positive rate is that share of class 0.",
        "`np.unique(scores)[::-1]` lists the thresholds, and `np.mean(scores[y == 1] >= t)` is one "
        "rate. For speed, sort once and use `np.cumsum`.",
    ],
    explanation="""
        `np.unique` of the negated scores ranks them from the top, with one rank for equal scores.
        `bincount` counts each class at each rank, and the running totals are the numbers
        flagged. That costs one sort, where a loop over thresholds costs N². Ties must move
        together: no threshold can part them, and taking them one by one would make the curve
        depend on the order of the rows.
    """,
)


@roc_curve.mistake("""You add a point for every sample, even among equal scores. No threshold can
    part those: add one point for each distinct score.""")
def splits_ties(y, scores):
    order = np.argsort(-scores, kind="stable")
    return lab.reference.roc_curve(y[order], -np.arange(len(y)))


@roc_curve.mistake("The first point, (0, 0), is missing. It stands for flagging nobody.")
def no_origin(y, scores):
    return tuple(rate[1:] for rate in lab.reference.roc_curve(y, scores))


@roc_curve.mistake("""You divide by all N samples. Each rate is a share of one true class: divide
    by the number of negatives for one, and of positives for the other.""")
def shares_of_all(y, scores):
    fpr, tpr = lab.reference.roc_curve(y, scores)
    return fpr * (1 - y.mean()), tpr * y.mean()


@roc_curve.mistake("""You flag the lowest scores first. A high score speaks for class 1, so sort
    from high to low.""")
def lowest_first(y, scores):
    return lab.reference.roc_curve(y, -scores)


@roc_curve.also_right
def threshold_by_threshold(y, scores):
    thresholds = [np.inf, *sorted(set(scores), reverse=True)]
    return tuple([np.mean(scores[y == k] >= t) for t in thresholds] for k in (0, 1))


# ---------------------------------------------------------------------------------------------


def rising(T):
    return lambda rng: {n: np.r_[0, np.sort(rng.random(T - 1)), 1] for n in ("fpr", "tpr")}


def staircase(rng):
    fpr, tpr = rising(3)(rng).values()
    return {"fpr": np.repeat(fpr, 2)[:-1], "tpr": np.repeat(tpr, 2)[1:]}


auc = lab.exercise(
    "auc",
    main={"three segments": rising(3), "six segments": rising(6)},
    edge={"a staircase": staircase},
    hints=[
        "Under each segment stands a trapezium. The segments differ in width.",
        "A trapezium's area is its width in `fpr` times the mean of its two heights in `tpr`.",
        "`np.diff(fpr)` gives the widths; `tpr[:-1]` and `tpr[1:]` are the heights on each side.",
    ],
    explanation="""
        Vertical segments have no width, so they need no special care. `np.trapezoid(tpr, fpr)`
        does the same sum. The AUC depends only on the order of the scores: cube them or add 100,
        and it stays the same. It cannot tell you whether they are good probabilities.
    """,
)


@auc.mistake("""You use rectangles as high as each segment's right end, which counts every tie as
    a win. Use the mean of the two heights.""")
def right_rectangles(fpr, tpr):
    return np.diff(fpr) @ tpr[1:]


@auc.mistake("""You use rectangles as high as each segment's left end, which counts every tie as a
    loss. Use the mean of the two heights.""")
def left_rectangles(fpr, tpr):
    return np.diff(fpr) @ tpr[:-1]


@auc.mistake("""This is the area above the curve: the axes are swapped. `np.trapezoid` takes the
    heights first.""")
def above(fpr, tpr):
    return np.trapezoid(fpr, tpr)


@auc.also_right
def shoelace(fpr, tpr):
    return (1 + fpr[1:] @ tpr[:-1] - fpr[:-1] @ tpr[1:]) / 2


# ---------------------------------------------------------------------------------------------


def priced(V, K, equal_costs=False):
    def draw(rng):
        joint = rng.dirichlet(np.full(V * K, 0.8)).reshape(V, K)
        cost = (1.0 if equal_costs else rng.uniform(0.5, 6, (K, K))) * (1 - np.eye(K))
        if not equal_costs and np.array_equal((joint @ cost).argmin(1), joint.argmax(1)):
            raise Reject  # the costs would change no decision
        return {"joint": joint, "cost": cost}

    return draw


bayes_classifier = lab.exercise(
    "bayes_classifier",
    main={"two classes": priced(5, 2), "three classes": priced(4, 3)},
    edge={"every error costs 1": priced(4, 3, equal_costs=True), "one value": priced(1, 3)},
    hints=[
        "Make a table with a row for each value and a column for each possible prediction, "
        "holding what that prediction would add to the risk.",
        r"Entry $(v, k)$ is $\sum_j p_{vj} L_{jk}$, a matrix product. The rule takes the smallest "
        "entry of each row, and the risk is the sum of those entries.",
        "`argmin(axis=1)` says where each row is smallest, and `min(axis=1)` how small.",
    ],
    explanation="""
        Dividing a row by P(x = v) would turn joint probabilities into conditional ones and leave
        its smallest entry where it is, so the rule needs no division. The joint probabilities
        also weigh each value by how often it occurs, which is why the risk is a plain sum.
    """,
)


@bayes_classifier.mistake("""You read `cost` with the predictions in rows, which is right under
    another convention. Here `cost[j, k]` is for truth j and prediction k.""")
def transposed_cost(joint, cost):
    return lab.reference.bayes_classifier(joint, cost.T)


@bayes_classifier.mistake("""You pick the most probable class, which is best only when all errors
    cost the same. Pick the lowest expected cost.""")
def most_probable(joint, cost):
    chosen = joint.argmax(axis=1)
    return chosen, np.sum(joint * cost[:, chosen].T)


@bayes_classifier.mistake("""Your risk is a mean over the values. The joint probabilities already
    weigh each value by how often it occurs, so add the terms up.""")
def mean_over_values(joint, cost):
    chosen, risk = lab.reference.bayes_classifier(joint, cost)
    return chosen, risk / len(joint)


@bayes_classifier.also_right
def every_rule(joint, cost):
    rules = itertools.product(range(len(cost)), repeat=len(joint))
    risk, rule = min((np.sum(joint * cost[:, rule].T), rule) for rule in rules)
    return list(rule), risk


# ---------------------------------------------------------------------------------------------


def grouped(N, present, n_groups):
    def draw(rng):
        groups = rng.permutation(np.resize(present, N))
        y, predicted = np.divmod(rng.permutation(np.resize([2, 1, 0, 3, 2], N)), 2)
        return {"groups": groups, "y": y, "predicted": predicted, "n_groups": n_groups}

    return draw


def faultless(rng):
    case = grouped(6, [0, 1], 2)(rng)
    return case | {"predicted": case["y"].copy()}


errors_by_group = lab.exercise(
    "errors_by_group",
    main={"two groups": grouped(15, [0, 1], 2), "three groups": grouped(20, [0, 1, 2], 3)},
    edge={"empty groups": grouped(10, [0, 2], 4), "no errors": faultless},
    hints=[
        "Mark the misses among all samples first. Then count how many marks fall in each group.",
        "A miss has `y == 1` and `predicted == 0`, and a false alarm has the reverse.",
        "Combine conditions with `&`, each in brackets. `np.bincount(groups[marked], "
        "minlength=n_groups)` counts by group.",
    ],
    explanation="""
        With labels of 0 and 1, a miss is just `y > predicted`. We return counts because they say
        how much there is to gain: a group of ten can have a dreadful error rate and still not be
        worth a day's work. The groups can be anything that you can tag, including causes that you
        note down while reading a hundred errors.
    """,
)


@errors_by_group.mistake("""The two counts have changed places. A miss is a true 1 that was
    predicted as 0, and the misses come first.""")
def other_way_round(groups, y, predicted, n_groups):
    return lab.reference.errors_by_group(groups, predicted, y, n_groups)


@errors_by_group.mistake("""Your counts stop at the last group that has an error. Give
    `np.bincount` a `minlength`, so that every group has an entry.""")
def too_short(groups, y, predicted, n_groups):
    return np.bincount(groups[y > predicted]), np.bincount(groups[y < predicted])


@errors_by_group.also_right
def one_table_a_group(groups, y, predicted, n_groups):
    members = [groups == group for group in range(n_groups)]
    tables = [lab.reference.confusion_matrix(y[rows], predicted[rows], 2) for rows in members]
    return [C[1, 0] for C in tables], [C[0, 1] for C in tables]
