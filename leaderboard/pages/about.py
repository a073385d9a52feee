"""About: the suite's own account of its method, then how the board treats every suite."""

from markdown_it import MarkdownIt
from markupsafe import Markup

from leaderboard.views import Visit, render


def show(visit: Visit) -> str:
    suite = visit.suite()
    method = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image").render(suite.about)
    return render("about", visit=visit, page="about", suite=suite, method=Markup(method))
