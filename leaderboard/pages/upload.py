"""Upload: results files are checked as soon as they are chosen, and published when the visitor says so."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import gradio as gr

from leaderboard.auth.access import AccessPolicy
from leaderboard.board import listing
from leaderboard.http.errors import explain
from leaderboard.pages.browse import row_link
from leaderboard.pages.commands import commands
from leaderboard.pages.views import PageContext, render
from submissions.service import Service
from tooluse1.client.proposing import MAX_FILES
from tooluse1.core.errors import InputError


def show(ctx: PageContext) -> str:
    megabytes = ctx.service.settings.max_file_bytes / 2**20
    return render("upload", ctx=ctx, page="upload", megabytes=megabytes, commands=commands(ctx))


def form(service: Service, access: AccessPolicy) -> None:
    """Add the upload form to the Gradio app."""

    def preview(data: bytes, submitter: str) -> str:
        row = service.preview(data, submitter)
        return render("checked", row=row, held=row.id in service.rows())

    def publish(data: bytes, submitter: str) -> str:
        accepted = service.submit(data, submitter)
        row = accepted.row
        division, line = listing.locate(service.board(row.suite), row)
        return render("uploaded", created=accepted.created, line=line, division=division, row_link=row_link(row))

    def check(paths: list[str] | None, visitor: gr.Request) -> str:
        return _each(paths, access, visitor, preview, "cannot be published") if paths else ""

    def upload(paths: list[str] | None, visitor: gr.Request) -> str:
        return _each(paths or [], access, visitor, publish, "was not published")

    with gr.Column(elem_id="upload-form"):
        files = gr.File(label="Results files", file_count="multiple", height=150)
        checked = gr.HTML(elem_id="upload-check", elem_classes="site", js_on_load=None, apply_default_css=False)
        button = gr.Button("Grade and publish", variant="primary")
        outcome = gr.HTML(elem_id="upload-outcome", elem_classes="site", js_on_load=None, apply_default_css=False)
    # What was said of earlier files must not stand beside the next.
    files.change(None, None, [checked, outcome], js="() => ['', '']")
    shown = {"api_visibility": "private", "show_progress": "minimal"}
    files.change(check, files, checked, trigger_mode="always_last", concurrency_limit=2, **shown)
    button.click(upload, files, outcome, concurrency_limit=8, **shown)


def _each(
    paths: list[str], access: AccessPolicy, visitor: gr.Request, act: Callable[[bytes, str], str], fault: str
) -> str:
    """One notice a file. A file that is refused does not hold the others back."""
    try:
        submitter = access.submitter(visitor.headers)
        if not paths:
            raise InputError("no_file", "Choose a results file first. `tooluse1 run` writes one.")
        if len(paths) > MAX_FILES:
            raise InputError("too_many_files", f"The form takes {MAX_FILES} files at a time. Send them in parts.")
    except Exception as error:
        return render("refused", title=f"The file {fault}", error=explain(error))

    def notice(path: Path) -> str:
        try:
            if not path.is_file():
                raise InputError("no_file", "It was chosen too long ago, and is gone from the server. Choose it again.")
            return act(path.read_bytes(), submitter)
        except Exception as error:
            name = path.name if len(paths) > 1 else "The file"
            return render("refused", title=f"{name} {fault}", error=explain(error))

    with ThreadPoolExecutor(2) as pool:  # Files that are published at the same time share a commit.
        return "".join(pool.map(notice, map(Path, paths)))
