"""The evidence on a submission's page, and the commands with which a visitor can check it."""

from dataclasses import dataclass

from leaderboard.pages.views import PageContext
from leaderboard.settings import READ_TOKEN_VARIABLE
from submissions.service import Board, Recheck
from submissions.store.records import Row
from tooluse1.report.commands import run_command
from tooluse1.results.grading import Graded
from tooluse1.verify import skip_reason


@dataclass(frozen=True, slots=True)
class RowEvidence:
    """A row's other attempts, its re-grade, and the reason why it cannot be replayed, if any."""

    attempts: tuple[Row, ...]
    recheck: Recheck | None
    """Only when the visitor has asked for it."""
    unreplayable: str | None


def gather(ctx: PageContext, row: Row, graded: Graded, board: Board) -> RowEvidence:
    asked = ctx.get("regrade") == "1"
    return RowEvidence(board.attempts(row), ctx.service.recheck(row.id) if asked else None, skip_reason(graded.results))


def commands(ctx: PageContext, row: Row, graded: Graded, *, fresh: bool) -> list[tuple[str, str]]:
    """Each step's purpose, and its command."""
    name, route = (f"{row.id}.fresh.json", "fresh/raw") if fresh else (f"{row.id}.json", "raw")
    token = f' -H "Authorization: Bearer ${READ_TOKEN_VARIABLE}"' if ctx.closed else ""
    steps = [
        (
            "Download the raw outputs, and grade them",
            f'curl -fL{token} -o {name} "{ctx.origin}api/v1/submissions/{row.id}/{route}"\ntooluse1 grade {name}',
        )
    ]
    if skip_reason(graded.results) is None:
        steps.append(("Replay them against the named weights", f"tooluse1 verify {name}"))
    return [*steps, ("Run the model again, and compare", f"{run_command(graded)}\ntooluse1 compare {name} again.json")]
