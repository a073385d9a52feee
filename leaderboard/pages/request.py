"""Request: ask the board to evaluate a Hub model, and watch the queue."""

import json
from collections.abc import Callable
from dataclasses import replace

import gradio as gr

from leaderboard.auth.access import AccessPolicy
from leaderboard.http.errors import explain
from leaderboard.pages.commands import commands
from leaderboard.pages.views import PageContext, render
from submissions.service import DTYPES, Service
from tooluse1 import suites


def show(ctx: PageContext) -> str:
    service, target = ctx.service, ctx.get("row")
    jobs = service.requests(follow_ups=True)
    lists = {
        # A running check is shown here too, since it is what the first request waits for.
        "requests": [job for job in jobs if not job.request.follow_up or job.request.state == "running"],
        "checks": [job for job in jobs if job.request.follow_up],
    }
    holders = [name for name, listed in lists.items() if any(job.request.id == target for job in listed)]
    shown = ctx.choice("jobs", [*holders, *lists])
    holding = next((index for index, job in enumerate(lists[shown]) if job.request.id == target), None)
    return render(
        "request",
        ctx=replace(ctx, query={**ctx.query, "jobs": shown}),
        page="request",
        paged=ctx.paged(lists[shown], holding),
        shown=shown,
        by_id={job.request.id: job.request for job in jobs},
        checks=len(lists["checks"]),
        queue=service.queue_status(),
        executor=service.settings.executor,
        commands=commands(ctx),
    )


def form(service: Service, access: AccessPolicy, opened: Callable[..., object]) -> None:
    """Add the request form to the Gradio app. `opened` attaches a listener for the moment that it is shown."""

    def request(model: str | None, revision: str | None, dtype: str, suite: str, visitor: gr.Request) -> str:
        try:
            submitter = access.submitter(visitor.headers)
            queued = service.request((model or "").strip(), (revision or "").strip() or None, dtype, suite, submitter)
            return render("requested", queued=queued)
        except Exception as error:
            return render("refused", title="The model was not queued", error=explain(error))

    with gr.Column(elem_id="request-form"):
        model = gr.Textbox(label="Model", placeholder="org/name, or the address of its Hub page", max_lines=1)
        revision = gr.Textbox(label="Revision", placeholder="main", max_lines=1)
        # Not drop-down lists, which the frame would cut off.
        suite = gr.Radio(list(suites.names()), value=suites.DEFAULT, label="Suite")
        dtype = gr.Radio(list(DTYPES), value=DTYPES[0], label="Precision")
        button = gr.Button("Request evaluation", variant="primary")
        outcome = gr.HTML(elem_id="request-outcome", elem_classes="site", js_on_load=None, apply_default_css=False)
    named = "name => name === new URLSearchParams(parent.location.search).get('suite')"
    opened(None, suite, suite, js=f"chosen => {json.dumps(suites.names())}.find({named}) ?? chosen")
    gr.on(
        [button.click, model.submit, revision.submit],
        request,
        [model, revision, dtype, suite],
        outcome,
        api_visibility="private",
        concurrency_limit=4,
        show_progress="minimal",
    ).then(None, js="() => { parent.dispatchEvent(new Event('site:changed')); }")
