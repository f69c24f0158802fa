"""Choose the statements that an answer needs, so that plots and training are never run."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from autograde.grading.statements import DYNAMIC, Statement


@dataclass(frozen=True)
class Step:
    """A statement in its notebook. The instructor's are known to change nothing in place."""

    statement: Statement
    cell: int
    trusted: bool


def needed(steps: Sequence[Step], names: Iterable[str]) -> list[Step]:
    """The steps that may affect `names`, in order. In doubt, a step is kept."""
    statements = [step.statement for step in steps]
    data = {name for s in statements if s.kind == "action" for name in s.binds}
    definitions = [s for s in statements if s.kind == "definition"]
    wanted = set(names)
    chosen: set[int] = set()
    everything = False
    grew = True
    while grew:
        grew = False
        changers = _changers(definitions, wanted, data)
        for index, step in enumerate(steps):
            if index in chosen:
                continue
            statement = step.statement
            acts = not step.trusted and statement.kind in ("action", "import")
            touches = acts and not statement.uses.isdisjoint((wanted & data) | changers)
            if (
                not statement.binds.isdisjoint(wanted)
                or touches
                or (acts and (statement.dynamic or not statement.patches.isdisjoint(wanted)))
                or (everything and statement.binds)
            ):
                chosen.add(index)
                # What it binds may be a second name for the data that it touches.
                wanted |= statement.uses | (statement.binds if touches else frozenset())
                everything |= statement.dynamic and not statement.uses.isdisjoint(DYNAMIC)
                grew = True
    return [steps[index] for index in sorted(chosen)]


def _changers(definitions: list[Statement], wanted: set[str], data: set[str]) -> set[str]:
    """The functions and classes that may, when called, change something wanted."""
    changers: set[str] = set()
    while True:
        reachable = (wanted & data) | changers
        found = {
            name
            for definition in definitions
            if definition.writes & wanted
            or (definition.uses & reachable and definition.binds.isdisjoint(wanted))
            or definition.uses & changers
            for name in definition.binds
        }
        if found <= changers:
            return changers
        changers |= found
