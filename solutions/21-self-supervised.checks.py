"""Checks for self-supervised learning."""

import numpy as np

from autograde.checking import Checks, Probe, Property

lab = Checks()


def copies(N, D):
    return lambda rng: {"X": rng.random((N, D)), "X_hat": rng.normal(size=(N, D))}


reconstruction_loss = lab.exercise(
    "reconstruction_loss",
    main={"five images": copies(5, 3), "more pixels than images": copies(3, 7)},
    edge={"one image": copies(1, 4)},
    hints=[
        "Both results come from one matrix of errors.",
        r"With $E = \hat X - X$, the loss is $\sum E^2 / 2N$ and the gradient is $E / N$.",
        "`np.sum` with no axis adds every entry, and N is `len(X)`. Return the two as a tuple.",
    ],
    explanation="""
        Each output pixel appears in one term of the sum, so its derivative is just its own
        error. The 1/N belongs in the gradient too: a pull-back adds over the rows, and this
        factor turns that sum into a mean.
    """,
)


@reconstruction_loss.mistake("""You average over the pixels as well, which is right under another
    convention. Here the pixels are summed: divide by the number of images alone.""")
def mean_over_pixels(X, X_hat):
    return np.mean((X_hat - X) ** 2) / 2, (X_hat - X) / X.size


@reconstruction_loss.mistake("""Your gradient is with respect to `X`. The network controls
    `X_hat`, so the error is `X_hat - X`.""")
def wrong_way(X, X_hat):
    return lab.reference.reconstruction_loss(X_hat, X)


@reconstruction_loss.mistake("The loss is right, but its 1/N is missing from the gradient.")
def gradient_of_the_sum(X, X_hat):
    return lab.reference.reconstruction_loss(X, X_hat)[0], X_hat - X


@reconstruction_loss.also_right
def image_by_image(X, X_hat):
    return np.mean([(a - b) @ (a - b) / 2 for a, b in zip(X, X_hat)]), -(X - X_hat) / X.shape[0]


# ---------------------------------------------------------------------------------------------


def weights(rng, sizes):
    return [0.6 * rng.normal(size=shape) for shape in (sizes, sizes[1])]


def pair(rng, N, sizes):
    networks = {"encoder": weights(rng, sizes), "decoder": weights(rng, sizes[::-1])}
    return networks | {"X": rng.random((N, sizes[0]))}


def scored(N, *sizes):
    return lambda rng: pair(rng, N, sizes) | {"loss": Probe("made_up_loss")}


autoencoder_gradients = lab.exercise(
    "autoencoder_gradients",
    main={"codes of two": scored(5, 4, 2), "codes of three": scored(6, 5, 3)},
    edge={"one image": scored(1, 3, 2)},
    driver="with_networks",
    hints=[
        "Go forwards through the encoder and the decoder, keeping both pull-backs. Then use "
        "them in the opposite order.",
        r"The decoder's pull-back turns $\partial L / \partial \hat X$ into "
        r"$\partial L / \partial Z$, which is what the encoder's pull-back takes.",
        "After `value, G = loss(X_hat)`, give `G` to the decoder's pull-back. You need both "
        "`.parameters` and `.inputs` of its result.",
    ],
    explanation="""
        The encoder never sees the loss. It is told only how the loss changes with each number
        of the code. Taking the loss as an argument lets the same five lines train any task
        that scores the decoder's outputs, as the next one will.
    """,
)


@autoencoder_gradients.mistake("""The two lists are swapped. The decoder's gradients are found
    first, but the encoder's are returned first.""")
def in_order_found(encoder, decoder, X, loss):
    value, first, second = lab.reference.autoencoder_gradients(encoder, decoder, X, loss)
    return value, second, first


@autoencoder_gradients.mistake("""You pull back (X_hat − X) / N. The loss need not
    be the squared error: use the gradient that `loss` returns.""")
def assumes_squared_error(encoder, decoder, X, loss):
    return lab.reference.autoencoder_gradients(
        encoder, decoder, X, lambda X_hat: (loss(X_hat)[0], (X_hat - X) / len(X))
    )


@autoencoder_gradients.mistake("""You divide the gradients by N. Any such factor is already in
    the gradient that `loss` returns.""")
def averaged_again(encoder, decoder, X, loss):
    return lab.reference.autoencoder_gradients(
        encoder, decoder, X, lambda X_hat: (loss(X_hat)[0], loss(X_hat)[1] / len(X))
    )


@autoencoder_gradients.also_right
def as_a_stack(encoder, decoder, X, loss):
    stack, slopes = [], []
    for network in (encoder, decoder):
        X, pull_back = network.forward(X)
        stack.append(pull_back)
    value, G = loss(X)
    while stack:
        found = stack.pop()(G)
        G, slopes = found.inputs, [found.parameters, *slopes]
    return value, *slopes


# ---------------------------------------------------------------------------------------------


def bases(K, D):
    return lambda rng: {"A": rng.normal(size=(K, D)), "B": rng.normal(size=(K, D))}


def same_subspace(rng):
    A = rng.normal(size=(3, 5))
    return {"A": A, "B": rng.normal(size=(3, 3)) @ A}


subspace_cosines = lab.exercise(
    "subspace_cosines",
    main={"two planes": bases(2, 5), "three dimensions in seven": bases(3, 7)},
    edge={"two lines": bases(1, 4), "one subspace in two bases": same_subspace},
    hints=[
        "First replace each set of rows by an orthonormal set that spans the same subspace.",
        r"If $A^\top = Q_A R$, the $K$ columns of $Q_A$ are such a set. You want the singular "
        r"values of $Q_A^\top Q_B$.",
        "`np.linalg.qr(A.T)` returns Q and R. `np.linalg.svd(M, compute_uv=False)` returns the "
        "singular values, largest first.",
    ],
    explanation="""
        QR works on columns, hence the transposes. Another orthonormal basis would multiply
        the K × K product by an orthogonal matrix, which leaves its singular values alone. So
        the result belongs to the subspaces and not to the way they are written down.
    """,
)


def unit(rows):
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


@subspace_cosines.mistake("""You scale the rows to unit length, but they are still not orthogonal
    to each other. Use a QR or singular value decomposition.""")
def only_scaled(A, B):
    return np.linalg.svdvals(unit(A) @ unit(B).T)


@subspace_cosines.mistake("""These are the singular values of A Bᵀ, which change with the bases.
    Make each basis orthonormal first.""")
def raw_bases(A, B):
    return np.linalg.svdvals(A @ B.T)


@subspace_cosines.mistake("""You orthonormalise the K-dimensional columns, which span everything,
    so all cosines are 1. The subspace is spanned by the rows: transpose first.""")
def of_the_columns(A, B):
    return np.linalg.svdvals(np.linalg.qr(A)[0].T @ np.linalg.qr(B)[0])


@subspace_cosines.also_right
def by_projectors(A, B):
    return np.linalg.svdvals(np.linalg.pinv(A) @ A @ np.linalg.pinv(B) @ B)[: len(A)]


# ---------------------------------------------------------------------------------------------


def squares(n, side, size):
    # With 150 holes, a fair draw misses one of nine positions once in five million runs.
    return lambda rng: {"n": n + int(rng.integers(20)), "side": side, "size": size, "rng": rng}


random_holes = lab.exercise(
    "random_holes",
    main={"2 × 2 in 4 × 4": squares(150, 4, 2), "4 × 4 in 5 × 5": squares(60, 5, 4)},
    edge={"the whole image": squares(2, 3, 3)},
    driver="watch_holes",
    compare=Property("are_holes", same_form=False),
    hints=[
        "A hole is fixed by its top left corner. Build square masks, and flatten them last.",
        "The corner's row and column each run from 0 to `side - size`, both ends included.",
        "`rng.integers(side - size + 1, size=2)` draws a corner. A loop that sets "
        "`masks[i, top : top + size, left : left + size] = True` is fine.",
    ],
    explanation="""
        A pixel is in the hole when its row is among the hole's rows and its column among the
        hole's columns, so broadcasting two short masks builds all the squares at once. Fresh
        holes in every batch mean that the network hardly ever meets a question twice.
    """,
)


def cut(corners, side, size):
    masks = np.zeros((len(corners), side, side), dtype=bool)
    for mask, (top, left) in zip(masks, corners):
        mask[top : top + size, left : left + size] = True
    return masks.reshape(len(corners), -1)


@random_holes.mistake("""Your holes never touch the bottom or the right edge. `rng.integers`
    leaves out its upper end, so pass `side - size + 1`.""")
def one_position_short(n, side, size, rng):
    return cut(rng.integers(side - size, size=(n, 2)), side, size)


@random_holes.mistake("Your masks are false in the hole and true outside. Turn them round.")
def inverted(n, side, size, rng):
    return ~lab.reference.random_holes(n, side, size, rng)


@random_holes.also_right
def numbered_corners(n, side, size, rng):
    room = side - size + 1
    return cut([divmod(k, room) for k in rng.choice(room**2, n)], side, size)


# ---------------------------------------------------------------------------------------------


def holed(N, *sizes, share=0.4):
    def draw(rng):
        count = N * sizes[0]
        holes = rng.permutation(count).reshape(N, -1) < share * count
        return pair(rng, N, sizes) | {"holes": holes}

    return draw


inpainting_gradients = lab.exercise(
    "inpainting_gradients",
    main={"codes of two": holed(5, 4, 2), "codes of three": holed(6, 5, 3)},
    edge={"nothing hidden": holed(3, 4, 2, share=0)},
    driver="with_networks",
    hints=[
        "The mask is used twice: to hide pixels from the encoder, and to choose the errors "
        "that count. The targets come from the original `X`.",
        r"$\partial L / \partial \hat X = M \odot (\hat X - X) / N$. This is the reconstruction "
        r"loss between $M \odot X$ and $M \odot \hat X$.",
        "Define a function of `X_hat` inside yours, and pass it to `autoencoder_gradients` "
        "with `np.where(holes, 0, X)` as the input.",
    ],
    explanation="""
        Putting the true pixels back outside the holes makes the errors there zero, and with
        them the gradient. If those pixels were scored too, most of the loss would again
        reward copying.
    """,
)


def inpaint(encoder, decoder, inputs, targets, counted):
    def loss(X_hat):
        return lab.reference.reconstruction_loss(targets * counted, X_hat * counted)

    return lab.reference.autoencoder_gradients(encoder, decoder, inputs, loss)


@inpainting_gradients.mistake("""The encoder sees the whole image, so it can copy the answer. Set
    the hidden pixels of its input to 0.""")
def peeks(encoder, decoder, X, holes):
    return inpaint(encoder, decoder, X, X, holes)


@inpainting_gradients.mistake("""You score every pixel. That is a denoising autoencoder, right
    under another convention; here only the hidden pixels count.""")
def scores_everything(encoder, decoder, X, holes):
    return inpaint(encoder, decoder, X * ~holes, X, 1)


@inpainting_gradients.mistake("""Your target is the image with its holes, so the network learns
    to leave them blank. Compare with the original `X`.""")
def blank_target(encoder, decoder, X, holes):
    return inpaint(encoder, decoder, X * ~holes, X * ~holes, holes)


@inpainting_gradients.also_right
def from_scratch(encoder, decoder, X, holes):
    Z, first = encoder.forward(X - X * holes)
    X_hat, second = decoder.forward(Z)
    found = second(holes * (X_hat - X) / len(X))
    value = np.sum((X_hat - X)[holes] ** 2) / 2 / len(X)
    return value, first(found.inputs).parameters, found.parameters


# ---------------------------------------------------------------------------------------------


def images(N):
    # With 56 views, a fair draw leaves one of the twelve ends bare once in 40 million runs.
    def draw(rng):
        X = np.column_stack([rng.permutation(N) / 32, np.zeros((N, 6))])
        return {"X": X, "stretch": rng.uniform(0.1, 0.3), "shift": rng.uniform(1.5, 3), "rng": rng}

    return draw


augmented_pairs = lab.exercise(
    "augmented_pairs",
    main={"28 images": images(28), "31 images": images(31)},
    driver="watch_pairs",
    compare=Property("are_pairs", same_form=False),
    equivalent={
        "A = np.eye(2) - rng.uniform(-stretch, stretch, (len(twice), 2, 2))": (
            "The draws are symmetric about zero."
        ),
    },
    hints=[
        "Stack two copies of the batch first. Then all 2N rows are treated alike.",
        "`A` has shape `(2N, 2, 2)` and is centred on the identity. `b` has shape `(2N, 2)` "
        "and is centred on zero.",
        "`np.vstack([X, X])` stacks, `rng.uniform(low, high, shape)` draws, and `np.eye(2)` "
        "broadcasts over a stack of matrices.",
    ],
    explanation="""
        The order of the rows is the only record of which views belong together, and it is all
        the supervision that the task has. Each view needs its own map: if partners shared
        one, they would be the same picture and there would be nothing to see through.
    """,
)


def maps(M, stretch, shift, rng):
    return np.eye(2) + stretch * rng.uniform(-1, 1, (M, 2, 2)), shift * rng.uniform(-1, 1, (M, 2))


@augmented_pairs.mistake("""Partners are next to each other, which is right under another
    convention. Here they are N rows apart: stack the batch twice instead of repeating rows.""")
def interleaved(X, warp, stretch, shift, rng):
    return warp(np.repeat(X, 2, axis=0), *maps(2 * len(X), stretch, shift, rng))


@augmented_pairs.mistake("""Both views of an image use the same map, so they are the same
    picture. Draw again for the second.""")
def identical_views(X, warp, stretch, shift, rng):
    return np.vstack([warp(X, *maps(len(X), stretch, shift, rng))] * 2)


@augmented_pairs.also_right
def view_by_view(X, warp, stretch, shift, rng):
    return [warp(x[None], *maps(1, stretch, shift, rng))[0] for _ in range(2) for x in X]


# ---------------------------------------------------------------------------------------------


def codes(N, K):
    return lambda rng: {"Z": rng.normal(size=(2 * N, K)), "tau": rng.uniform(0.15, 0.4)}


def cold(rng):
    return {"Z": 3 + rng.normal(size=(6, 4)), "tau": 0.001}


CODES = {"three pairs": codes(3, 4), "five pairs": codes(5, 3)}
EXTREMES = {"a temperature of 0.001": cold, "one pair": codes(1, 3)}


def choices(Z, tau, scale=unit, own=-np.inf):
    """Log-probabilities of every choice, and the right answers as ones."""
    S = scale(Z) @ scale(Z).T / tau + np.diag(np.full(len(Z), own))
    S -= S.max(axis=1, keepdims=True)
    answers = np.kron([[0, 1], [1, 0]], np.eye(len(Z) // 2))
    return S - np.log(np.exp(S).sum(axis=1, keepdims=True)), answers


def cross_entropy(log_P, answers):
    return -np.mean(log_P[answers == 1])


contrastive_loss = lab.exercise(
    "contrastive_loss",
    main=CODES,
    edge=EXTREMES,
    equivalent={
        "is_partner = np.roll(np.eye(len(Z), dtype=bool), len(Z) // 2, axis=0)": (
            "Half a turn along either axis gives the same matrix."
        ),
        "return np.mean(np.logaddexp.reduce(S, axis=0) - S[is_partner])": ("S is symmetric."),
    },
    hints=[
        "Build the whole 2N × 2N matrix of scores. Each row is one multiple-choice question, "
        "in which the diagonal is not on offer.",
        r"The partner of row $i$ is $(i + N) \bmod 2N$. A score of $-\infty$ drops out of the "
        r"sum, since $e^{-\infty} = 0$.",
        "`np.fill_diagonal(S, -np.inf)` works in place, and `np.logaddexp.reduce(S, axis=1)` "
        "finds the logarithm of each row's sum of exponentials safely.",
    ],
    explanation="""
        This is the cross-entropy of a classifier whose classes are the other views in the
        batch. A view's cosine with itself is always 1, the best possible, so it has to be
        taken out. The partner stays in the denominator, which keeps the loss from going below
        zero.
    """,
)


@contrastive_loss.mistake("""Each view is among its own candidates, and always wins. Leave the
    diagonal out of the sum.""")
def includes_itself(Z, tau):
    return cross_entropy(*choices(Z, tau, own=0.0))


@contrastive_loss.mistake("""You score by dot products of the raw codes. Scale each row to unit
    length first, to get cosines.""")
def unscaled(Z, tau):
    return cross_entropy(*choices(Z, tau, scale=np.asarray))


@contrastive_loss.mistake("""Only the first N views choose a partner. The second views choose
    too: average over all 2N rows.""")
def one_direction(Z, tau):
    return cross_entropy(*(part[: len(Z) // 2] for part in choices(Z, tau)))


@contrastive_loss.also_right
def shifted_softmax(Z, tau):
    return cross_entropy(*choices(Z, tau))


contrastive_gradient = lab.exercise(
    "contrastive_gradient",
    main=CODES,
    edge=EXTREMES,
    equivalent={
        "errors = P - np.roll(np.eye(len(Z)), len(Z) // 2, axis=0)": (
            "Half a turn along either axis gives the same matrix."
        ),
    },
    hints=[
        "Repeat the forward pass as far as P, keeping the lengths. Then go back one step at a "
        "time: to S, to U, to Z.",
        r"With $E = P - Y$, the $g_i$ are the rows of $G = (E + E^\top)\,U / 2N\tau$.",
        "`np.roll(np.eye(2 * N), N, axis=1)` is Y. `np.sum(U * G, axis=1, keepdims=True)` "
        "gives every row's dot product.",
    ],
    explanation="""
        S is symmetric but P is not, because each row has its own denominator. So the
        transpose cannot be replaced by a factor 2. A quick test of your result: lengthening a
        code changes no cosine, so each row of the gradient is at right angles to its row of Z.
    """,
)


def backwards(Z, tau, both=lambda E: E + E.T):
    log_P, answers = choices(Z, tau)
    return both(np.exp(log_P) - answers) @ unit(Z) / (len(Z) * tau)


def through_scaling(Z, G):
    return np.array(
        [(np.eye(len(z)) - np.outer(z, z) / (z @ z)) @ g / np.sqrt(z @ z) for z, g in zip(Z, G)]
    )


@contrastive_gradient.mistake("""This is the gradient with respect to the unit vectors. One step
    remains: remove the part along each u, and divide by the length of its z.""")
def stops_at_unit_vectors(Z, tau):
    return backwards(Z, tau)


@contrastive_gradient.mistake("""You count each view only where it chooses. It is also a candidate
    in every other row: add the transpose of P − Y.""")
def rows_only(Z, tau):
    return through_scaling(Z, backwards(Z, tau, lambda E: E))


@contrastive_gradient.mistake("""You double P − Y instead of adding its transpose. S is symmetric,
    but P is not.""")
def assumes_symmetry(Z, tau):
    return through_scaling(Z, backwards(Z, tau, lambda E: 2 * E))


@contrastive_gradient.also_right
def with_jacobians(Z, tau):
    return through_scaling(Z, backwards(Z, tau))


# ---------------------------------------------------------------------------------------------


def labelled(N, K, n_classes, missing=0):
    def draw(rng):
        H = np.column_stack([np.ones(N), rng.normal(size=(N, K - 1))])
        y = rng.permutation(np.arange(N) % (n_classes - missing))
        return {"H": H, "y": y, "n_classes": n_classes, "lam": rng.uniform(0.1, 0.4)}

    return draw


linear_probe = lab.exercise(
    "linear_probe",
    main={"three classes": labelled(8, 4, 3), "fewer labels than features": labelled(5, 7, 4)},
    edge={"a missing class": labelled(6, 3, 4, missing=1)},
    hints=[
        "Turn the labels into a matrix with one column for each class. One linear system then "
        "fits all the columns.",
        r"$W = (H^\top H + N\lambda I)^{-1} H^\top T$, where $I$ is $K \times K$.",
        "`np.eye(n_classes)[y]` is T, and `np.linalg.solve` accepts a matrix on the right.",
    ],
    explanation="""
        All classes share the matrix on the left, so ten regressions cost little more than
        one. With 30 labels and 33 or 197 columns, HᵀH is singular, and it is the penalty that
        makes the answer unique.
    """,
)


@linear_probe.mistake("""You add λI, which is right under another convention. Our loss is a mean
    over the N labelled samples, so λ is multiplied by N.""")
def summed_loss(H, y, n_classes, lam):
    return lab.reference.linear_probe(H, y, n_classes, lam / len(y))


@linear_probe.mistake("""Your targets are −1 and 1, which is right under another convention. Here
    the other classes get 0.""")
def signed_targets(H, y, n_classes, lam):
    W = lab.reference.linear_probe(H, y, n_classes, lam)
    return 2 * W - W.sum(axis=1, keepdims=True)


@linear_probe.mistake("""You count the classes in `y`, and so lose the column of a missing one.
    Use `n_classes`.""")
def counts_classes(H, y, n_classes, lam):
    return lab.reference.linear_probe(H, y, y.max() + 1, lam)


@linear_probe.also_right
def dual_form(H, y, n_classes, lam):
    inverse = np.linalg.inv(H @ H.T + len(y) * lam * np.eye(len(y)))
    return np.column_stack([H.T @ inverse @ (y == c) for c in range(n_classes)])
