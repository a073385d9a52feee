"""CSV export, with every cell protected against formula injection."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence

from leaderboard.board.formatting import printable


def to_csv(columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> str:
    """The rows as CSV. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    out = io.StringIO()
    # Text is always quoted: where a locale splits on ";", a bare cell could start a formula half way through.
    writer = csv.writer(out, quoting=csv.QUOTE_NONNUMERIC)
    out.write(",".join(columns) + "\r\n")
    writer.writerows([_cell(row.get(column)) for column in columns] for row in rows)
    return out.getvalue()


def download(name: str) -> dict[str, str]:
    """Headers that make a browser save a file, and never render it."""
    return {
        "Content-Disposition": f'attachment; filename="{name}"',
        "Content-Security-Policy": "default-src 'none'; sandbox",
    }


def _cell(value: object) -> object:
    if not isinstance(value, str):
        return value
    text = printable(value)
    formula = text.startswith(("\t", "\r", "\n")) or text.lstrip().startswith(tuple("=+-@＝＋－＠"))
    return "'" + text if formula else text
