"""A set of twins as a suite: ToolUse.1's prompts, grader and metrics, with a digest of its own."""

from functools import lru_cache
from typing import Any

from tooluse1.core.suite import PlayOptions
from tooluse1.suites.tooluse1.fresh.generator import VERSION, generate
from tooluse1.suites.tooluse1.suite import ToolUse1


class Twins(ToolUse1):
    title = "ToolUse.1 twins"

    def __init__(self, seed: int, version: str = VERSION) -> None:
        super().__init__(generate(seed, version))
        self.seed = seed

    @property
    def twins(self) -> dict[str, Any]:
        """A results file's `suite.twins`, from which the set is generated again."""
        return {"seed": self.seed, "version": self.version}

    def accepts(self, digest: str) -> bool:
        return digest == self.digest

    def unranked_reason(self, options: PlayOptions) -> str:
        return f"These are the fresh cases of seed {self.seed}. Only runs of the public cases are ranked."


@lru_cache(maxsize=8)
def load(seed: int, version: str = VERSION) -> Twins:
    return Twins(seed, version)
