"""The pack, the categories, and the cases and texts as read from the makers' wheel."""

import ast
import io
import json
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from tooluse1.suites import packs
from tooluse1.suites.wheels import WheelPack

PACK = WheelPack(
    name="bfcl",
    project="bfcl-eval",
    version="2026.3.23",
    sha256="3bb6dfa5f0c68ad403c9ec50b00db2bb3b4cc9b38ab1ff33f48fe30d853d3a0a",
    credit="BFCL is by Shishir Patil, Huanzhi Mao and others of UC Berkeley's Gorilla project, under Apache-2.0.",
)

SIMPLE = ("simple_python", "simple_java", "simple_javascript")
MULTI_TURN = tuple(f"multi_turn_{kind}" for kind in ("base", "miss_func", "miss_param", "long_context"))
GROUPS: dict[str, tuple[str, ...]] = {
    "non_live": (*SIMPLE, "multiple", "parallel", "parallel_multiple"),
    "live": ("live_simple", "live_multiple", "live_parallel", "live_parallel_multiple"),
    "all_irrelevance": ("irrelevance", "live_irrelevance"),
    "relevance": ("live_relevance",),
    "multi_turn": MULTI_TURN,
}
GROUP_OF = {category: group for group, categories in GROUPS.items() for category in categories}

Function = dict[str, Any]
"""A function's description, in BFCL's own dialect of JSON Schema."""


@dataclass(frozen=True, slots=True)
class Case:
    id: str
    category: str
    row: Mapping[str, Any]
    """Upstream's row. `question` has the messages of each turn."""
    gold: Any
    """For one turn, each call as {name: {argument: accepted values}}. For several, each turn's calls as text."""

    @property
    def group(self) -> str:
        return GROUP_OF[self.category]

    @property
    def multi_turn(self) -> bool:
        return self.category in MULTI_TURN

    @property
    def language(self) -> str:
        return self.category.removeprefix("simple_") if self.category in SIMPLE else "python"


@dataclass(frozen=True, slots=True)
class Data:
    cases: Mapping[str, Case]
    constants: Mapping[str, Any]
    """Upstream's prompt texts and tables, by the names that they have there."""
    functions: Mapping[str, list[Function]]
    """What each simulator offers, by its class's name."""
    modules: Mapping[str, str]
    """Each simulator's module, by its class's name."""
    sources: Mapping[str, bytes]
    """The code of those modules, after that of the one which they import. Only the sandbox runs it."""


def load(pack: WheelPack) -> Data:
    wheel = zipfile.ZipFile(io.BytesIO(packs.read(pack)[pack.filename]))

    def rows(path: str) -> list[Any]:
        return [json.loads(line) for line in wheel.read(f"bfcl_eval/data/{path}").splitlines()]

    cases: dict[str, Case] = {}
    for category, group in GROUP_OF.items():
        path = f"BFCL_v4_{category}.json"
        answers = [] if group.endswith("relevance") else rows(f"possible_answer/{path}")
        gold = {answer["id"]: answer["ground_truth"] for answer in answers}
        cases |= {row["id"]: Case(row["id"], category, row, gold.get(row["id"])) for row in rows(path)}
    constants: dict[str, Any] = {}
    for name in ("default_prompts", "type_mappings", "executable_backend_config"):
        constants |= _literals(wheel.read(f"bfcl_eval/constants/{name}.py"))
    used = {name for case in cases.values() for name in case.row.get("involved_classes", ())}
    docs = {name: path for name, path in constants["MULTI_TURN_FUNC_DOC_FILE_MAPPING"].items() if name in used}
    package = constants["BACKEND_PATH_PREFIX"]
    modules = {name: f"{package}.{path.removesuffix('.json')}" for name, path in docs.items()}
    sources = {
        name: wheel.read(name.replace(".", "/") + ".py") for name in (f"{package}.long_context", *modules.values())
    }
    functions = {name: rows(f"multi_turn_func_doc/{path}") for name, path in docs.items()}
    return Data(cases, constants, functions, modules, sources)


def _literals(source: bytes) -> dict[str, Any]:
    """The module-level names that are set to plain values. The file is parsed, and not run."""
    found = {}
    for node in ast.parse(source).body:
        if isinstance(node, ast.Assign) and isinstance(name := node.targets[0], ast.Name):
            try:
                found[name.id] = ast.literal_eval(node.value)
            except ValueError:
                continue
    return found
