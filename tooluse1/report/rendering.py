"""Templates in which every value is plain text, and the stylesheet that goes with them."""

import re
from importlib.resources import files

import jinja2
from markupsafe import Markup, escape

from tooluse1.report import formatting

_PACKAGE = "tooluse1.report"


def environment(*packages: str) -> jinja2.Environment:
    """The templates of `packages`, and the shared ones under `report/`."""
    templates = jinja2.Environment(
        loader=jinja2.ChoiceLoader([jinja2.PackageLoader(package) for package in (*packages, _PACKAGE)]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_finalize,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    shown = (
        formatting.percent,
        formatting.points,
        formatting.chance,
        formatting.counted,
        formatting.day,
        formatting.minute,
        formatting.shorten,
        with_code,
    )
    templates.filters.update({function.__name__: function for function in shown})
    return templates


def with_code(text: str) -> Markup:
    """A message as HTML. Messages put commands and names between backticks.

    >>> str(with_code("Run `a <b>`."))
    'Run <code>a &lt;b&gt;</code>.'
    """
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(formatting.printable(text)))))


def stylesheet() -> str:
    return static("common.css") + static("figures.css")


def static(name: str) -> str:
    return (files(_PACKAGE) / "static" / name).read_text(encoding="utf-8")


def _finalize(value: object) -> object:
    return formatting.printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value
