"""A tool that a model may call, described by a JSON Schema, and finding one by the name that a model wrote."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from tooluse1.core.errors import InputError
from tooluse1.core.text import quoted


@dataclass(frozen=True, slots=True)
class Parameter:
    """One top-level argument of a tool."""

    name: str
    type: str
    """A JSON Schema type, or "any"."""
    description: str
    normaliser: str = "text"
    """How values are compared. One of: text, number, json, expression, city, language, currency, unit, timezone."""
    required: bool = True


@dataclass(frozen=True, slots=True)
class Tool:
    """A function that a model may call. Build one from `Parameter`s, or from a JSON Schema with the `from_` methods.

    >>> schema = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
    >>> tool = Tool.from_mcp({"name": "get_weather", "inputSchema": schema})
    >>> tool.parameters[0].name, tool.to_openai()["function"]["parameters"] == schema
    ('city', True)
    """

    name: str
    description: str
    parameters: tuple[Parameter, ...]
    aliases: tuple[str, ...] = ()
    """Other names that a lenient runtime would resolve to this tool."""
    given_schema: Mapping[str, Any] | None = field(default=None, hash=False, repr=False)
    """The JSON Schema that `parameters` were read from, if they were."""

    @property
    def schema(self) -> Mapping[str, Any]:
        """The JSON Schema of the arguments object."""
        if self.given_schema is not None:
            return self.given_schema
        properties = {
            p.name: ({} if p.type == "any" else {"type": p.type}) | {"description": p.description}
            for p in self.parameters
        }
        return {"type": "object", "properties": properties, "required": [p.name for p in self.parameters if p.required]}

    @classmethod
    def from_schema(cls, name: Any, description: Any = "", schema: Any = None) -> "Tool":
        """A tool whose arguments object has this JSON Schema, which is kept whole. None means no arguments."""
        if not isinstance(name, str) or not name.strip():
            raise InputError("invalid_tool", f'A tool needs a "name" that is text, not {quoted(name)}.')
        schema = {"type": "object", "properties": {}} if schema is None else schema
        properties = schema.get("properties", {}) if isinstance(schema, Mapping) else None
        if not isinstance(properties, Mapping):
            raise InputError(
                "invalid_tool",
                f'The parameters of {quoted(name)} must be a JSON Schema with an object of "properties".',
            )
        required = schema["required"] if isinstance(schema.get("required"), list | tuple) else ()
        parameters = tuple(_parameter(key, part, key in required) for key, part in properties.items())
        return cls(name, str(description or ""), parameters, given_schema=schema)

    @classmethod
    def from_openai(cls, tool: Mapping[str, Any]) -> "Tool":
        """From an entry of OpenAI's `tools`, in the Chat Completions or the Responses shape."""
        function = tool["function"] if isinstance(tool.get("function"), Mapping) else tool
        return cls.from_schema(function.get("name"), function.get("description"), function.get("parameters"))

    @classmethod
    def from_anthropic(cls, tool: Mapping[str, Any]) -> "Tool":
        """From an entry of Anthropic's `tools`."""
        return cls.from_schema(tool.get("name"), tool.get("description"), tool.get("input_schema"))

    @classmethod
    def from_mcp(cls, tool: Mapping[str, Any]) -> "Tool":
        """From an entry of an MCP server's `tools/list`."""
        return cls.from_schema(tool.get("name"), tool.get("description"), tool.get("inputSchema"))

    @classmethod
    def of(cls, tool: Any) -> "Tool":
        """From any of those shapes, as a dict or as its client library's object. A `Tool` is returned as it is."""
        if isinstance(tool, Tool):
            return tool
        if hasattr(tool, "model_dump"):
            tool = tool.model_dump(by_alias=True, exclude_none=True)
        if not isinstance(tool, Mapping):
            raise InputError(
                "invalid_tool", f"{quoted(tool)} is not a tool. Describe one as OpenAI, Anthropic or MCP lists it."
            )
        if "inputSchema" in tool:
            return cls.from_mcp(tool)
        return cls.from_anthropic(tool) if "input_schema" in tool else cls.from_openai(tool)

    def to_openai(self) -> dict[str, Any]:
        """As an entry of OpenAI's `tools`, which is also what chat templates take."""
        function = {"name": self.name, "description": self.description, "parameters": self.schema}
        return {"type": "function", "function": function}


Toolbox = Mapping[str, Tool]
"""Tools by name."""


def toolbox(tools: Mapping[str, Any] | Iterable[Any]) -> Toolbox:
    """Tools by name, from a list or a mapping of anything that `Tool.of` takes."""
    if isinstance(tools, Mapping):
        ready = all(isinstance(tool, Tool) for tool in tools.values())
        return tools if ready else {name: Tool.of(tool) for name, tool in tools.items()}
    return {tool.name: tool for tool in map(Tool.of, tools)}


def _parameter(name: str, schema: Any, required: bool) -> Parameter:
    schema = schema if isinstance(schema, Mapping) else {}  # `true` is a schema too.
    kind = schema["type"] if isinstance(schema.get("type"), str) else "any"
    normaliser = {"string": "text", "number": "number", "integer": "number"}.get(kind, "json")
    return Parameter(name, kind, str(schema.get("description", "")), normaliser, required)


def _bare_name(name: str) -> str:
    return name.strip().rpartition(".")[2].casefold().replace("_", "").replace("-", "").replace(" ", "")


def resolve(name: str, tools: Toolbox) -> Tool | None:
    """The tool that a lenient runtime would run: case, word separators and a namespace are ignored, aliases count."""
    if name in tools:
        return tools[name]
    own_name = _own_names(tuple((key, tool.aliases) for key, tool in tools.items())).get(_bare_name(name))
    return None if own_name is None else tools[own_name]


@lru_cache(maxsize=16)
def _own_names(aliases: tuple[tuple[str, tuple[str, ...]], ...]) -> dict[str, str]:
    by_alias = {_bare_name(alias): name for name, others in aliases for alias in others}
    return by_alias | {_bare_name(name): name for name, _ in aliases}
