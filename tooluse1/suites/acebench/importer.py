"""Reading the result folders of ACEBench's `generate.py`."""

import json
import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from tooluse1 import suites
from tooluse1.core.text import well_formed
from tooluse1.suites.acebench.data import load_language
from tooluse1.suites.acebench.pack import LANGUAGES
from tooluse1.suites.importing import Converted, Importer, results_by_case

_CHINESE = re.compile(r"[\u4e00-\u9fff]")


def convert(paths: Sequence[Path]) -> Converted:
    notes: list[str] = []
    kept = [path for path in paths if not path.name.startswith("data_agent_")]
    if len(kept) < len(paths):
        notes.append("Left out the agent categories: their files hold end states and no raw outputs to grade.")
    known = {case for code in LANGUAGES for case in load_language(code).cases}
    suite = suites.by_name(f"acebench-{_language(_texts(kept, known, []), paths[0])}")
    outputs: dict[str, list[str | None]] = {case: [text] for case, text in _texts(kept, suite.cases, notes).items()}
    return Converted(suite, outputs, {"do_sample": True, "temperature": 0.7}, notes)


IMPORTER = Importer(harness="acebench", pattern="data_*_result.json", convert=convert)


def _texts(paths: Sequence[Path], cases: Collection[str], notes: list[str]) -> dict[str, str]:
    rows = results_by_case(paths, {case for case in cases if not case.startswith("agent_")}, notes)
    return {case: _text(row["result"]) for case, row in rows.items()}


def _text(result: object) -> str:
    """A server's empty reply is saved as null."""
    return well_formed(result if isinstance(result, str) else json.dumps(result, ensure_ascii=False) if result else "")


def _language(texts: Mapping[str, str], path: Path) -> str:
    """The two share their ids, but not their functions. Outputs that name none are told by their script."""

    def evidence(code: str) -> tuple[int, bool, bool]:
        cases = load_language(code).cases
        asked = ((cases[case].row["function"], text) for case, text in texts.items() if case in cases)
        named = sum(any(function["name"] in text for function in functions) for functions, text in asked)
        chinese = any(map(_CHINESE.search, texts.values()))
        return named, f"result_{code}" in path.resolve().parts, chinese == (code == "zh")

    return max(LANGUAGES, key=evidence)
