"""A page's style sheets and scripts. They are inlined, so that one response is enough."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from markupsafe import Markup

from tooluse1.report import rendering


@dataclass(frozen=True, slots=True)
class Assets:
    styles: Markup
    theme: Markup
    scripts: Markup


@cache
def assets() -> Assets:
    scripts = "".join(map(_static, ("forms.js", "site.js", "signin.js")))
    return Assets(Markup(styles()), Markup(_static("theme.js")), Markup(scripts))


def styles() -> str:
    """The report's style sheet, then every one in `static/`, the two that the others build on first."""
    sheets = sorted(file.name for file in (files("leaderboard") / "static").iterdir() if file.name.endswith(".css"))
    own = "".join(map(_static, dict.fromkeys(["base.css", "tables.css", *sheets])))
    return f"<style>{rendering.stylesheet()}{own}</style>"


def _static(name: str) -> str:
    return (files("leaderboard") / "static" / name).read_text(encoding="utf-8")
