"""Where ToolTalk's data comes from, and how the tools' documents are read out of upstream's source."""

import ast
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tooluse1.suites.packs import Pack

_ROOT = "src/tooltalk/"
_PLUGIN_MODULES = ("account", "alarm", "calendar", "email", "message", "reminder", "weather")
_TOOL_FIELDS = {
    "description": None,
    "parameters": None,
    "output": None,
    "is_action": None,
    "requires_auth": False,
    "database_name": None,
}


def _assignments(body: list[ast.stmt]) -> dict[str, ast.expr]:
    return {
        node.targets[0].id: node.value
        for node in body
        if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name)
    }


def _names(node: Any) -> list[str]:
    return [item.id for item in node.elts]


class _Classes:
    """The attributes of some modules' top-level classes, read without running anything."""

    def __init__(self, modules: list[ast.Module]) -> None:
        self._index = {
            node.name: (node, _assignments(module.body))
            for module in modules
            for node in module.body
            if isinstance(node, ast.ClassDef)
        }

    def node(self, name: str, attribute: str) -> ast.expr | None:
        if name not in self._index:
            return None
        definition, constants = self._index[name]
        found = _assignments(definition.body).get(attribute)
        if found is None and definition.bases:
            return self.node(ast.unparse(definition.bases[0]), attribute)
        return constants[found.id] if isinstance(found, ast.Name) else found

    def value(self, name: str, attribute: str, default: Any = None) -> Any:
        node = self.node(name, attribute)
        return default if node is None else ast.literal_eval(node)


def build_literals(sources: Mapping[str, bytes]) -> bytes:
    def parse(path: str) -> ast.Module:
        return ast.parse(sources[_ROOT + path])

    classes = _Classes([parse(f"apis/{module}.py") for module in _PLUGIN_MODULES])
    listed = _assignments(parse("apis/__init__.py").body)
    plugins = [
        {
            "name": classes.value(name, "name"),
            "description": classes.value(name, "description"),
            "tools": _names(classes.node(name, "apis")),
        }
        for name in _names(listed["ALL_SUITES"])
    ]
    plugin_of = {tool: plugin["name"] for plugin in plugins for tool in plugin["tools"]}
    tools = [
        {"name": name, "plugin": plugin_of[name]}
        | {field: classes.value(name, field, default) for field, default in _TOOL_FIELDS.items()}
        for name in _names(listed["ALL_APIS"])
    ]
    prompt = _Classes([parse("evaluation/evaluate_openai.py")]).value("OpenAIPredictor", "system_prompt")
    return (json.dumps({"system_prompt": prompt, "plugins": plugins, "tools": tools}, indent=2) + "\n").encode()


PACK = Pack(
    name="tooltalk",
    repository="microsoft/ToolTalk",
    commit="e05f4ce6132c80ed33392b81535b077d56ab28fd",
    pins=Path(__file__).with_name("pins.sha256"),
    literals=build_literals,
    source_sums="SOURCE_SHA256SUMS",
    credit="ToolTalk is by Nicholas Farn and Richard Shin (Microsoft), under the MIT licence.",
)
