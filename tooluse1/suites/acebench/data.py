"""The categories and their groups, and one language's cases and texts as read from the pack."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from tooluse1.suites import packs
from tooluse1.suites.acebench import pack

ATOM = tuple(f"normal_atom_{kind}" for kind in ("bool", "enum", "number", "list", "object_deep", "object_short"))
SINGLE_TURN = ("normal_single_turn_single_function", "normal_single_turn_parallel_function")
MULTI_TURN = ("normal_multi_turn_user_adjust", "normal_multi_turn_user_switch")
NORMAL = (*SINGLE_TURN, *MULTI_TURN, "normal_similar_api", "normal_preference", *ATOM)
SPECIAL = ("special_incomplete", "special_error_param", "special_irrelevant")
AGENT = ("agent_multi_step", "agent_multi_turn")
CATEGORIES = (*NORMAL, *SPECIAL, *AGENT)
GROUPS: dict[str, tuple[str, ...]] = {
    "ATOM": ATOM,
    "SINGLE_TURN": SINGLE_TURN,
    "MULTI_TURN": MULTI_TURN,
    "NORMAL": NORMAL,
    "SPECIAL": SPECIAL,
    "AGENT": AGENT,
}
WEIGHTS = {"NORMAL": 0.578, "SPECIAL": 0.2676, "AGENT": 0.1545}


@dataclass(frozen=True, slots=True)
class Case:
    id: str
    category: str
    row: Mapping[str, Any]
    """Upstream's row: `question`, `function`, and whatever else the category has."""
    gold: Any
    milestones: list[list[str]]
    """An agent task's paths, any one of which earns process accuracy."""

    @property
    def dialogue(self) -> str:
        """The unit that is scored: the case itself, or the dialogue of which it is one step."""
        return self.id.rpartition("_")[0] if self.category in MULTI_TURN else self.id

    @property
    def answers(self) -> list[dict[str, Any]]:
        """A normal case's right answers, each with one key per call."""
        return self.gold if isinstance(self.gold, list) else [self.gold]


@dataclass(frozen=True, slots=True)
class Language:
    code: str
    cases: Mapping[str, Case]
    literals: Mapping[str, Mapping[str, Any]]

    def template(self, name: str, path: str | None = None) -> str:
        return str(self.literals[path or pack.prompt_file(self.code)][f"{name}_{self.code.upper()}"])

    def world_literals(self) -> dict[str, Any]:
        return {key: value for path in pack.world_files(self.code) for key, value in self.literals[path].items()}


def load_language(code: str, source: packs.Pack = pack.PACK) -> Language:
    files = packs.read(source)
    cases = {}
    for category in CATEGORIES:
        rows = _rows(files[f"data_all/data_{code}/data_{category}.json"])
        answers = _rows(files[f"data_all/data_{code}/possible_answer/data_{category}.json"])
        for row, answer in zip(rows, answers, strict=True):
            paths = answer.get("mile_stone", [])
            if paths and isinstance(paths[0], str):
                paths = [paths]
            cases[row["id"]] = Case(row["id"], category, row, answer["ground_truth"], paths)
    return Language(code, cases, json.loads(files["literals.json"]))


def _rows(content: bytes) -> list[dict[str, Any]]:
    return [json.loads(line) for line in content.splitlines()]
