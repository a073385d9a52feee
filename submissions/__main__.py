"""`python -m submissions`: the operator's commands."""

import logging
import signal
import sys
import time
from typing import Annotated

import typer

from submissions import intake, queue
from submissions.audit import audit as audit_table
from submissions.service import Service
from submissions.settings import Settings
from submissions.store import open_store
from submissions.store.table import Table
from submissions.worker.jobs import Worker
from submissions.worker.local import LocalExecutor
from tooluse1.errors import InputError, ToolUseError

app = typer.Typer(
    help="Operate the store that TOOLUSE1_STORE names.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


@app.command()
def worker(once: Annotated[bool, typer.Option("--once", help="Run what is waiting, then exit.")] = False) -> None:
    """Evaluate requested models."""
    settings = Settings.from_env()
    if settings.executor == "none":
        raise InputError("invalid_setting", "TOOLUSE1_EXECUTOR=none runs no jobs. Unset it to start a worker.")
    service = Service.open(settings)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if once:
        ran = {request.id: request for request in Worker(settings, service.table, LocalExecutor(settings)).drain()}
        for request in ran.values():
            print(f"{request.id} {request.state}: {request.model}")
        if not ran:
            print("No request is ready to run.")
        return
    service.start()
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
def retry(request_id: Annotated[str, typer.Argument(metavar="ID")]) -> None:
    """Queue a failed request again."""
    request = queue.retry(_existing_table(), request_id)
    print(f"Request {request.id} for {request.model} is pending again.")


@app.command()
def withdraw(
    submission_id: Annotated[str, typer.Argument(metavar="ID")],
    reason: Annotated[str, typer.Option(help="Shown in public.")],
) -> None:
    """Unlist a submission. Nothing is deleted."""
    row = intake.withdraw(_existing_table(), submission_id, reason)
    print(f"Submission {row.id} is withdrawn.")


def _existing_table() -> Table:
    """A mistyped path must not pass an audit as a new, empty store."""
    return Table.open(open_store(Settings.from_env().store), create=False)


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
