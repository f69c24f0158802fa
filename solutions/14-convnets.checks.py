"""Checks for convolutional networks."""

import numpy as np

from autograde.checking import Checks, Property

lab = Checks()


def bordered(X, width, mode="constant"):
    return np.pad(X, [(0, 0), (0, 0), (width, width), (width, width)], mode)


def layer(images, kernels, padding):
    def draw(rng):
        return {"X": rng.normal(size=images), "K": rng.normal(size=kernels), "padding": padding}

    return draw


LAYERS = {
    "valid": layer((2, 3, 5, 6), (4, 3, 2, 3), 0),
    "padding of 1": layer((1, 2, 4, 5), (3, 2, 3, 2), 1),
    "padding of 2": layer((2, 1, 3, 4), (1, 1, 5, 3), 2),
}
EXTREME_KERNELS = {
    "a kernel as large as the image": layer((2, 1, 3, 4), (5, 1, 3, 4), 0),
    "a 1 × 1 kernel": layer((1, 3, 2, 4), (2, 3, 1, 1), 0),
}
SLOWER = "`optimize` changes only the speed"

conv2d = lab.exercise(
    "conv2d",
    main=LAYERS,
    edge=EXTREME_KERNELS,
    hints=[
        "Pad first. Then fix one position (i, j) in the kernel: over all windows, the pixels "
        "that it meets form one slice of the padded images, as large as the output.",
        r"$Y = \sum_{i,j} Y^{(ij)}$, where $Y^{(ij)}$ mixes the channels of the slice "
        "`[:, :, i : i + H', j : j + W']` with the `(F, C)` matrix `K[:, :, i, j]`.",
        "`np.pad` takes a (before, after) pair for each axis. `sliding_window_view(padded, "
        "(A, B), axis=(2, 3))` holds all windows, with axes n, c, h, w, i, j. `np.einsum` sums "
        "over the letters missing after its `->`; give it `optimize=True`.",
    ],
    explanation="""
        `sliding_window_view` copies nothing: it is the same memory, read with two more indices.
        The `einsum` string is then the formula itself. With `optimize=True` NumPy lays the
        windows out as the rows of a matrix and makes one large matrix product, a method known
        as im2col. A loop over i and j does the same work in A · B smaller products.
    """,
    equivalent={"return np.einsum('nchwij,fcij->nfhw', windows, K, optimize=False)": SLOWER},
)


@conv2d.mistake("""You flip the kernel, which is right under another convention: that of signal
    processing and `scipy.signal.convolve`. Here K[i, j] meets the pixel at (h + i, w + j).""")
def flipped(X, K, padding):
    return lab.reference.conv2d(X, K[:, :, ::-1, ::-1], padding)


@conv2d.mistake("You ignore `padding`. Put that many zeros on all four sides of each image first.")
def never_pads(X, K, padding):
    return lab.reference.conv2d(X, K, 0)


@conv2d.mistake("""Only the last input channel counts. A kernel adds up over all channels: is
    there an `=` where you need `+=`?""")
def last_channel(X, K, padding):
    return lab.reference.conv2d(X[:, -1:], K[:, -1:], padding)


@conv2d.mistake("""The last row and column are missing. A kernel of A rows fits into H rows in
    H − A + 1 places, not H − A.""")
def one_short(X, K, padding):
    return lab.reference.conv2d(X, K, padding)[:, :, :-1, :-1]


@conv2d.also_right
def window_by_window(X, K, padding):
    X, (A, B) = bordered(X, padding), K.shape[2:]
    Y = np.zeros((len(X), len(K), X.shape[2] - A + 1, X.shape[3] - B + 1))
    for n, f, h, w in np.ndindex(Y.shape):
        Y[n, f, h, w] = np.sum(X[n, :, h : h + A, w : w + B] * K[f])
    return Y


# ---------------------------------------------------------------------------------------------


def with_slopes(cases):
    def extended(forward):
        def draw(rng):
            case = forward(rng)
            return case | {"dY": rng.normal(size=lab.reference.conv2d(**case).shape)}

        return draw

    return {name: extended(forward) for name, forward in cases.items()}


conv2d_backward = lab.exercise(
    "conv2d_backward",
    main=with_slopes(LAYERS),
    edge=with_slopes(EXTREME_KERNELS),
    hints=[
        "Go through the kernel's positions (i, j). Each met one slice of the padded images. That "
        "slice gives its `dK`, and the same slice of a padded `dX` receives its share.",
        "With `S` the slice `[:, :, i : i + H', j : j + W']`: `dK[:, :, i, j]` sums `dY` times "
        "`padded[S]` over n, h and w, and `d_padded[S]` gains `dY` times `K[:, :, i, j]`, "
        "summed over f.",
        '`np.einsum("nfhw,nchw->fc", ...)` and `np.einsum("nfhw,fc->nchw", ...)` are those two '
        "sums. Crop with `padding : padding + H`, because `padding : -padding` is empty at 0.",
    ],
    explanation="""
        The forward pass is a sum of products K · X, so each factor's gradient is the other
        factor times `dY`, summed over every index that the factor lacks. Only `dX` needs a
        loop: windows overlap, and their shares must be added, not assigned. `dX` is itself a
        convolution, of a padded `dY` with the flipped kernels, and libraries offer it as a
        layer under the name transposed convolution.
    """,
    equivalent={
        "dK = np.einsum('nchwij,nfhw->fcij', windows, dY, optimize=False)": SLOWER,
        "shares = np.einsum('nfhw,fcij->ijnchw', dY, K, optimize=False)": SLOWER,
    },
)


@conv2d_backward.mistake("""Your `dX` still has its border. Cut `padding` rows and columns off
    each side, so that it is shaped like `X`.""")
def uncropped(X, K, padding, dY):
    return lab.reference.conv2d_backward(bordered(X, padding), K, 0, dY)


@conv2d_backward.mistake("""Without padding your `dX` is empty: the slice `0:-0` holds nothing.
    Crop with `padding : padding + H`.""")
def minus_zero(X, K, padding, dY):
    dX, dK = uncropped(X, K, padding, dY)
    return dX[:, :, padding:-padding, padding:-padding], dK


@conv2d_backward.mistake("""You average `dK` over the images. The loss's 1/N is already in `dY`,
    so a shared weight's gradient is a plain sum.""")
def averaged(X, K, padding, dY):
    dX, dK = lab.reference.conv2d_backward(X, K, padding, dY)
    return dX, dK / len(X)


@conv2d_backward.mistake("""Your `dX` uses each kernel turned by half a circle. If you find it by
    convolving `dY`, flip the kernel; if you add shares to slices, do not.""")
def turned(X, K, padding, dY):
    return lab.reference.conv2d_backward(X, K[:, :, ::-1, ::-1], padding, dY)


@conv2d_backward.also_right
def by_two_convolutions(X, K, padding, dY):
    conv, (A, B), (H, W) = lab.reference.conv2d, K.shape[2:], X.shape[2:]
    wide = np.pad(dY, [(0, 0), (0, 0), (A - 1, A - 1), (B - 1, B - 1)])
    dX = conv(wide, K[:, :, ::-1, ::-1].swapaxes(0, 1), 0)[:, :, padding:, padding:]
    return dX[:, :, :H, :W], conv(X.swapaxes(0, 1), dY.swapaxes(0, 1), padding).swapaxes(0, 1)


# ---------------------------------------------------------------------------------------------


def maps(shape, size, mode, centre=0):
    return lambda rng: {"X": rng.normal(centre, 1, shape), "size": size, "mode": mode}


def blocks(X, size):
    N, C, H, W = X.shape
    return X.reshape(N, C, H // size, size, W // size, size)


pool = lab.exercise(
    "pool",
    main={
        "max, 2 × 2": maps((2, 3, 4, 6), 2, "max"),
        "mean, 2 × 2": maps((1, 3, 6, 4), 2, "mean"),
        "max, 3 × 3": maps((1, 2, 6, 9), 3, "max"),
        "mean, 3 × 3": maps((2, 1, 9, 6), 3, "mean"),
    },
    edge={
        "all negative": maps((1, 2, 4, 6), 2, "max", centre=-9),
        "one block": maps((2, 3, 4, 4), 4, "mean"),
    },
    hints=[
        "Give the members of a block an axis of their own, or two, and reduce along it.",
        "Row `size * h + i` is member i of block h. So `X[:, :, i::size, j::size]` holds member "
        "(i, j) of every block.",
        "Collect those slices and take `np.max` or `np.mean` with `axis=0`. Or reshape to "
        "`(N, C, H // size, size, W // size, size)` and reduce over `axis=(3, 5)`.",
    ],
    explanation="""
        A slice with a step of `size` picks the same member from every block, and already has
        the shape of the result. Reshaping to six axes is just as right. It is slower, because
        NumPy then reduces along axes only two entries long.
    """,
)


def reduced(members, mode, axis):
    return members.max(axis=axis) if mode == "max" else members.mean(axis=axis)


@pool.mistake("""You pool runs of consecutive numbers, not square blocks. `reshape` keeps the
    order of the entries: split H into (H / size, size) and W likewise, where they stand.""")
def runs(X, size, mode):
    N, C, H, W = X.shape
    return reduced(X.reshape(N, C, H // size, W // size, -1), mode, 4)


@pool.mistake("""Your windows overlap. They should move by `size` pixels at a time, not by 1.""")
def overlapping(X, size, mode):
    windows = np.lib.stride_tricks.sliding_window_view(X, (size, size), axis=(2, 3))
    return reduced(windows, mode, (4, 5))


@pool.mistake("""Your maximum is never below 0. If you start it at zero, a block of negative
    numbers cannot win: start from its first member.""")
def from_zero(X, size, mode):
    return lab.reference.pool(np.maximum(X, 0) if mode == "max" else X, size, mode)


@pool.also_right
def by_reshaping(X, size, mode):
    return reduced(blocks(X, size), mode, (3, 5))


# ---------------------------------------------------------------------------------------------


def pooled(shape, size, ties=False):
    def draw(rng):
        X = rng.integers(2, size=shape).astype(float) if ties else rng.normal(size=shape)
        if ties:
            X[0, 0] = 0
        dY = rng.normal(size=(*shape[:2], shape[2] // size, shape[3] // size))
        return {"X": X, "size": size, "dY": dY}

    return draw


def enlarged(Y, size):
    return Y.repeat(size, axis=2).repeat(size, axis=3)


def winners(X, size):
    return np.equal(X, enlarged(lab.reference.pool(X, size, "max"), size))


max_pool_backward = lab.exercise(
    "max_pool_backward",
    main={"2 × 2": pooled((2, 3, 4, 6), 2), "3 × 3": pooled((1, 2, 9, 6), 3)},
    edge={"ties and blank paper": pooled((1, 2, 4, 6), 2, ties=True)},
    compare=Property("routes_to_winners"),
    hints=[
        "Find which member won each block. Then write `dY` back to that member's place.",
        "Member (i, j) of all blocks is `[:, :, i::size, j::size]`, in `dX` as in `X`. It gets "
        "`dY` where it won and 0 elsewhere.",
        "`np.argmax` over the stacked members names one winner, even in a tie. Or compare `X` "
        "with the maxima, enlarged by `np.repeat`, and divide by each block's number of winners.",
    ],
    explanation="""
        `argmax` names one winner, so each block passes on exactly what it received. The
        tempting mask `X == maximum` marks every tied entry. Raise all four entries of a blank
        block by ε and the maximum rises by ε, not by 4ε, so their gradients must add up to
        `dY`. Ties are no rarity here: most of a digit's image is blank.
    """,
)


@max_pool_backward.mistake("""Every entry that ties for the maximum gets the whole gradient, so a
    blank block passes on several times what it received. Choose one winner, or divide by their
    number.""")
def every_winner(X, size, dY):
    return winners(X, size) * enlarged(dY, size)


@max_pool_backward.mistake("""You share the gradient equally, which is the backward pass of mean
    pooling. A maximum depends only on its largest entry.""")
def of_the_mean(X, size, dY):
    return enlarged(dY, size) / size**2


@max_pool_backward.mistake("""You multiply the gradient by the winner's value. The maximum rises
    one for one with the winner, so the factor is 1.""")
def times_value(X, size, dY):
    return X * lab.reference.max_pool_backward(X, size, dY)


@max_pool_backward.also_right
def ties_share(X, size, dY):
    won = winners(X, size)
    return won * enlarged(dY / blocks(won, size).sum(axis=(3, 5)), size)


# ---------------------------------------------------------------------------------------------


def batch(shape, training, constant=False):
    def draw(rng):
        C = shape[1]
        X = rng.normal(rng.uniform(-3, 3, (C, 1, 1)), rng.uniform(0.3, 3, (C, 1, 1)), shape)
        if constant:
            X[:, 0] = 2
        return {
            "X": X,
            "gamma": rng.uniform(1.2, 3, C),
            "beta": rng.normal(size=C),
            "running_mean": rng.normal(size=C),
            "running_var": rng.uniform(0.2, 4, C),
            "training": training,
        }

    return draw


batch_norm = lab.exercise(
    "batch_norm",
    main={"training": batch((4, 3, 2, 5), True), "testing": batch((3, 2, 4, 5), False)},
    edge={
        "a constant channel": batch((3, 2, 1, 4), True, constant=True),
        "testing one image": batch((1, 3, 2, 4), False),
    },
    hints=[
        "The two modes differ only in which mean and variance they use, and in whether the "
        "running ones move. Settle that first; the formula for Y is then the same.",
        r"In training, $\mu_c$ and $v_c$ are taken over images, rows and columns, and "
        r"$\hat\mu \leftarrow 0.9\,\hat\mu + 0.1\,\mu$. Y uses $\mu$, not $\hat\mu$.",
        "`X.mean(axis=(0, 2, 3))` and `X.var(axis=(0, 2, 3))` are `(C,)`. `v[:, None, None]` "
        "lines such a vector up with the channel axis of `X`.",
    ],
    explanation="""
        All positions of a channel share one mean and variance, just as they share one kernel;
        otherwise a feature would be scaled differently wherever it appeared. Broadcasting
        aligns shapes from the right, so a bare `(C,)` vector would meet the columns. In testing
        the layer is a fixed scale and shift. It also cancels any bias of the convolution before
        it, which is why ours has none.
    """,
)


def normaliser(keep=0.9, ddof=0, root=lambda var: np.sqrt(var + 1e-5)):
    def normalise(X, gamma, beta, running_mean, running_var, training):
        Y, means, variances = np.empty_like(X), running_mean.copy(), running_var.copy()
        for c, channel in enumerate(X.swapaxes(0, 1)):
            mean, var = (channel.mean(), channel.var()) if training else (means[c], variances[c])
            Y[:, c] = gamma[c] * (channel - mean) / root(var) + beta[c]
            if training:
                means[c] += (1 - keep) * (mean - means[c])
                variances[c] += (1 - keep) * (channel.var(ddof=ddof) - variances[c])
        return Y, means, variances

    return normalise


@batch_norm.mistake("""Your running variance divides by NHW − 1, which is right under another
    convention: PyTorch's. This book divides by the number of values.""")
def unbiased(*arguments):
    return normaliser(ddof=1)(*arguments)


@batch_norm.mistake("""The weights 0.9 and 0.1 are swapped. The running estimate keeps 0.9 of
    itself and takes 0.1 from the batch.""")
def forgetful(*arguments):
    return normaliser(keep=0.1)(*arguments)


@batch_norm.mistake("The 1e-5 belongs under the square root, added to the variance.")
def epsilon_outside(*arguments):
    return normaliser(root=lambda var: np.sqrt(var) + 1e-5)(*arguments)


@batch_norm.mistake("""In testing you still normalise by the batch's own statistics. Use
    `running_mean` and `running_var` there.""")
def always_the_batch(*arguments):
    return normaliser()(*arguments[:-1], True)[0], *normaliser()(*arguments)[1:]


@batch_norm.also_right
def channel_by_channel(*arguments):
    return normaliser()(*arguments)


# ---------------------------------------------------------------------------------------------


def network(decays=True, **shapes):
    def draw(rng):
        params, grads = ({n: rng.normal(size=s) for n, s in shapes.items()} for _ in range(2))
        return {
            "params": params,
            "grads": dict(reversed(grads.items())),
            "step_size": rng.uniform(0.05, 0.3),
            "lam": rng.uniform(0.1, 0.4) if decays else 0.0,
        }

    return draw


decay_step = lab.exercise(
    "decay_step",
    main={
        "one block": network(K1=(2, 1, 3, 2), gamma1=2, beta1=2),
        "two kernels": network(K1=(3, 1, 1, 2), gamma1=3, K2=(1, 3, 2, 2)),
    },
    edge={"no decay": network(decays=False, K1=(2, 1, 2, 2), beta1=2)},
    hints=[
        "Build a new dictionary, name by name. Look each gradient up by its name: the two "
        "dictionaries need not be in the same order.",
        r"A kernel becomes $(1 - \eta\lambda) K - \eta \bar K$. The others have $\lambda = 0$.",
        '`params.items()` gives names and arrays, and `name.startswith("K")` finds the kernels. '
        "Avoid `-=`, which would change the caller's arrays.",
    ],
    explanation="""
        The decay is multiplied by the step size, because it is a step along the penalty's
        gradient. For plain gradient descent, shrinking the weights and penalising them are
        therefore the same thing. For Adam, which rescales gradients, they are not; the variant
        that shrinks directly is called AdamW.
    """,
)


@decay_step.mistake("""You decay gamma and beta too. That is right under another convention,
    PyTorch's default, but here only names that start with K decay.""")
def decays_all(params, grads, step_size, lam):
    return {n: value - step_size * (grads[n] + lam * value) for n, value in params.items()}


@decay_step.mistake("""You shrink by 1 − λ. The penalty's gradient is multiplied by the step size
    like any other, which gives 1 − ηλ.""")
def without_step_size(params, grads, step_size, lam):
    return lab.reference.decay_step(params, grads, step_size, lam / step_size)


@decay_step.mistake("""You use the gradient 2λK, right under another convention: the penalty
    λ‖K‖². Ours is (λ/2)‖K‖².""")
def doubled(params, grads, step_size, lam):
    return lab.reference.decay_step(params, grads, step_size, 2 * lam)


@decay_step.also_right
def through_the_gradient(params, grads, step_size, lam):
    full = {n: g + lam * params[n] if n[0] == "K" else g for n, g in grads.items()}
    return {n: params[n] - step_size * g for n, g in full.items()}


# ---------------------------------------------------------------------------------------------


def features(shape, low, high, training=True):
    def draw(rng):
        X = rng.uniform(0.5, 3, shape) * rng.choice([-1, 1], shape)
        return {"X": X, "p": rng.uniform(low, high), "training": training, "rng": rng}

    return draw


dropout = lab.exercise(
    "dropout",
    main={
        "light dropout": features((4, 6), 0.15, 0.35),
        "heavy dropout on maps": features((2, 3, 2, 2), 0.65, 0.8),
        "testing": features((3, 4), 0.2, 0.4, training=False),
    },
    edge={"p = 0": features((5,), 0, 0)},
    driver="watch_dropout",
    compare=Property("is_dropout", same_form=False),
    hints=[
        "Draw a mask of the shape of `X`, in which an entry survives with probability 1 − p.",
        r"In training, $Y = X \odot M / (1 - p)$, with $M$ the mask of ones and zeros.",
        "`rng.random(X.shape)` is uniform between 0 and 1, so it is at least p with "
        "probability 1 − p. Booleans multiply as 0 and 1.",
    ],
    explanation="""
        An entry becomes x / (1 − p) with probability 1 − p and 0 otherwise, so its mean is x.
        The next layer therefore sees inputs of the same average size in both modes. Every
        image gets its own mask, so one batch trains many thinned networks that share weights.
    """,
)


@dropout.mistake("""You keep entries with probability p, which is right under another convention.
    Here p is the probability of dropping.""")
def keeps_p(X, p, training, rng):
    return X * (rng.random(X.shape) < p) / p if training else X


@dropout.mistake("""The survivors are not scaled up, so the features are weaker in training than
    in testing. Divide by 1 − p.""")
def unscaled(X, p, training, rng):
    return X * (rng.random(X.shape) >= p) if training else X


@dropout.mistake("""You scale by 1 − p in testing, which is right under another convention: the
    original dropout. Inverted dropout divides in training and leaves testing alone.""")
def original(X, p, training, rng):
    return X * (rng.random(X.shape) >= p) if training else X * (1 - p)


@dropout.mistake("You drop entries in testing too. When `training` is false, return `X`.")
def always(X, p, training, rng):
    return lab.reference.dropout(X, p, True, rng)


@dropout.also_right
def by_coin_tosses(X, p, training, rng):
    return np.where(rng.binomial(1, p, X.shape), 0, X / (1 - p)) if training else X.copy()


# ---------------------------------------------------------------------------------------------


def distinct_pixels(shape, max_shift):
    # 12 images in 45 calls miss one of 25 shifts less than once in a hundred million runs.
    def draw(rng):
        X = rng.permutation(np.prod(shape)).reshape(shape) + rng.uniform(1, 2)
        return {"X": X, "max_shift": max_shift, "rng": rng}

    return draw


random_shift = lab.exercise(
    "random_shift",
    main={
        "up to 1, two channels": distinct_pixels((5, 2, 3, 4), 1),
        "up to 2": distinct_pixels((12, 1, 5, 4), 2),
    },
    edge={"no shift": distinct_pixels((2, 1, 3, 4), 0)},
    driver="watch_shifts",
    compare=Property("is_shifted", same_form=False),
    equivalent={
        "padded = np.pad(X, [(0, 1), (0, 0), (max_shift, max_shift), (max_shift, max_shift)])": (
            "`zip` never reaches the extra image"
        )
    },
    hints=[
        "Put a border of zeros round each image, and cut out a window of the old size at a "
        "random place.",
        "With a border of m, the window's top left corner runs from 0 to 2m in each direction. "
        "The corner (m, m) means no shift.",
        "`np.pad` adds the border. `rng.integers` leaves out its upper end, and `size=(N, 2)` "
        "draws all the corners at once. A loop over the images is fine.",
    ],
    explanation="""
        Padding and cropping treats all directions alike, with no special cases for negative
        shifts. Drawing afresh in every step costs no memory, and with shifts of up to 2 each
        image comes in 25 versions. Test images are left as they are.
    """,
)


def moved(X, shifts, border):
    rolled = [np.roll(x, s, axis=(1, 2)) for x, s in zip(bordered(X, border), shifts)]
    return np.array(rolled)[:, :, border : border + X.shape[2], border : border + X.shape[3]]


@random_shift.mistake("""What leaves on one side comes back on the other, as with `np.roll`. Let
    zeros come in.""")
def wraps(X, max_shift, rng):
    return moved(X, rng.integers(-max_shift, max_shift + 1, (len(X), 2)), 0)


@random_shift.mistake("The whole batch gets one shift. Draw a pair of shifts for each image.")
def one_for_all(X, max_shift, rng):
    return moved(X, [rng.integers(-max_shift, max_shift + 1, 2)] * len(X), max_shift)


@random_shift.mistake("""The shift `max_shift` never occurs, because `rng.integers` leaves out its
    upper end. Add 1 to it.""")
def open_ended(X, max_shift, rng):
    return moved(X, rng.integers(-max_shift, max_shift, (len(X), 2)), max_shift)


@random_shift.also_right
def rolled_inside_a_border(X, max_shift, rng):
    return moved(X, rng.choice(np.arange(-max_shift, max_shift + 1), (2, len(X))).T, max_shift)
