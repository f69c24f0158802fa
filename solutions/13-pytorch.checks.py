"""Checks for the PyTorch lab."""

import numpy as np
import torch
from torch import nn
from torch.nn import functional as F

from autograde.checking import Checks, Property

lab = Checks()
MATCHES = Property("matches", same_form=False)


def flat(N, height, width, dtype=float):
    def draw(rng):
        pixels = rng.random((N, height * width)).astype(dtype)
        return {"pixels": pixels, "height": height, "width": width}

    return draw


as_images = lab.exercise(
    "as_images",
    main={"wide images": flat(2, 3, 4), "tall images": flat(3, 5, 2)},
    edge={"already float32": flat(1, 2, 3, np.float32)},
    driver="convert",
    compare=MATCHES,
    hints=[
        "Three things must happen: a copy, a change of type and a change of shape.",
        "The new shape is `(N, 1, height, width)`. The order of the numbers stays as it is.",
        "`torch.tensor(a, dtype=torch.float32)` copies and converts, and `.reshape` does the rest.",
    ],
    explanation="""
        `torch.tensor` always copies. `torch.from_numpy(a).float()` copies only when the type
        has to change, so code that relies on it works until someone passes 32-bit data.
    """,
)


@as_images.mistake("Your tensor keeps NumPy's 64-bit floats. Ask for `dtype=torch.float32`.")
def keeps_type(pixels, height, width):
    return torch.tensor(pixels).reshape(-1, 1, height, width)


@as_images.mistake("""When `pixels` is already float32, your tensor shares its memory: `.float()`
    then has nothing to do. `torch.tensor` always copies.""")
def shares(pixels, height, width):
    return torch.from_numpy(pixels).float().reshape(-1, 1, height, width)


@as_images.mistake("""Your channel axis comes last, which is right under another convention:
    TensorFlow's. PyTorch puts it before the rows.""")
def channels_last(pixels, height, width):
    return torch.tensor(pixels).float().reshape(-1, height, width, 1)


@as_images.also_right
def converted_in_numpy(pixels, height, width):
    return torch.from_numpy(pixels.astype(np.float32)).view(-1, height, width).unsqueeze(1)


# ---------------------------------------------------------------------------------------------


def point(shape, old_gradient=False):
    return lambda rng: {"w": rng.normal(size=shape), "old_gradient": old_gradient}


gradient = lab.exercise(
    "gradient",
    main={"a vector": point(4), "a matrix": point((2, 3))},
    edge={"an old gradient": point(3, old_gradient=True)},
    driver="differentiate",
    compare=MATCHES,
    hints=[
        "Make a tensor of your own with the numbers of `w`, and record what `f` does to that.",
        "Detach, switch recording on, evaluate `f`, go backward, and read the gradient.",
        "`w.detach().requires_grad_()` starts a new record. After `.backward()` on the value, "
        "the gradient is in that tensor's `.grad`.",
    ],
    explanation="""
        `detach` makes a new tensor on the same numbers, with no history and no `.grad`, so
        nothing old can be added to the result. `clone` alone would not do: a clone of a
        recorded tensor is one more recorded step, and passes its gradient on to the original.
    """,
)


@gradient.mistake("""You record on the caller's own tensor, so its `.grad` changes, and an old
    gradient is added to yours. Start from `w.detach()`.""")
def on_the_original(f, w):
    f(w.requires_grad_()).backward()
    return w.grad


@gradient.mistake("""You return what `backward()` returns, which is `None`, or nothing at all. The
    gradient is left in the tensor's `.grad`.""")
def returns_backward(f, w):
    return f(w.detach().requires_grad_()).backward()


@gradient.also_right
def functional(f, w):
    own = w.detach().clone().requires_grad_()
    return torch.autograd.grad(f(own), own)[0]


# ---------------------------------------------------------------------------------------------


def regression(N, D, n_steps, layer=False):
    def draw(rng):
        X, y, w = rng.normal(size=(N, D)), rng.normal(size=N), rng.normal(size=D)
        settings = {"step_size": rng.uniform(0.05, 0.2), "n_steps": n_steps}
        if layer:
            return {"features": X, "y": y, "weight": w, "bias": rng.normal(size=1)} | settings
        X[:, 0] = 1
        return {"X": X, "y": y, "w0": w} | settings

    return draw


fit_tensors = lab.exercise(
    "fit_tensors",
    main={"two steps": regression(7, 3, 2), "five steps": regression(6, 4, 5)},
    edge={"no steps": regression(5, 2, 0)},
    driver="descend",
    compare=MATCHES,
    hints=[
        "Write the loss as a function of `w` alone. The rest is the usual loop.",
        r"Repeat $w \leftarrow w - \gamma \nabla L(w)$, with $L$ half the mean squared residual.",
        "`gradient(loss, w)` takes that function. `w = w - ...` leaves `w0` alone.",
    ],
    explanation="""
        `gradient` starts a fresh record in every step, so there is nothing to clear, and the
        update happens outside any record. With one long-lived `w` you must see to both
        yourself, with `w.grad = None` and `torch.no_grad()`. Optimisers work that way.
    """,
)
NEVER_CLEARED = """Your gradients pile up: `backward` adds to `.grad`, so each step also repeats
    all the earlier ones. Clear them before every `backward`."""
NO_HALF = """You descend the mean squared error, as `nn.MSELoss` defines it, which is right under
    another convention. This book halves it."""


def in_place(X, y, w0, step_size, n_steps, clear=True):
    w = w0.clone().requires_grad_()
    for _ in range(n_steps):
        (F.mse_loss(X @ w, y) / 2).backward()
        with torch.no_grad():
            w -= step_size * w.grad
        if clear:
            w.grad.zero_()
    return w


fit_tensors.also_right(in_place)


@fit_tensors.mistake(NEVER_CLEARED)
def accumulates(*arguments):
    return in_place(*arguments, clear=False)


@fit_tensors.mistake(NO_HALF)
def unhalved(X, y, w0, step_size, n_steps):
    return in_place(X, y, w0, 2 * step_size, n_steps)


# ---------------------------------------------------------------------------------------------

fit_layer = lab.exercise(
    "fit_layer",
    main={"two steps": regression(7, 3, 2, True), "five steps": regression(6, 4, 5, True)},
    edge={"one feature": regression(5, 1, 3, True)},
    driver="descend_layer",
    compare=MATCHES,
    hints=[
        "Make the optimiser once. Each step clears, computes the loss, goes backward and updates.",
        "The loss is half the mean of the squared residuals, and there must be N residuals.",
        "`layer(features)[:, 0]` is `(N,)`. The calls are `optimiser.zero_grad()`, "
        "`loss.backward()` and `optimiser.step()`.",
    ],
    explanation="""
        The loss and the optimiser never meet. They communicate through the parameters:
        `backward` writes each `.grad`, and `step` reads it. That is why the layer changes
        although nothing is returned, and why a forgotten call raises no error.
    """,
)


def layer_fitter(loss, clear=True):
    def fit(features, y, layer, step_size, n_steps):
        optimiser = torch.optim.SGD(layer.parameters(), lr=step_size)
        for _ in range(n_steps):
            loss(layer(features), y).backward()
            optimiser.step()
            if clear:
                layer.zero_grad()

    return fit


def halved(column, y):
    return F.mse_loss(column, y[:, None]) / 2


fit_layer.also_right(layer_fitter(halved))
fit_layer.mistake(NEVER_CLEARED)(layer_fitter(halved, clear=False))
fit_layer.mistake(NO_HALF)(layer_fitter(lambda column, y: 2 * halved(column, y)))
fit_layer.mistake("""Your residuals are (N, N): the layer's (N, 1) output broadcasts against the
    (N,) targets. Give both the same shape.""")(
    layer_fitter(lambda column, y: ((column - y) ** 2).mean() / 2)
)

# ---------------------------------------------------------------------------------------------


def two_layers(batch, M, K):
    D = int(np.prod(batch[1:]))
    fixed = {"sizes": (D, M, K), "shapes": [(M, D), (M,), (K, M), (K,)]}
    return lambda rng: fixed | {"X": rng.normal(size=batch), "phase": rng.uniform(0, 6)}


mlp = lab.exercise(
    "MLP",
    main={"rows": two_layers((6, 4), 5, 3), "images": two_layers((5, 1, 2, 3), 7, 4)},
    edge={"one image": two_layers((1, 1, 2, 2), 6, 3)},
    driver="run_model",
    compare=MATCHES,
    hints=[
        "`__init__` makes the two layers, once. `forward` only applies them.",
        r"The scores are $\max(XW_1^\top + b_1, 0)\,W_2^\top + b_2$, with one flat sample a row.",
        "`self.hidden = nn.Linear(...)` registers a layer. `X.flatten(1)` keeps the first axis, "
        "and `torch.relu` is the activation.",
    ],
    explanation="""
        Assigning a module to an attribute registers its parameters. Layers in a plain list
        are not registered, and layers made in `forward` are new on every call; neither would
        ever be trained. Call the model as `model(X)`, which runs `forward` for you.
    """,
)


def stack(D, M, K, between=nn.ReLU, last=nn.Identity):
    return nn.Sequential(nn.Flatten(), nn.Linear(D, M), between(), nn.Linear(M, K), last())


mlp.also_right(stack)


@mlp.mistake("""You return probabilities. `cross_entropy` applies the softmax itself, and a second
    one slows learning. Return the raw scores.""")
def with_softmax(*sizes):
    return stack(*sizes, last=lambda: nn.Softmax(dim=1))


@mlp.mistake("The ReLU is missing, and two linear layers in a row are just one linear layer.")
def linear(*sizes):
    return stack(*sizes, between=nn.Identity)


# ---------------------------------------------------------------------------------------------


def weights(N, D, M, K, classes=None):
    def draw(rng):
        shapes = {"W1": (M, D), "b1": M, "W2": (K, M), "b2": K}
        case = {"X": rng.normal(size=(N, D)), "y": rng.integers(classes or K, size=N)}
        return case | {name: rng.normal(0, 0.7, shape) for name, shape in shapes.items()}

    return draw


backprop = lab.exercise(
    "backprop",
    main={"three classes": weights(7, 4, 5, 3), "four classes": weights(6, 2, 3, 4)},
    edge={"the last class is absent": weights(2, 3, 5, 4, classes=3)},
    driver="without_recording",
    compare=MATCHES,
    hints=[
        "Run the forward pass and keep H. Then go back from the scores, one layer at a time.",
        r"$\bar Z = (\bar S W_2) \odot [Z > 0]$ and $\bar W_1 = \bar Z^\top X$.",
        "`torch.softmax(S, dim=1)` works along each row. `nn.functional.one_hot(y, K)` needs K, "
        "since a batch may lack the last class.",
    ],
    explanation="""
        The backward pass needs X and H from the forward pass. Autograd stores the same
        tensors in its record, which is why training takes much more memory than prediction,
        and why `torch.no_grad()` saves it. `nn.Linear` keeps one row for each output, so the
        weight gradients are the transposes of those for a layer written as XW.
    """,
)


def sample_by_sample(X, y, W1, b1, W2, b2, gated=True):
    dW1, dW2 = torch.zeros_like(W1), torch.zeros_like(W2)
    for x, label in zip(X, y):
        z = W1 @ x + b1
        ds = (W2 @ z.relu() + b2).softmax(0)
        ds[label] -= 1
        dW1 += torch.outer(W2.T @ ds * (z > 0 if gated else 1), x)
        dW2 += torch.outer(ds, z.relu())
    return dW1 / len(y), dW2 / len(y)


backprop.also_right(sample_by_sample)


@backprop.mistake("You pass the gradient through every hidden unit. Where Z ≤ 0 the ReLU stops it.")
def ungated(*arguments):
    return sample_by_sample(*arguments, gated=False)


@backprop.mistake("""These are the gradients of the summed loss, right under another convention.
    `cross_entropy` takes the mean: divide by N.""")
def summed(X, *arguments):
    return tuple(len(X) * slope for slope in sample_by_sample(X, *arguments))


# ---------------------------------------------------------------------------------------------


def epoch(N, D, K, batch_size, used=False):
    def draw(rng):
        case = {"X": rng.normal(size=(N, D)), "y": rng.integers(K, size=N)}
        return case | {"weight": rng.normal(size=(K, D)), "batch_size": batch_size, "used": used}

    return draw


train_epoch = lab.exercise(
    "train_epoch",
    main={"three batches": epoch(6, 4, 3, 2), "two batches": epoch(10, 3, 4, 5)},
    edge={"a short last batch": epoch(7, 2, 3, 5), "a used model": epoch(6, 2, 4, 3, used=True)},
    driver="run_epoch",
    compare=MATCHES,
    hints=[
        "The step is the one from `fit_layer`, once for each batch. Keep two running totals.",
        r"With batch means $L_b$ and sizes $N_b$, return $\sum_b N_b L_b / \sum_b N_b$.",
        "`nn.functional.cross_entropy(model(X), y)` is the batch's mean, and `.item()` makes "
        "it a float.",
    ],
    explanation="""
        Clearing at the start of a step also removes whatever earlier code left behind. Adding
        up `loss.item()` keeps only numbers, whereas adding the tensors would chain every
        batch into one growing record. The result mixes losses under changing weights, so it
        lags behind the loss of the finished model.
    """,
)


def trainer(clear=True, weighted=True):
    def train(model, optimiser, batches):
        losses, sizes = [], []
        for X, y in batches:
            if clear:
                model.zero_grad()
            loss = F.nll_loss(model.train()(X).log_softmax(1), y)
            loss.backward()
            optimiser.step()
            losses.append(loss.item())
            sizes.append(len(y))
        return np.average(losses, weights=sizes if weighted else None)

    return train


@train_epoch.mistake("""You clear the gradients after each step, so the first step still uses any
    that came with the model. Clear them before `backward`.""")
def clears_afterwards(model, optimiser, batches):
    optimiser.register_step_post_hook(lambda *_: model.zero_grad())
    return trainer(clear=False)(model, optimiser, batches)


train_epoch.also_right(trainer())
train_epoch.mistake(NEVER_CLEARED)(trainer(clear=False))
train_epoch.mistake("""You average the batches' means, so the samples of a short last batch count
    for too much. Weight each mean by its batch's size.""")(trainer(weighted=False))

# ---------------------------------------------------------------------------------------------


def pictures(side, left, c1, c2, K):
    shapes = [(c1, 1, 5, 5), (c1,), (c2, c1, 5, 5), (c2,), (K, c2 * left**2), (K,)]

    def draw(rng):
        X = rng.normal(size=(2, 1, side, side)).astype(np.float32)
        return {"sizes": (side, c1, c2, K), "shapes": shapes, "X": X, "phase": rng.uniform(0, 6)}

    return draw


make_cnn = lab.exercise(
    "make_cnn",
    main={"side 20": pictures(20, 2, 2, 3, 4), "side 24": pictures(24, 3, 3, 4, 2)},
    edge={"an odd side": pictures(19, 1, 2, 5, 3)},
    driver="run_model",
    compare=MATCHES,
    hints=[
        "Follow one side through the layers: 28, 24, 12, 8, 4 for a digit.",
        "Twice, a side s becomes `(s - 4) // 2`. The linear layer gets `c2` maps of that side.",
        "`nn.Sequential` takes the modules in order: `nn.Conv2d`, `nn.ReLU()`, "
        "`nn.MaxPool2d(2)`, the same again, `nn.Flatten()` and `nn.Linear`.",
    ],
    explanation="""
        Only the last layer depends on the size of the image; a convolution has the same
        weights at every position. ReLU and max pooling may come in either order, since the
        largest of the rectified values is the rectified largest value.
    """,
)


def swapped(old, new):
    def build(*sizes):
        layers = lab.reference.make_cnn(*sizes)
        return nn.Sequential(*(new if isinstance(layer, old) else layer for layer in layers))

    return build


make_cnn.mistake("Your pooling takes the mean of each block. Use `nn.MaxPool2d`.")(
    swapped(nn.MaxPool2d, nn.AvgPool2d(2))
)
make_cnn.mistake("The ReLUs are missing. `nn.Conv2d` is linear, and includes no activation.")(
    swapped(nn.ReLU, nn.Identity())
)


@make_cnn.also_right
def pools_first(side, c1, c2, n_classes):
    convolutions = nn.Conv2d(1, c1, 5), nn.Conv2d(c1, c2, 5)
    blocks = [nn.Sequential(conv, nn.MaxPool2d(2), nn.ReLU()) for conv in convolutions]
    return nn.Sequential(*blocks, nn.Flatten(), nn.LazyLinear(n_classes))


# ---------------------------------------------------------------------------------------------


def victims(shape, K, largest=0.3, ignored=0):
    def draw(rng):
        X, weight = rng.random(shape), rng.normal(size=(K, np.prod(shape[1:])))
        weight[:, :ignored] = 0
        case = {"X": X, "y": rng.integers(K, size=len(X)), "weight": weight}
        return case | {"epsilon": rng.uniform(largest / 2, largest)}

    return draw


fgsm = lab.exercise(
    "fgsm",
    main={"images": victims((4, 1, 2, 3), 5), "rows": victims((5, 7), 3)},
    edge={
        "no budget": victims((2, 4), 3, largest=0),
        "ignored pixels": victims((3, 5), 4, ignored=2),
    },
    driver="attack",
    compare=MATCHES,
    hints=[
        "Treat the loss as a function of the images, with the model and the labels fixed.",
        r"Add $\varepsilon\,\operatorname{sign}(g)$, and then clip to $[0, 1]$.",
        "Your `gradient` takes any function. Tensors have `.sign()` and `.clamp(0, 1)`.",
    ],
    explanation="""
        One backward pass serves the whole batch, since each image affects only its own term
        of the loss, and the sign discards the mean's 1/N. That pass also adds to the `.grad`
        of the model's weights: one more reason to clear gradients at the start of a step.
    """,
)


def slope(model, X, y):
    X = X.clone().requires_grad_()
    return torch.autograd.grad(F.cross_entropy(model(X), y, reduction="sum"), X)[0]


@fgsm.mistake("You step against the gradient, which helps the model. An attack climbs the loss.")
def helps(model, X, y, epsilon):
    return lab.reference.fgsm(model, X, y, -epsilon)


@fgsm.mistake("Some of your pixels leave [0, 1]. Clip the result.")
def unclipped(model, X, y, epsilon):
    return X + epsilon * slope(model, X, y).sign()


@fgsm.mistake("You add ε times the gradient itself. Take its sign, so that each pixel moves by ε.")
def unsigned(model, X, y, epsilon):
    return (X + epsilon * slope(model, X, y) / len(y)).clamp(0, 1)


@fgsm.also_right
def by_cases(model, X, y, epsilon):
    g = slope(model, X, y)
    return torch.where(g > 0, X + epsilon, torch.where(g < 0, X - epsilon, X)).clip(0, 1)
