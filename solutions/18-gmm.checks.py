"""Checks for Gaussian mixtures."""

import numpy as np

from autograde.checking import Checks, Reject

lab = Checks()


def covariance(rng, D):
    root = rng.normal(size=(D, D))
    return root @ root.T / D + 0.5 * np.eye(D)


def gaussian(N, D, far=0):
    def draw(rng):
        X = rng.normal(size=(N, D))
        X[0] += far
        return {"X": X, "mean": rng.normal(size=D), "cov": covariance(rng, D)}

    return draw


def mixture(N, D, K, far=0):
    def draw(rng):
        return {
            "X": gaussian(N, D, far)(rng)["X"],
            "weights": rng.dirichlet(np.full(K, 5)),
            "means": rng.normal(0, 0.6, (K, D)),
            "covs": np.array([covariance(rng, D) for _ in range(K)]),
        }

    return draw


MIXTURES = {"three components": mixture(7, 2, 3), "four dimensions": mixture(5, 4, 2)}
EXTREMES = {"a far sample": mixture(4, 2, 3, far=150), "one component": mixture(4, 3, 1)}

# ---------------------------------------------------------------------------------------------

density = lab.exercise(
    "gaussian_log_density",
    main={"in the plane": gaussian(5, 2), "four dimensions": gaussian(6, 4)},
    edge={
        "a far sample": gaussian(4, 3, far=150),
        "one dimension": gaussian(4, 1),
        "one sample": gaussian(1, 3),
    },
    hints=[
        "Only the first term differs between the samples. It is one dot product for each row.",
        r"With $d_n = x_n - \mu$, solve $\Sigma u_n = d_n$; the first term is $d_n^\top u_n$.",
        "`np.linalg.solve(cov, centred.T).T` holds every $u_n$. Multiply entry by entry and sum "
        "along `axis=1`. `np.linalg.slogdet` returns a sign and the log-determinant.",
    ],
    explanation="""
        Multiplying entry by entry and summing the rows gives the N dot products that we need;
        a matrix product would compute N² and keep the diagonal. `slogdet` adds logarithms, so
        it works where the determinant itself would underflow, as with 200 variances of 0.01.
    """,
)


@density.mistake("""You take the logarithm of the finished density, which has already rounded to
    0 for a far sample. Never call `np.exp` here.""")
def through_the_density(X, mean, cov):
    return np.log(np.exp(lab.reference.gaussian_log_density(X, mean, cov)))


@density.mistake("Your constant is log 2π. There is one for each of the D dimensions.")
def one_dimensional_constant(X, mean, cov):
    return (
        lab.reference.gaussian_log_density(X, mean, cov) + (len(mean) - 1) * np.log(2 * np.pi) / 2
    )


@density.mistake("The log-determinant is missing. Without it a wider Gaussian is always better.")
def no_determinant(X, mean, cov):
    return lab.reference.gaussian_log_density(X, mean, cov) + np.log(np.linalg.det(cov)) / 2


@density.also_right
def whitened(X, mean, cov):
    root = np.linalg.cholesky(cov)
    z = (X - mean) @ np.linalg.inv(root).T
    return np.sum(-(z**2) / 2 - np.log(np.sqrt(2 * np.pi) * np.diag(root)), axis=1)


# ---------------------------------------------------------------------------------------------

log_joint = lab.exercise(
    "log_joint",
    main=MIXTURES,
    edge=EXTREMES,
    hints=[
        "Each component fills one column of the table.",
        r"Column $k$ is $\log \pi_k$ plus the log-density under $\mu_k$ and $\Sigma_k$.",
        "Loop over `zip(means, covs)`, and join the results with `np.column_stack`.",
    ],
    explanation="""
        The loop is over the few components, and each call handles all N samples. The `(K,)`
        log-weights broadcast along the rows. A product of probabilities has become a sum, so
        nothing here can underflow.
    """,
)


@log_joint.mistake("You leave out the weights. Add log πₖ to column k.")
def unweighted(X, weights, means, covs):
    return lab.reference.log_joint(X, np.ones(len(weights)), means, covs)


@log_joint.mistake("""You multiply the log-density by the weight. The weight multiplies the
    density, so its logarithm is added.""")
def weight_times_log(X, weights, means, covs):
    return weights * unweighted(X, weights, means, covs)


@log_joint.also_right
def entry_by_entry(X, weights, means, covs):
    parts = list(zip(weights, means, covs))
    return [[np.log(w) + whitened(x[None], m, c)[0] for w, m, c in parts] for x in X]


# ---------------------------------------------------------------------------------------------

likelihood = lab.exercise(
    "gmm_log_likelihood",
    main=MIXTURES,
    edge=EXTREMES,
    hints=[
        "Reduce each row of your `log_joint` to one number, log p(x), and add those up.",
        r"With $m_n = \max_k a_{nk}$, row $n$ gives $m_n + \log \sum_k e^{a_{nk} - m_n}$.",
        "Use `max(axis=1, keepdims=True)`, or let `np.logaddexp.reduce(..., axis=1)` do it all.",
    ],
    explanation="""
        Components are alternatives, so their probabilities add. Samples are independent, so
        their logarithms add. `np.logaddexp.reduce` does the first sum without leaving
        logarithms. The result can be positive, since a density may exceed 1.
    """,
)


@likelihood.mistake("""You return the mean over the samples, which is right under another
    convention (scikit-learn's `score`). We want the sum.""")
def per_sample(X, weights, means, covs):
    return lab.reference.gmm_log_likelihood(X, weights, means, covs) / len(X)


@likelihood.mistake("""For a far sample every exponential rounds to 0, and log 0 is −∞. Take
    each row's largest entry out first.""")
def underflows(X, weights, means, covs):
    return np.log(np.exp(lab.reference.log_joint(X, weights, means, covs)).sum(axis=1)).sum()


@likelihood.mistake("You add the logarithms of the components. That sum belongs inside the log.")
def sum_of_logs(X, weights, means, covs):
    return lab.reference.log_joint(X, weights, means, covs).sum()


@likelihood.also_right
def shifted(X, weights, means, covs):
    rows = lab.reference.log_joint(X, weights, means, covs)
    return sum(row.max() + np.log(np.exp(row - row.max()).sum()) for row in rows)


# ---------------------------------------------------------------------------------------------

e_step = lab.exercise(
    "e_step",
    main=MIXTURES,
    edge=EXTREMES,
    hints=[
        "Turn each row of your `log_joint` into probabilities. Subtracting a constant from a "
        "row does not change them.",
        r"$r_{nk} = \exp(a_{nk} - \log p(x_n))$.",
        "`np.logaddexp.reduce(joint, axis=1)[:, None]` is a column that broadcasts over the rows.",
    ],
    explanation="""
        This is the softmax of each row. Dividing is subtracting in logarithms, and after that
        the largest entry of a row is at least 1/K. A far sample usually goes wholly to one
        component: responsibilities compare explanations, and do not say that any is good.
    """,
)


@e_step.mistake("For a far sample you divide 0 by 0. Subtract in logarithms, before `np.exp`.")
def zero_over_zero(X, weights, means, covs):
    joint = np.exp(lab.reference.log_joint(X, weights, means, covs))
    return joint / joint.sum(axis=1, keepdims=True)


@e_step.mistake("You leave out the weights. A common component is a likelier explanation.")
def equal_priors(X, weights, means, covs):
    return lab.reference.e_step(X, np.ones(len(weights)), means, covs)


@e_step.mistake("Your columns add up to 1. Normalise each row, over the components.")
def over_samples(X, weights, means, covs):
    joint = lab.reference.log_joint(X, weights, means, covs)
    return np.exp(joint - np.logaddexp.reduce(joint, axis=0))


@e_step.also_right
def from_the_odds(X, weights, means, covs):
    joint = lab.reference.log_joint(X, weights, means, covs)
    odds = np.exp(joint - joint.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


# ---------------------------------------------------------------------------------------------


def beliefs(rng, N, K, certain):
    q = rng.dirichlet(np.full(K, 2), N)
    q[:certain] = np.eye(K)[np.arange(certain) % K]
    return q


def believed(N, D, K, certain=0):
    return lambda rng: mixture(N, D, K)(rng) | {"q": beliefs(rng, N, K, certain)}


lower_bound = lab.exercise(
    "lower_bound",
    main={"three components": believed(7, 2, 3), "four dimensions": believed(5, 4, 2)},
    edge={"zeros in q": believed(5, 2, 3, certain=3)},
    hints=[
        "There is one term for each entry of the table. Those with q = 0 contribute nothing.",
        r"Add $q_{nk}(a_{nk} - \log q_{nk})$ over the entries with $q_{nk} > 0$.",
        "The mask `q > 0` picks the same entries from `q` and from your `log_joint`.",
    ],
    explanation="""
        The bound is the expected log joint plus the entropy of q. The entropy does not involve
        the parameters, so the M-step ignores it, but the bound would not touch without it. The
        gap to the log-likelihood is the KL divergence from q to the responsibilities.
    """,
)


@lower_bound.mistake("""This is the expected log joint, which many books call Q. The bound also
    has the term −q log q.""")
def no_entropy(X, q, weights, means, covs):
    return np.sum(q * lab.reference.log_joint(X, weights, means, covs))


@lower_bound.mistake("In NumPy, 0 times log 0 is NaN. Leave out the entries where `q` is 0.")
def log_of_zero(X, q, weights, means, covs):
    return no_entropy(X, q, weights, means, covs) - np.sum(q * np.log(q))


@lower_bound.also_right
def likelihood_less_divergence(X, q, weights, means, covs):
    ratio = np.where(q > 0, q / from_the_odds(X, weights, means, covs), 1)
    return shifted(X, weights, means, covs) - np.sum(q * np.log(ratio))


# ---------------------------------------------------------------------------------------------


def shared_out(N, D, K, certain=0):
    return lambda rng: {"X": rng.normal(1, 2, (N, D)), "resp": beliefs(rng, N, K, certain)}


CANCELS = "The weighted deviations add up to 0, so a shift of the other factor cancels."

m_step = lab.exercise(
    "m_step",
    equivalent={
        "covs = [share * (X + mean).T @ (X - mean) for share, mean in zip(shares, means)]": CANCELS,
        "covs = [share * (X - mean).T @ (X + mean) for share, mean in zip(shares, means)]": CANCELS,
        "covs = [share * (X - mean).T @ X for share, mean in zip(shares, means)]": CANCELS,
        "covs = [share * X.T @ (X - mean) for share, mean in zip(shares, means)]": CANCELS,
    },
    main={"three components": shared_out(8, 2, 3), "four dimensions": shared_out(7, 4, 2)},
    edge={"hard labels": shared_out(7, 3, 2, certain=7), "one dimension": shared_out(5, 1, 2)},
    hints=[
        "Each component is one Gaussian, fitted to all the samples with its column of `resp` as "
        "their weights.",
        r"With the rows $x_n - \mu_k$ in $C$, "
        r"$\Sigma_k = C^\top \operatorname{diag}(r_k) C / N_k$.",
        "`resp.sum(axis=0)` gives the sizes, and `(r * C.T) @ C` needs no diagonal matrix.",
    ],
    explanation="""
        Dividing each column by its sum turns both formulas into weighted averages. With
        responsibilities of 0 and 1 they are the plain mean and covariance of each cluster,
        which is a common way to start EM from k-means.
    """,
)


@m_step.mistake("You divide the covariances by N. Each has its own soft size Nₖ.")
def over_all_samples(X, resp):
    weights, means, covs = lab.reference.m_step(X, resp)
    return weights, means, covs * weights[:, None, None]


@m_step.mistake("Your weights are the sizes Nₖ. Divide by N, so that they add up to 1.")
def sizes_for_weights(X, resp):
    return resp.sum(axis=0), *lab.reference.m_step(X, resp)[1:]


@m_step.mistake("""Your covariances are the unbiased ones, right under another convention.
    Maximum likelihood divides by Nₖ: give `np.cov` the option `bias=True`.""")
def unbiased(X, resp):
    covs = np.array([np.atleast_2d(np.cov(X.T, aweights=r)) for r in resp.T])
    return *lab.reference.m_step(X, resp)[:2], covs


@m_step.also_right
def from_moments(X, resp):
    means = [np.average(X, axis=0, weights=r) for r in resp.T]
    seconds = np.einsum("nk,ni,nj->kij", resp / resp.sum(axis=0), X, X)
    return resp.mean(axis=0), means, [s - np.outer(m, m) for s, m in zip(seconds, means)]


# ---------------------------------------------------------------------------------------------


def run(N, D, K, n_steps):
    def draw(rng):
        case = mixture(N, D, K)(rng) | {"n_steps": n_steps}
        if np.linalg.eigvalsh(lab.reference.em(**case)[2]).min() < 0.02:
            raise Reject
        return case

    return draw


em = lab.exercise(
    "em",
    main={"one round": run(12, 2, 3, 1), "four rounds": run(20, 3, 2, 4)},
    edge={"no rounds": run(5, 3, 2, 0)},
    hints=[
        "Record the log-likelihood once before the loop, and again after each M-step.",
        r"A round is $r \leftarrow E(X, \theta)$, then $\theta \leftarrow M(X, r)$.",
        "`weights, means, covs = m_step(X, e_step(X, weights, means, covs))` is one round.",
    ],
    explanation="""
        There is no step size, because each step solves its own problem exactly. Recording after
        the M-step makes the last entry belong to the mixture that is returned. A library would
        save half the work by reading the log-likelihood off the next E-step.
    """,
)


@em.mistake("Your history lacks the log-likelihood of the start. It has `n_steps` + 1 entries.")
def no_first_entry(X, weights, means, covs, n_steps):
    *fit, history = lab.reference.em(X, weights, means, covs, n_steps)
    return *fit, history[1:]


@em.mistake("Your history lacks the log-likelihood after the last M-step.")
def no_last_entry(X, weights, means, covs, n_steps):
    *fit, history = lab.reference.em(X, weights, means, covs, n_steps)
    return *fit, history[:-1]


@em.also_right
def whole_path(X, weights, means, covs, n_steps):
    path = [(weights, means, covs)]
    while len(path) <= n_steps:
        path.append(from_moments(X, from_the_odds(X, *path[-1])))
    return *path[-1], [shifted(X, *fit) for fit in path]


# ---------------------------------------------------------------------------------------------


def spectrum(*variances):
    def draw(rng):
        U, _ = np.linalg.qr(rng.normal(size=(len(variances),) * 2))
        return {"cov": U @ np.diag(variances) @ U.T, "floor": rng.uniform(0.2, 0.4)}

    return draw


floor_covariance = lab.exercise(
    "floor_covariance",
    main={"one thin direction": spectrum(0.05, 1.3, 3), "two of four": spectrum(0.01, 0.1, 2, 4)},
    edge={"collapsed to a point": spectrum(0, 0), "wide enough already": spectrum(0.7, 2)},
    hints=[
        "Take the matrix apart into directions and variances, change the variances, and put it "
        "together again.",
        r"$U \operatorname{diag}(\max(v, \varepsilon))\, U^\top$.",
        "`np.linalg.eigh` returns `v` and `U`, and `np.maximum` works entry by entry.",
    ],
    explanation="""
        A component can also collapse onto a tilted line, where both diagonal entries look
        healthy, so the floor must act on the eigenvalues. A matrix that is wide enough comes
        back as it was. One floor serves all directions, so the features need comparable units.
    """,
)


@floor_covariance.mistake("""You add the floor to every variance, which is right under another
    convention (scikit-learn's `reg_covar`). We raise only those below it.""")
def added(cov, floor):
    return cov + floor * np.eye(len(cov))


@floor_covariance.mistake("You put the floor under the entries. It belongs under the eigenvalues.")
def entrywise(cov, floor):
    return np.maximum(cov, floor)


@floor_covariance.also_right
def topped_up(cov, floor):
    U, variances, _ = np.linalg.svd(cov)
    return cov + sum(max(floor - v, 0) * np.outer(u, u) for v, u in zip(variances, U.T))


# ---------------------------------------------------------------------------------------------


def lines(N, D, K):
    return lambda rng: {
        "X": np.column_stack([np.ones(N), rng.normal(size=(N, D - 1))]),
        "y": rng.normal(size=N),
        "weights": rng.dirichlet(np.full(K, 5)),
        "W": rng.normal(0, 0.5, (K, D)),
        "variances": rng.uniform(1.2, 3, K),
    }


regression = lab.exercise(
    "regression_em_step",
    main={"three lines": lines(10, 2, 3), "four columns": lines(12, 4, 2)},
    edge={"one line": lines(6, 3, 1)},
    hints=[
        "Build the (N, K) table of residuals. From there the E-step is as before, and the M-step "
        "is one weighted least-squares fit for each column.",
        r"Solve $(X^\top R_k X) w_k = X^\top R_k y$, then find the residuals again for $v_k$.",
        "The residuals are `y[:, None] - X @ W.T`, and `X.T * r` is $X^\\top R_k$.",
    ],
    explanation="""
        The E-step needs only the log-probability of each sample under each component, and the
        M-step only a fit that accepts weights. With one line all responsibilities are 1 and this
        is least squares. A line through D samples can collapse just as a Gaussian can.
    """,
)


def step_with(row_scale, stale=False):
    def step(X, y, weights, W, variances):
        old = y - W @ X.T
        joint = np.exp(-(old.T**2) / (2 * variances)) * weights / np.sqrt(2 * np.pi * variances)
        resp = joint.T / joint.sum(axis=1)
        new = np.array([np.linalg.lstsq(X * s[:, None], y * s)[0] for s in row_scale(resp)])
        spread = np.sum(resp * (old if stale else y - new @ X.T) ** 2, axis=1) / resp.sum(axis=1)
        return resp.mean(axis=1), new, spread, np.log(joint.sum(axis=1)).sum()

    return step


@regression.mistake("Your variances use the residuals of the old lines. Find them again.")
def old_residuals(X, y, weights, W, variances):
    return step_with(np.sqrt, stale=True)(X, y, weights, W, variances)


@regression.mistake("""Scaling the rows of X and y by r weights the squared errors by r². Scale
    them by √r.""")
def weighted_twice(X, y, weights, W, variances):
    return step_with(lambda resp: resp)(X, y, weights, W, variances)


@regression.also_right
def scaled_rows(X, y, weights, W, variances):
    return step_with(np.sqrt)(X, y, weights, W, variances)
