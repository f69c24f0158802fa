"""Checks for learning at scale."""

from itertools import islice

import numpy as np

from autograde.checking import Checks, Probe, Property, Reject

lab = Checks()


def pieces(rng, sizes, D):
    return [(rng.normal(size=(n, D)), rng.integers(2, size=n)) for n in sizes]


def joined(parts):
    return tuple(np.concatenate(part) for part in zip(*parts))


# ---------------------------------------------------------------------------------------------


def groups(n_a, n_b, D):
    def summary(rng, n):
        return n, rng.normal(0, 3, D) * (n > 0), rng.uniform(0.5, 4, D) * (n > 1)

    return lambda rng: {"a": summary(rng, n_a), "b": summary(rng, n_b)}


def time_stamps(rng):
    # Whole means, which stay exact at this size.
    a, b = (1e9 + rng.integers(low, low + 3, 2) for low in (0, 3))
    return {"a": (6, a, rng.uniform(0.5, 2, 2)), "b": (10, b, rng.uniform(0.5, 2, 2))}


merge_moments = lab.exercise(
    "merge_moments",
    main={"a larger group first": groups(7, 4, 3), "a smaller group first": groups(3, 11, 2)},
    edge={"an empty group": groups(0, 5, 3), "one row": groups(6, 1, 2), "huge means": time_stamps},
    hints=[
        "Each group counts in proportion to its rows. Even two groups without any spread have "
        "some together, if their means differ.",
        r"With $d = m_b - m_a$: $m = m_a + \frac{n_b}{n} d$ and "
        r"$v = \frac{n_a v_a + n_b v_b}{n} + \frac{n_a n_b}{n^2} d^2$.",
        "Unpack with `n_a, mean_a, var_a = a`. The arithmetic works on all D columns at once.",
    ],
    explanation="""
        The means are subtracted before anything is squared, so every term of the variance is
        small and none is negative. Going through the mean of x² subtracts two numbers near
        10¹⁸, where neighbouring floats are 128 apart. An empty group has weight 0 in every
        term, so it needs no code of its own.
    """,
)


@merge_moments.mistake("""You average the two variances, which leaves out the spread between the
    groups. Add the term in (m_b − m_a)².""")
def within_only(a, b):
    n, mean, _ = lab.reference.merge_moments(a, b)
    return n, mean, (a[0] * a[2] + b[0] * b[2]) / n


@merge_moments.mistake("""Your mean lies halfway between the two. Weight each by its count.""")
def halfway(a, b):
    n, _, variance = lab.reference.merge_moments(a, b)
    return n, (a[1] + b[1]) / 2, variance


@merge_moments.mistake("""The mean of x² minus the squared mean is right on paper, but with huge
    means rounding swallows the variance. Subtract the means before you square.""")
def by_squares(a, b):
    n, mean, _ = lab.reference.merge_moments(a, b)
    return n, mean, sum(k * (v + m**2) for k, m, v in (a, b)) / n - mean**2


@merge_moments.also_right
def about_the_new_mean(a, b):
    n = a[0] + b[0]
    mean = (a[0] * a[1] + b[0] * b[1]) / n
    return n, mean, sum(k * (v + (m - mean) ** 2) for k, m, v in (a, b)) / n


# ---------------------------------------------------------------------------------------------


def files_of(sizes, batch_size):
    return lambda rng: {"files": pieces(rng, sizes, 2), "batch_size": batch_size}


stream_batches = lab.exercise(
    "stream_batches",
    main={"long files": files_of([7, 11, 5, 3], 3), "short files": files_of([2, 1, 3, 4, 3], 5)},
    edge={
        "nothing left over": files_of([5, 3], 4),
        "empty files": files_of([0, 4, 0, 1, 0], 3),
        "no files": files_of([], 3),
    },
    driver="watch_batches",
    compare=Property("are_the_batches", same_form=False),
    hints=[
        "Keep the rows that have arrived and not yet left. One file may complete several "
        "batches, or none.",
        "For each file: add its rows, and *while* there are at least `batch_size`, yield that "
        "many and drop them. After the last file, yield what is left, if anything is.",
        "`rows.extend(X)` adds an array's rows to a list, `np.array(rows[:batch_size])` stacks "
        "the first few, and `del rows[:batch_size]` drops them.",
    ],
    explanation="""
        The function never holds more than one file and less than one batch besides, however long
        the stream. Equal batches matter because the gradient is a mean: a remnant of two rows
        would get a whole step to itself, and a very noisy one. Generators chain, so a reader,
        a shuffler and this function make a pipeline that works only when asked for a batch.
    """,
)


def cut(X, y, size):
    return [(X[i : i + size], y[i : i + size]) for i in range(0, len(y), size)]


@stream_batches.mistake("""You cut each file on its own, so each ends in a short batch. Carry the
    rows that are left over into the next file.""")
def file_by_file(files, batch_size):
    for X, y in files:
        yield from cut(X, y, batch_size)


@stream_batches.mistake("""You drop the last, short batch, which is right under another
    convention. Here every row is used: yield what is left after the loop.""")
def drops_the_rest(files, batch_size):
    return (b for b in lab.reference.stream_batches(files, batch_size) if len(b[1]) == batch_size)


@stream_batches.mistake("""The batches are right, but you read every file before you hand over
    the first, so all the data is in memory. Yield inside the loop over the files.""")
def loads_everything(files, batch_size):
    return list(lab.reference.stream_batches(files, batch_size))


@stream_batches.also_right
def row_by_row(files, batch_size):
    samples = (sample for X, y in files for sample in zip(X, y))
    while batch := list(islice(samples, batch_size)):
        yield [x for x, _ in batch], [label for _, label in batch]


# ---------------------------------------------------------------------------------------------


def words(rng, n):
    return [f"event {number}" for number in rng.permutation(90)[:n]]


def stream_of(n, size):
    return lambda rng: {"stream": words(rng, n), "size": size, "rng": rng}


shuffle_buffer = lab.exercise(
    "shuffle_buffer",
    main={"a buffer of 3": stream_of(6, 3), "a buffer of 2": stream_of(4, 2)},
    edge={"a short stream": stream_of(3, 5), "a buffer of 1": stream_of(4, 1)},
    driver="watch_shuffles",
    compare=Property("is_buffered", same_form=False),
    hints=[
        "There are three phases: filling, swapping one out for each that comes in, and emptying.",
        "While the buffer has fewer than `size` items, append. Otherwise pick a slot, yield its "
        "item and store the new one there. After the loop, shuffle and yield the rest.",
        "`rng.integers(size)` picks a slot, `rng.shuffle` reorders a list in place, and "
        "`yield from` yields each of its items.",
    ],
    explanation="""
        Overwriting a slot takes the same time whatever the size, while popping from the middle
        of a list shifts all that follows. The shuffle is lopsided. An item can be held back for
        any length of time, but can come out at most `size` − 1 places early, so no hadron
        appears until the reader has reached the first one.
    """,
)


@shuffle_buffer.mistake("""The items that are in the buffer when the stream ends never come out.
    Yield them after the loop.""")
def never_emptied(stream, size, rng):
    buffer = list(islice(stream, size))
    for item in stream:
        slot = rng.integers(size)
        yield buffer[slot]
        buffer[slot] = item


@shuffle_buffer.mistake("""You shuffle one block after another, so items of different blocks never
    mix. Refill each place as soon as its item has left.""")
def in_blocks(stream, size, rng):
    while block := list(islice(stream, size)):
        rng.shuffle(block)
        yield from block


@shuffle_buffer.mistake("""You empty the buffer in the order of its slots. Shuffle what is left,
    or a stream shorter than the buffer comes out as it went in.""")
def emptied_in_order(stream, size, rng):
    buffer = list(islice(stream, size))
    for item in stream:
        slot = rng.integers(size)
        yield buffer[slot]
        buffer[slot] = item
    yield from buffer


@shuffle_buffer.also_right
def pop_and_refill(stream, size, rng):
    stream = iter(stream)
    buffer = list(islice(stream, size))
    while buffer:
        yield buffer.pop(int(rng.random() * len(buffer)))
        buffer.extend(islice(stream, 1))


# ---------------------------------------------------------------------------------------------

GRADIENT = {"gradient": Probe("made_up_gradient")}


def sharded(sizes, D):
    def draw(rng):
        settings = {"w": rng.normal(size=D), "lam": rng.uniform(0.1, 0.4)}
        return GRADIENT | {"shards": pieces(rng, sizes, D)} | settings

    return draw


map_reduce_gradient = lab.exercise(
    "map_reduce_gradient",
    main={"two shards": sharded([7, 2], 3), "four shards": sharded([3, 1, 6, 5], 2)},
    edge={"an empty shard": sharded([4, 0, 5], 2), "one shard": sharded([5], 3)},
    hints=[
        "Each shard reports a mean. What else must it report before means can be combined?",
        r"$\sum_k N_k g_k / \sum_k N_k$, and then $\lambda w$, once.",
        "`np.average(slopes, axis=0, weights=counts)` is the weighted mean. Leave out the shards "
        "with `len(y) == 0` before you call `gradient`.",
    ],
    explanation="""
        The list is the map: no entry depends on another, so each could be computed on its own
        machine. The weighted average is the reduce. The penalty belongs to the model and to no
        shard, so it is added once. An empty shard has to be skipped, because its mean is NaN,
        and NaN times a weight of 0 is still NaN.
    """,
)


@map_reduce_gradient.mistake("""You give every shard an equal say, which is right only when they
    are equally large. Weight each by its number of rows.""")
def mean_of_means(gradient, shards, w, lam):
    return np.mean([gradient(X, y, w) for X, y in shards if len(y)], axis=0) + lam * w


@map_reduce_gradient.mistake("""You add the penalty once for each shard, so it grows with the
    number of machines. Add λw once, after the reduce.""")
def penalty_on_each(gradient, shards, w, lam):
    return gradient(*joined(shards), w) + sum(len(y) > 0 for _, y in shards) * lam * w


@map_reduce_gradient.mistake("""Your penalty is λ‖w‖², with the gradient 2λw: right under another
    convention. Ours is (λ/2)‖w‖².""")
def doubled_penalty(gradient, shards, w, lam):
    return gradient(*joined(shards), w) + 2 * lam * w


@map_reduce_gradient.mistake("""The mean gradient of an empty shard is NaN, and a weight of 0 does
    not remove it. Skip that shard.""")
def asks_the_empty_shard(gradient, shards, w, lam):
    total = sum(len(y) * gradient(X, y, w) for X, y in shards)
    return total / sum(len(y) for _, y in shards) + lam * w


@map_reduce_gradient.also_right
def running_mean(gradient, shards, w, lam):
    seen, mean = 0, 0
    for X, y in shards:
        if len(y):
            seen += len(y)
            mean = mean + len(y) / seen * (gradient(X, y, w) + lam * w - mean)
    return mean


# ---------------------------------------------------------------------------------------------


def online(sizes, D, scale=0.3):
    def draw(rng):
        schedule = Probe("fading", first=rng.uniform(2, 4))
        start = {"w0": scale * rng.normal(size=D), "schedule": schedule}
        return GRADIENT | {"batches": pieces(rng, sizes, D)} | start

    return draw


def from_zero(rng):
    case = online([7, 4, 5], 2, scale=0)(rng)
    if not case["batches"][0][1].any():
        raise Reject
    return case


online_errors = lab.exercise(
    "online_errors",
    main={"five batches": online([9, 12, 11, 13, 7], 3), "ten batches": online([8, 11] * 5, 4)},
    edge={"scores of exactly 0": from_zero, "single events": online([1] * 6, 2)},
    driver="read_once",
    hints=[
        "It is SGD with one more line, and the order of the two lines is the whole point.",
        r"For $t = 1, 2, \dots$: record the mean of $[\hat y \ne y]$, and then "
        r"$w \leftarrow w - \text{schedule}(t)\, g$.",
        "`enumerate(batches, start=1)` counts from 1. `(X @ w > 0) != y` marks the errors; it "
        "needs its brackets.",
    ],
    explanation="""
        When a batch is scored, the weights depend only on earlier batches, so the score is a
        true test error, of the model that was in use at the time. One batch gives a noisy
        figure, which is why the plot averages over a window. In practice labels often arrive
        late, and both the score and the step have to wait for them.
    """,
)


def online_with(score, first=1):
    def run(gradient, batches, w0, schedule):
        w, scores = w0.copy(), []
        for X, y in batches:
            before = X @ w
            w -= schedule(first + len(scores)) * gradient(X, y, w)
            scores.append(score(before, X @ w, y))
        return scores

    return run


def wrong(scores, y):
    return sum(int(z > 0) != label for z, label in zip(scores, y)) / len(y)


@online_errors.mistake("""You learn from a batch and then score it. That is a training error, and
    it flatters large steps most. Predict first.""")
def learns_first(*arguments):
    return online_with(lambda before, after, y: wrong(after, y))(*arguments)


@online_errors.mistake("You return the share that is right. We want the share that is wrong.")
def accuracies(*arguments):
    return 1 - lab.reference.online_errors(*arguments)


@online_errors.mistake("""You count the batches from 0, and a schedule such as 3/t would divide by
    it. The first batch has t = 1.""")
def counts_from_zero(*arguments):
    return online_with(lambda before, after, y: wrong(before, y), first=0)(*arguments)


@online_errors.also_right
def scores_kept_from_before(*arguments):
    return online_with(lambda before, after, y: wrong(before, y))(*arguments)


# ---------------------------------------------------------------------------------------------


def fading_table(T):
    def draw(rng):
        A = np.tril(rng.uniform(0.5, 0.9, (T, T)))
        A[-1, :-1] -= 0.4
        A[1, 0] = rng.uniform(0.91, 0.99)
        return {"A": A}

    return draw


def ends_better(rng):
    return {"A": np.sort(rng.uniform(0.2, 0.9, (3, 3)), axis=0)}


def lucky_before_taught(rng):
    A = fading_table(4)(rng)["A"]
    A[0, 2] = rng.uniform(0.91, 0.99)
    return {"A": A}


forgetting = lab.exercise(
    "forgetting",
    main={"three tasks": fading_table(3), "five tasks": fading_table(5)},
    edge={
        "two tasks": lambda rng: {"A": rng.uniform(size=(2, 2))},
        "tasks that improve": ends_better,
        "a high score before the task is taught": lucky_before_taught,
    },
    hints=[
        "A task is a column. Its best is sought from the diagonal down, without the last row.",
        "Counting from 0, the fall of task j is the largest of rows j to T − 2 in column j, minus "
        "the entry in row T − 1. Average over j from 0 to T − 2.",
        "`A[j:-1, j].max()` is the best and `A[-1, j]` the final accuracy.",
    ],
    explanation="""
        The last task has had no chance to be forgotten, so it is left out. Always report the
        final accuracy beside this number: a network that learns nothing forgets nothing, and
        has a perfect F of 0.
    """,
)


@forgetting.mistake("""You measure each fall from the diagonal, which is right under another
    convention (backward transfer, negated). A task may peak later: take its best score.""")
def from_the_diagonal(A):
    return np.mean((np.diag(A) - A[-1])[:-1])


@forgetting.mistake("""You divide by T. The last task cannot have been forgotten yet, so the mean
    is over the other T − 1.""")
def counts_the_last(A):
    return lab.reference.forgetting(A) * (1 - 1 / len(A))


@forgetting.mistake("""Your maximum runs over the whole column. Leave out the stages before the
    task was taught, and the last stage, so that a gain counts as a negative fall.""")
def whole_column(A):
    return np.mean((A.max(axis=0) - A[-1])[:-1])


@forgetting.mistake("""Your maximum includes the stages before the task was taught. A lucky score
    there is nothing that could be forgotten: start each column at the diagonal.""")
def before_it_was_taught(A):
    return np.mean((A[:-1].max(axis=0) - A[-1])[:-1])


@forgetting.also_right
def with_a_triangle(A):
    return np.tril(A[:-1, :-1]).max(axis=0).mean() - A[-1, :-1].mean()


# ---------------------------------------------------------------------------------------------


def offers(n, capacity, n_runs):
    return lambda rng: {"items": words(rng, n), "capacity": capacity, "rng": rng, "n_runs": n_runs}


remember = lab.exercise(
    "remember",
    main={"two out of six": offers(6, 2, 250), "one out of two": offers(2, 1, 700)},
    edge={"room to spare": offers(3, 5, 2), "no room": offers(3, 0, 2)},
    driver="watch_memory",
    compare=Property("is_fair", same_form=False),
    hints=[
        "While there is room, the item simply joins. After that it either replaces one item or "
        "is dropped.",
        "One draw makes both decisions: pick one of n places uniformly. If it is one of the M "
        "places of the memory, the item goes there.",
        "`rng.integers(n_seen)` draws from 0 to n − 1. `[*memory, item]` and `list(memory)` make "
        "new lists.",
    ],
    explanation="""
        A slot drawn from n falls inside the memory with probability M/n, and is then uniform
        over it, so one draw does both jobs. The new list copies references and no images; with
        a large memory you would overwrite the slot in place. Entries become ever rarer: a
        stream of N items makes only about M ln(N/M) replacements.
    """,
)


def reservoir_with(places):
    def offer(memory, item, n_seen, capacity, rng):
        return lab.reference.remember(memory, item, places(n_seen, capacity), capacity, rng)

    return offer


@remember.mistake("""Every new item gets in, so old ones die out and the memory holds the recent
    past. Admit item n only with probability M/n.""")
def always_admits(*arguments):
    return reservoir_with(lambda n, M: max(M, 1))(*arguments)


@remember.mistake("""You admit the item with probability M/(n + 1), which favours the first ones.
    `n_seen` already counts this item, and `rng.integers(n_seen)` has n outcomes.""")
def one_place_too_many(*arguments):
    return reservoir_with(lambda n, M: n + 1)(*arguments)


@remember.mistake("""You keep the latest M items. They all come from the current task; a reservoir
    gives the whole past an equal chance.""")
def latest(memory, item, n_seen, capacity, rng):
    return [*memory, item][-capacity:] if capacity else []


@remember.also_right
def two_draws(memory, item, n_seen, capacity, rng):
    kept = list(memory)
    if rng.random() < capacity / n_seen:
        if n_seen > capacity:
            kept.pop(rng.integers(capacity))
        kept.insert(0, item)
    return kept


# ---------------------------------------------------------------------------------------------


def rehearsal(B, D, M, n_replay):
    def draw(rng):
        labels = rng.permutation(50)
        memory = [(rng.normal(size=D), int(label)) for label in labels[:M]]
        batch = {"X": rng.normal(size=(B, D)), "y": labels[-B:]}
        return batch | {"memory": memory, "n_replay": n_replay, "rng": rng}

    return draw


with_replay = lab.exercise(
    "with_replay",
    main={"three out of seven": rehearsal(4, 2, 7, 3), "two out of five": rehearsal(3, 4, 5, 2)},
    edge={"a small memory": rehearsal(2, 4, 3, 5), "an empty memory": rehearsal(3, 2, 0, 4)},
    driver="watch_replay",
    compare=Property("is_replay", same_form=False),
    hints=[
        "Draw positions in the memory, once, and use them for both the rows and the labels.",
        "The first `n_replay` entries of a random permutation are different from each other, and "
        "there are fewer of them when the memory is smaller.",
        "`rng.permutation(len(memory))[:n_replay]` draws them. `np.vstack([X, *rows])` and "
        "`np.hstack([y, *labels])` also work when there is nothing to add.",
    ],
    explanation="""
        Old and new samples share one gradient, so a step that would help the new digits at the
        cost of the old is opposed at once. The old ones make up half of the batch however small
        the memory is. That is also the method's limit: a tiny memory is replayed so often that
        the network learns those few images by heart.
    """,
)


def added(X, y, old):
    return joined([(X, y), *((x[None], [label]) for x, label in old)])


@with_replay.mistake("""You always replay the first samples of the memory, so the rest are kept
    for nothing. Draw afresh with `rng` for each batch.""")
def always_the_first(X, y, memory, n_replay, rng):
    return added(X, y, memory[:n_replay])


@with_replay.mistake("""You draw with replacement, which is right under another convention. Here
    the samples must differ: take them from a permutation.""")
def with_replacement(X, y, memory, n_replay, rng):
    picks = rng.integers(max(len(memory), 1), size=min(n_replay, len(memory)))
    return added(X, y, [memory[i] for i in picks])


@with_replay.mistake("""You add the whole memory, so a step costs more the more you keep. Add only
    `n_replay` of its samples.""")
def whole_memory(X, y, memory, n_replay, rng):
    return added(X, y, memory)


@with_replay.also_right
def old_ones_first(X, y, memory, n_replay, rng):
    for i in np.argsort(rng.random(len(memory)))[:n_replay]:
        X, y = [memory[i][0], *X], [memory[i][1], *y]
    return X, y
