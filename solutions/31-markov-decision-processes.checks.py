"""Checks for Markov decision processes."""

import itertools

import numpy as np

from autograde.checking import Checks, Close, Probe, Property, Reject

lab = Checks()


def process(rng, S, A):
    return {
        "P": rng.dirichlet(np.full(S, 0.4), (S, A)),
        "R": rng.normal(size=(S, A)),
        "discount": rng.uniform(0.7, 0.95),
    }


def changed(draw, **settings):
    return lambda rng: draw(rng) | settings


# ---------------------------------------------------------------------------------------------


def trip(T):
    return lambda rng: {"rewards": rng.normal(size=T), "discount": rng.uniform(0.6, 0.95)}


discounted_return = lab.exercise(
    "discounted_return",
    main={"three moves": trip(3), "eight moves": trip(8)},
    edge={"no moves": trip(0), "a discount of 0": changed(trip(4), discount=0.0)},
    hints=[
        "Each reward has a weight that depends only on how late it comes. The first counts in "
        "full.",
        r"$G = \sum_k \gamma^k r_k$, with $k$ from 0.",
        "`discount ** np.arange(len(rewards))` gives the weights, and `@` the weighted sum.",
    ],
    explanation="""
        The return is a dot product with the powers of γ. An empty product is 0 and `0.0 ** 0`
        is 1, so neither edge needs code. You can also walk backwards through the trip with
        `G = r + discount * G`, which is the Bellman equation for a single trip.
    """,
)


@discounted_return.mistake("""You discount the first reward too, which is right under another
    convention. Here it counts in full: the powers start at 0.""")
def from_one(rewards, discount):
    return discount * lab.reference.discounted_return(rewards, discount)


@discounted_return.mistake("""Your last reward counts most. `G = r + discount * G` has to run
    from the end of the trip to its beginning.""")
def forwards(rewards, discount):
    return lab.reference.discounted_return(rewards[::-1], discount)


@discounted_return.also_right
def backwards(rewards, discount):
    G = 0
    for reward in reversed(rewards):
        G = reward + discount * G
    return G


# ---------------------------------------------------------------------------------------------


def with_policy(S, A, name="policy"):
    return lambda rng: process(rng, S, A) | {name: rng.permutation(np.arange(S) % A)}


evaluate_policy = lab.exercise(
    "evaluate_policy",
    main={"five states": with_policy(5, 3), "more actions than states": with_policy(3, 4)},
    edge={
        "a discount of 0.999": changed(with_policy(4, 2), discount=0.999),
        "one state": with_policy(1, 2),
    },
    hints=[
        "The policy picks one row of probabilities and one reward for each state. With those, "
        "the actions are gone and a linear system is left.",
        r"Move the unknowns to one side: $(I - \gamma P_\pi)\, V = r_\pi$.",
        "With `states = np.arange(S)`, `P[states, policy]` is `(S, S)` and `R[states, policy]` "
        "is `(S,)`. Then use `np.eye` and `np.linalg.solve`.",
    ],
    explanation="""
        Two index arrays are read in pairs, so `P[states, policy]` takes row `policy[s]` from
        each `P[s]`. `P[:, policy]` would pair every state with every state's action. The
        inverse of I − γP is the series I + γP + γ²P² + …, so the solve adds up the expected
        rewards of all future moves at once. Summing that series term by term takes some
        14,000 terms for six digits at γ = 0.999.
    """,
)


def chosen(P, R, policy):
    return np.array([P[s, a] for s, a in enumerate(policy)]), R[range(len(R)), policy]


@evaluate_policy.mistake("""Your matrix is transposed. Row s must hold the chances of going from
    s to each next state, so that it averages the values of what follows s.""")
def transposed(P, R, policy, discount):
    moves, rewards = chosen(P, R, policy)
    return np.linalg.solve(np.eye(len(R)) - discount * moves.T, rewards)


@evaluate_policy.mistake("""You subtract from 1, which fills every entry of the matrix. V on the
    left of the equation becomes the identity: use `np.eye`.""")
def ones_for_identity(P, R, policy, discount):
    moves, rewards = chosen(P, R, policy)
    return np.linalg.solve(1 - discount * moves, rewards)


@evaluate_policy.mistake("""You discount the immediate reward as well, which is right under
    another convention. Here γ multiplies only the value of the next state.""")
def discounts_the_reward(P, R, policy, discount):
    return discount * lab.reference.evaluate_policy(P, R, policy, discount)


@evaluate_policy.also_right
def doubling_the_horizon(P, R, policy, discount):
    moves, V = chosen(P, R, policy)
    ahead = discount * moves
    for _ in range(20):
        V, ahead = V + ahead @ V, ahead @ ahead
    return V


# ---------------------------------------------------------------------------------------------


def with_values(S, A, name="V"):
    return lambda rng: process(rng, S, A) | {name: rng.normal(0, 3, S)}


q_values = lab.exercise(
    "q_values",
    main={"five states": with_values(5, 3), "more actions than states": with_values(3, 4)},
    edge={"one action": with_values(4, 1)},
    hints=[
        "For each state and action, average `V` over where the move may lead. Which axis of `P` "
        "is that?",
        r"$Q(s,a) = R(s,a) + \gamma \sum_t P(s,a,t)\,V(t)$: the sum runs over the last axis.",
        "`@` between an `(S, A, S)` array and an `(S,)` vector sums over the last axis and "
        "gives `(S, A)`.",
    ],
    explanation="""
        `P @ V` treats `P` as a stack of matrices and multiplies each by `V`. The first and last
        axes of `P` have the same length, so summing over the wrong one raises no error. A quick
        test: if `V` is a policy's value, the Q-value of the policy's own action is `V` again.
    """,
)


@q_values.mistake("""You sum over the first axis of `P`, the state that the move starts from.
    The next state is the last axis.""")
def wrong_axis(P, R, V, discount):
    return R + discount * P.T @ V


@q_values.mistake("The value of the next state comes one move later, so multiply it by `discount`.")
def undiscounted(P, R, V, discount):
    return R + P @ V


@q_values.mistake("You discount the reward too. It is earned now: only the next value gets the γ.")
def all_discounted(P, R, V, discount):
    return discount * (R + P @ V)


@q_values.also_right
def entry_by_entry(P, R, V, discount):
    S, A = R.shape
    return [[sum(P[s, a] * (R[s, a] + discount * V)) for a in range(A)] for s in range(S)]


# ---------------------------------------------------------------------------------------------


def improvable(S, A, max_rounds):
    def draw(rng):
        case = with_policy(S, A, "policy0")(rng)
        one, two = (lab.reference.policy_iteration(**case, max_rounds=n)[0] for n in (1, 2))
        if np.array_equal(one, two):
            raise Reject
        return case | {"max_rounds": max_rounds}

    return draw


def two_equal_routes(rng):
    # States 1 and 2 are twins and state 3 is final, so states 0 and 3 each have a tie.
    leads_to = np.array([[1, 2, 3], [3, 0, 3], [3, 0, 3], [3, 3, 3]])
    prize = rng.integers(4, 30)
    R = np.array([[-1, -1, 0], [prize, -2, 1], [prize, -2, 1], [0, 0, 0]], dtype=float)
    settings = {"policy0": np.array([2, 1, 2, 1]), "discount": 0.75, "max_rounds": 12}
    return {"P": np.eye(4)[leads_to], "R": R} | settings


policy_iteration = lab.exercise(
    "policy_iteration",
    main={"one round": improvable(5, 3, 1), "to the end": improvable(6, 4, 12)},
    edge={"tied actions": two_equal_routes, "no rounds": improvable(4, 3, 0)},
    compare=Property("same_up_to_ties"),
    hints=[
        "Keep a policy and its values side by side. Whenever the policy changes, evaluate it "
        "again.",
        r"One round is $\pi(s) \leftarrow \arg\max_a Q^\pi(s, a)$, then $V \leftarrow V^\pi$. "
        "With no rounds, return `policy0` and its values.",
        "`q_values(...).argmax(axis=1)` is a greedy policy, and `np.array_equal` tells you "
        "whether it is the one you had.",
    ],
    explanation="""
        Evaluating before the loop and after each switch keeps `V` true to `policy`, however the
        loop ends. Where two actions tie, rounding can favour first one and then the other, so
        a loop that waits only for an unchanged policy may never end. `max_rounds` guards
        against that; so does switching only for a gain above a small tolerance.
    """,
)


@policy_iteration.mistake("""When the rounds run out, you return the new policy with the values
    of the one before. Evaluate once more after the last switch.""")
def stale_values(P, R, policy0, discount, max_rounds):
    policy, V = policy0, lab.reference.evaluate_policy(P, R, policy0, discount)
    for _ in range(max_rounds):
        V = lab.reference.evaluate_policy(P, R, policy, discount)
        policy = lab.reference.q_values(P, R, V, discount).argmax(axis=1)
    return policy, V


@policy_iteration.mistake("""You stop after one round. A better policy has new values, and those
    may make other actions greedy: go round again.""")
def one_round(P, R, policy0, discount, max_rounds):
    return lab.reference.policy_iteration(P, R, policy0, discount, min(max_rounds, 1))


@policy_iteration.mistake("""You always run to the best policy. Stop after `max_rounds` rounds,
    so that the figure can show the policies on the way.""")
def no_limit(P, R, policy0, discount, max_rounds):
    return lab.reference.policy_iteration(P, R, policy0, discount, 100)


@policy_iteration.also_right
def last_of_the_tied(P, R, policy0, discount, max_rounds):
    policy = policy0.copy()
    for _ in range(max_rounds):
        V = lab.reference.evaluate_policy(P, R, policy, discount)
        for s in range(len(R)):
            policy[s] = max((R[s, a] + discount * P[s, a] @ V, a) for a in range(R.shape[1]))[1]
    return list(policy), lab.reference.evaluate_policy(P, R, policy, discount)


# ---------------------------------------------------------------------------------------------


def sweeps(S, A, n_sweeps):
    return changed(with_values(S, A, "V0"), n_sweeps=n_sweeps)


value_iteration = lab.exercise(
    "value_iteration",
    main={"one sweep": sweeps(5, 3, 1), "six sweeps": sweeps(3, 4, 6)},
    edge={"no sweeps": sweeps(4, 2, 0)},
    hints=[
        "The bracket in the equation is something that you have already written.",
        r"Repeat $V(s) \leftarrow \max_a Q(s, a)$, with $Q$ found afresh from the latest $V$.",
        "`q_values(P, R, V, discount).max(axis=1)` is one whole sweep.",
    ],
    explanation="""
        A sweep is policy iteration's greedy step with the evaluation cut down to one move of
        look-ahead. It costs S²A operations, and far fewer when each state has few successors.
        To know when to stop, watch the largest change d of a sweep: the later changes add up to
        at most dγ / (1 − γ), so that bounds the remaining error.
    """,
)


@value_iteration.mistake("""You overwrite values during a sweep, so later states read new ones.
    That is right under another convention (Gauss-Seidel) and has the same limit. Here all states
    read the sweep before.""")
def in_place(P, R, V0, discount, n_sweeps):
    V = V0.copy()
    for _, s in itertools.product(range(n_sweeps), range(len(V))):
        V[s] = np.max(R[s] + discount * P[s] @ V)
    return V


@value_iteration.mistake("""You average over the actions, which evaluates a robot that acts at
    random. Ours chooses: take the maximum.""")
def averages(P, R, V0, discount, n_sweeps):
    V = V0
    for _ in range(n_sweeps):
        V = (R + discount * P @ V).mean(axis=1)
    return V


@value_iteration.mistake("You start from zeros. Start from `V0`.")
def from_zeros(P, R, V0, discount, n_sweeps):
    return lab.reference.value_iteration(P, R, np.zeros(len(V0)), discount, n_sweeps)


@value_iteration.also_right
def state_by_state(P, R, V0, discount, n_sweeps):
    V = list(V0)
    for _ in range(n_sweeps):
        V = [max(r + discount * p @ V for p, r in zip(P[s], R[s])) for s in range(len(V))]
    return V


# ---------------------------------------------------------------------------------------------


def move(state, action, next_state, done, level=0):
    def draw(rng):
        Q = rng.normal(level, 2, (5, 3))
        if Q[next_state].argmax() == action:
            raise Reject
        seen = {"state": state, "action": action, "reward": rng.normal(), "next_state": next_state}
        settings = {"step_size": rng.uniform(0.1, 0.4), "discount": rng.uniform(0.7, 0.95)}
        return {"Q": Q} | seen | {"done": done} | settings

    return draw


q_update = lab.exercise(
    "q_update",
    main={
        "a move on the way": move(3, 1, 4, False),
        "negative values": move(0, 2, 3, False, level=-9),
        "the last move": move(4, 0, 1, True),
    },
    edge={"into a wall": move(2, 1, 2, False)},
    hints=[
        "Find the target first. The new value lies between the old one and the target.",
        r"The target is $r$ if `done`, and otherwise $r + \gamma \max_b Q(t, b)$. Return "
        r"$Q(s,a) + \alpha\,(\text{target} - Q(s,a))$.",
        "`Q[next_state].max()` is the worth of the next state. Nothing needs to be written to `Q`.",
    ],
    explanation="""
        The result is (1 − α) times the old value plus α times the target: a running average of
        the targets, in which old ones fade. The averaging does the job that `P` did. `done`
        matters because the robot never acts in a final state, so that row of the table keeps
        its initial guess for ever.
    """,
)


@q_update.mistake("""You add the value of the next state even when the trip is over. When `done`
    is true, the target is the reward alone.""")
def ignores_done(Q, state, action, reward, next_state, done, step_size, discount):
    return lab.reference.q_update(Q, state, action, reward, next_state, False, step_size, discount)


@q_update.mistake("""You add a share of the target, so the entry grows without limit. Add a share
    of the difference between the target and the old value.""")
def no_difference(Q, state, action, reward, next_state, done, step_size, discount):
    return Q[state, action] + step_size * (reward + (not done) * discount * Q[next_state].max())


@q_update.mistake("""Your target assumes that the robot repeats its action in the next state. It
    is free to choose there: take the maximum of that row.""")
def same_action(Q, state, action, reward, next_state, done, step_size, discount):
    target = reward + (not done) * discount * Q[next_state, action]
    return (1 - step_size) * Q[state, action] + step_size * target


@q_update.also_right
def as_a_blend(Q, state, action, reward, next_state, done, step_size, discount):
    target = reward + (1 - done) * discount * max(Q[next_state])
    return np.average([Q[state, action], target], weights=[1 - step_size, step_size])


# ---------------------------------------------------------------------------------------------


def row(A, epsilon, n_draws, tied=False):
    def draw(rng):
        q = rng.permutation(A) - rng.integers(1, 20)
        q = np.minimum(q, q.max() - 1) if tied else q
        return {"q": q.astype(float), "epsilon": epsilon, "rng": rng, "n_draws": n_draws}

    return draw


epsilon_greedy = lab.exercise(
    "epsilon_greedy",
    main={"mostly greedy": row(4, 0.3, 700), "mostly random": row(3, 0.8, 900)},
    edge={"never explores": row(5, 0.0, 30), "tied actions": row(3, 0.4, 400, tied=True)},
    driver="tally",
    compare=Property("explores_fairly", same_form=False),
    hints=[
        "There are two draws: whether to explore, and if so, which action.",
        r"Each action gets probability $\varepsilon / A$, and a best one gets $1 - \varepsilon$ "
        "on top of that.",
        "`rng.random() < epsilon` is true with probability ε. `rng.integers(len(q))` is a random "
        "action and `q.argmax()` a best one.",
    ],
    explanation="""
        `rng.random()` lies in [0, 1), so ε = 0 never explores and ε = 1 always does. `argmax`
        takes the first of several best actions, so a robot with a table of zeros starts by
        going up. Drawing among the tied actions passes too, and spreads the first trips wider.
    """,
)


@epsilon_greedy.mistake("You are greedy with probability ε. That is the chance of exploring.")
def reversed_chance(q, epsilon, rng):
    return lab.reference.epsilon_greedy(q, 1 - epsilon, rng)


@epsilon_greedy.mistake("""You explore among the other actions only, which is right under another
    convention. Here a random action may also be the best one.""")
def others_only(q, epsilon, rng):
    others = [a for a in range(len(q)) if a != q.argmax()]
    return others[rng.integers(len(others))] if rng.random() < epsilon else q.argmax()


@epsilon_greedy.mistake("""You return the largest value when you are greedy. The action is its
    position: use `argmax`.""")
def value_for_action(q, epsilon, rng):
    return rng.integers(len(q)) if rng.random() < epsilon else q.max()


@epsilon_greedy.also_right
def one_draw_with_shared_ties(q, epsilon, rng):
    best = q == q.max()
    chances = epsilon / len(q) + (1 - epsilon) * best / best.sum()
    return int(np.searchsorted(chances.cumsum()[:-1], rng.random(), side="right"))


# ---------------------------------------------------------------------------------------------


def small_world(rng, leads_to):
    leads_to = np.array(leads_to)
    pays = rng.normal(size=leads_to.shape)
    step = Probe("table_step", leads_to=leads_to, pays=pays, ends=np.arange(len(pays)) == 0)
    return {"step": step, "Q0": rng.normal(3, 1, pays.shape), "start": 2, "rng": rng}


def without_chance(n_steps):
    def draw(rng):
        case = small_world(rng, [[0, 0, 0], [0, 3, 2], [1, 3, 1], [1, 0, 0]])
        settings = {"step_size": rng.uniform(0.2, 0.4), "discount": rng.uniform(0.7, 0.9)}
        return case | settings | {"epsilon": 0.0, "n_steps": n_steps}

    return draw


def until_settled(rng):
    # Long enough for the table to reach its limit, however the random actions are drawn.
    settings = {"epsilon": 0.9, "step_size": 0.95, "discount": 0.4, "n_steps": 600}
    return small_world(rng, [[0, 0], [0, 2], [1, 0]]) | settings


q_learning = lab.exercise(
    "q_learning",
    main={
        "five greedy moves": without_chance(5),
        "several greedy trips": without_chance(24),
        "exploring until the table settles": until_settled,
    },
    edge={"no moves": without_chance(0)},
    compare=Close(rtol=1e-5, atol=1e-5),
    hints=[
        "One loop over moves is enough. Besides the table, it carries only the current state.",
        "Choose from the row of the current state, step, store the updated entry, and only then "
        "move on: to `start` if `done`, and otherwise to the next state.",
        "`Q = Q0.copy()`, then `epsilon_greedy(Q[state], epsilon, rng)`, `step(state, action)` "
        "and `Q[state, action] = q_update(...)`.",
    ],
    explanation="""
        The table is copied once and then written in place, since a move changes one entry.
        Each choice reads the latest table, so what the robot learns changes the data that it
        gets. `P` and `R` appear nowhere: `step` could as well drive a real robot. Counting
        moves instead of trips means that a robot walking in circles cannot hang the loop.
    """,
)


def learner(
    follow=lambda start, state, landed, done: start if done else landed,
    choose=lambda *arguments: lab.reference.epsilon_greedy(*arguments),
    heeds_done=True,
):
    def learn(step, Q0, start, epsilon, step_size, discount, n_steps, rng):
        Q, s = np.array(Q0), start
        for _ in range(n_steps):
            a = choose(Q[s], epsilon, rng)
            reward, landed, done = step(s, a)
            future = 0 if done and heeds_done else discount * max(Q[landed])
            Q[s, a] = (1 - step_size) * Q[s, a] + step_size * (reward + future)
            s = follow(start, s, landed, done)
        return Q

    return learn


@q_learning.mistake("""After its first trip your robot stays in the final state. When `done` is
    true, go back to `start`.""")
def never_restarts(*arguments):
    return learner(follow=lambda start, state, landed, done: landed)(*arguments)


@q_learning.mistake("""Every move is made from `start`. Set the state to the next state at the
    end of each move.""")
def never_moves(*arguments):
    return learner(follow=lambda start, state, landed, done: state)(*arguments)


@q_learning.mistake("""Your robot never explores, so some entries are never corrected. Choose with
    `epsilon_greedy`, and pass it `epsilon`.""")
def never_explores(*arguments):
    return learner(choose=lambda q, *_: q.argmax())(*arguments)


@q_learning.mistake("""The last move of a trip still gets the value of the next state. Pass `done`
    to `q_update`, and make sure that `q_update` passes its own check.""")
def looks_past_the_end(*arguments):
    return learner(heeds_done=False)(*arguments)


@q_learning.also_right
def draws_both_every_time(*arguments):
    def choose(q, epsilon, rng):
        wild, coin = rng.random(2)
        return q.argmax() if coin >= epsilon else int(wild * len(q))

    return learner(choose=choose)(*arguments)
