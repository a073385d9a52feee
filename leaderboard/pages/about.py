"""About: the suite's own account of its method, then how the board treats every suite."""

from markdown_it import MarkdownIt
from markupsafe import Markup

from leaderboard.pages.views import Visit, render


def show(visit: Visit) -> str:
    suite = visit.suite()
    markdown = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
    tokens = markdown.parse(suite.about)
    for token in tokens:
        # The suite's sections stand beside the page's own, whichever level it wrote them at.
        if token.type.startswith("heading_"):
            token.tag = "h2"
    method = markdown.renderer.render(tokens, markdown.options, {})
    return render("about", visit=visit, page="about", suite=suite, method=Markup(method))
