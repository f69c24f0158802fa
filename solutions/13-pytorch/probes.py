"""Drivers and properties for this lab's checks.

A driver turns stored arrays into tensors. It returns the answer's numbers, or a sentence about
a fault that numbers cannot show. Only drivers import PyTorch.
"""

import numpy as np


def matches(got, expected, **_):
    """Equal within the precision of 32-bit floats, unless the driver has a complaint."""
    if isinstance(got, str):
        return got
    pairs = zip(got, expected, strict=True) if isinstance(expected, tuple) else [(got, expected)]
    same = all(np.shape(a) == np.shape(b) and np.allclose(a, b, 1e-4, 1e-5) for a, b in pairs)
    return None if same else ""


def convert(as_images, pixels, height, width):
    import torch

    images = as_images(pixels, height, width)
    if not torch.is_tensor(images):
        return f"Return a tensor; this is a `{type(images).__name__}`."
    if images.dtype != torch.float32:
        return f"Your tensor holds `{images.dtype}`, and layers expect `torch.float32`."
    if np.shares_memory(images.detach().numpy(), pixels):
        return "Your tensor shares its memory with `pixels`. Make a copy."
    return images


def differentiate(gradient, w, old_gradient):
    import torch

    point = torch.from_numpy(w)
    if old_gradient:
        point.requires_grad_().grad = torch.ones_like(point)
    slope = gradient(lambda w: (w * w.sum().sin() + w**3).sum(), point)
    kept = (
        point.grad is not None and (point.grad == 1).all() if old_gradient else point.grad is None
    )
    if point.requires_grad != old_gradient or not kept:
        return "You change `requires_grad` or `.grad` of the caller's `w`. Work on `w.detach()`."
    return slope


def descend(fit_tensors, X, y, w0, step_size, n_steps):
    import torch

    return fit_tensors(*map(torch.from_numpy, (X, y, w0)), step_size, n_steps)


def descend_layer(fit_layer, features, y, weight, bias, step_size, n_steps):
    """Returns the trained weights, then the bias."""
    import torch

    layer = torch.nn.Linear(len(weight), 1, dtype=torch.float64)
    layer.load_state_dict({"weight": torch.tensor(weight[None]), "bias": torch.tensor(bias)})
    fit_layer(torch.from_numpy(features), torch.from_numpy(y), layer, step_size, n_steps)
    return torch.cat([layer.weight[0], layer.bias])


def run_model(build, sizes, shapes, X, phase):
    """Build the model, fill its parameters, whose shapes all differ, and apply it to X."""
    import torch

    model, X = build(*sizes), torch.tensor(X, dtype=torch.float32)
    if not isinstance(model, torch.nn.Module):
        return f"An `nn.Module` is expected; this is a `{type(model).__name__}`."
    if any(map(torch.nn.parameter.is_lazy, model.parameters())):
        model(X)
    found = sorted(model.parameters(), key=lambda p: p.shape)
    if (own := [tuple(p.shape) for p in found]) != sorted(shapes):
        return f"Your parameters have the shapes {own}, where {sorted(shapes)} are expected."
    for p in found:
        # Not random draws, whose stream may change with NumPy's version.
        p.data = (
            torch.tensor(np.sin(phase + np.arange(p.numel()) ** 2).reshape(p.shape)).float() / 3
        )
    return model(X)


def without_recording(backprop, **arrays):
    import torch

    with torch.inference_mode():
        return backprop(*map(torch.from_numpy, arrays.values()))


def run_epoch(train_epoch, X, y, weight, batch_size, used):
    """Returns the loss and the trained weights. A `used` model has old gradients and is in eval."""
    import torch

    model = torch.nn.Linear(*weight.shape[::-1], bias=False, dtype=torch.float64)
    model.load_state_dict({"weight": torch.tensor(weight)})
    if used:
        model.eval().weight.grad = torch.ones_like(model.weight)
    modes = []
    model.register_forward_hook(lambda module, *_: modes.append(module.training))
    batches = list(
        zip(torch.from_numpy(X).split(batch_size), torch.from_numpy(y).split(batch_size))
    )
    loss = train_epoch(model, torch.optim.SGD(model.parameters(), lr=0.3), batches)
    if not all(modes):
        return "The model came in evaluation mode, and you left it so. Call `model.train()` first."
    if torch.is_tensor(loss):
        return "You return a tensor. `loss.item()` is a plain float, with no record attached."
    return loss, model.weight


def attack(fgsm, X, y, weight, epsilon):
    import torch

    layer = torch.nn.Linear(*weight.shape[::-1], bias=False, dtype=torch.float64)
    layer.load_state_dict({"weight": torch.tensor(weight)})
    images = torch.from_numpy(X)
    model = torch.nn.Sequential(torch.nn.Flatten(), layer)
    attacked = fgsm(model, images, torch.from_numpy(y), epsilon)
    if images.requires_grad:
        return "You switch on `requires_grad` of the caller's `X`. Work on `X.detach()`."
    if not np.array_equal(layer.weight.detach(), weight):
        return "You change the model's weights. Only the images should move."
    return attacked
