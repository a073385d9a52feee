"""One module per page. Each has `show(ctx)`, which returns its HTML; two also have a Gradio form."""

from dataclasses import replace

from leaderboard.board.search import search_words
from leaderboard.http.errors import explain
from leaderboard.pages import about, browse, cases, compare, grade, overview, request, submission, upload
from leaderboard.pages.views import PageContext, render
from submissions.service import Service
from tooluse1 import suites
from tooluse1.core.errors import InputError

PAGES = {
    "browse": browse.show,
    "upload": upload.show,
    "request": request.show,
    "audit": submission.show,
    "compare": compare.show,
    "cases": cases.show,
    "grade": grade.show,
    "about": about.show,
    "overview": overview.show,
}
GRADING = ("audit", "compare", "grade")
"""The pages that may fetch and grade raw outputs, and so be slow."""


def show(ctx: PageContext) -> tuple[str, int]:
    """The HTML and HTTP status of the page that the query names, or of an error page."""
    page = ctx.get("tab", "browse")  # Gradio keeps the name `page` for itself.
    try:
        if page not in PAGES:
            raise InputError("not_found", f"There is no page called {page!r}.")
        search_words(ctx.get("q"))
        if ctx.checked_by_default and not _any_checked(ctx, page):
            ctx = replace(ctx, checked_by_default=False)
        return PAGES[page](ctx), 200
    except Exception as error:
        return problem(ctx, error)


def problem(ctx: PageContext, error: Exception) -> tuple[str, int]:
    """The error page, and its HTTP status."""
    ours, page = not isinstance(error, InputError), ctx.get("tab", "browse")
    return render("problem", ctx=ctx, page=page, error=explain(error), ours=ours), 503 if ours else 404


def graded_by(ctx: PageContext) -> tuple[str, str]:
    """For a page in `GRADING`: the suite that it grades by, and a name for the files that it opens."""
    rows = ctx.service.rows()
    named = [rows[ctx.get(key)] for key in ("id", "a", "b") if ctx.get(key) in rows]
    if named:
        return named[0].suite, " ".join(row.id for row in named)
    suite = ctx.get("suite") if ctx.get("suite") in suites.names() else suites.DEFAULT
    return (suite, f"grade {suite}") if ctx.get("tab") == "grade" else ("", "")


def closed(service: Service, refusal: InputError, *, full_page: bool) -> str:
    """What a closed board shows in place of any page, which says nothing of what it holds."""
    return render("closed", ctx=PageContext(service, {}, refusal, full_page=full_page), page="closed")


def _any_checked(ctx: PageContext, page: str) -> bool:
    """Whether the board that the page is about ranks a checked row. Until it does, all rows are shown."""
    if page == "overview":
        return any(row.checked and row.division and row.withdrawn is None for row in ctx.service.rows().values())
    if page not in ("browse", "cases", "audit"):
        return True
    suite = ctx.service.submission(ctx.get("id")).suite if ctx.get("id") else ctx.suite().name
    return any(place.row.checked for place in ctx.service.board(suite, ctx.get("digest") or None).standing)


def warm(service: Service, *, checked_by_default: bool = False) -> None:
    """Render the first page once, so that no visitor waits for templates to compile or ranks to be computed."""
    show(PageContext(service, {}, None, checked_by_default, full_page=True))
