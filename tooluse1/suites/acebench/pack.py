"""Where ACEBench's data comes from, and how its prompts and world data are read out of upstream's Python files."""

import ast
import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from tooluse1.suites.packs import Pack

LANGUAGES = ("en", "zh")
STEP_AGENT = "model_inference/multi_step/APIModel_agent.py"
TURN_AGENT = "model_inference/multi_turn/APIModel_agent.py"
SIMULATOR = "model_inference/multi_turn/APIModel_user.py"
EXECUTOR = "model_inference/multi_step/execution_role_step.py"
_WORLDS = ("base_api", "message", "reminder", "food_services")
_SPEAKING_METHODS = ("APIUSER.get_init_prompt", "EXECUTION_STEP.respond")


def prompt_file(lang: str) -> str:
    return f"model_inference/prompt_{lang}.py"


def world_files(lang: str) -> list[str]:
    folder = f"model_inference/multi_turn/scenarios{lang}"
    return [*(f"{folder}/phone_platform/{name}.py" for name in _WORLDS), f"{folder}/travel.py"]


def build_literals(sources: Mapping[str, bytes]) -> bytes:
    prompts = [*map(prompt_file, LANGUAGES), STEP_AGENT, TURN_AGENT, SIMULATOR, EXECUTOR]
    worlds = [path for lang in LANGUAGES for path in world_files(lang)]
    found = {path: read_literals(sources[path], world=path in worlds) for path in prompts + worlds}
    return (json.dumps(found, ensure_ascii=False, indent=1) + "\n").encode()


def read_literals(source: bytes, *, world: bool) -> dict[str, Any]:
    """A file's string constants, and for a world its starting data and each API's reply texts."""
    found: dict[str, Any] = {}
    for node in ast.parse(source).body:
        match node:
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.Constant(value=str(text))):
                found[name] = text
            case ast.ClassDef():
                for method in node.body:
                    if not isinstance(method, ast.FunctionDef):
                        continue
                    name = f"{node.name}.{method.name}"
                    if world and method.name == "__init__":
                        found |= {f"{node.name}.{key}": value for key, value in _attributes(method)}
                    elif name in _SPEAKING_METHODS or (world and not method.name.startswith("_")):
                        found[f"{name}()"] = _reply_texts(method)
    return found


def _attributes(init: ast.FunctionDef) -> Iterator[tuple[str, Any]]:
    for statement in init.body:
        match statement:
            case (
                ast.Assign(targets=[ast.Attribute(value=ast.Name(id="self"), attr=name)], value=value)
                | ast.AnnAssign(target=ast.Attribute(value=ast.Name(id="self"), attr=name), value=ast.expr() as value)
            ):
                yield name, ast.literal_eval(value)


def _reply_texts(method: ast.FunctionDef) -> list[str]:
    texts = (text for _, _, text in sorted(found for statement in method.body for found in _strings(statement)))
    # Keys and date formats are strings too, but no reply is a single ASCII word.
    return list(dict.fromkeys(t for t in texts if (" " in t or not t.isascii()) and not t.startswith("%")))


def _strings(node: ast.AST) -> Iterator[tuple[int, int, str]]:
    match node:
        case ast.Expr(value=ast.Constant()):
            return
        case ast.JoinedStr(values=parts):
            text = "".join(str(part.value) if isinstance(part, ast.Constant) else "{}" for part in parts)
            yield node.lineno, node.col_offset, text
        case ast.Constant(value=str(text)):
            yield node.lineno, node.col_offset, text
        case _:
            for child in ast.iter_child_nodes(node):
                yield from _strings(child)


PACK = Pack(
    name="acebench",
    repository="chenchen0103/ACEBench",
    commit="56dd66cf6439b0d9655ee1b353e4cd745c6f664e",
    pins=Path(__file__).with_name("pins.sha256"),
    literals=build_literals,
    source_sums="UPSTREAM_SHA256SUMS",
    credit="ACEBench is by Chen Chen, Xinlong Hao, Weiwen Liu and others (arXiv:2501.12851), under the MIT licence.",
)
