"""A page's style sheets and scripts. They are inlined, so that one response is enough."""

import re
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path

from markupsafe import Markup

from tooluse1.report import rendering


@dataclass(frozen=True, slots=True)
class Assets:
    styles: Markup
    theme: Markup
    scripts: Markup
    gradio: str
    """The address of the script that draws the forms."""


@cache
def assets() -> Assets:
    scripts = "".join(map(_static, ("forms.js", "site.js", "signin.js")))
    return Assets(Markup(styles()), Markup(_static("theme.js")), Markup(scripts), _gradio_script())


def styles() -> str:
    """The report's style sheet, then every one in `static/`, the two that the others build on first."""
    sheets = sorted(file.name for file in (files("leaderboard") / "static").iterdir() if file.name.endswith(".css"))
    own = "".join(map(_static, dict.fromkeys(["base.css", "tables.css", *sheets])))
    return f"<style>{rendering.stylesheet()}{own}</style>"


def _static(name: str) -> str:
    return (files("leaderboard") / "static" / name).read_text(encoding="utf-8")


def _gradio_script() -> str:
    """The address of Gradio's script. It changes with every release, and only Gradio's own page gives it."""
    spec = find_spec("gradio")
    assert spec and spec.origin
    page = Path(spec.origin).with_name("templates") / "frontend" / "index.html"
    found = re.search(r'<script type="module"[^>]* src="([^"]+)"', page.read_text(encoding="utf-8"))
    return found[1] if found else ""
