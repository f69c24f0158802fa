"""Checks for word vectors."""

import numpy as np

from autograde.checking import Checks, Reject

lab = Checks()


def documents(lengths, used, n_words):
    return lambda rng: {
        "documents": [rng.integers(used, size=length) for length in lengths],
        "n_words": n_words,
    }


bag_of_words = lab.exercise(
    "bag_of_words",
    main={
        "three documents": documents([9, 4, 12], 5, 5),
        "two documents": documents([11, 8], 6, 6),
    },
    edge={
        "words that are never used": documents([7, 5], 3, 6),
        "an empty document": documents([6, 0, 5], 4, 4),
    },
    hints=[
        "Each document gives one row, and every row has `n_words` entries, used or not.",
        "Entry $(n, j)$ is the number of places in document $n$ that hold $j$.",
        "`np.bincount` counts whole numbers, and its `minlength` sets the length of the result.",
    ],
    explanation="""
        `np.bincount` stops at the largest number that it meets, so `minlength` is what makes
        the rows line up. Most entries are zero; with a large vocabulary one stores only the
        others, in a sparse matrix.
    """,
)


@bag_of_words.mistake("""You record whether a word occurs, not how often. Note that
    `row[document] += 1` adds only once to an index that is repeated; `np.bincount` counts all.""")
def presence(documents, n_words):
    return np.minimum(lab.reference.bag_of_words(documents, n_words), 1)


@bag_of_words.mistake("""You divide each row by the document's length, which is right under
    another convention (term frequencies). Return the counts themselves.""")
def frequencies(documents, n_words):
    counts = lab.reference.bag_of_words(documents, n_words)
    return counts / counts.sum(axis=1, keepdims=True)


@bag_of_words.also_right
def by_comparison(documents, n_words):
    return [[np.sum(document == j) for j in range(n_words)] for document in documents]


# ---------------------------------------------------------------------------------------------


def text(length, n_words, window):
    return lambda rng: {
        "tokens": rng.integers(n_words, size=length),
        "n_words": n_words,
        "window": window,
    }


cooccurrence = lab.exercise(
    "cooccurrence",
    main={"window of 2": text(22, 4, 2), "window of 3": text(30, 5, 3)},
    edge={"window of 1": text(9, 3, 1), "text shorter than the window": text(3, 4, 5)},
    hints=[
        "Lay the text beside a copy of itself shifted by $d$. That lines up all the pairs at "
        "distance $d$.",
        r"Count each pair once, from left to right, in a matrix $A$. Then $C = A + A^\top$.",
        "The pairs are `tokens[:-d]` and `tokens[d:]`. `np.add.at(A, (rows, columns), amount)` "
        "adds at each pair, repeated ones too.",
    ],
    explanation="""
        The loop runs five times for two million words. `np.add.at` matters: `C[i, j] += x` reads
        all the old values first and then writes, so a pair that occurs a thousand times is
        counted once. Adding the transpose supplies the neighbours on the left.
    """,
)


def rightwards(tokens, n_words, window, weight=lambda d: 1 / d):
    C = np.zeros((n_words, n_words))
    for d in range(1, window + 1):
        np.add.at(C, (tokens[:-d], tokens[d:]), weight(d))
    return C


@cooccurrence.mistake("""Repeated pairs are lost. `C[rows, columns] += x` adds only once to an
    entry that is listed several times: use `np.add.at`.""")
def buffered(tokens, n_words, window):
    C = np.zeros((n_words, n_words))
    for d in range(1, window + 1):
        C[tokens[:-d], tokens[d:]] += 1 / d
    return C + C.T


@cooccurrence.mistake("You look only to the right of each word. A pair adds to C[j, i] as well.")
def one_sided(tokens, n_words, window):
    return rightwards(tokens, n_words, window)


@cooccurrence.mistake("""Every pair in the window counts 1, which is right under another
    convention. Here a pair at distance d counts 1 / d.""")
def unweighted(tokens, n_words, window):
    C = rightwards(tokens, n_words, window, lambda d: 1)
    return C + C.T


@cooccurrence.mistake("Your window is one short. The distance `window` itself is included.")
def short_window(tokens, n_words, window):
    return lab.reference.cooccurrence(tokens, n_words, window - 1)


@cooccurrence.also_right
def place_by_place(tokens, n_words, window):
    C = np.zeros((n_words, n_words))
    for t, i in enumerate(tokens):
        for s, j in enumerate(tokens):
            if 0 < abs(s - t) <= window:
                C[i, j] += 1 / abs(s - t)
    return C


# ---------------------------------------------------------------------------------------------


def uneven(rng, M, D):
    return rng.normal(size=(M, D)) * rng.permutation(np.geomspace(0.2, 8, M))[:, None]


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def search(M, D, Q, k):
    return lambda rng: {"vectors": uneven(rng, M, D), "queries": uneven(rng, Q, D), "k": k}


nearest = lab.exercise(
    "nearest",
    main={"two queries": search(9, 3, 2, 4), "five queries": search(12, 4, 5, 3)},
    edge={"one query": search(7, 3, 1, 2), "all the words": search(5, 3, 2, 5)},
    hints=[
        "Find the similarity of every query to every word, as a table, and sort each row.",
        "The table is the matrix of dot products, with column $j$ divided by the length of "
        "vector $j$. Does the length of the query affect the order?",
        "`np.linalg.norm(vectors, axis=1)` gives the lengths. `np.argsort` sorts upwards, so "
        "negate first.",
    ],
    explanation="""
        One matrix product compares everything with everything. Only the candidates' lengths need
        dividing out, as the query's is the same along its row. Without that division the longest
        vectors would be everybody's neighbours: for raw counts, those of *the* and *of*.
    """,
)


@nearest.mistake("""You rank by the dot product, which favours long vectors. Divide by the length
    of each row of `vectors`.""")
def dot_product(vectors, queries, k):
    return np.argsort(-queries @ vectors.T, axis=1)[:, :k]


@nearest.mistake("You return the least similar words. `np.argsort` puts the smallest first.")
def farthest(vectors, queries, k):
    return lab.reference.nearest(vectors, -queries, k)


@nearest.mistake("You have the right words with the best one last. Reverse each row.")
def best_last(vectors, queries, k):
    return lab.reference.nearest(vectors, queries, k)[:, ::-1]


@nearest.also_right
def distance_on_the_sphere(vectors, queries, k):
    return [np.argsort(np.linalg.norm(unit(vectors) - q, axis=1))[:k] for q in unit(queries)]


# ---------------------------------------------------------------------------------------------


def counts(shape, least, zeros=0):
    def draw(rng):
        C = rng.permutation(np.geomspace(least, 300, np.prod(shape))) * rng.uniform(1, 1.3)
        C[:zeros] = 0
        return {"C": rng.permutation(C).reshape(shape), "cap": rng.uniform(8, 40)}

    return draw


glove_terms = lab.exercise(
    "glove_terms",
    main={"a matrix": counts((3, 4), 1.2), "a row with fractions": counts((7,), 0.2)},
    edge={"pairs that never occur": counts((2, 4), 0.3, zeros=3)},
    hints=[
        "Both results are entry by entry. Deal with the zeros before you take the logarithm.",
        r"Since $\log 1 = 0$, replacing each zero count by 1 gives the target that we want.",
        "`np.minimum` caps each entry (`np.min` does not), and `np.where` replaces the zeros.",
    ],
    explanation="""
        The zeros are replaced inside the logarithm, so no infinity is ever made. Which number
        stands there does not matter to training, because its weight is 0: like a film that a
        user has not rated, a pair that never occurs says nothing to GloVe.
    """,
)


@glove_terms.mistake("Your weights go on growing past the cap. They should stop at 1.")
def uncapped(C, cap):
    return (C / cap) ** 0.75, lab.reference.glove_terms(C, cap)[1]


@glove_terms.mistake("""Your target is log(1 + C), which is right under another convention. Here
    it is log C, and only the zeros are treated specially.""")
def shifted(C, cap):
    return lab.reference.glove_terms(C, cap)[0], np.log1p(C)


@glove_terms.mistake("""You raise every count below 1 to 1. Distant neighbours give counts such as
    0.2, whose logarithm is negative: replace only the zeros.""")
def floored(C, cap):
    return lab.reference.glove_terms(C, cap)[0], np.log(np.maximum(C, 1))


@glove_terms.also_right
def with_masks(C, cap):
    weights, targets = np.ones(C.shape), np.zeros(C.shape)
    weights[cap > C] = (C[cap > C] / cap) ** 0.75
    targets[C > 0] = np.log(C[C > 0])
    return weights, targets


# ---------------------------------------------------------------------------------------------


def normal(rng, **shapes):
    return {name: rng.normal(size=shape) for name, shape in shapes.items()}


def block(B, M, D, zeros=0):
    def draw(rng):
        weights = rng.uniform(0.1, 1, (B, M))
        weights.flat[rng.permutation(B * M)[:zeros]] = 0
        return {"weights": weights} | normal(rng, targets=(B, M), U=(B, D), V=(M, D), b=B, c=M)

    return draw


glove_gradients = lab.exercise(
    "glove_gradients",
    main={"three rows": block(3, 5, 2), "four rows": block(4, 6, 3)},
    edge={"a square block with zero weights": block(4, 4, 2, 6), "one row": block(1, 4, 3)},
    hints=[
        "Build the (B, M) matrix of errors, then $G$. Everything that you return is a sum over "
        "the rows or the columns of $G$.",
        r"The gradients are $GV$ for $U$, $G^\top U$ for $V$, the row sums of $G$ for $b$, and "
        "its column sums for $c$.",
        "`b[:, None]` adds one bias to each row, and plain `c` one to each column. "
        "`G.sum(axis=1)` has one entry for each row.",
    ],
    explanation="""
        All four gradients share $G$, so the work is three matrix products. A bias behaves like
        one more coordinate whose partner is always 1, which is why its gradient is a plain sum.
        The original GloVe visits only the non-zero counts; with 4,000 words, dense products
        that include the zeros are quicker in NumPy.
    """,
)


@glove_gradients.mistake("""You sum over the rows, which is right under another convention. Our
    loss is a mean: divide it and the gradients by B.""")
def summed(weights, targets, U, V, b, c):
    return lab.reference.glove_gradients(weights * len(U), targets, U, V, b, c)


@glove_gradients.mistake("""You divide by all B × M entries. The loss is a mean over the B rows
    and a sum over the columns.""")
def mean_of_entries(weights, targets, U, V, b, c):
    return lab.reference.glove_gradients(weights / len(V), targets, U, V, b, c)


@glove_gradients.mistake("""Your loss has the weights, but your gradients do not. Each error is
    multiplied by its weight there too.""")
def unweighted_gradients(weights, targets, U, V, b, c):
    loss = lab.reference.glove_gradients(weights, targets, U, V, b, c)[0]
    return loss, *lab.reference.glove_gradients(np.ones_like(weights), targets, U, V, b, c)[1:]


@glove_gradients.also_right
def entry_by_entry(weights, targets, U, V, b, c):
    loss, (dU, dV, db, dc) = 0, map(np.zeros_like, (U, V, b, c))
    for i, j in zip(*np.nonzero(weights)):
        error = U[i] @ V[j] + b[i] + c[j] - targets[i, j]
        g = weights[i, j] * error / len(U)
        loss += g * error / 2
        dU[i] += g * V[j]
        dV[j] += g * U[i]
        db[i] += g
        dc[j] += g
    return loss, dU, dV, db, dc


# ---------------------------------------------------------------------------------------------


def word_counts(M, low, high, unseen=0):
    return lambda rng: {
        "counts": rng.permutation(np.append(rng.integers(2, 900, M), np.zeros(unseen, int))),
        "power": rng.uniform(low, high),
    }


noise_distribution = lab.exercise(
    "noise_distribution",
    main={"five words": word_counts(5, 0.6, 0.9), "a low power": word_counts(7, 0.1, 0.4)},
    edge={"a word that never occurs": word_counts(3, 0.6, 0.9, unseen=1)},
    hints=[
        "Flatten the counts first, and make them sum to 1 afterwards.",
        r"$q_j = n_j^{\text{power}} / \sum_i n_i^{\text{power}}$.",
        "`**` works entry by entry. Divide its result by that result's `.sum()`.",
    ],
    explanation="""
        A power below 1 keeps the order of the words and shrinks their ratios: with 3/4, a word
        10,000 times as common as another is drawn 1,000 times as often. The power changes the
        total, so normalising has to come last.
    """,
)


@noise_distribution.mistake("""You normalise first and take the power afterwards, so the result
    does not sum to 1. Normalise last.""")
def normalised_first(counts, power):
    return (counts / counts.sum()) ** power


@noise_distribution.mistake("You always use 0.75. Use the argument `power`.")
def fixed_power(counts, power):
    return lab.reference.noise_distribution(counts, 0.75)


@noise_distribution.also_right
def from_ratios(counts, power):
    return [1 / np.sum((counts / n) ** power) if n else 0 for n in counts]


# ---------------------------------------------------------------------------------------------


def pairs(B, S, D, k):
    return lambda rng: normal(rng, U=(B, D), V=(B, D), Z=(S, D)) | {"k": k}


skipgram_gradients = lab.exercise(
    "skipgram_gradients",
    main={"five pairs": pairs(5, 4, 2, 3), "three pairs": pairs(3, 6, 4, 2)},
    edge={"one pair": pairs(1, 4, 3, 5), "one noise word": pairs(4, 1, 2, 3)},
    hints=[
        "There are B real scores, one for each row, and B × S noise scores. Find the slope of "
        "the loss in each score. A score then passes each of its two vectors the other one.",
        r"With $g_n = (\sigma(u_n^\top v_n) - 1)/B$ and $G_{ns} = k\,\sigma(u_n^\top z_s)/(SB)$, "
        r"the gradient is $g_n u_n$ for $v_n$ and $\sum_n G_{ns} u_n$ for $z_s$.",
        "`np.sum(U * V, axis=1, keepdims=True)` gives the real scores as a column, and "
        "`U @ Z.T` the noise scores.",
    ],
    explanation="""
        This is the logistic gradient, prediction minus label, with label 1 for the real pair
        and 0 for the noise. The novelty is that the features are parameters too, so both sides
        of each dot product get a gradient. Nothing here depends on the size of the vocabulary,
        which is the point of negative sampling.
    """,
)


def sigmoid(t):
    return 1 / (1 + np.exp(-t))


@skipgram_gradients.mistake("""Each noise word counts fully, which is right under another
    convention, where S = k. Here the noise terms are weighted by k / S.""")
def full_noise(U, V, Z, k):
    return lab.reference.skipgram_gradients(U, V, Z, len(Z))


@skipgram_gradients.mistake("""Each of the S noise words has the weight k in your sum. Together
    they should weigh k: divide the noise terms by S.""")
def noise_not_shared(U, V, Z, k):
    return lab.reference.skipgram_gradients(U, V, Z, k * len(Z))


@skipgram_gradients.mistake("""The noise terms use σ(−uᵀz). That stands in the loss, but the
    derivative of −log σ(−t) is σ(t).""")
def noise_sign(U, V, Z, k):
    pull = (sigmoid(np.sum(U * V, axis=1, keepdims=True)) - 1) / len(U)
    push = sigmoid(-U @ Z.T) * k / len(Z) / len(U)
    return pull * V + push @ Z, pull * U, push.T @ U


@skipgram_gradients.mistake("""You sum over the pairs, which is right under another convention.
    Our loss is a mean: divide all three gradients by B.""")
def summed_pairs(U, V, Z, k):
    return tuple(len(U) * part for part in lab.reference.skipgram_gradients(U, V, Z, k))


@skipgram_gradients.also_right
def pair_by_pair(U, V, Z, k):
    dU, dV, dZ = map(np.zeros_like, (U, V, Z))
    for n, (u, v) in enumerate(zip(U, V)):
        dU[n], dV[n] = -sigmoid(-u @ v) * v, -sigmoid(-u @ v) * u
        for s, z in enumerate(Z):
            dU[n] += k / len(Z) * sigmoid(u @ z) * z
            dZ[s] += k / len(Z) * sigmoid(u @ z) * u
    return dU / len(U), dV / len(U), dZ / len(U)


# ---------------------------------------------------------------------------------------------


def riddles(M, D, Q, k):
    return lambda rng: {
        "vectors": uneven(rng, M, D),
        "questions": np.array([rng.permutation(M)[:3] for _ in range(Q)]),
        "k": k,
    }


analogy = lab.exercise(
    "analogy",
    main={"five questions": riddles(11, 4, 5, 2), "four questions": riddles(14, 6, 4, 5)},
    edge={"all the other words": riddles(7, 5, 2, 4), "one question": riddles(9, 4, 1, 2)},
    hints=[
        "Scale the vectors, form one query for each question, and rank the words. Take the "
        "three given words out before you keep the first `k`.",
        r"The query is $\hat u_b - \hat u_a + \hat u_c$. Either give $a$, $b$ and $c$ the "
        r"similarity $-\infty$, or ask your `nearest` for $k + 3$ words and filter them.",
        "`a, b, c = questions.T` unpacks the columns. `similarity[np.arange(Q)[:, None], "
        "questions]` addresses the barred entries.",
    ],
    explanation=r"""
        For unit vectors, a word $x$ scores $\cos(x, b) - \cos(x, a) + \cos(x, c)$: be like $b$
        and $c$, and unlike $a$. Scaling first gives the three an equal say. It also shows why
        $b$ and $c$ must be barred, as each starts with a cosine of 1 in its favour. Setting
        their scores to 0 would not do, since the other scores can be negative.
    """,
)


def without_given(vectors, queries, questions, k):
    ranked = lab.reference.nearest(vectors, queries, k + 3)
    return np.array(
        [[j for j in row if j not in given][:k] for row, given in zip(ranked, questions)]
    )


@analogy.mistake("You let a, b and c be answers. Bar them before you take the best `k`.")
def not_barred(vectors, questions, k):
    a, b, c = unit(vectors)[questions.T]
    return lab.reference.nearest(vectors, b - a + c, k)


@analogy.mistake("You form a − b + c. The step from a to b is b − a.")
def backwards(vectors, questions, k):
    return lab.reference.analogy(vectors, questions[:, [1, 0, 2]], k)


@analogy.mistake("""You add the vectors as they are, so the longest of the three decides. Scale
    each to length 1 first.""")
def unscaled(vectors, questions, k):
    a, b, c = vectors[questions.T]
    return without_given(vectors, b - a + c, questions, k)


@analogy.also_right
def filtered(vectors, questions, k):
    a, b, c = unit(vectors)[questions.T]
    return without_given(vectors, b - a + c, questions, k)


# ---------------------------------------------------------------------------------------------


def labelled(N, M, D, K, present=None, scale=1):
    def draw(rng):
        X = rng.poisson(1.2, (N, M))
        if not X.any(axis=1).all():
            raise Reject
        y = rng.permutation(np.arange(N) % (present or K))
        return {"X": X, "y": y, "E": rng.normal(size=(M, D)), "W": scale * rng.normal(size=(D, K))}

    return draw


fasttext_gradients = lab.exercise(
    "fasttext_gradients",
    main={"three classes": labelled(5, 6, 2, 3), "four classes": labelled(6, 7, 3, 4)},
    edge={
        "a class is missing": labelled(3, 5, 2, 4, present=2),
        "scores in the thousands": labelled(4, 5, 2, 3, scale=9000),
    },
    hints=[
        "Go forwards and keep what you find: shares, mean vectors, probabilities. Then go "
        "backwards through the same two products.",
        r"With $G = (P - Y)/N$, the gradients are $\bar X^\top G W^\top$ for $E$ and "
        r"$H^\top G$ for $W$.",
        "Subtract each row's largest score before `np.exp`. `np.eye(K)[y]` is $Y$, where "
        "`K = W.shape[1]`.",
    ],
    explanation="""
        Row n of `G @ W.T` says how passage n's mean vector should move, and `shares.T` hands that
        to each of its words, in proportion to their share. A word that is absent from the batch
        gets zero, so the real fastText touches only a few rows of $E$ in each step, and that
        is where its speed comes from.
    """,
)


def backward(X, y, E, W, softmax):
    G = (softmax(X @ E @ W) - np.eye(W.shape[1])[y]) / len(y)
    return X.T @ G @ W.T, (X @ E).T @ G


def safe_softmax(scores):
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


@fasttext_gradients.mistake("""You add up the word vectors. fastText averages them: divide each
    row of `X` by its sum.""")
def not_averaged(X, y, E, W):
    return backward(X, y, E, W, safe_softmax)


@fasttext_gradients.mistake("""You sum over the passages, which is right under another convention.
    Our loss is a mean: divide by N.""")
def summed_passages(X, y, E, W):
    return tuple(len(y) * part for part in lab.reference.fasttext_gradients(X, y, E, W))


@fasttext_gradients.mistake("""The gradient for `E` goes back through the raw counts. The forward
    pass used the counts divided by their row sums, and the backward pass must too.""")
def counts_backwards(X, y, E, W):
    shares = X / X.sum(axis=1, keepdims=True)
    G = (safe_softmax(shares @ E @ W) - np.eye(W.shape[1])[y]) / len(y)
    return X.T @ G @ W.T, (shares @ E).T @ G


@fasttext_gradients.also_right
def word_by_word(X, y, E, W):
    dE, dW = np.zeros_like(E), np.zeros_like(W)
    for row, label in zip(X, y):
        used = np.repeat(np.arange(len(row)), row)
        h = E[used].mean(axis=0)
        g = safe_softmax(h @ W)
        g[label] -= 1
        dW += np.outer(h, g)
        np.add.at(dE, used, W @ g / len(used))
    return dE / len(y), dW / len(y)
