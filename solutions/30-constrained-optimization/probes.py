"""Callables for this lab's checks, and the judge of linear programs."""

import numpy as np

KEYS = ("c", "A_ub", "b_ub", "A_eq", "b_eq", "bounds")
MAX_VARIABLES = 2000
TOLERANCE = 1e-6


def wavy_gradient(w, centre):
    return 2 * (w - centre) + np.sin(np.sum(w))


def into_box(w, size):
    return np.clip(w, -size, size)


def dense_program(answer, **inputs):
    """`linprog` takes sparse matrices too, but only plain arrays reach the judge."""
    program = answer(*inputs.values())
    if not isinstance(program, dict):
        return program
    return {key: v.toarray() if hasattr(v, "toarray") else v for key, v in program.items()}


def is_max_flow_program(got, expected, capacities, **_):
    def fault(x, shortfall):
        if np.any(x < -TOLERANCE):
            return "has a negative flow. The pipes are one-way"
        if np.any(x > capacities + TOLERANCE):
            return "exceeds the capacity of a pipe"
        if np.any(np.abs(expected["A_eq"] @ x) > TOLERANCE):
            return "gains or loses water at a node that is neither the source nor the sink"
        if shortfall > TOLERANCE:
            return f"is a flow, but its net value is {shortfall:.3g} below the maximum"
        return None

    return judge_program(got, expected, fault)


def is_cover_program(got, expected, covers, **_):
    def fault(x, excess):
        if np.any(x < -TOLERANCE):
            return "buys a negative amount of a set"
        if np.any(covers @ x < 1 - TOLERANCE):
            return "leaves an element less than fully covered"
        if excess > TOLERANCE:
            return f"covers everything, but costs {excess:.3g} more than it need"
        return None

    return judge_program(got, expected, fault)


def judge_program(got, expected, fault):
    """Judge a program by its optimal solutions, so that its form is the learner's choice."""
    if not isinstance(got, dict) or "c" not in got or not set(got) <= set(KEYS):
        return f"Return a dictionary with the key `c`, and any of {', '.join(KEYS[1:])}."
    size = len(expected["c"])
    if np.ndim(got["c"]) != 1 or not size <= len(got["c"]) <= MAX_VARIABLES:
        return f"`c` must be a vector with an entry for each variable: here, {size} of them."
    if got.keys() == expected.keys() and all(same(got[key], expected[key]) for key in got):
        return None
    try:
        found = solve(got)
    except (TypeError, ValueError) as error:
        return f"`linprog` refuses your program. {error}"
    if found.status != 0:
        return {
            2: "No point meets all of your constraints.",
            3: "Your objective can fall without end. Is a constraint missing, or a sign wrong?",
        }.get(found.status, f"`linprog` cannot solve your program. {found.message}")
    true_cost = np.pad(expected["c"], (0, len(found.x) - size))
    # The solver may have picked a right solution out of many, so ask for the worst one too.
    worst = solve(among_the_optimal(got, found.fun) | {"c": -true_cost})
    if worst.status == 3:
        return "Among your optimal solutions are some that are as bad as you like."
    best = solve(expected).fun
    for x in (found.x, worst.x) if worst.status == 0 else (found.x,):
        if trouble := fault(x[:size], true_cost @ x - best):
            return f"An optimal solution of your program {trouble}."
    return None


def same(got, expected):
    try:
        return np.array_equal(got, expected)
    except ValueError:
        return False


def solve(program):
    from scipy.optimize import linprog  # slow to import, and only the judge needs it

    return linprog(**program, options={"time_limit": 2})


def among_the_optimal(program, optimum):
    """The program with one more constraint, which holds its objective at the optimum."""
    rows, limits = [program["c"]], [optimum + 1e-10 * abs(optimum)]
    if program.get("A_ub") is not None:
        rows, limits = [*program["A_ub"], *rows], [*np.ravel(program["b_ub"]), *limits]
    return program | {"A_ub": rows, "b_ub": limits}
