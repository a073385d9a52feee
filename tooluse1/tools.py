"""ToolUse.1's nine tools: the schemas that the prompt shows, and the normaliser each parameter is compared with."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal


@dataclass(frozen=True, slots=True)
class Parameter:
    name: str
    type: Literal["string", "number"]
    description: str
    normaliser: str = "text"
    """One of: text, number, expression, city, language, currency, unit, timezone."""
    required: bool = True


@dataclass(frozen=True, slots=True)
class Tool:
    name: str
    description: str
    parameters: tuple[Parameter, ...]
    aliases: tuple[str, ...] = ()
    """Other names that a lenient runtime would resolve to this tool."""


Toolbox = Mapping[str, Tool]

TOOLS: Toolbox = {
    tool.name: tool
    for tool in (
        Tool(
            "calculator",
            "Evaluate an arithmetic expression.",
            (Parameter("expression", "string", "numbers, + - * / ** % and functions such as sqrt", "expression"),),
            ("calc", "calculate", "math"),
        ),
        Tool(
            "get_weather",
            "Get the current weather in a city.",
            (
                Parameter("city", "string", "city name", "city"),
                Parameter("unit", "string", "celsius or fahrenheit", "unit", required=False),
            ),
            ("weather", "get_current_weather", "current_weather"),
        ),
        Tool(
            "web_search",
            "Search the web for recent or little-known information.",
            (Parameter("query", "string", "the words to search for"),),
            ("search", "search_web", "internet_search"),
        ),
        Tool(
            "translate",
            "Translate a text into another language.",
            (
                Parameter("text", "string", "the original text"),
                Parameter("target_lang", "string", "language to translate into", "language"),
                Parameter("source_lang", "string", "language of the original", "language", required=False),
            ),
            ("translator", "translate_text", "translation"),
        ),
        Tool(
            "convert_currency",
            "Convert money between currencies at the current rate.",
            (
                Parameter("amount", "number", "how much", "number"),
                Parameter("from_currency", "string", "currency code", "currency"),
                Parameter("to_currency", "string", "currency code", "currency"),
            ),
            ("currency", "currency_convert", "currency_converter"),
        ),
        Tool(
            "convert_units",
            "Convert a measurement between units.",
            (
                Parameter("value", "number", "how much", "number"),
                Parameter("from_unit", "string", "unit name", "unit"),
                Parameter("to_unit", "string", "unit name", "unit"),
            ),
            ("units", "convert_unit", "unit_convert", "unit_converter"),
        ),
        Tool(
            "set_timer",
            "Start a countdown timer.",
            (
                Parameter("seconds", "number", "duration in seconds", "number"),
                Parameter("label", "string", "name of the timer", required=False),
            ),
            ("timer", "start_timer", "create_timer"),
        ),
        Tool(
            "save_note",
            "Save a note for the user.",
            (
                Parameter("text", "string", "what the note says"),
                Parameter("title", "string", "title of the note", required=False),
            ),
            ("note", "add_note", "create_note"),
        ),
        Tool(
            "get_time",
            "Get the current time in a time zone.",
            (Parameter("timezone", "string", "IANA time zone name", "timezone"),),
            ("time", "get_current_time", "current_time"),
        ),
    )
}


def _bare_name(name: str) -> str:
    return name.strip().rpartition(".")[2].casefold().replace("_", "").replace("-", "").replace(" ", "")


def resolve(name: str, tools: Toolbox = TOOLS) -> Tool | None:
    """The tool that a lenient runtime would run: case, word separators and a namespace are ignored, aliases count."""
    if name in tools:
        return tools[name]
    own_name = _own_names(tuple((key, tool.aliases) for key, tool in tools.items())).get(_bare_name(name))
    return None if own_name is None else tools[own_name]


@lru_cache(maxsize=16)
def _own_names(aliases: tuple[tuple[str, tuple[str, ...]], ...]) -> dict[str, str]:
    by_alias = {_bare_name(alias): name for name, others in aliases for alias in others}
    return by_alias | {_bare_name(name): name for name, _ in aliases}
