"""One module per page. Each has `show(ctx)`, which returns its HTML; two also have a Gradio form."""

from leaderboard.http.errors import explain
from leaderboard.pages import about, browse, cases, compare, grade, overview, request, submission, upload
from leaderboard.pages.views import PageContext, render
from submissions.service import Service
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


def show(ctx: PageContext) -> tuple[str, int]:
    """The HTML and HTTP status of the page that the query names, or of an error page."""
    page = ctx.get("tab", "browse")  # Gradio keeps the name `page` for itself.
    try:
        if page not in PAGES:
            raise InputError("not_found", f"There is no page called {page!r}.")
        return PAGES[page](ctx), 200
    except Exception as error:
        ours = not isinstance(error, InputError)
        return render("problem", ctx=ctx, page=page, error=explain(error), ours=ours), 503 if ours else 404


def warm(service: Service, *, checked_by_default: bool = False) -> None:
    """Render the first page once, so that no visitor waits for templates to compile or ranks to be computed."""
    show(PageContext(service, {}, None, checked_by_default, full_page=True))
