"""Upload: results files are checked as soon as they are chosen, and published when the visitor says so."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

import gradio as gr
from anyio import CapacityLimiter, to_thread

from leaderboard.auth.access import AccessPolicy
from leaderboard.http.errors import explain
from leaderboard.pages import upload_notices
from leaderboard.pages.commands import commands
from leaderboard.pages.views import PageContext, render
from submissions.service import Accepted, Service
from submissions.store.records import Row
from tooluse1.client.proposing import MAX_FILES
from tooluse1.core.errors import InputError

T = TypeVar("T")


def show(ctx: PageContext) -> str:
    megabytes = ctx.service.settings.max_file_bytes / 2**20
    return render("upload", ctx=ctx, page="upload", megabytes=megabytes, commands=commands(ctx))


def form(service: Service, access: AccessPolicy) -> None:
    """Add the upload form to the Gradio app."""

    # Gradio's own threads are those of every page, so files wait in others.
    threads = CapacityLimiter(256)

    async def each(*arguments: Any) -> str:
        return await to_thread.run_sync(_each, *arguments, limiter=threads)

    async def check(paths: list[str] | None, visitor: gr.Request) -> str:
        def describe(rows: list[Row], submitter: str) -> list[str]:
            return upload_notices.previewed(service, rows)

        return await each(paths, access, visitor, service.preview, describe, "cannot be published") if paths else ""

    async def upload(paths: list[str] | None, visitor: gr.Request) -> str:
        def describe(files: list[Accepted], submitter: str) -> list[str]:
            return [upload_notices.published(service, accepted, submitter) for accepted in files]

        return await each(paths or [], access, visitor, service.submit, describe, "was not published")

    with gr.Column(elem_id="upload-form"):
        files = gr.File(label="Results files", file_count="multiple", height=150)
        checked = gr.HTML(elem_id="upload-check", elem_classes="site", js_on_load=None, apply_default_css=False)
        button = gr.Button("Grade and publish", variant="primary")
        outcome = gr.HTML(elem_id="upload-outcome", elem_classes="site", js_on_load=None, apply_default_css=False)
    # What was said of earlier files must not stand beside the next.
    files.change(None, None, [checked, outcome], js="() => ['', '']")
    # No limit here: the service has one for each suite, so that a slow suite holds up no other.
    shown = {"api_visibility": "private", "show_progress": "minimal", "concurrency_limit": None}
    files.change(check, files, checked, trigger_mode="always_last", **shown)
    button.click(upload, files, outcome, **shown)


def _each(
    paths: list[str],
    access: AccessPolicy,
    visitor: gr.Request,
    act: Callable[[Path, str], T],
    describe: Callable[[list[T], str], list[str]],
    fault: str,
) -> str:
    """One notice a file. A file that is refused does not hold the others back.

    The files are described once all are done, since one may take another's place.
    """
    try:
        submitter = access.submitter(visitor.headers)
        if not paths:
            raise InputError("no_file", "Choose a results file first. `tooluse1 run` writes one.")
        if len(paths) > MAX_FILES:
            raise InputError("too_many_files", f"The form takes {MAX_FILES} files at a time. Send them in parts.")
    except Exception as error:
        return render("refused", title=f"The file {fault}", error=explain(error))

    def attempt(path: Path) -> T | str:
        try:
            if not path.is_file():
                raise InputError("no_file", "It was chosen too long ago, and is gone from the server. Choose it again.")
            return act(path, submitter)
        except Exception as error:
            name = path.name if len(paths) > 1 else "The file"
            return render("refused", title=f"{name} {fault}", error=explain(error))

    with ThreadPoolExecutor(2) as pool:  # Files that are published at the same time share a commit.
        outcomes = list(pool.map(attempt, map(Path, paths)))
    notices = iter(describe([outcome for outcome in outcomes if not isinstance(outcome, str)], submitter))
    return "".join(outcome if isinstance(outcome, str) else next(notices) for outcome in outcomes)
