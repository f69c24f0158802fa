"""Checks for adversarial examples."""

import numpy as np

from autograde.checking import Checks, Probe

lab = Checks()


def labelled(rng, N, D):
    return {"X": rng.uniform(size=(N, D)), "y": rng.permutation(np.resize([1, -1], N))}


def victim(N, D, height=1):
    def draw(rng):
        model = Probe("waves", heights=rng.normal(0, height, D), rates=rng.uniform(6, 14, D))
        return {"model": model} | labelled(rng, N, D)

    return draw


def confident(rng):
    model = Probe("waves", heights=rng.uniform(1000, 2000, 3), rates=rng.uniform(1, 2, 3))
    return {"model": model, "X": rng.uniform(0.5, 1, (4, 3)), "y": np.array([1, -1, -1, 1])}


input_gradient = lab.exercise(
    "input_gradient",
    main={"five images": victim(5, 3), "more pixels than images": victim(4, 6)},
    edge={"huge margins": confident, "one image": victim(1, 4)},
    hints=[
        "Find the derivative of each image's loss in its score. `pull_back` does the rest.",
        r"Pass $c_n = -y_n / (1 + e^{m_n})$ to `pull_back`, with $m_n = y_n f(x_n)$.",
        "`scores, pull_back = model(X)`. `1 / (1 + np.exp(m))` works, with an overflow warning "
        "that `np.exp(-np.logaddexp(0, m))` avoids.",
    ],
    explanation="""
        This is the backward pass of training, carried one layer further and read off at the
        input. No image affects another's score, so one pass serves the whole batch. The factor
        1 / (1 + eᵐ) is positive: it sets the gradient's length and leaves its direction alone.
    """,
)


@input_gradient.mistake("""This is the gradient of the mean loss, right under another convention.
    Here each image has its own loss, so do not divide by N.""")
def averaged(model, X, y):
    return lab.reference.input_gradient(model, X, y) / len(y)


@input_gradient.mistake("The sign is reversed. The loss falls as the margin grows, so −y leads.")
def downhill(model, X, y):
    return -lab.reference.input_gradient(model, X, y)


@input_gradient.mistake("Your denominator is 1 + e⁻ᵐ. It should be 1 + eᵐ, large when m is large.")
def flipped_margin(model, X, y):
    return -lab.reference.input_gradient(model, X, -y)


@input_gradient.mistake("e⁻ᵐ / (1 + e⁻ᵐ) is ∞ / ∞ for a very negative margin. Use 1 / (1 + eᵐ).")
def overflows(model, X, y):
    scores, pull_back = model(X)
    return pull_back(-y * np.exp(-y * scores) / (1 + np.exp(-y * scores)))


@input_gradient.also_right
def scaled_afterwards(model, X, y):
    scores, pull_back = model(X)
    return pull_back(np.ones(len(y))) * ((np.tanh(scores / 2) - y) / 2)[:, None]


# ---------------------------------------------------------------------------------------------


def pushed(N, D, scale=1):
    def draw(rng):
        X, G = rng.uniform(size=(N, D)), scale * rng.normal(size=(N, D))
        X[-1, :2], G[-1, :2] = [0, 1], [-scale, scale]  # both limits are met
        return {"X": X, "G": G, "eps": rng.uniform(0.1, 0.3)}

    return draw


def with_a_flat_row(rng):
    case = pushed(3, 4)(rng)
    case["G"][0] = 0
    return case


STEPS = {"five images": pushed(5, 3), "more pixels than images": pushed(4, 6)}

fgsm = lab.exercise(
    "fgsm",
    main=STEPS,
    edge={"a zero gradient": with_a_flat_row},
    hints=[
        "Only the sign of each entry of the gradient matters. The attacker goes uphill.",
        r"Form $x + \varepsilon \operatorname{sign}(g)$, then bring it back into $[0, 1]$.",
        "`np.sign` gives −1, 0 or 1, and `np.clip(..., 0, 1)` keeps the pixels valid.",
    ],
    explanation="""
        The budget and the limits of 0 and 1 both constrain each pixel separately, so clipping
        loses nothing: this is still the best valid image for the linearised loss. On digits it
        matters a lot, since most pixels are paper and can only get darker.
    """,
)


@fgsm.mistake("You step against the gradient, which helps the model. An attacker adds it.")
def helps(X, G, eps):
    return lab.reference.fgsm(X, -G, eps)


@fgsm.mistake("Some of your pixels leave [0, 1]. Clip the result.")
def unclipped(X, G, eps):
    return X + eps * np.sign(G)


@fgsm.mistake("You step by ε times the gradient. Use its sign, so that every pixel moves by ε.")
def unsigned(X, G, eps):
    return np.clip(X + eps * G, 0, 1)


@fgsm.also_right
def by_cases(X, G, eps):
    return np.select([G > 0, G < 0], [np.minimum(X + eps, 1), np.maximum(X - eps, 0)], X)


# ---------------------------------------------------------------------------------------------

l2_step = lab.exercise(
    "l2_step",
    main=STEPS,
    edge={"a zero gradient": with_a_flat_row, "tiny gradients": pushed(3, 4, 1e-30)},
    equivalent={
        "return np.clip(X + eps * G / np.where(lengths == 0, 2, lengths), 0, 1)": (
            "a row of zeros stays zero whatever divides it"
        )
    },
    hints=[
        "Each image has its own budget, so each row of `G` is divided by its own length.",
        r"Form $x + \varepsilon g / \lVert g\rVert_2$ and clip. "
        "If $g = 0$, any divisor but 0 will do.",
        "`np.linalg.norm(G, axis=1, keepdims=True)` is `(N, 1)`, and `np.where` can replace its "
        "zeros.",
    ],
    explanation="""
        `keepdims` makes the lengths a column, which broadcasts along each row. Replacing only
        the lengths that are exactly 0 matters: at a margin of 25 the gradient carries a factor
        of 1e-11, and adding a small constant to the divisor would all but switch the attack off.
    """,
)


@l2_step.mistake("You divide by the norm of the whole batch. Each row needs its own: `axis=1`.")
def one_norm(X, G, eps):
    return np.clip(X + eps * G / np.linalg.norm(G), 0, 1)


@l2_step.mistake("A row of zeros gives 0 / 0. Leave that image where it is.")
def divides_by_zero(X, G, eps):
    return np.clip(X + eps * G / np.linalg.norm(G, axis=1, keepdims=True), 0, 1)


@l2_step.mistake("""The constant that you add to the length shortens the step when the gradient is
    tiny. Treat only a length of exactly 0 specially.""")
def padded_length(X, G, eps):
    return np.clip(X + eps * G / (np.linalg.norm(G, axis=1, keepdims=True) + 1e-8), 0, 1)


@l2_step.also_right
def image_by_image(X, G, eps):
    return [(x + eps * g / np.sqrt(g @ g)).clip(0, 1) if g.any() else x for x, g in zip(X, G)]


# ---------------------------------------------------------------------------------------------


def strayed(N, D, norm, **fixed):
    def draw(rng):
        X = rng.uniform(0.4, 0.6, (N, D))
        change = rng.uniform(0.25, 0.4, (N, D)) * rng.choice([-1, 1], (N, D))
        change[0] *= 0.1  # a row inside the ball
        change[1, 0] *= 0.1  # and a pixel inside the cube
        return {"X_adv": X + change, "X": X, "eps": rng.uniform(0.12, 0.2), "norm": norm} | fixed

    return draw


def unmoved(rng):
    case = strayed(3, 4, 2)(rng)
    case["X_adv"][0] = case["X"][0]
    return case


project = lab.exercise(
    "project",
    main={"L∞": strayed(5, 3, np.inf), "L2": strayed(4, 6, 2)},
    edge={"an unmoved image": unmoved, "no budget": strayed(3, 4, 2, eps=0.0)},
    hints=[
        "Work with the change, `X_adv - X`. Cut it down to the budget, and add it back to `X`.",
        r"$L_\infty$: clip $\delta$ to $[-\varepsilon, \varepsilon]$. $L_2$: keep the direction "
        r"of $\delta$, and give it the length $\min(\lVert\delta\rVert_2, \varepsilon)$.",
        "`np.clip` takes arrays as limits. For L2, use `np.linalg.norm` with `axis=1, "
        "keepdims=True`, and take care not to divide by a length of 0.",
    ],
    explanation="""
        The cube constrains each pixel separately, so each is clipped separately. For the ball we
        walk from `X` towards `X_adv` and stop on arrival or when the budget runs out. Dividing
        only where the length exceeds ε leaves the other rows a factor of 1, and never meets 0 / 0.
    """,
)


@project.mistake("""In L2 you scale every change to length ε, even a shorter one. A point inside
    the ball is its own projection.""")
def onto_the_sphere(X_adv, X, eps, norm):
    if norm == 2:
        return lab.reference.l2_step(X, X_adv - X, eps)
    return lab.reference.project(X_adv, X, eps, norm)


@project.mistake("You return the projected change. Add it to `X` to get the images.")
def change_only(X_adv, X, eps, norm):
    return lab.reference.project(X_adv, X, eps, norm) - X


@project.mistake("""In L∞ you shrink the whole change. That lands in the cube, but not at its
    nearest point: clip each pixel separately.""")
def always_scales(X_adv, X, eps, norm):
    lengths = np.linalg.norm(X_adv - X, norm, axis=1, keepdims=True)
    return X + (X_adv - X) * np.where(lengths > eps, eps / lengths, 1)


@project.also_right
def row_by_row(X_adv, X, eps, norm):
    def cut(d):
        if np.linalg.norm(d, norm) <= eps:
            return d
        return d * eps / np.linalg.norm(d) if norm == 2 else np.sign(d) * np.minimum(abs(d), eps)

    return [x + cut(z - x) for z, x in zip(X_adv, X)]


# ---------------------------------------------------------------------------------------------


def settings(rng, n_steps):
    return {"eps": rng.uniform(0.12, 0.15), "step_size": rng.uniform(0.08, 0.1), "n_steps": n_steps}


def attack(N, D, n_steps, norm):
    return lambda rng: victim(N, D, 0.5)(rng) | settings(rng, n_steps) | {"norm": norm}


pgd = lab.exercise(
    "pgd",
    main={"L∞": attack(7, 5, 4, np.inf), "L2": attack(4, 6, 3, 2)},
    edge={"one step": attack(3, 4, 1, np.inf), "no steps": attack(3, 4, 0, 2)},
    hints=[
        "Keep two arrays apart: the current images, which move, and `X`, the centre of the ball.",
        r"Repeat: $x' \leftarrow \operatorname{project}\big(\operatorname{step}(x', "
        r"\nabla_x \ell(x'))\big)$. The step uses `step_size`, and the projection `eps`.",
        "`step = fgsm if norm == np.inf else l2_step` picks the function. Then call "
        "`input_gradient`, `step` and `project` in a loop.",
    ],
    explanation="""
        The gradient is taken where the attack now stands, but the projection is always around
        the original, or the budget would start afresh at each step. With one step of size ε,
        this is FGSM. Stronger versions also try several random starts inside the ball.
    """,
)


def stepper(norm):
    return lab.reference.fgsm if norm == np.inf else lab.reference.l2_step


@pgd.mistake("""Your images leave the budget. Project after every step, around the original `X`
    and not around the previous images.""")
def drifts(model, X, y, eps, step_size, n_steps, norm):
    return lab.reference.pgd(model, X, y, 100, step_size, n_steps, norm)


@pgd.mistake("Every step uses the gradient at `X`. Find it again at the current images.")
def stale(model, X, y, eps, step_size, n_steps, norm):
    return lab.reference.pgd(lambda _: model(X), X, y, eps, step_size, n_steps, norm)


@pgd.mistake("You project once, at the end. Project after every step.")
def projects_last(model, X, y, eps, step_size, n_steps, norm):
    return lab.reference.project(drifts(model, X, y, eps, step_size, n_steps, norm), X, eps, norm)


@pgd.mistake("Your steps have size `eps`. That is the whole budget; a step has `step_size`.")
def full_steps(model, X, y, eps, step_size, n_steps, norm):
    return lab.reference.pgd(model, X, y, eps, eps, n_steps, norm)


@pgd.also_right
def one_image_at_a_time(model, X, y, eps, step_size, n_steps, norm):
    def climb(x, label, left):
        if not left:
            return x
        z = climb(x, label, left - 1)
        z = stepper(norm)(z, lab.reference.input_gradient(model, z, label), step_size)
        return lab.reference.project(z, x, eps, norm)

    return np.vstack([climb(X[[n]], y[[n]], n_steps) for n in range(len(y))])


# ---------------------------------------------------------------------------------------------


def tried(fooled):
    """`fooled[n]` has a character for the original and for each attempt: x where it is misread."""
    signs = np.array([[{"x": -1, ".": 1, "0": 0}[mark] for mark in marks] for marks in fooled])

    def draw(rng):
        # A random number of safe images, so that the answer differs from draw to draw.
        rows = rng.permutation(np.vstack([signs, np.ones((rng.integers(1, 12), signs.shape[1]))]))
        y = rng.permutation(np.resize([1, -1], len(rows)))
        # A wave of rate 5 is positive at 0.3, negative at 0.9 and zero at 0.
        centres = 0.6 - 0.3 * rows.T * y
        versions = centres[..., None] + rng.uniform(-0.1, 0.1, (*centres.shape, 2))
        X, *attempts = versions * np.abs(rows.T)[..., None]
        model = Probe("waves", heights=rng.uniform(0.2, 0.5, 2), rates=np.full(2, 5))
        return {"model": model, "X": X, "y": y, "attempts": attempts}

    return draw


adversarial_risk = lab.exercise(
    "adversarial_risk",
    main={
        "one attempt": tried(["x.", ".x", ".x", "xx", ".x"]),
        "three attempts": tried(["x...", ".x..", "..xx", "...x", ".xx.", "xxxx", "..x."]),
    },
    edge={"no attempts": tried(["x", "x", "."]), "a score of zero": tried([".0", "0.", ".x"])},
    hints=[
        "Decide for each image whether any version of it fools the model. Only then average.",
        r"Take each image's smallest margin $y f(\cdot)$ over the original and the attempts, and "
        r"count those that are $\le 0$.",
        "`model(images)[0]` gives the scores, `[X, *attempts]` lists all versions, and "
        "`np.min(..., axis=0)` compares them image by image.",
    ],
    explanation="""
        The minimum sits inside the mean because the attacker chooses for each image separately.
        Two attacks that each break a different half leave nothing standing. Including the
        original means that the result is never below the ordinary error, and adding an attack
        can only bring it closer to the true risk.
    """,
)


def failures(model, y, versions):
    return np.array([y * model(images)[0] <= 0 for images in versions]).reshape(-1, len(y))


@adversarial_risk.mistake("You skip the originals. An image that is misread untouched counts too.")
def attempts_only(model, X, y, attempts):
    return failures(model, y, attempts).any(axis=0).mean()


@adversarial_risk.mistake("""You report the best single attack. The attacker may choose another
    for each image, so combine them before you average.""")
def best_attack(model, X, y, attempts):
    return failures(model, y, [X, *attempts]).mean(axis=1).max()


@adversarial_risk.mistake("That is the share of images that survive. The risk is the rest.")
def survivors(model, X, y, attempts):
    return 1 - lab.reference.adversarial_risk(model, X, y, attempts)


@adversarial_risk.mistake("A margin of exactly 0 is no answer, and counts as a failure: use `<=`.")
def strict(model, X, y, attempts):
    return np.any([y * model(images)[0] < 0 for images in [X, *attempts]], axis=0).mean()


@adversarial_risk.also_right
def struck_off(model, X, y, attempts):
    safe = np.sign(model(X)[0]) == y
    for images in attempts:
        safe &= np.sign(model(images)[0]) == y
    return 1 - safe.sum() / len(y)


# ---------------------------------------------------------------------------------------------


def linear(N, D, norm):
    def draw(rng):
        model = {"w": rng.uniform(0.3, 2, D) * np.resize([-1, 1], D), "b": rng.normal()}
        return labelled(rng, N, D) | model | {"eps": rng.uniform(0.1, 0.3), "norm": norm}

    return draw


worst_margins = lab.exercise(
    "worst_margins",
    main={"L∞": linear(5, 3, np.inf), "L2": linear(4, 6, 2)},
    edge={"one image": linear(1, 4, np.inf)},
    hints=[
        "The attacker takes the same amount off every margin, whatever the image and its label.",
        r"Subtract $\varepsilon\lVert w\rVert_1$ if the attacker's norm is $L_\infty$, and "
        r"$\varepsilon\lVert w\rVert_2$ if it is $L_2$.",
        "`np.linalg.norm(w, 1)` and `np.linalg.norm(w, 2)` are the two dual norms.",
    ],
    explanation="""
        No search is needed, because the gradient is w everywhere. If all D weights are about
        the same size, ‖w‖₁ is about √D times ‖w‖₂. So chosen signs move the score √D times as far
        as random ones typically do, which for these images is 28 times.
    """,
)


@worst_margins.mistake("""You measure w in the attacker's norm. An L∞ attacker moves every pixel,
    so all the |wᵢ| add up: use the dual norm, ‖w‖₁.""")
def same_norm(X, y, w, b, eps, norm):
    return y * (X @ w + b) - eps * np.linalg.norm(w, norm)


@worst_margins.mistake("""You lower the score, which helps the samples with y = −1. Multiply by y
    first, then subtract.""")
def inside_the_label(X, y, w, b, eps, norm):
    return y * (X @ w + b - eps * np.linalg.norm(w, 2 if norm == 2 else 1))


@worst_margins.mistake("The intercept is missing from your scores.")
def no_intercept(X, y, w, b, eps, norm):
    return lab.reference.worst_margins(X, y, w, 0, eps, norm)


@worst_margins.also_right
def by_attacking(X, y, w, b, eps, norm):
    direction = w / np.sqrt(w @ w) if norm == 2 else np.sign(w)
    return y * ((X - eps * np.outer(y, direction)) @ w + b)


# ---------------------------------------------------------------------------------------------


def course(N, D, n_batches, n_steps):
    def draw(rng):
        rows = np.array_split(rng.permutation(N), n_batches)
        return victim(N, D, 0.5)(rng) | {"batch_rows": rows} | settings(rng, n_steps)

    return draw


adversarial_training = lab.exercise(
    "adversarial_training",
    main={"two batches": course(8, 5, 2, 3), "uneven batches": course(7, 4, 3, 2)},
    edge={"one batch": course(4, 3, 1, 1)},
    driver="trained_scores",
    hints=[
        "It is an ordinary training loop, with one more line that attacks the batch.",
        r"For each batch: $x' = \operatorname{PGD}(\text{model}, x, y)$, and then the model "
        r"learns from $(x', y)$. The labels stay the true ones.",
        "Give `pgd` the rows `X[rows]` and `y[rows]` and the norm `np.inf`. `learn` returns a new "
        "model, so assign it: `model = learn(model, ...)`.",
    ],
    explanation="""
        `pgd` does the inner maximisation and `learn` one step of the outer minimisation. No
        gradient flows back through the attack: to `learn`, the attacked images are just data.
        Assigning to `model` is what makes the next attack aim at the newest weights.
    """,
)


@adversarial_training.mistake("You learn from the untouched images. Pass the attacked ones.")
def clean(model, learn, X, y, batch_rows, eps, step_size, n_steps):
    return lab.reference.adversarial_training(model, learn, X, y, batch_rows, eps, step_size, 0)


@adversarial_training.mistake("""All your attacks aim at the model as it was at the start. Attack
    each batch inside the loop, with the newest model.""")
def attacks_once(model, learn, X, y, batch_rows, eps, step_size, n_steps):
    X_adv = lab.reference.pgd(model, X, y, eps, step_size, n_steps, np.inf)
    return clean(model, learn, X_adv, y, batch_rows, eps, step_size, n_steps)


@adversarial_training.mistake("""You return the model that you were given. `learn` makes a new
    one: keep its result.""")
def discards(model, learn, X, y, batch_rows, eps, step_size, n_steps):
    return model


@adversarial_training.also_right
def recursive(model, learn, X, y, batch_rows, eps, step_size, n_steps):
    if not batch_rows:
        return model
    rows, *rest = batch_rows
    everything = lab.reference.pgd(model, X, y, eps, step_size, n_steps, np.inf)
    return recursive(
        learn(model, everything[rows], y[rows]), learn, X, y, rest, eps, step_size, n_steps
    )
