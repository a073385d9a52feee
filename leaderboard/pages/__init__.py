"""One module per page. Each has `show(visit)`, which returns its HTML; two also have a Gradio form."""

from leaderboard.http.errors import explain
from leaderboard.pages import about, browse, cases, compare, grade, overview, request, submission, upload
from leaderboard.pages.views import Visit, render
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


def show(visit: Visit) -> tuple[str, int]:
    """The page that the address names, or one that says what went wrong, with its status."""
    page = visit.get("tab", "browse")  # Gradio keeps the name `page` for itself.
    try:
        if page not in PAGES:
            raise InputError("not_found", f"There is no page called {page!r}.")
        return PAGES[page](visit), 200
    except Exception as error:
        ours = not isinstance(error, InputError)
        return render("problem", visit=visit, page=page, error=explain(error), ours=ours), 503 if ours else 404


def warm(service: Service, *, checked_by_default: bool = False) -> None:
    """Draw the first view once, so that no visitor waits for its templates and its ranks."""
    show(Visit(service, {}, None, checked_by_default, whole=True))
