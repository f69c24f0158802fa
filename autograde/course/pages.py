"""Self-contained HTML pages, in which users' text stays text."""

import functools
import html
import re
from typing import TYPE_CHECKING, Any
from xml.etree import ElementTree

import jinja2
from markupsafe import Markup, escape

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

MATHML = """math mrow mi mn mo mtext mspace msub msup msubsup mfrac msqrt mroot mover munder
    munderover mtable mtr mtd mstyle mpadded mphantom menclose
    display displaystyle mathvariant stretchy fence form accent width minsize maxsize
    linethickness columnalign movablelimits scriptlevel lspace rspace"""
SAFE_MATHML = frozenset(MATHML.split())  # tags and attributes


@functools.cache
def template(name: str) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("autograde.course"),
        autoescape=name.endswith(".html"),
        keep_trailing_newline=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters.update(markdown=markdown, points=points, code_spans=code_spans)
    return environment.get_template(name)


def points(value: float | None) -> str:
    return "–" if value is None else f"{round(value, 2):g}"


def code_spans(text: str) -> Markup:
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))


@functools.lru_cache(maxsize=2048)
def markdown(text: str) -> Markup:
    """Markdown without its HTML, with maths as MathML, which browsers draw offline."""
    return Markup(_renderer().render(text))


@functools.cache
def _renderer() -> "MarkdownIt":
    from markdown_it import MarkdownIt
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    renderer = MarkdownIt("js-default")  # tables, and no raw HTML
    return renderer.use(dollarmath_plugin, renderer=_maths, double_inline=True, allow_labels=False)


def _maths(latex: str, options: dict[str, Any]) -> str:
    return _mathml(latex, "block" if options["display_mode"] else "inline")


@functools.lru_cache(maxsize=4096)
def _mathml(latex: str, display: str) -> str:
    from latex2mathml.converter import convert_to_element

    try:
        root = convert_to_element(latex, display=display)
    except Exception:  # the converter has an exception class for each way of being wrong
        return str(Markup("<code>{}</code>").format(latex))
    # The converter passes \text and \href through, so its output is not trusted either.
    for element in root.iter():
        element.tag = element.tag if element.tag in SAFE_MATHML else "mrow"
        element.text = html.unescape(element.text or "")
        element.attrib = {k: v for k, v in element.attrib.items() if k in SAFE_MATHML}
    return ElementTree.tostring(root, encoding="unicode", short_empty_elements=False)
