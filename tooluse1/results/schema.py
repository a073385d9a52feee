"""The results file as typed records. Unknown fields are kept."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from tooluse1.suites.base import STANDARD_PLAY, PlayOptions

FORMAT = "tooluse1-results/1"


class _Part(BaseModel):
    model_config = ConfigDict(extra="allow", frozen=True, strict=True)


class SuiteRef(_Part):
    name: str
    digest: str


class ModelRef(_Part):
    id: str = Field(min_length=1)
    revision: str | None = None


class Settings(_Part):
    backend: str
    do_sample: bool
    max_new_tokens: int = Field(gt=0)
    dtype: str | None = None
    temperature: float | None = None
    thinking: bool = False
    user_model: str | None = None
    max_dialog_turns: int = Field(STANDARD_PLAY.max_dialog_turns, gt=0)
    native_tools: bool = False
    tool_docs: bool = True

    @property
    def play_options(self) -> PlayOptions:
        return PlayOptions(self.user_model, self.max_dialog_turns, self.native_tools, self.tool_docs)


class Record(_Part):
    case: str
    protocol: str | None = None
    outputs: list[str | None]
    user_outputs: list[str | None] = []
    finish_reasons: list[str | None] | None = None
    """One per entry of `outputs`."""


class Results(_Part):
    format: str
    suite: SuiteRef
    model: ModelRef
    settings: Settings
    records: list[Record]
    summary: Any = None
    """What the writer claims. It is compared with the re-grade and never used."""
