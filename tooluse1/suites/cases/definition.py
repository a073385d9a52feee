"""A suite's definition as typed records. Their docstrings are the help that the published JSON Schema gives editors."""

import json
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, Strict, model_validator


def _as_text(value: Any) -> Any:
    return json.dumps(value) if isinstance(value, int | float) else value


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _joined(content: Any) -> Any:
    """OpenAI's content parts, when all are text."""
    if isinstance(content, list) and all(isinstance(p, dict) and isinstance(p.get("text"), str) for p in content):
        return "\n".join(part["text"] for part in content)
    return json.dumps(content, ensure_ascii=False) if isinstance(content, int | float) else content


def _parsed(arguments: Any) -> Any:
    try:
        return json.loads(arguments.strip() or "{}") if isinstance(arguments, str) else arguments
    except (ValueError, RecursionError):
        return arguments


Text = Annotated[str, Field(min_length=1), BeforeValidator(_as_text, json_schema_input_type=str | float | bool)]
Texts = Annotated[list[Text], BeforeValidator(_listed, json_schema_input_type=str | list[Text])]
Flag = Annotated[bool, Strict(False)]


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, use_attribute_docstrings=True)

    @model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, data: Any) -> Any:
        if not isinstance(data, dict) or None not in data.values():
            return data
        # `calls:` left empty could mean no call or any call.
        optional = cls.model_fields.keys() - {"calls"}
        return {key: value for key, value in data.items() if value is not None or key not in optional}


class ExpectedCall(_Part):
    """A call that the model must make."""

    name: Text
    arguments: dict[str, Any] = {}
    """Each value is exact, or one of {$any: true}, {$absent: true}, {$one_of: [...]}, {$contains: ...},
    {$approx: 20, tolerance: 0.5}, {$like: city, value: Paris} and {$exactly: ...}. Those left out are free if valid."""


class Expect(_Part):
    """What passes the case."""

    calls: list[ExpectedCall] = Field(default=None)
    """Every call to be made; [] for none. Left out, any valid calls pass."""
    ordered: Flag = False
    """Whether the calls must come in this order."""
    allow: Texts = []
    """Tools that may be called besides."""
    never: Texts = []
    """Tools that must not be called."""
    asks: Flag = False
    """Whether the last reply must ask the user something."""
    says: Texts = []
    """Phrases that the last reply must hold, in any letter case."""

    @property
    def wanted(self) -> list[ExpectedCall]:
        return self.calls or []

    @property
    def any_calls(self) -> bool:
        """Whether the case leaves open which calls are made."""
        return self.calls is None and not self.asks


class _Function(_Part):
    model_config = ConfigDict(extra="ignore")

    name: Text
    arguments: Annotated[dict[str, Any], BeforeValidator(_parsed, json_schema_input_type=str | dict[str, Any])] = {}


class EarlierCall(_Part):
    """A call in an earlier message."""

    model_config = ConfigDict(extra="ignore")

    id: Text | None = None
    type: Literal["function"] = "function"
    function: _Function


class Message(_Part):
    """A chat message in OpenAI's shape."""

    role: Literal["system", "developer", "user", "assistant", "tool"]
    content: Annotated[str, BeforeValidator(_joined, json_schema_input_type=str | list[dict[str, Any]] | None)] = ""
    tool_calls: list[EarlierCall] = []
    tool_call_id: Text | None = None
    # What OpenAI's own messages also carry. No model is shown these.
    name: str | None = Field(default=None, exclude=True)
    refusal: str | None = Field(default=None, exclude=True)
    annotations: Any = Field(default=None, exclude=True)
    audio: None = Field(default=None, exclude=True)
    function_call: None = Field(default=None, exclude=True)


def _tags(value: Any) -> Any:
    return {"tag": value} if isinstance(value, list | str) else value


class Case(_Part):
    """One request, and what the model should do about it."""

    id: Annotated[Text, Field(max_length=200)]
    """Unique in the suite. Runs are paired by it."""
    user: Text | None = None
    """What the user says. With `messages`, it comes after them."""
    messages: list[Message] = []
    """The conversation so far."""
    system: str | None = None
    """In place of the suite's system prompt."""
    tools: Texts | None = None
    """The names of the tools on offer, if not all."""
    tags: Annotated[
        dict[str, Text | list[Text]],
        BeforeValidator(_tags, json_schema_input_type=dict[str, Text | list[Text]] | Texts),
    ] = {}
    """Such as {area: orders}. Each gets a breakdown, and --subset takes its values."""
    results: dict[str, Any] | None = None
    """What each tool answers, after which the episode goes on: any value, {$error: text}, {$sequence: [...]} for
    one call after another, or {$when: [{arguments: {...}, result: ...}]}."""
    expect: Expect

    @property
    def title(self) -> str:
        return self.user or next((m.content for m in reversed(self.messages) if m.role == "user"), self.id)


class Definition(_Part):
    """A suite of tool-calling cases for ToolUse.1."""

    name: str = Field(min_length=1, max_length=100)
    """By default, the file's name."""
    description: str = ""
    """Shown on a board's About page."""
    tools: list[dict[str, Any]] = Field(min_length=1)
    """The tools as OpenAI, Anthropic or MCP lists them, or the path of a file that does."""
    system: str = ""
    """The system prompt."""
    max_new_tokens: int = Field(default=512, gt=0, lt=2**31)
    """The limit for each reply."""
    cases: list[Case] = Field(min_length=1)
    """The cases, or the path of a JSON Lines file with one on each line."""

    def to_json(self) -> dict[str, Any]:
        """What a results file carries. Defaults are left out, so that a new field changes no digest."""
        return self.model_dump(exclude_defaults=True)


def json_schema() -> dict[str, Any]:
    """The JSON Schema of a suite's file, for editors."""
    schema = Definition.model_json_schema()
    for key in ("tools", "cases"):
        inline = schema["properties"][key]
        schema["properties"][key] = {"description": inline.pop("description"), "anyOf": [{"type": "string"}, inline]}
    del schema["$defs"]["Expect"]["properties"]["calls"]["default"]
    own = {"required": ["tools", "cases"], "patternProperties": {r"^(x-|\$schema$)": {}}}
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema, **own}
