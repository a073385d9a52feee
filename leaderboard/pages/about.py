"""About: the suite's own account of its method, then how the board treats every suite."""

from markdown_it import MarkdownIt
from markupsafe import Markup

from leaderboard.pages.views import PageContext, render


def show(ctx: PageContext) -> str:
    suite = ctx.suite()
    markdown = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
    tokens = markdown.parse(suite.about)
    for token in tokens:
        # The suite's sections stand beside the page's own, whichever level it wrote them at.
        if token.type.startswith("heading_"):
            token.tag = "h2"
    method = markdown.renderer.render(tokens, markdown.options, {})
    return render("about", ctx=ctx, page="about", suite=suite, method=Markup(method))
