"""`python -m submissions`: the operator's commands."""

import logging
import signal
import sys
import time
from typing import Annotated

import typer

from submissions.intake import admission
from submissions.ops import copying, importing
from submissions.ops.deploy import deploy
from submissions.queue import lifecycle
from submissions.service import Service
from submissions.settings import ServiceSettings
from submissions.store import open_store
from submissions.store.table import StoreTable
from submissions.trust import followups
from submissions.trust.audit import audit as audit_table
from submissions.trust.regrade import regrade_all
from tooluse1.core.errors import InputError, ToolUseError

app = typer.Typer(
    help="Operate the store that TOOLUSE1_STORE names.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


@app.command()
def worker(once: Annotated[bool, typer.Option("--once", help="Run what is waiting, then exit.")] = False) -> None:
    """Evaluate requested models, replay uploads and play fresh cases."""
    settings = ServiceSettings.from_env()
    if settings.executor == "none":
        raise InputError("invalid_setting", "TOOLUSE1_EXECUTOR=none runs no jobs. Unset it to start a worker.")
    if settings.executor == "hf-jobs" and once:
        raise InputError(
            "invalid_setting", "TOOLUSE1_EXECUTOR=hf-jobs runs no jobs here. Leave --once out, or unset the variable."
        )
    service = Service.open(settings) if once else Service.open_when_reachable(settings)
    if service.table.read_only:
        raise InputError("read_only", service.table.read_only)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if once:
        ran = {request.id: request for request in service.run_once()}
        # Programs read one line a request from stdout, and the log has told of the follow-ups.
        for request in ran.values():
            if not request.follow_up:
                print(f"{request.id} {request.state}: {request.model}")
        if all(request.follow_up for request in ran.values()):
            print("No request is ready to run.")
        if follow_ups := sum(request.follow_up for request in ran.values()):
            print(f"Replays and fresh-case jobs run: {follow_ups}.", file=sys.stderr)
        return
    service.start(standalone=True)
    print(f"Waiting for requests in {service.table.store.location}. Ctrl-C stops.", flush=True)
    try:
        while True:
            time.sleep(3600)
    except KeyboardInterrupt:
        service.close()


@app.command()
def audit() -> None:
    """Re-grade every raw file, and exit 1 if any row disagrees."""
    found = audit_table(_existing_table())
    for problem in found.problems:
        print(problem)
    print(f"Submissions audited: {found.rows}. Problems: {len(found.problems) or 'none'}.")
    raise typer.Exit(1 if found.problems else 0)


@app.command()
def regrade() -> None:
    """Re-grade every raw file with this version's grader, and keep each old grade beside the new one."""
    done = regrade_all(_existing_table())
    print(*done.lines(), sep="\n")
    raise typer.Exit(1 if done.problems else 0)


@app.command()
def retry(request_id: Annotated[str, typer.Argument(metavar="ID")]) -> None:
    """Queue a failed or withdrawn request again or, given a submission's id, have that submission replayed."""
    table = _existing_table()
    if request_id in table.latest().rows:
        print(followups.retry_follow_ups(table, request_id))
        return
    request = lifecycle.retry(table, request_id)
    print(f"Request {request.id} for {request.model} is pending again.")


@app.command()
def withdraw(
    submission_id: Annotated[str, typer.Argument(metavar="ID")],
    reason: Annotated[str, typer.Option(help="Shown in public.")],
) -> None:
    """Unlist a submission. Nothing is deleted."""
    row = admission.withdraw(_existing_table(), submission_id, reason)
    print(f"Submission {row.id} is withdrawn.")


app.command("import")(importing.import_folder)
app.command()(copying.copy)
app.command()(deploy)


def _existing_table() -> StoreTable:
    """A mistyped path must not pass an audit as a new, empty store."""
    settings = ServiceSettings.from_env()
    return StoreTable.open(open_store(settings.store, settings, waits_out_limits=True), create=False)


def main() -> None:
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("submissions").setLevel(logging.INFO)
    if reconfigure := getattr(sys.stdout, "reconfigure", None):
        reconfigure(errors="backslashreplace")
    try:
        app(prog_name="python -m submissions")
    except ToolUseError as error:
        print(f"Error: {error.message}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)


if __name__ == "__main__":
    main()
