"""Checks for matrix factorization."""

import numpy as np

from autograde.checking import Checks, Property, Reject

lab = Checks()


def entries(rng, n_users, n_items, N):
    user, item = np.divmod(rng.permutation(n_users * n_items)[:N], n_items)
    return {"user": user, "item": item}


def stars(rng, N):
    return rng.integers(1, 11, N) / 2


def prune(user, item, min_count, rounds):
    keep = np.ones(len(user), dtype=bool)
    for _ in range(rounds):
        counts = [(ids[:, None] == ids[keep]).sum(axis=1) for ids in (user, item)]
        keep = keep & (np.minimum(*counts) >= min_count)
    return keep


def cascade(n_users, n_items, N, min_count):
    """Ratings that still change in the third round, and of which some stay."""

    def draw(rng):
        for _ in range(200):
            case = entries(rng, n_users, n_items, N) | {"min_count": min_count}
            if 0 < prune(**case, rounds=12).sum() < prune(**case, rounds=2).sum():
                return case
        raise Reject

    return draw


filter_rare = lab.exercise(
    "filter_rare",
    main={"at least two": cascade(9, 12, 19, 2), "at least three": cascade(8, 11, 33, 3)},
    edge={
        "nothing stays": lambda rng: entries(rng, 4, 6, 9) | {"min_count": 5},
        "everything stays": lambda rng: entries(rng, 3, 4, 12) | {"min_count": 3},
    },
    hints=[
        "Keep a mask of the surviving ratings. In each round, count only the survivors.",
        "A rating is rare if its user's count or its film's count is below `min_count`. Stop "
        "when no survivor is rare.",
        "`np.bincount(user, weights=keep)` counts the survivors of each user, and indexing the "
        "result with `user` gives each rating its user's count.",
    ],
    explanation="""
        Counts only fall, so a rating that is dropped could never have stayed, and the order of
        dropping does not matter. Every round but the last drops something, so the loop ends.
        Seen as a graph of users and films, what remains is called its k-core.
    """,
)


@filter_rare.mistake("""You filter once. That takes ratings from users and films that had just
    enough, so count again and repeat until nothing changes.""")
def one_round(user, item, min_count):
    return prune(user, item, min_count, 1)


@filter_rare.mistake("You demand more than `min_count` ratings. Exactly `min_count` is enough.")
def strictly_more(user, item, min_count):
    return lab.reference.filter_rare(user, item, min_count + 1)


@filter_rare.mistake("You mark the ratings to drop. Return true for those that stay.")
def marks_the_rare(user, item, min_count):
    return ~lab.reference.filter_rare(user, item, min_count)


@filter_rare.also_right
def one_rating_at_a_time(user, item, min_count):
    left = list(range(len(user)))

    def is_rare(n):
        return min(np.sum(user[left] == user[n]), np.sum(item[left] == item[n])) < min_count

    while (rare := next(filter(is_rare, left), None)) is not None:
        left.remove(rare)
    return [n in left for n in range(len(user))]


# ---------------------------------------------------------------------------------------------


def viewers(counts, one_in):
    def draw(rng):
        user = np.repeat(rng.permutation(6)[: len(counts)], counts)
        return {"user": rng.permutation(user), "one_in": one_in, "rng": rng}

    return draw


hide_ratings = lab.exercise(
    "hide_ratings",
    main={"one in three": viewers([3, 9], 3), "one in two, rounded down": viewers([7, 4, 3], 2)},
    edge={"too few to hide any": viewers([2, 6], 3)},
    driver="many_splits",
    compare=Property("is_fair_split", same_form=False),
    hints=[
        "Start with nothing hidden, and deal with one user at a time.",
        "Find the positions of the user's n ratings, and draw `n // one_in` different ones.",
        "`np.flatnonzero(user == u)` gives the positions, and `rng.choice` draws from them. Pass "
        "`replace=False`.",
    ],
    explanation="""
        Drawing within each user is a stratified split. Rounding down leaves everyone something
        to learn from, which a coin toss for each rating would not promise. Films have no such
        guarantee, so the later functions must cope with one that has no ratings.
    """,
)


def hiding(choose):
    def hide(user, one_in, rng):
        hidden = np.zeros(len(user), dtype=bool)
        for u in np.unique(user):
            own = np.flatnonzero(user == u)
            hidden[choose(own, len(own) // one_in, rng)] = True
        return hidden

    return hide


@hide_ratings.mistake("""You hide each user's first ratings. Their order in the file may mean
    something, so choose at random with `rng`.""")
def first_ones(user, one_in, rng):
    return hiding(lambda own, count, rng: own[:count])(user, one_in, rng)


@hide_ratings.mistake("""You draw with replacement, so a rating can come up twice and too few are
    hidden. Pass `replace=False`.""")
def with_replacement(user, one_in, rng):
    return hiding(lambda own, count, rng: rng.choice(own, count))(user, one_in, rng)


@hide_ratings.also_right
def lottery(user, one_in, rng):
    tickets, same = rng.random(len(user)), user[:, None] == user
    return (same & (tickets < tickets[:, None])).sum(axis=1) < same.sum(axis=1) // one_in


# ---------------------------------------------------------------------------------------------


def rated_groups(N, present, n_groups):
    def draw(rng):
        group = rng.permutation(np.append(present, rng.choice(present, N - len(present))))
        return {"group": group, "rating": stars(rng, N), "n_groups": n_groups}

    return draw


group_means = lab.exercise(
    "group_means",
    main={"three groups": rated_groups(10, range(3), 3), "five": rated_groups(13, range(5), 5)},
    edge={
        "an empty group": rated_groups(8, [0, 2, 3], 4),
        "the last groups are empty": rated_groups(7, [0, 1], 4),
        "one rating in each": rated_groups(3, range(3), 3),
    },
    hints=[
        "A mean is a total divided by a count. Find both for every group.",
        "Where the count is 0, do not divide: use the mean of all the ratings.",
        "`np.bincount(group, minlength=n_groups)` counts, and with `weights=rating` it adds up.",
    ],
    explanation="""
        The mean is the constant with the least squared error, so these are the best predictions
        that depend on the group alone. `bincount` reads the ratings once, where a mask for each
        group reads them `n_groups` times. Without `minlength`, empty groups at the end would be
        missing from the result.
    """,
)


def means_with(fallback, group, rating, n_groups):
    return [rating[group == g].mean() if g in group else fallback for g in range(n_groups)]


@group_means.mistake("""A group without ratings gets 0, which is below the lowest possible rating.
    Give it the mean of all the ratings.""")
def zero_when_empty(group, rating, n_groups):
    return means_with(0.0, group, rating, n_groups)


@group_means.mistake("""A group without ratings gets 0 / 0, which is NaN. Give it the mean of all
    the ratings.""")
def nan_when_empty(group, rating, n_groups):
    return means_with(np.nan, group, rating, n_groups)


@group_means.also_right
def mask_by_mask(group, rating, n_groups):
    return means_with(rating.mean(), group, rating, n_groups)


# ---------------------------------------------------------------------------------------------


def factors(n_users, n_items, K, N):
    return lambda rng: (
        entries(rng, n_users, n_items, N)
        | {
            "rating": stars(rng, N),
            "U": rng.normal(size=(n_users, K)),
            "V": rng.normal(size=(n_items, K)),
            "lam": rng.uniform(0.1, 0.4),
        }
    )


factor_loss = lab.exercise(
    "factor_loss",
    main={"two features": factors(4, 6, 2, 9), "three features": factors(7, 5, 3, 11)},
    edge={"one rating": factors(3, 4, 2, 1), "one feature": factors(3, 5, 1, 7)},
    hints=[
        "Fetch the two vectors of every rating, as two arrays of N rows. All else is row by row.",
        r"Average $e_n^2 + \lambda(\lVert u\rVert^2 + \lVert v\rVert^2)$ over the ratings, and "
        "halve the result.",
        "`U[user]` and `V[item]` are `(N, K)`. Multiply them entry by entry and sum with `axis=1` "
        "for the N predictions.",
    ],
    explanation="""
        Indexing repeats a user's row once for each of their ratings. That gives the predictions
        in NK operations, and also weights the penalty as the formula asks. The blanks never
        enter, so they need no mask.
    """,
)


def residuals(user, item, rating, U, V):
    return rating - (U @ V.T)[user, item]


@factor_loss.mistake("""You penalise each row of U and V once, which is right under another
    convention. Here the penalty is inside the mean: use the two vectors of each rating.""")
def each_row_once(user, item, rating, U, V, lam):
    penalty = lam * (np.sum(U**2) + np.sum(V**2))
    return (np.mean(residuals(user, item, rating, U, V) ** 2) + penalty) / 2


@factor_loss.mistake("""You sum over the ratings, which is right under another convention. Our
    losses are means: divide by N.""")
def summed(user, item, rating, U, V, lam):
    return len(rating) * lab.reference.factor_loss(user, item, rating, U, V, lam)


@factor_loss.mistake("""Your penalty has λ in place of λ / 2, which is right under another
    convention. Here both terms are halved.""")
def whole_penalty(user, item, rating, U, V, lam):
    return lab.reference.factor_loss(user, item, rating, U, V, 2 * lam)


@factor_loss.also_right
def weighted_by_counts(user, item, rating, U, V, lam):
    penalty = sum(np.sum(user == a) * (u @ u) for a, u in enumerate(U))
    penalty += sum(np.sum(item == i) * (v @ v) for i, v in enumerate(V))
    errors = residuals(user, item, rating, U, V)
    return (errors @ errors + lam * penalty) / (2 * len(rating))


# ---------------------------------------------------------------------------------------------


def one_rating(K):
    return lambda rng: {
        "u": rng.normal(size=K),
        "v": rng.normal(size=K),
        "r": float(stars(rng, 1)[0]),
        "step_size": rng.uniform(0.03, 0.2),
        "lam": rng.uniform(0.1, 0.4),
    }


sgd_step = lab.exercise(
    "sgd_step",
    main={"three features": one_rating(3), "five features": one_rating(5)},
    edge={"one feature": one_rating(1)},
    hints=[
        "Find the error once. Both updates use it, and each uses the other's old vector.",
        r"$u \leftarrow u + \gamma\,(e\,v - \lambda u)$, and the same with $u$ and $v$ swapped.",
        "`u @ v` is the prediction. Build two new arrays: `u += ...` would change the caller's.",
    ],
    explanation="""
        Returning both in one expression guarantees that each sees the other's old value. The
        step shrinks a vector by the factor 1 − γλ and adds a little of its partner. Had we
        penalised all of U and V in every term, each step would have to shrink every row.
    """,
)


@sgd_step.mistake("""You update `v` with the new `u`. That is a workable method, but not a gradient
    step: take both gradients before you change either vector.""")
def one_after_the_other(u, v, r, step_size, lam):
    error = r - u @ v
    u = u + step_size * (error * v - lam * u)
    return u, v + step_size * (error * u - lam * v)


@sgd_step.mistake("""Your penalty makes the vectors grow. Its gradient is +λu, and the step
    subtracts the gradient.""")
def growing(u, v, r, step_size, lam):
    return lab.reference.sgd_step(u, v, r, step_size, -lam)


@sgd_step.mistake("""Your gradients are twice ours, which is right under another convention. The
    halves in this loss cancel the 2 of the squares.""")
def doubled(u, v, r, step_size, lam):
    return lab.reference.sgd_step(u, v, r, 2 * step_size, lam)


@sgd_step.also_right
def as_one_linear_map(u, v, r, step_size, lam):
    shrink, pull = 1 - step_size * lam, step_size * (r - np.sum(u * v))
    return tuple(np.array([[shrink, pull], [pull, shrink]]) @ [u, v])


# ---------------------------------------------------------------------------------------------


def histories(counts, n_items, K):
    return lambda rng: {
        "groups": [(rng.permutation(n_items)[:n], stars(rng, n)) for n in counts],
        "V": rng.normal(size=(n_items, K)),
        "lam": rng.uniform(0.1, 0.4),
    }


als_update = lab.exercise(
    "als_update",
    main={"three users": histories([4, 6, 5], 7, 2), "four users": histories([5, 7, 4, 6], 9, 3)},
    edge={
        "fewer ratings than features": histories([1, 2], 6, 4),
        "a user with no ratings": histories([3, 0, 4], 5, 2),
    },
    hints=[
        "Loop over the users. Each is a small ridge regression on the films that they rated.",
        r"Solve $(A^\top A + n\lambda I)\,u = A^\top r$, where $n$ is this user's number of "
        "ratings. With $n = 0$ the matrix is zero, so skip that user.",
        "`V[rated]` is $A$, `np.eye(K)` is $I$, and `np.linalg.solve` does the rest.",
    ],
    explanation="""
        Every user has rated different films, so every user has a different K × K matrix, and a
        loop is natural. The penalty makes that matrix invertible even with fewer ratings than
        features. No user's result depends on another's, which is why ALS is easy to spread over
        many machines.
    """,
)


def solving(matrix):
    def update(groups, V, lam):
        return [
            np.linalg.pinv(matrix(V[rated], V, lam * np.eye(V.shape[1]))) @ (r @ V[rated])
            for rated, r in groups
        ]

    return update


@als_update.mistake("""You add λI, which is right under another convention. Our penalty is paid
    once for each rating, so it is nλI for a user with n ratings.""")
def plain_penalty(groups, V, lam):
    return solving(lambda A, V, penalty: A.T @ A + penalty)(groups, V, lam)


@als_update.mistake("""You use VᵀV, over all the films, which treats every unseen film as rated 0.
    Use only the rows that this user rated.""")
def blanks_as_zeros(groups, V, lam):
    return solving(lambda A, V, penalty: V.T @ V + len(A) * penalty)(groups, V, lam)


@als_update.also_right
def extra_rows(groups, V, lam):
    K = V.shape[1]
    return [
        np.linalg.lstsq(
            np.vstack([V[rated], np.sqrt(len(r) * lam) * np.eye(K)]), np.append(r, np.zeros(K))
        )[0]
        for rated, r in groups
    ]


# ---------------------------------------------------------------------------------------------


def catalogue(n_items, K, n_seen, n):
    def draw(rng):
        u, V = rng.normal(size=K), rng.normal(size=(n_items, K))
        # People have usually seen a film that suits them, so the best one is among the seen.
        best, *others = np.argsort(-V @ u)
        seen = np.array([best, *rng.permutation(others)])[:n_seen]
        return {"u": u, "V": V, "seen": seen, "n": n}

    return draw


recommend = lab.exercise(
    "recommend",
    main={"four of twelve": catalogue(12, 3, 5, 4), "three of nine": catalogue(9, 2, 4, 3)},
    edge={"nothing seen": catalogue(6, 2, 0, 3), "too few remain": catalogue(7, 3, 5, 4)},
    hints=[
        "Rank all the films, strike out the seen ones, and only then cut the list.",
        "The predictions for all films are $Vu$. You want film numbers, in decreasing order of it.",
        "`np.argsort` sorts upwards, so negate the predictions. `np.isin(ranking, seen)` marks "
        "the films to strike out.",
    ],
    explanation="""
        Filtering the ranking keeps the films' own numbers, which deleting rows of V would shift.
        Setting the seen films' predictions to −∞ works too, until fewer than n others remain and
        they come back at the end of the list.
    """,
)


@recommend.mistake("You recommend films that are in `seen`. Leave them out.")
def repeats(u, V, seen, n):
    return np.argsort(-V @ u)[:n]


@recommend.mistake("""You recommend the worst films. `np.argsort` puts the smallest first, so
    negate the predictions.""")
def worst_first(u, V, seen, n):
    return lab.reference.recommend(-u, V, seen, n)


@recommend.mistake("""You push the seen films to the end, but they come back when fewer than `n`
    others remain. Remove them from the list.""")
def demoted(u, V, seen, n):
    predictions = V @ u
    predictions[seen] = -np.inf
    return np.argsort(-predictions)[:n]


@recommend.mistake("""You cut the list to `n` before removing the seen films, which leaves it too
    short. Remove them first.""")
def cut_first(u, V, seen, n):
    return [i for i in np.argsort(-V @ u)[:n] if i not in seen]


@recommend.also_right
def sorted_candidates(u, V, seen, n):
    return sorted(set(range(len(V))) - set(seen), key=lambda i: V[i] @ u, reverse=True)[:n]
