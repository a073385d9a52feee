"""What the Upload form says of each file: where it would stand before it is published, and where it stands after."""

import time
from collections.abc import Sequence

from leaderboard.board import listing
from leaderboard.http.errors import explain
from leaderboard.pages.browse import row_link
from leaderboard.pages.views import render
from submissions.service import Accepted, Board, Service
from submissions.store.records import Row

_JUST_NOW = 30
"""A file that its sender published this many seconds ago is the same click, made twice."""


def previewed(service: Service, rows: Sequence[Row]) -> list[str]:
    """A notice for each of the rows that `Service.preview` gave for files that are to be published together."""
    new = {row.id: row for row in rows if row.id not in service.rows()}
    notices = []
    for row in rows:
        if row.id not in new:
            notices.append(render("checked", row=row, held=True))
            continue
        try:
            service.check_upload_quota(row.submitter, before=list(new).index(row.id))
        except Exception as error:
            notices.append(render("refused", title=f"{row.model[:120]} cannot be published", error=explain(error)))
            continue
        board, arriving = service.board(row.suite), row.replace(submitted_at=time.time())
        after = board.with_row(arriving)
        notices.append(
            render(
                "checked",
                row=row,
                held=False,
                holder=_holder(after, arriving),
                displaced=_displaced(after, arriving),
                rivalled=sum(other.suite == row.suite and other.entry == row.entry for other in new.values()) > 1,
            )
        )
    return notices


def published(service: Service, accepted: Accepted, submitter: str) -> str:
    """The notice for one file, once all that were sent with it are in."""
    row, board = accepted.row, service.board(accepted.row.suite)
    division, line = listing.locate(board, row)
    repeated = row.submitter == submitter and 0 <= time.time() - row.submitted_at < _JUST_NOW
    return render(
        "uploaded",
        created=accepted.created or repeated,
        line=line,
        division=division,
        row_link=row_link(row),
        holder=_holder(board, row),
        displaced=_displaced(board, row),
    )


def _holder(board: Board, row: Row) -> Row | None:
    """The row that keeps this one out of the ranking, if one does."""
    if all(other.id != row.id for other in board.superseded):
        return None
    rivals = (place.row for place in board.standing if place.row.entry == row.entry)
    return next((rival for rival in rivals if rival.checked or rival.submitter == row.submitter), None)


def _displaced(board: Board, row: Row) -> Row | None:
    """The sender's previous file for the same entry, if this row took its place."""
    if row.checked or any(other.id == row.id for other in board.superseded):
        return None
    earlier = [other for other in board.attempts(row) if other.submitter == row.submitter and other.id != row.id]
    return earlier[-1] if earlier else None
