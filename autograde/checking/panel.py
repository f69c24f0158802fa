"""A result as a panel: HTML for a notebook or page, and the same words as text."""

import html
import re
import textwrap
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from autograde.checking.calling import STOPPED
from autograde.checking.compare import Close, Property
from autograde.checking.results import Result, Verdict
from autograde.checking.values import Opaque, Probe, Seed, numeric

Tone = Literal["passed", "failing", "not started"]
MARKS = {"passed": "✓", "failing": "✗", "not started": "○"}
# Translucent, so that the panel suits light and dark themes alike.
COLOURS = {"passed": "0,158,115", "failing": "213,94,0", "not started": "128,128,128"}
MAX_SHOWN = 2
CELL = "text-align:left;vertical-align:top;padding:3px 18px 3px 0;background:none;border:0"


@dataclass(frozen=True)
class Row:
    """One failed case, side by side."""

    case: str
    inputs: str
    expected: str
    got: str


@dataclass(frozen=True)
class Panel:
    """Sentences may mark code with backticks; everything else in them is plain text."""

    tone: Tone
    title: str
    sentences: tuple[str, ...] = ()
    cases: tuple[tuple[str, Tone], ...] = ()
    rows: tuple[Row, ...] = ()
    printed: str = ""

    def text(self) -> str:
        lines = [*self.sentences]
        if self.cases:
            lines.append("   ".join(f"{MARKS[tone]} {name}" for name, tone in self.cases))
        for row in self.rows:
            lines.append(f"{row.case}:")
            for label, body in list(vars(row).items())[1:]:
                lines.append(f"  {label:<9}" + body.replace("\n", "\n" + " " * 11))
        if self.printed:
            lines += ["printed:", textwrap.indent(self.printed.rstrip(), "  ")]
        title = f"{MARKS[self.tone]} {self.title}".replace("`", "")
        return "\n".join([title, *(textwrap.indent(line, "  ") for line in lines)])

    def html(self) -> str:
        colour = COLOURS[self.tone]
        parts = [f"<strong>{MARKS[self.tone]} {_prose(self.title)}</strong>"]
        parts += [f'<div style="margin-top:6px">{_prose(s)}</div>' for s in self.sentences]
        if self.cases:
            chips = " ".join(
                f'<span style="white-space:nowrap;margin-right:14px">'
                f'<b style="color:rgb({COLOURS[tone]})">{MARKS[tone]}</b> '
                f"{html.escape(name)}</span>"
                for name, tone in self.cases
            )
            parts.append(f'<div style="margin-top:6px;font-size:90%">{chips}</div>')
        if self.rows:
            head = "".join(f'<th style="{CELL}">{label}</th>' for label in vars(self.rows[0]))
            body = "".join(
                f'<tr style="background:none">'
                f'<td style="{CELL};min-width:6em">{html.escape(row.case)}</td>'
                + "".join(
                    f'<td style="{CELL};min-width:10em">{_verbatim(text)}</td>'
                    for text in (row.inputs, row.expected, row.got)
                )
                + "</tr>"
                for row in self.rows
            )
            parts.append(
                '<div style="overflow-x:auto"><table style="margin:8px 0 0;font-size:90%;'
                f'table-layout:auto"><tr style="background:none">{head}</tr>{body}</table></div>'
            )
        if self.printed:
            parts.append(
                f"<details><summary>What your code printed</summary>{_verbatim(self.printed)}"
                "</details>"
            )
        # The classes keep MathJax away from dollar signs in a learner's text.
        return (
            '<div class="autograde-panel tex2jax_ignore mathjax_ignore" '
            f'style="border-left:4px solid rgb({colour});background-color:rgba({colour},0.09);'
            f'padding:8px 14px;border-radius:3px;line-height:1.45">{"".join(parts)}</div>'
        )


def result_panel(result: Result) -> Panel:
    name, verdicts = result.exercise.name, result.verdicts
    if result.state == "not started":
        advice = (
            "Put your code in place of `raise NotImplementedError()`, run that cell, then this "
            f"one. Stuck? Call `hint({name})`."
        )
        return Panel("not started", f"`{name}`: not started", (advice,))
    total = len(result.exercise.cases)
    printed = next((v.outcome.printed for v in sorted(verdicts, key=lambda v: v.passed)), "")
    if result.state == "passed":
        return Panel("passed", f"`{name}`: all {total} cases pass", printed=printed)
    failed = [verdict for verdict in verdicts if not verdict.passed]
    by_property = isinstance(result.exercise.compare, Property)
    # What a driver gathers for its property is no use to a reader, once the property has spoken.
    shown = [v for v in failed if not (result.exercise.driver and v.objection)][:MAX_SHOWN]
    return Panel(
        "failing",
        f"`{name}`: {len(verdicts) - len(failed)} of {total} cases pass"
        + ("" if failed else ", but an input is changed"),
        result.diagnoses,
        tuple((v.case.name, "passed" if v.passed else "failing") for v in verdicts),
        tuple(_row(verdict, by_property) for verdict in shown),
        printed,
    )


def _row(verdict: Verdict, by_property: bool) -> Row:
    case, outcome = verdict.case, verdict.outcome
    inputs = "\n".join(f"{name} {_summary(value)}" for name, value in case.inputs.items())
    expected = ("for example\n" if by_property else "") + show(case.expected)
    if outcome.error:
        got = "stopped" if outcome.error == STOPPED else outcome.error
    else:
        got = show(outcome.value)
        if not by_property and ("..." in got or got == expected):
            got += _first_difference(outcome.value, case.expected)
    return Row(case.name, inputs, expected, got)


def _first_difference(got: Any, expected: Any) -> str:
    ours, theirs = numeric(expected), numeric(got)
    if ours is None or theirs is None or ours.shape != theirs.shape:
        return ""
    differs = np.argwhere(~np.isclose(theirs, ours, Close.rtol, Close.atol))
    if not len(differs):
        return ""
    index = tuple(differs[0].tolist())
    where = f"at {list(index)}: " if index else ""
    return f"\n{where}{float(theirs[index]):.8g}, not {float(ours[index]):.8g}"


def _summary(value: Any) -> str:
    if isinstance(value, np.ndarray) and (value.ndim > 1 or value.size > 3):
        return f"of shape {value.shape}"
    return "= " + textwrap.shorten(show(value), 70, placeholder=" ...")


def show(value: Any) -> str:
    """A value in a few short lines."""
    if isinstance(value, np.ndarray):
        return np.array2string(
            value, precision=4, threshold=24, edgeitems=2, max_line_width=32, suppress_small=True
        )[:600]
    if isinstance(value, float):
        return f"{value:.6g}"
    if isinstance(value, list | tuple | dict):
        items = (
            [f"{key!r}: {show(part)}" for key, part in list(value.items())[:7]]
            if isinstance(value, dict)
            else [show(part) for part in value[:7]]
        )
        items[6:] = ["..."] * (len(items) > 6)
        joint = ",\n" if sum(map(len, items)) > 44 else ", "
        left, right = {list: ("[", "]"), tuple: ("(", ")"), dict: ("{", "}")}[type(value)]
        if isinstance(value, tuple) and len(value) == 1:
            right = ",)"
        return left + joint.join(items)[:900].replace("\n", "\n ") + right
    if isinstance(value, Seed):
        return f"default_rng({value.value})"
    if isinstance(value, Probe):
        return f"the function {value.name}"
    return f"a {value.kind}" if isinstance(value, Opaque) else repr(value)[:200]


def _prose(text: str) -> str:
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", html.escape(text))


def _verbatim(text: str) -> str:
    style = "margin:0;padding:0;border:0;background:none;white-space:pre-wrap;font-size:95%"
    style += ";word-break:normal;overflow-wrap:normal"  # JupyterLab would split a number in two
    return f'<pre style="{style}">{html.escape(text)}</pre>'
