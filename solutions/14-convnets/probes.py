"""Drivers and properties for this lab's checks."""

import copy

import numpy as np


def routes_to_winners(got, expected, X, size, dY):
    """Where entries tie, the winners may share their block's gradient in any way."""
    for n, c, h, w in np.ndindex(dY.shape):
        block = np.s_[n, c, h * size : (h + 1) * size, w * size : (w + 1) * size]
        shares = got[block] / dY[n, c, h, w]
        reference_winner = X[block].flat[np.abs(expected[block]).argmax()]
        if np.abs(shares[X[block] < reference_winner]).sum() > 1e-6:
            return "An entry that is not the largest of its block gets some gradient."
        if abs(shares.sum() - 1) > 1e-6 or shares.min() < -1e-6:
            return (
                f"One block is handed the gradient {dY[n, c, h, w]:.4g}, and its entries get "
                f"{got[block].sum():.4g} in all. The winners must share exactly what came in."
            )
    return None


def repeated(function, X, rng, times):
    """The results of many calls with one generator, and whether that generator decides them."""
    twin = copy.deepcopy(rng)
    results = [function(rng) for _ in range(times)]
    if any(np.shape(result) != X.shape for result in results):
        return results[0], None
    return np.array(results), all(np.array_equal(function(twin), r) for r in results[:3])


def watch_dropout(dropout, X, p, training, rng):
    results, uses_rng = repeated(lambda rng: dropout(X, p, training, rng), X, rng, 200)
    if uses_rng is None:
        return results
    factors = (results / X).reshape(len(results), -1)
    dropped = factors == 0
    survivors = factors[~dropped] if not dropped.all() else np.zeros(1)
    return {
        "share dropped": dropped.mean(),
        "survivors multiplied by": [survivors.min(), survivors.max()],
        "distinct fates": len({history.tobytes() for history in dropped.T}),
        "uses rng": uses_rng,
    }


def is_dropout(got, expected, X, p, training, rng):
    if not isinstance(got, dict):
        return f"Return one array with the shape of `X`, {X.shape}."
    share, factors = got["share dropped"], got["survivors multiplied by"]
    if not training or p == 0:
        unchanged = share == 0 and np.allclose(factors, 1)
        return None if unchanged else "In testing, and with p = 0, the values must stay the same."
    if not got["uses rng"]:
        return "Your mask does not come from `rng`. Draw from it, and make no other generator."
    if abs(share - p) > 6 * np.sqrt(p * (1 - p) / (200 * X.size)):
        return f"Over 200 calls you drop {share:.0%} of the entries, and p is {p:.0%}."
    if not np.allclose(factors, expected["survivors multiplied by"]):
        return (
            f"With p = {p:.3g} you multiply survivors by {factors[1]:.4g}. "
            "Each entry must keep its expected value."
        )
    if got["distinct fates"] < X.size:
        return "Some entries are always dropped together. Draw for each entry, in every call."
    return None


def watch_shifts(random_shift, X, max_shift, rng):
    """The pixels of X are distinct and positive, so each can be traced to where it came from."""
    results, uses_rng = repeated(lambda rng: random_shift(X, max_shift, rng), X, rng, 45)
    if uses_rng is None:
        return results
    order = np.argsort(X, axis=None)
    source = order[np.searchsorted(X.ravel()[order], results * (1 - 1e-6)).clip(max=X.size - 1)]
    inked = results != 0
    moves = np.indices(X.shape)[:, None] - np.array(np.unravel_index(source, X.shape))
    pixels, count = (-3, -2, -1), inked.sum(axis=(2, 3, 4))
    move = (moves * inked).sum(axis=pixels) // np.maximum(count, 1)
    down, right = move[2:]
    return {
        "same values": np.allclose(X.ravel()[source] * inked, results) and not move[:2].any(),
        "rigid": ((moves == move[..., None, None, None]) | ~inked).all(),
        "complete": np.all(
            count == X.shape[1] * (X.shape[2] - abs(down)) * (X.shape[3] - abs(right))
        ),
        "shifts": np.unique(np.column_stack([down.ravel(), right.ravel()]), axis=0),
        "images differ": np.ptp(move, axis=2).any(),
        "uses rng": uses_rng,
        "a pixel": results[0, 0].max(),
    }


def is_shifted(got, expected, X, max_shift, rng):
    if not isinstance(got, dict):
        return f"Return one array with the shape of `X`, {X.shape}."
    if not (got["same values"] and np.isclose(X[0], got["a pixel"]).any()):
        return "Each image must hold only zeros and its own pixels, each in its own channel."
    if not got["rigid"]:
        return (
            "The pixels of an image do not all move by the same shift. Move its channels "
            "together, and let zeros come in: nothing wraps round or is repeated."
        )
    if not got["complete"]:
        return "Some pixels are lost although they stay inside the frame."
    if not got["uses rng"]:
        return "Your shifts do not come from `rng`. Draw from it, and make no other generator."
    if max_shift and not got["images differ"]:
        return "All the images of a batch move alike. Draw a shift for each."
    shifts, wanted = got["shifts"], (2 * max_shift + 1) ** 2
    if np.abs(shifts).max() > max_shift or len(shifts) < wanted:
        return (
            f"Over many calls you use {len(shifts)} pairs of shifts, from {shifts.min()} to "
            f"{shifts.max()}. There are {wanted}, from {-max_shift} to {max_shift} each way."
        )
    return None
