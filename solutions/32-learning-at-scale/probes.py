"""Drivers and properties for this lab's checks."""

from itertools import islice

import numpy as np

NOT_FROM_RNG = "The same seed gives different results. Draw from `rng` and from nothing else."


def noted(items, read):
    """A stream that can be read once, and adds each item to `read` as it goes."""
    for item in items:
        read.append(item)
        yield item


def repeatable(run, rng):
    seed = rng.integers(2**31)
    first, again = (np.random.default_rng(seed) for _ in range(2))
    return all(run(first) == run(again) for _ in range(8))


def watch_batches(stream_batches, files, batch_size):
    """The batches, and whether files were opened long before their rows were needed."""
    read, batches, eager = [], [], False
    for X, y in islice(stream_batches(noted(files, read), batch_size), 100):
        batches.append((np.array(X), np.array(y)))
        # One file of look-ahead is allowed.
        eager |= sum(len(labels) for _, labels in read[:-2]) > batch_size * len(batches)
    return {"batches": batches, "reads ahead": eager}


def are_the_batches(got, expected, **_):
    sizes, wanted = ([len(y) for _, y in result["batches"]] for result in (got, expected))
    if sizes != wanted:
        return f"Your batches have {sizes} rows, and should have {wanted}."
    for number, (batch, right) in enumerate(zip(got["batches"], expected["batches"]), 1):
        if not all(a.shape == b.shape and np.allclose(a, b) for a, b in zip(batch, right)):
            return f"Batch {number} is not the next rows of `X`, with their labels, in order."
    if got["reads ahead"]:
        return "You read files long before you need them. Yield each batch once it is full."
    return None


def watch_shuffles(shuffle_buffer, stream, size, rng):
    """Over many runs, the places at which each item came out."""
    places = {item: set() for item in stream}
    complete, eager = True, False

    def run(rng):
        nonlocal eager
        read, out = [], []
        for item in islice(shuffle_buffer(noted(stream, read), size, rng), 50):
            out.append(item)
            eager |= len(read) > len(out) + size
        return out

    # The rarest place of an item has a chance of 1 in 10, so 170 runs all but never miss it.
    for _ in range(170 if size > 1 else 1):
        out = run(rng)
        complete &= sorted(out) == sorted(stream)
        for place, item in enumerate(out):
            places.setdefault(item, set()).add(place)
    return {
        "places": {item: sorted(places[item]) for item in stream},
        "each item once": complete,
        "repeatable": repeatable(run, rng),
        "reads ahead": eager,
    }


def is_buffered(got, expected, stream, size, **_):
    if not got["each item once"]:
        return "Every item must come out exactly once, including those left when the stream ends."
    if not got["repeatable"]:
        return NOT_FROM_RNG
    if got["reads ahead"]:
        return f"You read too far ahead for a buffer of {size}. Yield as the items arrive."
    for index, item in enumerate(stream):
        seen, wanted = got["places"][item], expected["places"][item]
        if list(seen) != list(wanted):
            return (
                f"Over many runs, the item at index {index} comes out at the indices {seen}. "
                f"With a buffer of {size} those should be {wanted}."
            )
    return None


def made_up_gradient(X, y, w):
    """A mean over the rows, like a real gradient, and like one it is NaN without rows."""
    return (X * (np.tanh(X @ w) + 0.8 - 2 * y)[:, None]).sum(axis=0) / len(y)


def fading(t, first):
    return first / (t + 0.5)


def read_once(online_errors, gradient, batches, w0, schedule):
    return online_errors(gradient, iter(batches), w0, schedule)


def watch_memory(remember, items, capacity, rng, n_runs):
    """How often each item is in the memory at the end of the stream."""
    sound = untouched = True

    def run(rng):
        nonlocal sound, untouched
        memory = []
        for n_seen, item in enumerate(items, 1):
            given = list(memory)
            result = remember(given, item, n_seen, capacity, rng)
            untouched &= given == memory
            if result is None:
                sound = False
                break
            allowed, memory = {*memory, item}, list(result)
            sound &= len(allowed.intersection(memory)) == len(memory) == min(n_seen, capacity)
        return memory

    kept = [item for _ in range(n_runs) for item in run(rng)]
    return {
        "shares": {item: kept.count(item) / n_runs for item in items},
        "repeatable": repeatable(run, rng),
        "sound": sound,
        "untouched": untouched,
    }


def is_fair(got, expected, items, capacity, n_runs, **_):
    if not got["sound"]:
        return "Return a list that grows to `capacity` and stays there, with no item twice."
    if not got["untouched"]:
        return "You change the list that you were given. Make a new one."
    if not got["repeatable"]:
        return NOT_FROM_RNG
    fair = min(1, capacity / len(items))
    shares = np.array([got["shares"][item] for item in items])
    misses = np.abs(shares - fair)
    if misses.max() > 5.4 * np.sqrt(fair * (1 - fair) / n_runs):
        worst = misses.argmax()
        return (
            f"Item {worst + 1} of {len(items)} ends up in the memory in {shares[worst]:.0%} "
            f"of the runs. Every item should have the same chance, {fair:.0%}."
        )
    return None


def watch_replay(with_replay, X, y, memory, n_replay, rng):
    """What many calls return. The labels all differ, so a label names its sample."""
    samples = [*zip(X, y), *memory]
    names = {(*x.tolist(), label): int(label) for x, label in samples}

    def run(rng):
        rows, labels = map(np.asarray, with_replay(X, y, memory, n_replay, rng))
        if rows.ndim != 2 or labels.shape != rows.shape[:1]:
            return [-1]
        return [names.get((*x, label), -1) for x, label in zip(rows.tolist(), labels.tolist())]

    runs = [run(rng) for _ in range(45 if len(memory) > n_replay else 12)]
    return {
        "sizes": sorted({len(rows) for rows in runs}),
        "samples seen": sorted({row for rows in runs for row in rows}),
        "keeps the batch": all(set(rows) >= set(y.tolist()) for rows in runs),
        "repeats": any(len(set(rows)) < len(rows) for rows in runs),
        "repeatable": repeatable(run, rng),
    }


def is_replay(got, expected, **_):
    if -1 in got["samples seen"]:
        return "Return rows (B + k, D) and labels (B + k,), each row with its own label."
    if not got["keeps the batch"]:
        return "Some of the new samples are missing. The old ones come on top of the whole batch."
    if got["sizes"] != expected["sizes"]:
        return f"Your batch has {got['sizes'][0]} rows, and should have {expected['sizes'][0]}."
    if got["repeats"]:
        return "A sample occurs twice in one batch. Draw without replacement."
    if not got["repeatable"]:
        return NOT_FROM_RNG
    if got["samples seen"] != expected["samples seen"]:
        return "Some samples of the memory are never replayed. Draw from all of it."
    return None
