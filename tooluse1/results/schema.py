"""The results file as typed records. Unknown fields are kept."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from tooluse1 import backends
from tooluse1.calls import CallSyntax
from tooluse1.calls.formats import thinking
from tooluse1.core import refusals
from tooluse1.core.suite import NATIVE, STANDARD_PLAY, PlayOptions

FORMAT = "tooluse1-results/1"
CHECKPOINT_FORMAT = "tooluse1-checkpoint/1"


def _whole(value: Any) -> Any:
    """Spreadsheets and data frames write 256 as 256.0."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


Count = Annotated[int, BeforeValidator(_whole), Field(gt=0, lt=2**31)]


class _Part(BaseModel):
    model_config = ConfigDict(extra="allow", frozen=True, strict=True)

    @model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, data: Any) -> Any:
        if not isinstance(data, dict) or None not in data.values():
            return data
        optional = {name for name, field in cls.model_fields.items() if not field.is_required()}
        return {key: value for key, value in data.items() if value is not None or key not in optional}


class FreshRef(_Part):
    seed: Annotated[int, BeforeValidator(_whole)]
    version: str


class SuiteRef(_Part):
    name: str
    digest: str
    twins: FreshRef | None = None
    """Set when the run played fresh cases. `digest` is then that set's."""
    definition: dict[str, Any] | None = None
    """The tools and cases of a user's own suite. `digest` is its hash."""
    repeats: Count | None = None
    """How often each case was played, if more than once."""


class ModelRef(_Part):
    id: str = Field(min_length=1)
    revision: str | None = None


class Settings(_Part):
    backend: str
    do_sample: bool
    max_new_tokens: Count
    dtype: str | None = None
    temperature: float | None = None
    thinking: bool = False
    decoding_overrides: list[str] = []
    """Names of further request fields that steered decoding, such as `repetition_penalty`."""
    user_model: str | None = None
    max_dialog_turns: Count = STANDARD_PLAY.max_dialog_turns
    native_tools: bool = False
    tool_docs: bool = True
    call_syntax: CallSyntax | None = None
    """How a local model writes native calls."""
    native_tools_supported: bool | None = None
    """In a prompted local run, whether the model could also have been run natively."""

    @property
    def sampled(self) -> bool:
        # transformers ignores the temperature unless it samples, and a saved generation config always has one.
        return self.do_sample or bool(self.temperature and not backends.runs_weights(self.backend))

    @property
    def play_options(self) -> PlayOptions:
        return PlayOptions(self.user_model, self.max_dialog_turns, self.native_tools, self.tool_docs, self.call_syntax)


class Record(_Part):
    case: str
    protocol: str | None = None
    outputs: list[str | None]
    user_outputs: list[str | None] = []
    finish_reasons: list[str | None] | None = None
    """One per entry of `outputs`."""

    @property
    def refusal(self) -> str | None:
        """Why a server refused one of its turns, as a key of `core.refusals.CAUSES`, if it did."""
        return refusals.first_cause(self.outputs, self.finish_reasons or ()) if None in self.outputs else None

    @property
    def thought(self) -> bool:
        """Whether the model wrote thoughts, in an output or apart from it."""
        apart = (self.model_extra or {}).get("reasoning")
        if isinstance(apart, list) and any(isinstance(text, str) and thinking.is_thought(text) for text in apart):
            return True
        return any(output and thinking.has_thoughts(output) for output in self.outputs)


class Trimmed(_Part):
    records_cut: int = 0
    """How many records have outputs that are no longer as the model wrote them."""


class Results(_Part):
    format: str
    suite: SuiteRef
    model: ModelRef
    settings: Settings
    records: list[Record]
    summary: Any = None
    """What the writer claims. It is compared with the re-grade and never used."""
    trimmed: Trimmed | None = None
    """Set by `tooluse1 trim`."""

    @property
    def native(self) -> bool:
        """Whether the tools went to the model's chat template or server, as the records or else the settings say."""
        return self.settings.native_tools or any(record.protocol == NATIVE for record in self.records)

    @property
    def thinking_requested(self) -> bool:
        """Whether the prompts asked for thoughts. `settings.thinking` is also true of a model that thought unasked."""
        run = getattr(self, "run", None)
        asked = run.get("requested_settings") if isinstance(run, dict) else None
        return self.settings.thinking and not (isinstance(asked, dict) and asked.get("thinking") is False)
