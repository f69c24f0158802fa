"""Checks for generative adversarial networks."""

import math
from itertools import pairwise

import numpy as np

from autograde.checking import Checks

lab = Checks()


def histograms(K, empty_p=(), empty_q=()):
    def one(rng, empty):
        weights = rng.uniform(0.05, 1, K) ** 2
        weights[list(empty)] = 0
        return weights / weights.sum()

    return lambda rng: {"p": one(rng, empty_p), "q": one(rng, empty_q)}


FULL = {"three bins": histograms(3), "six bins": histograms(6)}

kl_divergence = lab.exercise(
    "kl_divergence",
    main=FULL,
    edge={
        "a bin that p never visits": histograms(4, [1]),
        "a bin empty in both": histograms(5, [2], [2]),
        "a bin that q misses": histograms(4, [], [3]),
    },
    hints=[
        "Keep only the bins in which p is positive. The formula is safe on those.",
        r"Sum $p_i \log(p_i / q_i)$ over them. If some $q_i$ is 0, NumPy's arithmetic gives "
        "the infinity that you want.",
        "`p[p > 0]` and `q[p > 0]` select the bins. A warning about dividing by zero costs "
        "nothing; `np.errstate` can silence it.",
    ],
    explanation="""
        As p falls to 0, so does p log p, but floating point computes 0 × −∞ = NaN. Hence the
        selection. The two zeros are not alike: q may waste probability where there is no data
        at a finite cost, but may not miss any data. Swap the arguments and that reverses.
    """,
)


@kl_divergence.mistake("""This is KL(q ‖ p). The order matters: the mean is taken under p, and p
    is on top of the fraction.""")
def reversed_order(p, q):
    return lab.reference.kl_divergence(q, p)


@kl_divergence.mistake("""Your result is in bits, which is right under another convention. Use
    the natural logarithm, `np.log`.""")
def in_bits(p, q):
    return lab.reference.kl_divergence(p, q) / np.log(2)


@kl_divergence.mistake("""Where p is 0 you compute 0 × log 0, which is NaN. Leave those bins
    out.""")
def keeps_empty_bins(p, q):
    return np.sum(p * np.log(p / q))


@kl_divergence.mistake("""You also skip the bins where only q is 0. Those make the divergence
    infinite.""")
def forgives_misses(p, q):
    return lab.reference.kl_divergence(p[q > 0], q[q > 0])


@kl_divergence.also_right
def bin_by_bin(p, q):
    return sum(a * (math.log(a) - math.log(b)) if b else math.inf for a, b in zip(p, q) if a)


# ---------------------------------------------------------------------------------------------

js_divergence = lab.exercise(
    "js_divergence",
    main=FULL,
    edge={"no overlap": histograms(5, [0, 1, 2], [2, 3, 4])},
    hints=[
        "Form the mixture first. It is the second argument of both divergences.",
        r"$m = (p + q)/2$, then the mean of $\mathrm{KL}(p \| m)$ and $\mathrm{KL}(q \| m)$.",
        "Two calls of `kl_divergence` do it, and they already deal with empty bins.",
    ],
    explanation="""
        The mixture is positive wherever p or q is, so neither term can be infinite. Without
        any overlap, every ratio is exactly 2 and the result is log 2, however far apart the
        two distributions lie.
    """,
)


@js_divergence.mistake("""You average KL(p ‖ q) and KL(q ‖ p). That is symmetric too, but can be
    infinite. Compare each distribution with the mixture.""")
def symmetrised(p, q):
    return (lab.reference.kl_divergence(p, q) + lab.reference.kl_divergence(q, p)) / 2


@js_divergence.mistake("The mixture is your first argument. It belongs second: KL(p ‖ m).")
def mixture_first(p, q):
    return sum(lab.reference.kl_divergence((p + q) / 2, r) for r in (p, q)) / 2


@js_divergence.mistake("""You return the square root, the JS distance, which is right under
    another convention (SciPy's). We want the divergence itself.""")
def rooted(p, q):
    return np.sqrt(lab.reference.js_divergence(p, q))


@js_divergence.also_right
def by_entropies(p, q):
    def entropy(r):
        return -sum(x * math.log(x) for x in r if x)

    return entropy((p + q) / 2) - (entropy(p) + entropy(q)) / 2


# ---------------------------------------------------------------------------------------------


def samples(N):
    return lambda rng: {"a": rng.normal(size=N), "b": rng.normal(0.3, 3, N)}


wasserstein_1d = lab.exercise(
    "wasserstein_1d",
    main={"six samples": samples(6), "nine samples": samples(9)},
    edge={"one sample": samples(1)},
    hints=[
        "The best pairing goes by rank, not by position in the array.",
        r"Sort both, then take the mean of $\lvert a_{(n)} - b_{(n)} \rvert$.",
        "`np.sort(a)` returns a sorted copy, whereas `a.sort()` would change the caller's array.",
    ],
    explanation="""
        Sorting finds the best of N! pairings in N log N steps. In two dimensions or more there
        is no order to sort by, and the pairing becomes an optimisation problem of its own.
        The result has the unit of the samples, which neither divergence has.
    """,
)


@wasserstein_1d.mistake("You pair the samples in the order given. Sort both sets first.")
def unsorted(a, b):
    return np.mean(np.abs(a - b))


@wasserstein_1d.mistake("""Moves to the left and to the right cancel, which leaves only the
    difference of the means. Take absolute values before the mean.""")
def cancels(a, b):
    return abs(np.mean(a - b))


@wasserstein_1d.also_right
def area_between_distribution_functions(a, b):
    cuts = sorted([*a, *b])
    return sum(abs(np.mean(a <= x) - np.mean(b <= x)) * (end - x) for x, end in pairwise(cuts))


# ---------------------------------------------------------------------------------------------

optimal_discriminator = lab.exercise(
    "optimal_discriminator",
    main=FULL,
    edge={"empty bins": histograms(6, [0, 1], [1, 2])},
    hints=[
        "Of all the samples that land in a bin, what share is real?",
        r"$p_i / (p_i + q_i)$, except where the denominator is 0.",
        "Start from `np.full(len(p), 0.5)`, and overwrite the bins where `p + q > 0`.",
    ],
    explanation="""
        This is Bayes' rule with equal priors. Its log-odds are log(p / q), so a trained
        discriminator estimates the ratio of two densities without knowing either. Where there
        are no samples at all, nothing constrains it.
    """,
)


@optimal_discriminator.mistake("This is the probability of a fake. D is the probability of real.")
def of_fake(p, q):
    return lab.reference.optimal_discriminator(q, p)


@optimal_discriminator.mistake("A bin that is empty in both gives 0 / 0. Return ½ there.")
def divides_by_zero(p, q):
    return p / (p + q)


@optimal_discriminator.also_right
def one_at_a_time(p, q):
    return [1 - b / (a + b) if a or b else 0.5 for a, b in zip(p, q)]


# ---------------------------------------------------------------------------------------------


def sigmoid(s):
    return (1 + np.tanh(s / 2)) / 2


def softplus(s):
    return np.maximum(s, 0) + np.log1p(np.exp(-np.abs(s)))


def huge(rng):
    return rng.permutation([-1000.0, 1000.0, rng.normal()])


def scores(real, fake):
    return lambda rng: {"real": rng.normal(0.5, 2, real), "fake": rng.normal(-0.5, 2, fake)}


discriminator_loss = lab.exercise(
    "discriminator_loss",
    main={"vectors": scores(5, 3), "columns": scores((4, 1), (6, 1))},
    edge={"scores of ±1000": lambda rng: {"real": huge(rng), "fake": huge(rng)}},
    hints=[
        "These are two logistic losses, with label 1 for the real scores and 0 for the fakes. "
        "Each is averaged over its own samples.",
        r"The gradients are $(\sigma(r_n) - 1)/N$ and $\sigma(f_j)/M$.",
        "`np.logaddexp(0, s)` is a safe log(1 + eˢ), and `np.exp(-np.logaddexp(0, -s))` a safe "
        "sigmoid.",
    ],
    explanation="""
        A sample's loss is minus the logarithm of the probability given to its true label, so
        `exp(-loss)` recovers that probability, and `expm1` subtracts the 1 accurately. A
        discriminator that can only guess has the loss log 4 ≈ 1.386. In a GAN, that is the
        value to hope for.
    """,
)


@discriminator_loss.mistake("""You take one mean over all the samples, which is right under
    another convention. Here the real and the fake samples each have their own mean.""")
def pooled(real, fake):
    n = len(real) + len(fake)
    return (
        (softplus(-real).sum() + softplus(fake).sum()) / n,
        -sigmoid(-real) / n,
        sigmoid(fake) / n,
    )


@discriminator_loss.mistake("""The loss is right, but the gradients lack its factors 1/N and
    1/M.""")
def gradients_of_sums(real, fake):
    return lab.reference.discriminator_loss(real, fake)[0], -sigmoid(-real), sigmoid(fake)


@discriminator_loss.mistake("""The labels are swapped. A real sample should have a high score, so
    it costs log(1 + exp(−r)).""")
def swapped_labels(real, fake):
    loss, G_fake, G_real = lab.reference.discriminator_loss(fake, real)
    return loss, G_real, G_fake


@discriminator_loss.also_right
def with_a_sigmoid(real, fake):
    loss = np.mean(softplus(real) - real) + np.mean(softplus(fake))
    return loss, (sigmoid(real) - 1) / real.size, sigmoid(fake) / fake.size


# ---------------------------------------------------------------------------------------------


def fakes(shape, saturating):
    return lambda rng: {"fake": rng.normal(-0.5, 2, shape), "saturating": saturating}


generator_loss = lab.exercise(
    "generator_loss",
    main={
        "saturating": fakes(5, True),
        "non-saturating": fakes(3, False),
        "saturating, a column": fakes((4, 1), True),
        "non-saturating, a column": fakes((6, 1), False),
    },
    edge={
        "saturating, ±1000": lambda rng: {"fake": huge(rng), "saturating": True},
        "non-saturating, ±1000": lambda rng: {"fake": huge(rng), "saturating": False},
    },
    hints=[
        "Both losses want higher scores, so both gradients are negative everywhere.",
        r"The gradients are $-\sigma(f_j)/M$ when saturating, and $-\sigma(-f_j)/M$ when not.",
        "Use `np.logaddexp` as in the last exercise, with an `if` on `saturating`.",
    ],
    explanation="""
        The two slopes add up to −1/M for every fake, so where one loss pulls hard the other
        hardly pulls. They agree on the direction in which each fake should move, and differ
        on which fakes deserve the attention.
    """,
)


@generator_loss.mistake("""The two losses are swapped. The saturating one is the discriminator's
    loss on the fakes, negated.""")
def swapped_losses(fake, saturating):
    return lab.reference.generator_loss(fake, not saturating)


@generator_loss.mistake("""Your saturating loss is the discriminator's own, so the generator would
    help it. Negate the loss and its gradient.""")
def helps_the_opponent(fake, saturating):
    loss, G = lab.reference.generator_loss(fake, saturating)
    return (-loss, -G) if saturating else (loss, G)


@generator_loss.also_right
def by_a_sign(fake, saturating):
    sign = 1 if saturating else -1
    return -sign * softplus(sign * fake).mean(), -sigmoid(sign * fake) / fake.size


# ---------------------------------------------------------------------------------------------


def weights(rng, n_inputs, n_outputs):
    return [rng.normal(size=(n_inputs, n_outputs)), rng.normal(size=n_outputs)]


def game(N, M, saturating):
    return lambda rng: {
        "generator": weights(rng, 3, 2),
        "discriminator": weights(rng, 2, 1),
        "X": rng.normal(size=(N, 2)),
        "noise": rng.normal(size=(M, 3)),
        "saturating": saturating,
    }


gan_round = lab.exercise(
    "gan_round",
    main={"non-saturating": game(5, 5, False), "saturating": game(4, 4, True)},
    edge={"more fakes than real samples": game(4, 7, False)},
    driver="one_round",
    hints=[
        "The discriminator runs forwards twice: before its step on everything, and after its "
        "step on the fakes. The generator runs once; keep its pull-back for the end.",
        "For its own step you need the discriminator's `.parameters`. For the generator's step "
        "you need its `.inputs`: the gradient with respect to the fakes.",
        "`np.vstack([X, fakes])` makes one batch. Split its scores at `len(X)` for your loss, "
        "and stack the two gradients in the same order for the pull-back.",
    ],
    explanation="""
        In the first half the fakes are just data, and the gradient stops at them. In the second
        the discriminator is just a loss function, and the gradient passes through without
        changing it. Its first pull-back belongs to the old weights, hence the second forward
        pass. The generator has not moved in between, so its pull-back is still good.
    """,
)


def judge_slopes(discriminator, X, fakes):
    (real, first), (fake, second) = discriminator.forward(X), discriminator.forward(fakes)
    _, G_real, G_fake = lab.reference.discriminator_loss(real, fake)
    return first(G_real).parameters, second(G_fake).parameters


def forger_step(generator, discriminator, noise, saturating):
    fakes, first = generator.forward(noise)
    scores, second = discriminator.forward(fakes)
    G = lab.reference.generator_loss(scores, saturating)[1]
    return generator.step(first(second(G).inputs).parameters)


@gan_round.mistake("""The generator answers the old discriminator, so the two move at once. Score
    the fakes again after the discriminator's step.""")
def simultaneous(generator, discriminator, X, noise, saturating):
    _, stepped = lab.reference.gan_round(generator, discriminator, X, noise, saturating)
    return forger_step(generator, discriminator, noise, saturating), stepped


@gan_round.mistake("""The discriminator takes two steps, one for the real samples and one for the
    fakes. Add the two gradients, or stack the batches, and step once.""")
def two_steps(generator, discriminator, X, noise, saturating):
    for slopes in judge_slopes(discriminator, X, generator(noise)):
        discriminator = discriminator.step(slopes)
    return forger_step(generator, discriminator, noise, saturating), discriminator


@gan_round.mistake("""You return the discriminator that you were given. `step` makes a new player:
    keep its result.""")
def forgets_the_step(generator, discriminator, X, noise, saturating):
    return forger_step(generator, discriminator, noise, saturating), discriminator


@gan_round.also_right
def two_passes(generator, discriminator, X, noise, saturating):
    slopes = judge_slopes(discriminator, X, generator(noise))
    discriminator = discriminator.step([a + b for a, b in zip(*slopes)])
    return forger_step(generator, discriminator, noise, saturating), discriminator


# ---------------------------------------------------------------------------------------------


def derivatives(n, m, push=0, slope=1):
    def draw(rng):
        noise = rng.normal(size=(n + m, n + m))
        hessian = noise + noise.T + push * np.diag([1] * n + [-1] * m)
        return {"gradient": slope * rng.normal(size=n + m), "hessian": hessian, "n": n}

    return draw


nash_margins = lab.exercise(
    "nash_margins",
    main={"two against three": derivatives(2, 3), "four against two": derivatives(4, 2)},
    edge={"an equilibrium": derivatives(2, 2, push=12, slope=0), "one each": derivatives(1, 1)},
    hints=[
        "Each player sees only its own square block on the diagonal of the Hessian.",
        r"The smallest eigenvalue of $-B$ is minus the *largest* eigenvalue of $B$.",
        "The blocks are `hessian[:n, :n]` and `hessian[n:, n:]`. `np.linalg.eigvalsh` gives the "
        "eigenvalues of a symmetric matrix.",
    ],
    explanation="""
        The smallest eigenvalue is the curvature in the player's most tempting direction. If
        even that is positive, every small move of its own makes it worse off. A zero decides
        nothing: the test is sufficient for a local equilibrium, but not necessary.
    """,
)


@nash_margins.mistake("""You negate the smallest eigenvalue of the maximiser's block. Negate the
    block first, or negate its largest eigenvalue.""")
def negated_afterwards(gradient, hessian, n):
    length, first, _ = lab.reference.nash_margins(gradient, hessian, n)
    return length, first, -np.linalg.eigvalsh(hessian[n:, n:]).min()


@nash_margins.mistake("""You read the diagonal entries. A matrix with a positive diagonal can
    still curve downwards in a mixed direction: use eigenvalues.""")
def diagonal_only(gradient, hessian, n):
    return np.linalg.norm(gradient), np.diag(hessian)[:n].min(), -np.diag(hessian)[n:].max()


@nash_margins.mistake("""You treat both players as minimisers. The second maximises V, so its block
    is negated.""")
def both_minimise(gradient, hessian, n):
    length, first, _ = lab.reference.nash_margins(gradient, hessian, n)
    return length, first, np.linalg.eigvalsh(hessian[n:, n:]).min()


@nash_margins.also_right
def from_the_other_end(gradient, hessian, n):
    first, second = (np.linalg.eigvals(B).real for B in (hessian[:n, :n], hessian[n:, n:]))
    return math.hypot(*gradient), min(first), -max(second)


# ---------------------------------------------------------------------------------------------


def requests(N, D, n_classes, missing=0):
    return lambda rng: {
        "X": rng.normal(size=(N, D)),
        "labels": rng.permutation(np.arange(N) % (n_classes - missing)),
        "n_classes": n_classes,
    }


with_labels = lab.exercise(
    "with_labels",
    main={"three classes": requests(5, 2, 3), "four classes": requests(6, 3, 4)},
    edge={"a missing label": requests(3, 2, 5, missing=2)},
    hints=[
        "Build the one-hot rows as a matrix of their own, then put it to the right of `X`.",
        "The one-hot form of label k is row k of the identity matrix.",
        "`np.eye(n_classes)[labels]` picks those rows, and `np.hstack` joins side by side.",
    ],
    explanation="""
        A one-hot row selects one row of the first layer's weights, so each label in effect
        gives that layer a bias of its own. The same function serves both players: it extends
        the generator's noise and the discriminator's points.
    """,
)


@with_labels.mistake("""The labels come first in your rows, which is right under another
    convention. Here they follow the columns of `X`.""")
def labels_first(X, labels, n_classes):
    return np.hstack([np.eye(n_classes)[labels], X])


@with_labels.mistake("""You append the label as one number, which gives the classes an order. Give
    each class a column.""")
def as_a_number(X, labels, n_classes):
    return np.column_stack([X, labels])


@with_labels.mistake("""You count the classes in this batch, so the width changes when one is
    missing. Use `n_classes`.""")
def counts_classes(X, labels, n_classes):
    return lab.reference.with_labels(X, labels, labels.max() + 1)


@with_labels.also_right
def by_comparison(X, labels, n_classes):
    return [[*row, *(float(label == k) for k in range(n_classes))] for row, label in zip(X, labels)]
