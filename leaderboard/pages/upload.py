"""Upload: a results file is re-graded and published."""

from pathlib import Path

import gradio as gr

from leaderboard import listing
from leaderboard.access import Access
from leaderboard.api.errors import explain
from leaderboard.pages.browse import row_link
from leaderboard.views import Visit, render
from submissions.service import Service
from tooluse1.errors import InputError


def show(visit: Visit) -> str:
    return render("upload", visit=visit, page="upload", megabytes=visit.service.settings.max_file_bytes / 2**20)


def form(service: Service, access: Access) -> None:
    def upload(path: str | None, visitor: gr.Request) -> str:
        try:
            access.require_writer(visitor.headers)
            accepted = service.submit(_read(path))
            row = accepted.row
            division, line = listing.locate(service.board(row.suite), row)
            return render("uploaded", created=accepted.created, line=line, division=division, row_link=row_link(row))
        except Exception as error:
            return render("refused", title="The file was not published", error=explain(error))

    with gr.Column(elem_id="upload-form"):
        file = gr.File(label="Results file", height=150)
        button = gr.Button("Grade and publish", variant="primary")
        outcome = gr.HTML(elem_id="upload-outcome", elem_classes="site", js_on_load=None, apply_default_css=False)
    # An earlier file's outcome must not stand beside the next file.
    file.clear(None, None, outcome, js="() => ''")
    button.click(upload, file, outcome, api_visibility="private", concurrency_limit=2, show_progress="minimal")


def _read(path: str | None) -> bytes:
    if not path or not Path(path).is_file():
        raise InputError("no_file", "Choose a results file first. `tooluse1 run` writes one.")
    return Path(path).read_bytes()
