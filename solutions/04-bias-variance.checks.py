"""Checks for bias and variance."""

import numpy as np

from autograde.checking import Checks, Probe, Property

lab = Checks()


def world(N, M, n_sets, noise):
    def draw(rng):
        inputs = {"x": rng.normal(size=N), "f": rng.normal(2, 3, N), "x_new": rng.normal(size=M)}
        return inputs | {"sigma": rng.uniform(*noise), "n_sets": n_sets, "rng": rng}

    return draw


simulate_fits = lab.exercise(
    "simulate_fits",
    main={"faint noise": world(14, 3, 30, (0.1, 0.3)), "loud noise": world(17, 4, 25, (2.5, 4))},
    edge={"no noise": world(5, 2, 3, (0, 0))},
    driver="watch_fits",
    compare=Property("is_simulation", same_form=False),
    hints=[
        "Write one experiment first: make targets, fit, predict. Then repeat all three steps.",
        r"Each training set is $y_n = f_n + \sigma z_n$, with N new standard normal numbers $z_n$.",
        "`rng.normal(0, sigma, size=len(f))` draws the noise. `fit(x, y)(x_new)` is one row, and "
        "`np.array` stacks a list of rows.",
    ],
    explanation="""
        Given an array of means, `rng.normal` draws one number around each, so it makes a whole
        training set in one call. Its second argument is the standard deviation, not the variance.
        Only the noise changes between the rows, so all the spread that you see in them is the
        method's response to noise. Redrawing the inputs too would add to it.
    """,
)


@simulate_fits.mistake("""You draw the noise once, so every training set is the same. Move the
    draw inside the loop.""")
def drawn_once(fit, x, f, x_new, sigma, n_sets, rng):
    y = rng.normal(f, sigma)
    return np.array([fit(x, y)(x_new) for _ in range(n_sets)])


@simulate_fits.mistake("""Your noise has standard deviation σ². `rng.normal` takes the standard
    deviation, so pass `sigma` as it is.""")
def variance_for_deviation(fit, x, f, x_new, sigma, n_sets, rng):
    return lab.reference.simulate_fits(fit, x, f, x_new, sigma**2, n_sets, rng)


@simulate_fits.mistake("""You add one number to all the targets, which only shifts the curve. Give
    `rng.normal` a `size`, so that each target has its own noise.""")
def one_number(fit, x, f, x_new, sigma, n_sets, rng):
    return np.array([fit(x, f + rng.normal(0, sigma))(x_new) for _ in range(n_sets)])


@simulate_fits.also_right
def all_noise_first(fit, x, f, x_new, sigma, n_sets, rng):
    noise = sigma * rng.standard_normal((len(x), n_sets))
    models = [fit(x, f - column) for column in noise.T]
    return [predict(x_new) for predict in models]


# ---------------------------------------------------------------------------------------------


def bundle(S, M):
    return lambda rng: {"predictions": rng.normal(size=(S, M)), "f_new": rng.normal(size=M)}


bias_variance = lab.exercise(
    "bias_variance",
    main={"many sets": bundle(7, 3), "many inputs": bundle(4, 6)},
    edge={"one training set": bundle(1, 4), "one input": bundle(5, 1)},
    hints=[
        "A column holds all the predictions for one input. Find the bias and the variance of "
        "each column first.",
        r"With $\bar f_m$ the mean of column $m$: bias² is the mean of $(\bar f_m - f_m)^2$, and "
        r"the variance is the mean of $(\hat f_{sm} - \bar f_m)^2$.",
        "`predictions.mean(axis=0)` and `predictions.var(axis=0)` both have shape `(M,)`.",
    ],
    explanation="""
        The order matters: average over training sets, then square, then average over inputs.
        The variance never looks at the truth. Because it divides by S, the two results add up
        exactly to the mean of `(predictions - f_new)**2`. The price is that the estimate of
        bias² is too high by about variance / S, as the mean of S fits still wobbles a little.
    """,
)


@bias_variance.mistake("""You average the bias over the inputs before squaring, so too high here
    cancels too low there. Square at each input first.""")
def bias_cancels(predictions, f_new):
    return np.mean(predictions - f_new) ** 2, predictions.var(axis=0).mean()


@bias_variance.mistake("""Your first number compares every single fit with the truth, so it is
    bias² plus variance. Bias belongs to the mean fit: average the rows first.""")
def whole_error(predictions, f_new):
    return np.mean((predictions - f_new) ** 2), predictions.var(axis=0).mean()


@bias_variance.mistake("""You take the variance of the whole array, which counts the rise and fall
    of the curve too. Take it at each input, with `axis=0`, and then average.""")
def whole_array(predictions, f_new):
    return lab.reference.bias_variance(predictions, f_new)[0], predictions.var()


@bias_variance.mistake("""Your variance divides by S − 1, which is right under another convention.
    Divide by S, so that the two parts add up to the mean squared miss.""")
def sample_variance(predictions, f_new):
    bias2, _ = lab.reference.bias_variance(predictions, f_new)
    return bias2, predictions.var(axis=0, ddof=1).mean()


@bias_variance.also_right
def by_subtraction(predictions, f_new):
    misses = predictions - f_new
    bias2 = sum(np.mean(column) ** 2 for column in misses.T) / len(f_new)
    return bias2, np.mean(misses**2) - bias2


# ---------------------------------------------------------------------------------------------


def designs(N, D, M):
    return lambda rng: {"Phi": rng.normal(size=(N, D)), "Phi_new": rng.normal(size=(M, D))}


noise_gain = lab.exercise(
    "noise_gain",
    main={"few new inputs": designs(7, 3, 4), "many new inputs": designs(5, 2, 8)},
    edge={"more features than samples": designs(3, 6, 4), "one new input": designs(6, 3, 1)},
    hints=[
        "Build the matrix that turns N training targets into M predictions. Each of its rows "
        "gives the variance of one prediction.",
        r"$A = \Phi_{\text{new}} \Phi^+$ is $M \times N$. Add up its squared entries and divide "
        "by $M$.",
        r"`np.linalg.pinv(Phi)` is $\Phi^+$, whatever the shape of `Phi`.",
    ],
    explanation="""
        Row m of A says how much prediction m listens to each training target. A plain average
        has N entries of 1/N, and so a gain of 1/N. Copying one target has a gain of 1. A gain
        above 1 needs large entries of both signs: the fit is then a difference of big, noisy
        numbers, and less steady than a single measurement.
    """,
)


@noise_gain.mistake("""You average over all M × N entries. The N terms of a prediction's variance
    add up, so divide by M alone.""")
def mean_of_entries(Phi, Phi_new):
    return lab.reference.noise_gain(Phi, Phi_new) / len(Phi)


@noise_gain.mistake("""You divide by the number of training inputs N. The average is over the M
    new inputs, the rows of A.""")
def divided_by_n(Phi, Phi_new):
    return lab.reference.noise_gain(Phi, Phi_new) * len(Phi_new) / len(Phi)


@noise_gain.mistake("""You add up each row and then square. Independent noise terms add in
    variance, so square each entry first.""")
def squared_sums(Phi, Phi_new):
    return np.mean((Phi_new @ np.linalg.pinv(Phi)).sum(axis=1) ** 2)


@noise_gain.also_right
def by_singular_values(Phi, Phi_new):
    _, values, directions = np.linalg.svd(Phi, full_matrices=False)
    return sum(np.mean((Phi_new @ v / s) ** 2) for s, v in zip(values, directions))


# ---------------------------------------------------------------------------------------------


def repeats(names, sizes):
    def draw(rng):
        groups = rng.permutation(np.repeat(names, sizes))
        return {"groups": groups, "y": rng.normal(groups % 5, 2)}

    return draw


noise_from_repeats = lab.exercise(
    "noise_from_repeats",
    main={"two groups": repeats([0, 1], [3, 6]), "three groups": repeats([0, 1, 2], [2, 5, 4])},
    edge={
        "gaps in the numbers": repeats([3, 7, 40], [4, 2, 3]),
        "a group of one": repeats([0, 1, 2], [4, 1, 3]),
        "one group": repeats([0], [5]),
    },
    hints=[
        "Measure each sample from the mean of its own group. Pool all the squares, and divide "
        "just once, at the end.",
        r"Add up $\sum_{n \in g} (y_n - \bar y_g)^2$ over the groups $g$, and divide by $N - G$, "
        "where $G$ counts the groups that occur.",
        "Loop over `np.unique(groups)`, and pick a group's targets with `y[groups == g]`.",
    ],
    explanation="""
        `return_inverse` renumbers the groups from 0 without gaps, and `np.bincount` with weights
        then sums each group in one pass. A loop over the groups is just as right. A group of one
        adds nothing to the sum and nothing to N − G, as it should: one measurement says nothing
        about scatter. With a single group this is the familiar division by N − 1.
    """,
)


@noise_from_repeats.mistake("""You divide by N, which gives the training error of the group means.
    They have absorbed some of the noise, so divide by N − G.""")
def training_error(groups, y):
    return np.mean([(target - y[groups == g].mean()) ** 2 for g, target in zip(groups, y)])


@noise_from_repeats.mistake("""You average the groups' variances, so a group of two counts as much
    as a group of a hundred. Pool the squares of all samples and divide once, by N − G.""")
def mean_of_variances(groups, y):
    return np.mean([y[groups == g].var() for g in np.unique(groups)])


@noise_from_repeats.mistake("""You take G from the largest group number. The numbers may have gaps:
    count the distinct ones.""")
def largest_number(groups, y):
    return training_error(groups, y) * len(y) / (len(y) - groups.max() - 1)


@noise_from_repeats.also_right
def from_differences(groups, y):
    parts = [y[groups == g] for g in set(groups)]
    squares = sum(np.sum(np.subtract.outer(part, part) ** 2) / (2 * len(part)) for part in parts)
    return squares / sum(len(part) - 1 for part in parts)


# ---------------------------------------------------------------------------------------------


def growing(N, D, M, sizes):
    def draw(rng):
        training = {"X": rng.normal(size=(N, D)), "y": rng.normal(size=N)}
        validation = {"X_val": rng.normal(size=(M, D)), "y_val": rng.normal(size=M)}
        return {"fit": Probe("made_up_fit")} | training | validation | {"sizes": sizes}

    return draw


learning_curve = lab.exercise(
    "learning_curve",
    main={"three sizes": growing(9, 2, 5, [3, 6, 9]), "four sizes": growing(8, 3, 6, [2, 4, 5, 7])},
    edge={"one sample": growing(4, 2, 3, [1])},
    hints=[
        "Each size needs a new fit. That one model is then scored twice.",
        "The training error is the mean of the squared misses on the `n` rows that the model "
        "saw. The validation error always uses every validation row.",
        "`predict = fit(X[:n], y[:n])`, then `predict(X[:n])` and `predict(X_val)`. Collect two "
        "lists, and return the training errors first.",
    ],
    explanation="""
        The training error tends to rise with n, which surprises many people: a few samples are
        easier to fit than many. The validation set stays whole and fixed, so that a change
        along its curve comes from the model alone. Taking the first n rows is fair only because
        they are shuffled; in time order, the first 350 hours would all be in January.
    """,
)


@learning_curve.mistake("""Your training error covers all of `X`, including rows that the model
    has not seen. Score it on the first `n` rows only.""")
def scored_on_all(fit, X, y, X_val, y_val, sizes):
    _, validation = lab.reference.learning_curve(fit, X, y, X_val, y_val, sizes)
    return lab.reference.learning_curve(fit, X, y, X, y, sizes)[1], validation


@learning_curve.mistake("""You cut the validation set to `n` rows too. Only the training set grows:
    validate on all of `X_val` each time.""")
def validation_cut(fit, X, y, X_val, y_val, sizes):
    points = [lab.reference.learning_curve(fit, X, y, X_val[:n], y_val[:n], [n]) for n in sizes]
    return tuple(np.hstack(points))


@learning_curve.mistake("""You halve the errors, which is right under another convention: that of
    our training loss. Here we need the plain mean squared error, to compare it with σ².""")
def halved(*arguments):
    return tuple(errors / 2 for errors in lab.reference.learning_curve(*arguments))


@learning_curve.also_right
def one_prediction_a_fit(fit, X, y, X_val, y_val, sizes):
    inputs, targets = np.vstack([X_val, X]), np.concatenate([y_val, y])
    squares = [(fit(X[:n], y[:n])(inputs) - targets) ** 2 for n in sizes]
    M = len(y_val)
    return [s[M : M + n].mean() for s, n in zip(squares, sizes)], [s[:M].mean() for s in squares]


# ---------------------------------------------------------------------------------------------


def waves(N, D, P):
    return lambda rng: {
        "X": rng.normal(size=(N, D)),
        "V": rng.normal(size=(D, P)),
        "b": rng.uniform(0, 2 * np.pi, P),
    }


random_features = lab.exercise(
    "random_features",
    main={"few waves": waves(6, 4, 2), "many waves": waves(3, 2, 7)},
    edge={"one input column": waves(4, 1, 3), "one wave": waves(5, 3, 1)},
    hints=[
        "You need the dot product of every sample with every direction: one matrix product.",
        r"Entry $(n, p)$ is $\cos\big((XV)_{np} + b_p\big)$.",
        "`X @ V` is `(N, P)`, and adding the `(P,)` phases broadcasts them over the rows.",
    ],
    explanation="""
        This is a neural network's hidden layer with its weights frozen at random. The cosine is
        what makes width count: without it, all P columns would be combinations of the D inputs
        and a constant, and a thousand of them would fit no more than a linear model does.
    """,
)


@random_features.mistake("""You add the phases after the cosine, which lifts each wave. They go
    inside it, where they shift the wave sideways.""")
def phase_outside(X, V, b):
    return np.cos(X @ V) + b


@random_features.mistake("""You scale by √(2 / P), which is right under another convention, that
    of kernel approximation. Here the features are plain cosines.""")
def scaled(X, V, b):
    return np.sqrt(2 / len(b)) * np.cos(X @ V + b)


@random_features.also_right
def wave_by_wave(X, V, b):
    return np.column_stack([np.exp(1j * (X @ v + phase)).real for v, phase in zip(V.T, b)])


# ---------------------------------------------------------------------------------------------


def from_a_start(N, P):
    return lambda rng: {
        "Phi": rng.normal(size=(N, P)),
        "y": rng.normal(size=N),
        "w0": rng.normal(size=P),
    }


def same_input_twice(rng):
    case = from_a_start(4, 6)(rng)
    return case | {"Phi": case["Phi"][[0, 1, 2, 2]]}


closest_fit = lab.exercise(
    "closest_fit",
    main={"a little wide": from_a_start(4, 5), "very wide": from_a_start(3, 8)},
    edge={"tall matrix": from_a_start(7, 3), "one input with two targets": same_input_twice},
    hints=[
        "The start already explains part of `y`. The move has to explain the rest, and be as "
        "short as it can.",
        r"$\lVert y - \Phi w \rVert = \lVert r - \Phi d \rVert$ with $r = y - \Phi w_0$. The "
        r"shortest minimiser is $d = \Phi^+ r$.",
        "`np.linalg.lstsq(Phi, r)[0]` and `np.linalg.pinv(Phi) @ r` both give the move. Add `w0`.",
    ],
    explanation="""
        Multiplied out, the answer is Φ⁺y + (I − Φ⁺Φ) w0: the minimum-norm fit, plus the part of
        the start that no training sample can see. Training never removes that part, but new
        inputs do see it. With independent columns there is no such part, and the start is
        forgotten. In a wide model, the start is part of the model.
    """,
)


@closest_fit.mistake("""This is the fit closest to 0, and `w0` plays no part in it. Look for the
    shortest move away from `w0`.""")
def ignores_start(Phi, y, w0):
    return np.linalg.lstsq(Phi, y)[0]


@closest_fit.mistake("""You add `w0` to a fit of all of `y`, so the predictions are off by Φ w0.
    The move has to fit only what `w0` leaves unexplained.""")
def fits_y_again(Phi, y, w0):
    return w0 + np.linalg.lstsq(Phi, y)[0]


@closest_fit.mistake("You return the move d. The weights are `w0` plus that move.")
def move_alone(Phi, y, w0):
    return lab.reference.closest_fit(Phi, y, w0) - w0


@closest_fit.also_right
def by_projection(Phi, y, w0):
    inverse = np.linalg.pinv(Phi, rcond=1e-10)
    return inverse @ y + (np.eye(len(w0)) - inverse @ Phi) @ w0
