"""What became of each file that was sent."""

from dataclasses import dataclass
from typing import Any, Literal

from tooluse1.client.checks import Checked
from tooluse1.core.errors import ToolUseError


@dataclass(frozen=True, slots=True)
class Receipt:
    file: Checked
    state: Literal["published", "held", "proposed", "failed"]
    """"held": the board had it already. "proposed": it waits in a pull request."""
    url: str | None = None
    rank: int | None = None
    error: ToolUseError | None = None

    def to_json(self) -> dict[str, Any]:
        graded = self.file.graded
        return {
            "file": str(self.file.path),
            "id": self.file.id,
            "model": graded.results.model.id,
            "suite": graded.suite.name,
            "score": graded.summary.overall.score,
            "division": graded.division,
            "state": self.state,
            "url": self.url,
            "rank": self.rank,
        } | ({"error": self.error.code, "message": self.error.message} if self.error else {})
