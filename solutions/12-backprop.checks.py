"""Checks for backpropagation."""

from itertools import pairwise

import numpy as np

from autograde.checking import Checks, Probe, Property

lab = Checks()


def tiny(D, H):
    def draw(rng):
        hidden = {"W": rng.normal(0, 0.5, (D, H)), "b": rng.normal(0, 0.5, H)}
        return {"x": rng.normal(size=D)} | hidden | {"v": rng.normal(size=H), "c": rng.normal()}

    return draw


tiny_forward = lab.exercise(
    "tiny_forward",
    main={"4-5-1": tiny(4, 5), "6-3-1": tiny(6, 3)},
    edge={"a square W": tiny(3, 3), "one hidden unit": tiny(4, 1)},
    hints=[
        "Each hidden unit is a linear model followed by tanh. The output is a linear model of "
        "the hidden units.",
        r"$a = \tanh(x^\top W + b)$ and $\hat y = a^\top v + c$.",
        "`x @ W` has shape `(H,)`, and `np.tanh` works entry by entry. Return both results.",
    ],
    explanation="""
        Column j of `W` holds the weights into unit j, so `x @ W` makes all H sums at once. The
        activations are returned with the output because the backward pass needs them twice: as
        the inputs of `v`, and to find the slope of tanh.
    """,
)


@tiny_forward.mistake("You apply tanh to the output too. It stays linear, to reach any target.")
def squashed_output(x, W, b, v, c):
    a, output = lab.reference.tiny_forward(x, W, b, v, c)
    return a, np.tanh(output)


@tiny_forward.mistake("The bias `b` belongs inside tanh: it shifts where the unit switches.")
def bias_outside(x, W, b, v, c):
    a = np.tanh(x @ W) + b
    return a, a @ v + c


@tiny_forward.mistake("Your first result is z. Return the activations, after tanh.")
def before_tanh(x, W, b, v, c):
    return x @ W + b, lab.reference.tiny_forward(x, W, b, v, c)[1]


@tiny_forward.also_right
def unit_by_unit(x, W, b, v, c):
    a = np.array([np.tanh(sum(x * column) + bias) for column, bias in zip(W.T, b)])
    return a, sum(a * v) + c


# ---------------------------------------------------------------------------------------------


def with_target(D, H):
    return lambda rng: tiny(D, H)(rng) | {"y": rng.normal()}


tiny_backward = lab.exercise(
    "tiny_backward",
    main={"4-5-1": with_target(4, 5), "6-3-1": with_target(6, 3)},
    edge={"a square W": with_target(3, 3), "one hidden unit": with_target(4, 1)},
    hints=[
        r"Run your forward pass, then find $e$, then $\delta$. Each gradient is one of those "
        "times the input that the parameter multiplies.",
        r"$\partial L / \partial W_{ij} = x_i \delta_j$ and "
        r"$\partial L / \partial b_j = \delta_j$.",
        "`np.outer(x, delta)` is the `(D, H)` table of all products. δ itself needs only `*`.",
    ],
    explanation="""
        Every gradient has the same form: the value at the weight's input end times the blame at
        its output end. A bias is a weight whose input is 1. Each δ is found once and serves all
        the weights into its unit, and that reuse is what makes the method fast.
    """,
)


def tiny_with(slope, x, y, W, b, v, c):
    a, output = lab.reference.tiny_forward(x, W, b, v, c)
    delta = (output - y) * v * slope(a)
    return np.outer(x, delta), delta, (output - y) * a, output - y


@tiny_backward.mistake("The blame passes through tanh too. Multiply it by the slope, 1 − a².")
def without_slope(x, y, W, b, v, c):
    return tiny_with(np.ones_like, x, y, W, b, v, c)


@tiny_backward.mistake("You apply tanh twice. `a` is already tanh z, so the slope is 1 − a².")
def tanh_twice(x, y, W, b, v, c):
    return tiny_with(lambda a: 1 - np.tanh(a) ** 2, x, y, W, b, v, c)


@tiny_backward.mistake("a (1 − a) is the slope of the sigmoid. For tanh it is 1 − a².")
def sigmoid_slope(x, y, W, b, v, c):
    return tiny_with(lambda a: a * (1 - a), x, y, W, b, v, c)


@tiny_backward.mistake("All your signs are reversed. The error is output − y, not y − output.")
def reversed_error(x, y, W, b, v, c):
    return tuple(-part for part in lab.reference.tiny_backward(x, y, W, b, v, c))


@tiny_backward.also_right
def by_complex_steps(x, y, W, b, v, c):
    def loss(W, b, v, c):
        return (np.tanh(x @ W + b) @ v + c - y) ** 2 / 2

    parameters, found = [W, b, v, c], []
    for i, p in enumerate(parameters):
        nudges = 1e-20j * np.eye(np.size(p)).reshape(np.size(p), *np.shape(p))
        rises = [loss(*parameters[:i], p + d, *parameters[i + 1 :]).imag for d in nudges]
        found.append(1e20 * np.reshape(rises, np.shape(p)))
    return found


# ---------------------------------------------------------------------------------------------


def surface(shape, h):
    def draw(rng):
        f = Probe("ripples", pattern=rng.normal(size=shape))
        return {"f": f, "w": rng.normal(size=shape), "h": h}

    return draw


numerical_gradient = lab.exercise(
    "numerical_gradient",
    main={"a vector": surface((4,), 0.1), "a matrix": surface((2, 3), 0.03)},
    edge={"three axes": surface((2, 1, 3), 0.01), "a small nudge": surface((3,), 1e-4)},
    hints=[
        "Visit the entries one by one. For each, call `f` twice, with only that entry moved.",
        r"Entry $i$ is $\big(f(w + h u_i) - f(w - h u_i)\big) / 2h$, where $u_i$ is 1 at $i$ and "
        "0 elsewhere.",
        "`for index in np.ndindex(w.shape)` visits every entry of any shape. Build a fresh array "
        "of zeros each time and set `nudge[index] = h`.",
    ],
    explanation="""
        A fresh nudge for each entry means that nothing has to be undone, and `w` is never written
        to. The cost is two runs of `f` for every parameter. That is fine for testing a small
        network and hopeless for training a large one.
    """,
)


def unit_nudges(w, h):
    return h * np.eye(w.size).reshape(-1, *w.shape)


@numerical_gradient.mistake("""This is the one-sided difference, whose error is proportional to h.
    Step both ways, and it is proportional to h².""")
def one_sided(f, w, h):
    return np.reshape([(f(w + d) - f(w)) / h for d in unit_nudges(w, h)], w.shape)


@numerical_gradient.mistake("Your two points are 2h apart, and you divide by h.")
def over_h(f, w, h):
    return 2 * lab.reference.numerical_gradient(f, w, h)


@numerical_gradient.mistake("""Your nudges pile up: earlier entries are still moved when you reach
    the next. Start from zeros for each entry.""")
def piled_up(f, w, h):
    nudges = unit_nudges(w, h).cumsum(axis=0)
    return np.reshape([(f(w + d) - f(w - d)) / (2 * h) for d in nudges], w.shape)


@numerical_gradient.also_right
def on_flat_copies(f, w, h):
    found = []
    for i in range(w.size):
        up, down = w.copy(), w.copy()
        up.flat[i] += h
        down.flat[i] -= h
        found.append((f(up) - f(down)) / h / 2)
    return np.reshape(found, w.shape)


# ---------------------------------------------------------------------------------------------


def network(N, *sizes):
    def draw(rng):
        layers = [(rng.normal(0, 0.6, s), rng.normal(0, 0.6, s[1])) for s in pairwise(sizes)]
        return {"X": rng.normal(size=(N, sizes[0])), "layers": layers, "phi": Probe("wave")}

    return draw


def architectures(case):
    return {
        "main": {"two layers": case(6, 4, 5, 2), "four layers": case(7, 3, 5, 4, 6, 2)},
        "edge": {
            "one layer": case(5, 3, 2),
            "one sample": case(1, 4, 3, 2),
            "equal widths": case(3, 3, 3, 3, 3),
        },
    }


forward = lab.exercise(
    "forward",
    **architectures(network),
    hints=[
        "Carry the current activations through a loop over the layers, noting each Z on the way.",
        r"Start with $A = X$. For each layer, $Z = AW + b$ goes on the list, and then "
        r"$A = \phi(Z)$.",
        "`for W, b in layers:` unpacks the pairs. Broadcasting adds `b` to every row of `A @ W`.",
    ],
    explanation="""
        The list holds Z rather than A because both φ(Z) and φ′(Z) can be had from it, whereas
        not every activation can be undone. It also spares the last layer any special treatment:
        its Z is the output.
    """,
)


@forward.mistake("You keep each layer's values after `phi`. Keep Z, from before it.")
def keeps_activations(X, layers, phi):
    return [phi(Z) for Z in lab.reference.forward(X, layers, phi)]


@forward.mistake("""You keep the hidden layers' values after `phi`. The backward pass needs the
    slope at Z, so keep Z for every layer.""")
def keeps_hidden_activations(X, layers, phi):
    *hidden, outputs = lab.reference.forward(X, layers, phi)
    return [*map(phi, hidden), outputs]


@forward.mistake("""Each layer gets the previous Z without `phi`, so the whole network is
    linear. Pass on φ(Z).""")
def linear(X, layers, phi):
    return lab.reference.forward(X, layers, lambda z: z)


@forward.mistake("You apply `phi` to `X` too. The first layer takes the inputs as they are.")
def activates_inputs(X, layers, phi):
    return lab.reference.forward(phi(X), layers, phi)


@forward.also_right
def recursive(X, layers, phi):
    Z = np.einsum("ni,ij->nj", X, layers[0][0]) + layers[0][1]
    return [Z, *(recursive(phi(Z), layers[1:], phi) if layers[1:] else [])]


# ---------------------------------------------------------------------------------------------


def supervised(N, *sizes):
    def draw(rng):
        targets = {"Y": rng.normal(size=(N, sizes[-1])), "slope": Probe("wave_slope")}
        return network(N, *sizes)(rng) | targets

    return draw


backprop = lab.exercise(
    "backprop",
    **architectures(supervised),
    hints=[
        "Run `forward`, start the blame at the output, and walk the layers from last to first. "
        "At each, record its two gradients, then pass the blame down, unless it is the first.",
        r"$\Delta = (Z_M - Y)/N$. Record $A_{l-1}^\top \Delta$ and the column sums of $\Delta$; "
        r"then $\Delta \leftarrow (\Delta W_l^\top) \odot \phi'(Z_{l-1})$. Remember $A_0 = X$.",
        "With `inputs = [X] + [phi(Z) for Z in Zs[:-1]]`, `layers[i]` reads `inputs[i]`. Loop "
        "over `reversed(range(len(layers)))`, sum with `axis=0`, and reverse your list at the end.",
    ],
    explanation="""
        Δ always has a row for each sample and a column for each unit of the current layer, and
        that leaves only one way to arrange each product. The 1/N enters once, at the output, and
        is carried along. The first layer comes after the loop because its input is `X`, with no
        activation. One more product, Δ Wᵀ, would give the gradient in the pixels themselves.
    """,
)


@backprop.mistake("""These are the gradients of the summed loss, right under another convention.
    Ours is a mean over the samples: divide the output's blame by N.""")
def summed(X, Y, layers, phi, slope):
    found = lab.reference.backprop(X, Y, layers, phi, slope)
    return [(dW * len(X), db * len(X)) for dW, db in found]


@backprop.mistake("""You average over the K outputs too, which is right under another convention.
    We sum over the outputs and divide by N alone.""")
def mean_over_outputs(X, Y, layers, phi, slope):
    found = lab.reference.backprop(X, Y, layers, phi, slope)
    return [(dW / Y.shape[1], db / Y.shape[1]) for dW, db in found]


@backprop.mistake(
    "Your biases' gradients are divided by N twice. Δ holds the 1/N, so sum its rows."
)
def bias_mean(X, Y, layers, phi, slope):
    return [(dW, db / len(X)) for dW, db in lab.reference.backprop(X, Y, layers, phi, slope)]


@backprop.mistake("You give `slope` the activations. It takes Z, from before `phi`.")
def slope_of_activations(X, Y, layers, phi, slope):
    return lab.reference.backprop(X, Y, layers, phi, lambda Z: slope(phi(Z)))


@backprop.mistake(
    "The blame skips the activation. Multiply Δ Wᵀ by `slope(Z)` at each hidden layer."
)
def no_slope(X, Y, layers, phi, slope):
    return lab.reference.backprop(X, Y, layers, phi, np.ones_like)


@backprop.mistake("Your list runs from the last layer to the first. Reverse it.")
def last_first(X, Y, layers, phi, slope):
    return lab.reference.backprop(X, Y, layers, phi, slope)[::-1]


@backprop.also_right
def sample_by_sample(X, Y, layers, phi, slope):
    totals = [[np.zeros_like(W), np.zeros_like(b)] for W, b in layers]
    for x, y in zip(X, Y):
        zs = [Z[0] for Z in lab.reference.forward(x[None], layers, phi)]
        delta = zs[-1] - y
        for i in reversed(range(len(layers))):
            totals[i][0] += np.outer(phi(zs[i - 1]) if i else x, delta) / len(X)
            totals[i][1] += delta / len(X)
            if i:
                delta = slope(zs[i - 1]) * (layers[i][0] @ delta)
    return totals


# ---------------------------------------------------------------------------------------------


def widths(sizes, low, high):
    return lambda rng: {"sizes": sizes, "gain": rng.uniform(low, high), "rng": rng}


initialise = lab.exercise(
    "initialise",
    main={
        "two layers": widths([150, 40, 60], 1.6, 2),
        "three": widths([30, 120, 50, 45], 0.4, 0.6),
    },
    edge={"one layer": widths([90, 30], 1.3, 1.5)},
    driver="three_draws",
    compare=Property("is_initialised", same_form=False),
    hints=[
        "Each two neighbours in `sizes` are one layer's number of inputs and of units.",
        r"Standard normal numbers times $g / \sqrt{\text{inputs}}$ have the right spread.",
        "`rng.normal(scale=..., size=(inputs, units))` takes the standard deviation, not the "
        "variance. `np.zeros(units)` makes the biases.",
    ],
    explanation="""
        The scale depends on the inputs because they are what a unit sums over. Only the variance
        entered the derivation, so a uniform draw on ±g√(3/n) does as well. Gain 1 is known as
        LeCun's initialisation and gain √2 as He's. The biases may all be 0, since the weights
        already make the units differ.
    """,
)


def normal_layers(spread, sizes, rng):
    return [(rng.normal(0, spread(n, k), (n, k)), np.zeros(k)) for n, k in pairwise(sizes)]


@initialise.mistake("`scale` is the standard deviation, and you pass the variance g² / n.")
def variance_as_scale(sizes, gain, rng):
    return normal_layers(lambda n, k: gain**2 / n, sizes, rng)


@initialise.mistake("You divide by the root of the layer's units. Use its number of inputs.")
def by_units(sizes, gain, rng):
    return normal_layers(lambda n, k: gain / np.sqrt(k), sizes, rng)


@initialise.mistake("The gain goes outside the root: g / √n, not √(g / n).")
def gain_under_the_root(sizes, gain, rng):
    return normal_layers(lambda n, k: np.sqrt(gain / n), sizes, rng)


@initialise.also_right
def uniform(sizes, gain, rng):
    return [
        [gain * np.sqrt(3 / n) * rng.uniform(-1, 1, (k, n)).T, np.zeros(k)]
        for n, k in pairwise(sizes)
    ]


# ---------------------------------------------------------------------------------------------


def epoch(n_batches, N, *sizes, decay=True):
    def draw(rng):
        return supervised(N, *sizes)(rng) | {
            "batch_rows": np.array_split(rng.permutation(N), n_batches),
            "step_size": rng.uniform(0.05, 0.15),
            "mu": rng.uniform(0.1, 0.4) if decay else 0.0,
        }

    return draw


sgd_epoch = lab.exercise(
    "sgd_epoch",
    main={"two batches": epoch(2, 6, 4, 5, 2), "uneven batches": epoch(3, 7, 3, 5, 4, 2)},
    edge={"no decay": epoch(2, 5, 3, 4, 2, decay=False), "single rows": epoch(4, 4, 3, 2)},
    hints=[
        "For each batch, get the gradients at the current layers, then build a new list of layers.",
        r"$W \leftarrow (1 - \gamma\mu) W - \gamma\, dW$, and the same for $b$.",
        "`X[rows]` and `Y[rows]` pick the batch. `for (W, b), (dW, db) in zip(layers, gradients)` "
        "pairs things up. Avoid `-=`, which writes into the caller's arrays.",
    ],
    explanation="""
        All of a step's gradients are found before any layer changes, so they belong to one and
        the same network. `backprop` already averages over the batch, so a short last batch needs
        no care. Building new arrays leaves the caller free to start another run from the same
        weights.
    """,
)


def descend(X, Y, layers, phi, slope, batch_rows, step_size, shrink_W, shrink_b):
    for rows in batch_rows:
        found = lab.reference.backprop(X[rows], Y[rows], layers, phi, slope)
        layers = [
            (W - step_size * dW - shrink_W * W, b - step_size * db - shrink_b * b)
            for (W, b), (dW, db) in zip(layers, found)
        ]
    return layers


@sgd_epoch.mistake("""You leave the biases undecayed, which is right under another convention.
    In this book the penalty covers every parameter.""")
def free_biases(X, Y, layers, phi, slope, batch_rows, step_size, mu):
    return descend(X, Y, layers, phi, slope, batch_rows, step_size, step_size * mu, 0)


@sgd_epoch.mistake("The decay is part of the gradient, so the step size multiplies it: 1 − γμ.")
def unscaled_decay(X, Y, layers, phi, slope, batch_rows, step_size, mu):
    return descend(X, Y, layers, phi, slope, batch_rows, step_size, mu, mu)


@sgd_epoch.mistake("Each step uses all the rows. Give `backprop` only `X[rows]` and `Y[rows]`.")
def all_rows(X, Y, layers, phi, slope, batch_rows, step_size, mu):
    everything = [np.arange(len(X))] * len(batch_rows)
    return lab.reference.sgd_epoch(X, Y, layers, phi, slope, everything, step_size, mu)


@sgd_epoch.mistake("Only the last batch counts. Each step must start from the layers of the last.")
def restarts(X, Y, layers, phi, slope, batch_rows, step_size, mu):
    return lab.reference.sgd_epoch(X, Y, layers, phi, slope, batch_rows[-1:], step_size, mu)


@sgd_epoch.also_right
def in_place_on_copies(X, Y, layers, phi, slope, batch_rows, step_size, mu):
    layers = [[W.copy(), b.copy()] for W, b in layers]
    for rows in batch_rows:
        for layer, found in zip(
            layers, lab.reference.backprop(X[rows], Y[rows], layers, phi, slope)
        ):
            for parameter, gradient in zip(layer, found):
                parameter -= step_size * (gradient + mu * parameter)
    return layers


# ---------------------------------------------------------------------------------------------


def bowl(D):
    def draw(rng):
        root = rng.normal(size=(D + 2, D))
        return {"H": root.T @ root / D, "w_star": rng.normal(size=D), "mu": rng.uniform(0.1, 0.4)}

    return draw


def valley(rng):
    direction = rng.integers(1, 4, 3).astype(float)
    return bowl(3)(rng) | {"H": np.outer(direction, direction)}


decayed_minimum = lab.exercise(
    "decayed_minimum",
    main={"two weights": bowl(2), "five weights": bowl(5)},
    edge={"a singular Hessian": valley},
    hints=[
        "The condition that the two pulls cancel is a linear system in w.",
        r"Solve $(H + \mu I)\, w = H w^\star$.",
        "`np.eye(len(H))` is I, and `np.linalg.solve(A, b)` solves Aw = b.",
    ],
    explanation="""
        Adding μI raises every eigenvalue by μ, so the system has one solution even when H is
        singular. In a perfectly flat direction nothing resists the decay, and that component
        goes to 0. For a linear model with squared loss, this is ridge regression.
    """,
)


@decayed_minimum.mistake("`H + mu` adds μ to every entry. It belongs on the diagonal alone.")
def every_entry(H, w_star, mu):
    return np.linalg.lstsq(H + mu, H @ w_star)[0]


@decayed_minimum.mistake("The right-hand side is H w*, and you use w* alone.")
def without_H(H, w_star, mu):
    return np.linalg.solve(H + mu * np.eye(len(H)), w_star)


@decayed_minimum.mistake("""You add 2μI, which is right under another convention, the penalty
    μ‖w‖². Ours is (μ/2)‖w‖².""")
def doubled(H, w_star, mu):
    return lab.reference.decayed_minimum(H, w_star, 2 * mu)


@decayed_minimum.also_right
def direction_by_direction(H, w_star, mu):
    values, vectors = np.linalg.eigh(H)
    return vectors @ (values / (values + mu) * (w_star @ vectors))
