"""Small wrong variants of a reference solution, made automatically."""

import ast
import copy
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

OPERATORS: dict[type, type] = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Div,
    ast.Div: ast.Mult,
    ast.MatMult: ast.Mult,
    ast.Pow: ast.Mult,
    ast.FloorDiv: ast.Mod,
    ast.Mod: ast.FloorDiv,
    ast.BitAnd: ast.BitOr,
    ast.BitOr: ast.BitAnd,
    ast.And: ast.Or,
    ast.Or: ast.And,
    # Comparisons are reversed. `<` for `<=` differs only on ties, where both are often right.
    ast.Lt: ast.Gt,
    ast.Gt: ast.Lt,
    ast.LtE: ast.GtE,
    ast.GtE: ast.LtE,
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
    ast.In: ast.NotIn,
    ast.NotIn: ast.In,
    ast.Is: ast.IsNot,
    ast.IsNot: ast.Is,
}
_PAIRS = "mean sum, min max, argmin argmax, minimum maximum, zeros ones, zeros_like ones_like, any all, std var"  # noqa: E501
CALLS = {a: b for pair in _PAIRS.split(", ") for a, b in (pair.split(), pair.split()[::-1])}


@dataclass(frozen=True)
class Mutant:
    """`line` is the changed line: the name under which an author lists it as equivalent."""

    line: str
    source: str


def mutants(answer_cell: str) -> list[Mutant]:
    """One mutant for each change that can be made inside the cell's solution regions."""
    inside, region = False, set()
    for number, line in enumerate(answer_cell.split("\n"), 1):
        inside = "BEGIN SOLUTION" in line or (inside and "END SOLUTION" not in line)
        if inside:
            region.add(number)
    tree = ast.parse(answer_cell)
    original = ast.unparse(tree).split("\n")
    found: dict[str, Mutant] = {}
    for node in list(ast.walk(tree)):
        if getattr(node, "lineno", 0) not in region:
            continue
        for variant in _variants(node):
            # Seeding the memo makes deepcopy put the variant where the node was.
            changed = copy.deepcopy(tree, {id(node): variant})
            source = ast.unparse(ast.fix_missing_locations(changed))
            differing = [pair for pair in zip(source.split("\n"), original) if pair[0] != pair[1]]
            if differing:
                new, old = (text.strip() for text in differing[0])
                found[source] = Mutant(f"without {old}" if new == "pass" else new, source)
    return list(found.values())


def _variants(node: ast.AST) -> Iterator[ast.AST]:
    def altered(**fields: Any) -> ast.AST:
        variant = copy.copy(node)
        vars(variant).update(fields)
        return variant

    if isinstance(node, ast.BinOp | ast.AugAssign | ast.BoolOp) and type(node.op) in OPERATORS:
        yield altered(op=OPERATORS[type(node.op)]())
    match node:
        case ast.BinOp(left=left, right=right):
            yield left
            yield right
        case ast.UnaryOp(operand=operand):
            yield operand
        case ast.AugAssign() | ast.Assign(targets=[ast.Subscript()]) | ast.Expr(value=ast.Call()):
            yield ast.Pass()
        case ast.Compare(ops=operators):
            yield altered(ops=[OPERATORS[type(operators[0])](), *operators[1:]])
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value) | float(value)):
            yield ast.Constant(value + 1)
        case ast.keyword(arg="axis", value=axis):
            yield altered(value=ast.Constant(1 if ast.unparse(axis) == "0" else 0))
        case ast.Attribute(attr="T", value=matrix):
            yield matrix
        case ast.Call(func=ast.Attribute(attr=name, value=owner)) if name in CALLS:
            yield altered(func=ast.Attribute(owner, CALLS[name], ast.Load()))
        case ast.Call(func=ast.Name(id="min" | "max" | "any" | "all" as name)):
            yield altered(func=ast.Name(CALLS[name], ast.Load()))
