"""What every page shares: its context, links, pagination and templates.

A view is a function from the URL's query to HTML, so every view has a permalink.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain
from typing import Any, Generic, TypeVar
from urllib.parse import urlencode

import jinja2

from leaderboard.board import boards, formatting, listing, modes, search, sharing
from leaderboard.board.modes import Mode
from leaderboard.pages import document
from submissions.service import Service
from tooluse1 import suites
from tooluse1.core.errors import InputError
from tooluse1.core.suite import NATIVE, Suite
from tooluse1.report import rendering

T = TypeVar("T")

PAGE_SIZE = 50

NAVIGATION = {
    "browse": "Browse",
    "audit": "Audit",
    "compare": "Compare",
    "cases": "Cases",
    "upload": "Upload",
    "request": "Request",
    "about": "About",
}

TRUST = {
    "evaluated": "This board's worker ran the model and produced the outputs.",
    "replayed": "Uploaded, and the named weights were shown to produce these outputs.",
    "self-reported": "Uploaded and re-graded. The arithmetic is checked; where the outputs came from is not.",
    "disputed": "The named weights do not produce these outputs. This marks the upload, not the model.",
}


def link(**query: object) -> str:
    """A relative URL with this query. Empty values are left out.

    >>> link(tab="audit", q=None, p=2)
    '?tab=audit&p=2'
    """
    return "?" + urlencode({name: value for name, value in query.items() if value not in (None, "")}, errors="replace")


@dataclass(frozen=True, slots=True)
class Paged(Generic[T]):
    """One page of a list."""

    items: Sequence[T]
    number: int
    pages: int
    total: int

    @property
    def first(self) -> int:
        return (self.number - 1) * PAGE_SIZE + 1


@dataclass(frozen=True, slots=True)
class PageContext:
    """One request for a page: the service, the query, and who is asking. Templates get it as `ctx`."""

    service: Service
    query: Mapping[str, str]
    refusal: InputError | None
    """Why this visitor may not write, if they may not."""
    checked_by_default: bool = False
    origin: str = "/"
    """Starts the addresses that leave the site, as in a badge."""
    user: str | None = None
    """The Hub name of a visitor who has signed in."""
    full_page: bool = False
    """Whether to render a whole document, and not only the fragments that the site's script swaps in."""
    unlocked: bool = False
    """Whether this browser has been given one of the board's tokens."""
    closed: bool = False
    """Whether reading the board needs a token."""

    def get(self, name: str, default: str = "") -> str:
        return self.query.get(name) or default

    @property
    def checked(self) -> bool:
        """Whether the visitor wants checked rows only."""
        return self.get("checked", "1" if self.checked_by_default else "0") == "1"

    @property
    def opens_at_list(self) -> bool:
        """Whether the address filters or pages the list at the foot of a long page, which is then what it is for."""
        filtered = any(
            name in ("q", "p", "reason", "finding", "passed", "protocol") or name[:4] == "tag." for name in self.query
        )
        return filtered and self.get("at") != "top"

    def choice(self, name: str, options: Sequence[str]) -> str:
        """One of `options`. A stale or mistyped link falls back to the first."""
        return self.get(name) if self.get(name) in options else options[0]

    def suite(self) -> Suite:
        return suites.by_name(self.get("suite", suites.DEFAULT))

    def mode(self) -> Mode | None:
        """The tool mode to show, if the suite ranks two apart: the one asked for, or else the first that has rows."""
        offered = modes.offered(self.suite())
        row = self.service.rows().get(self.get("row"))
        protocol = self.get("in") or self.get("protocol")
        implied = modes.of_row(row) if row else protocol and ("native" if protocol == NATIVE else "prompted")
        asked = (mode for mode in offered if mode == self.get("mode", implied))
        name, digest = self.suite().name, self.get("digest") or None
        filled = (mode for mode in offered if len(boards.lists(self.service, name, digest, mode)))
        return next(chain(asked, filled, offered))

    def kept(self, *names: str) -> dict[str, str]:
        """These query parameters, to carry into a link that leads elsewhere."""
        return {name: self.get(name) for name in names}

    def link(self, **changes: object) -> str:
        """This view with `changes`, back on its first page of rows."""
        return link(**{**self.query, "p": None, "row": None, **changes})

    def paged(self, items: Sequence[T], holding: int | None = None) -> Paged[T]:
        """The page that the address asks for, or the one `holding` that index."""
        pages = max(1, math.ceil(len(items) / PAGE_SIZE))
        asked = self.get("p")[:9]
        number = int(asked) if asked.isdecimal() else 1 + (holding or 0) // PAGE_SIZE
        number = min(max(number, 1), pages)
        return Paged(items[(number - 1) * PAGE_SIZE : number * PAGE_SIZE], number, pages, len(items))


def render(template: str, **values: Any) -> str:
    """Render `templates/<template>.html`."""
    return _templates().get_template(f"{template}.html").render(**values)


@cache
def _templates() -> jinja2.Environment:
    templates = rendering.environment("leaderboard")
    templates.filters.update(count=formatting.count, size=formatting.size, duration=formatting.duration)
    templates.globals.update(link=link, TRUST=TRUST, NAVIGATION=NAVIGATION, suites=suites, share=sharing.share)
    templates.globals.update(assets=document.assets, clustered=listing.clustered, commit=listing.commit)
    templates.globals.update(MODES=modes.MODES, MAX_SEARCH=search.MAX_SEARCH, task_id=sharing.task_id)
    return templates
