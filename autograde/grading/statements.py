"""Split a cell into top-level statements and note which names each one touches. Nothing is run."""

import ast
import contextlib
import functools
import re
import symtable
import textwrap
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

Kind = Literal["definition", "import", "constant", "action"]
# Through these, a statement can reach names that its text does not show.
DYNAMIC = frozenset(
    {"exec", "eval", "globals", "vars", "locals", "setattr", "builtins", "__builtins__"}
)
_WRAPPING_CELL_MAGIC = re.compile(r"\A\s*%%(time|timeit|capture|prun)\b.*")
_WRAPPING_LINE_MAGIC = re.compile(r"(?m)^([ \t]*(?:\w+[ \t]*=[ \t]*)?)%time[ \t]+")
_CAPTURE = re.compile(r"\A\s*%%capture(?: +--\S+)* +(\w+) *\n")
_PROVIDES_MODULES = re.compile(r"sys\.path|_magic\('(run|pylab|writefile|file)'")
_CHUNK_START = re.compile(r"(?m)^(?=[A-Za-z_@])(?!(?:else|elif|except|finally)\b)")
_UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)


@dataclass(frozen=True)
class Statement:
    source: str
    kind: Kind
    binds: frozenset[str]
    uses: frozenset[str]
    patches: frozenset[str]  # it assigns to an attribute or an item of these
    writes: frozenset[str]  # calling what it defines may change these
    imports: frozenset[str]
    dynamic: bool
    is_stub: bool


@dataclass(frozen=True)
class Parsed:
    """A cell's statements. After a syntax error, those that can be read on their own."""

    statements: tuple[Statement, ...]
    error: str = ""

    @property
    def binds(self) -> frozenset[str]:
        return frozenset().union(*(statement.binds for statement in self.statements))


def parse_cell(source: str, trusted: bool = False) -> Parsed:
    """In a `trusted` cell, the body of `if ready(...)` counts as top-level statements."""
    return _parse(source, trusted)  # one spelling of the arguments, and so one cache entry


@functools.lru_cache(maxsize=1024)
def _parse(source: str, trusted: bool) -> Parsed:
    with warnings.catch_warnings(action="ignore"):
        try:
            return Parsed(_statements(source, trusted))
        except _UNPARSABLE:
            pass
        try:
            source = _without_magics(source)
            return Parsed(_statements(source, trusted))
        except _UNPARSABLE as error:
            return Parsed(tuple(_salvage(source)), _explain(error, source))


def packages(modules: Iterable[str]) -> set[str]:
    return {module.partition(".")[0] for module in modules}


def _without_magics(source: str) -> str:
    if capture := _CAPTURE.match(source):
        body = textwrap.indent(_without_magics(source[capture.end() :]), "    ")
        opening = "from IPython.utils.capture import capture_output\nwith capture_output()"
        return f"{opening} as {capture[1]}:\n{body}\n    pass"
    source = _WRAPPING_LINE_MAGIC.sub(r"\1", _WRAPPING_CELL_MAGIC.sub("", source))
    if not re.search(r"(?m)\A\s*?^[ \t]+\S|^\s*(>>>|In \[|\?)|(^|=)\s*[%!]|\?\s*$", source):
        return source
    from IPython.core.inputtransformer2 import TransformerManager

    return TransformerManager().transform_cell(source)


def _salvage(source: str) -> Iterator[Statement]:
    pending = ""
    for chunk in _CHUNK_START.split(source)[:500]:
        pending += chunk
        if chunk.startswith("@"):
            continue
        with contextlib.suppress(*_UNPARSABLE):
            yield from _statements(pending, trusted=False)
        pending = ""


def _explain(error: BaseException, source: str) -> str:
    if not isinstance(error, SyntaxError):
        return "Python cannot read this cell."
    lines = source.split("\n")
    line = lines[min(error.lineno or 1, len(lines)) - 1].strip()[:120]
    return f"{type(error).__name__} in the line `{line}`: {error.msg}."


def _statements(source: str, trusted: bool) -> tuple[Statement, ...]:
    nodes = ast.parse(source).body
    if trusted:
        nodes = [n for top in nodes for n in (top.body if guard_names(top) else [top])]  # type: ignore[attr-defined]
    lines = source.split("\n")
    return tuple(_analyse(node, _text(node, lines)) for node in nodes)


def guard_names(node: ast.stmt) -> list[str]:
    """The arguments of `if ready(...)`, or nothing for any other statement."""
    match node:
        case ast.If(test=ast.Call(func=ast.Name(id="ready"), args=arguments)):
            return [ast.unparse(argument) for argument in arguments]
    return []


def _text(node: ast.stmt, lines: list[str]) -> str:
    if node.col_offset:  # indented, or behind a semicolon
        return ast.unparse(node)
    first = min(n.lineno for n in [node, *getattr(node, "decorator_list", ())])
    own = lines[first - 1 : node.end_lineno]
    own[-1] = own[-1].encode()[: node.end_col_offset].decode()
    text = "\n".join(own)
    return text if first == node.lineno or text.startswith("@") else ast.unparse(node)


def _analyse(node: ast.stmt, source: str) -> Statement:
    # As in the runner, annotations are never evaluated, so the names in them are not needed.
    future = "" if isinstance(node, ast.ImportFrom) else "from __future__ import annotations\n"
    top = symtable.symtable(future + source, "<cell>", "exec")
    binds = {s.get_name() for s in top.get_symbols() if s.is_assigned() or s.is_imported()}
    if "annotations" not in source:
        binds.discard("annotations")
    uses = {s.get_name() for s in top.get_symbols() if s.is_referenced()}
    writes = set()
    scopes = top.get_children()
    while scopes:
        scope = scopes.pop()
        scopes += scope.get_children()
        for symbol in scope.get_symbols():
            # A class body reads the global where its own name is not bound yet.
            if symbol.is_global() or (scope.get_type() == "class" and symbol.is_referenced()):
                uses.add(symbol.get_name())
                if symbol.is_assigned() and symbol.is_global():
                    writes.add(symbol.get_name())

    stored: set[str] = set()
    imports: set[str] = set()
    kind = _kind(node)
    dynamic = bool(uses & DYNAMIC - ({"locals"} if kind == "definition" else set()))
    for part in ast.walk(node):
        if isinstance(part, ast.Attribute | ast.Subscript) and not isinstance(part.ctx, ast.Load):
            stored.add(_root(part))
        elif isinstance(part, ast.Import):
            imports.update(alias.name for alias in part.names)
        elif isinstance(part, ast.ImportFrom):
            imports.add(part.module or "")
            dynamic = dynamic or part.names[0].name == "*"
        elif isinstance(part, ast.AugAssign) and part is node:
            uses.add(_root(part.target))
    return Statement(
        source=source,
        kind=kind,
        binds=frozenset(binds if kind == "definition" else binds | writes),
        uses=frozenset(uses),
        patches=frozenset(() if kind == "definition" else stored & uses),
        writes=frozenset(writes | (stored & uses)),
        imports=frozenset(imports),
        dynamic=dynamic or bool(_PROVIDES_MODULES.search(source)),
        is_stub=_is_stub(node),
    )


def _root(node: ast.expr) -> str:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def _kind(node: ast.stmt) -> Kind:
    match node:
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            return "definition"
        case ast.Assign(targets=[ast.Name()], value=ast.Lambda()):
            return "definition"
        case ast.Import() | ast.ImportFrom():
            return "import"
        case ast.Assign(targets=[ast.Name()], value=ast.Constant()):
            return "constant"
    return "action"


def _is_stub(node: ast.stmt) -> bool:
    if not isinstance(node, ast.FunctionDef):
        return False
    body = node.body[1:] if ast.get_docstring(node) is not None else node.body
    return len(body) == 1 and isinstance(body[0], ast.Raise) and "NotImpl" in ast.unparse(body[0])
