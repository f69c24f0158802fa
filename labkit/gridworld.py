"""A slippery quay, as a Markov decision process and as a simulator."""

from bisect import bisect
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from labkit import Array

# S is the start, C the customer, L a parcel locker, # a crate and ~ the water.
CHART = (
    ".......",
    "L..#...",
    ".......",
    "S.....C",
    "~~~~~~~",
)
PRIZES = {"C": 30.0, "L": 5.0, "~": -30.0}
# Up, right, down and left, as (row, column). Neighbours in this list are at right angles.
MOVES = ((-1, 0), (0, 1), (1, 0), (0, -1))
HEIGHT, WIDTH = len(CHART), len(CHART[0])
SQUARES = "".join(CHART)

Step = Callable[[int, int], tuple[float, int, bool]]


@dataclass(frozen=True, eq=False)
class World:
    """States are the squares in reading order. P is (S, A, S) and R is (S, A).

    `pay[t]` is the reward of a move that ends on t. Where `ends` is true the trip is over: every
    action stays there and earns nothing. That includes the crate, which cannot be reached.
    """

    P: Array
    R: Array
    pay: Array
    ends: Array
    start: int

    def simulator(self, rng: np.random.Generator) -> Step:
        """A function from a state and an action to the reward, the next state and `done`."""
        # Plain lists, because NumPy's overhead would be most of the cost of a step.
        thresholds = self.P.cumsum(axis=2)[:, :, :-1].tolist()
        pay, ends = self.pay.tolist(), self.ends.tolist()

        def step(state: int, action: int) -> tuple[float, int, bool]:
            landed = bisect(thresholds[state][action], rng.random())
            return 0.0 if ends[state] else pay[landed], landed, ends[landed]

        return step

    def trips(
        self, policy: Array, n_trips: int, rng: np.random.Generator, limit: int = 300
    ) -> list[Array]:
        """The rewards of each of `n_trips` trips from the start, cut off after `limit` moves."""
        step, trips = self.simulator(rng), []
        for _ in range(n_trips):
            state, done = self.start, False
            rewards: list[float] = []
            while not done and len(rewards) < limit:
                reward, state, done = step(state, policy[state])
                rewards.append(reward)
            trips.append(np.array(rewards))
        return trips


def _neighbour(state: int, direction: int) -> int:
    row, column = np.add(divmod(state, WIDTH), MOVES[direction % len(MOVES)])
    free = 0 <= row < HEIGHT and 0 <= column < WIDTH and CHART[row][column] != "#"
    return int(row * WIDTH + column) if free else state


def quay(slip: float = 0.2, move_cost: float = 0.2) -> World:
    """With probability `slip` a move goes at right angles to the plan, either way alike."""
    if not 0 <= slip <= 1:
        raise ValueError(f"`slip` is a probability, so it must lie in [0, 1], not {slip}.")
    ends = np.array([square not in "S." for square in SQUARES])
    pay = np.array([PRIZES.get(square, 0.0) for square in SQUARES]) - move_cost
    P = np.zeros((len(SQUARES), len(MOVES), len(SQUARES)))
    for state, action in np.ndindex(len(SQUARES), len(MOVES)):
        for turn, chance in ((0, 1 - slip), (-1, slip / 2), (1, slip / 2)):
            P[state, action, state if ends[state] else _neighbour(state, action + turn)] += chance
    return World(P, np.where(ends[:, None], 0.0, P @ pay), pay, ends, SQUARES.index("S"))


@dataclass(eq=False)
class Logbook:
    """A simulator that notes how each trip ends, as a character of the chart."""

    step: Step
    endings: str = ""

    def __call__(self, state: int, action: int) -> tuple[float, int, bool]:
        reward, landed, done = self.step(state, action)
        if done:
            self.endings += SQUARES[landed]
        return reward, landed, done
