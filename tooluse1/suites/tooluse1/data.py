"""ToolUse.1's cases, as shipped in `data/tooluse1.jsonl`. `tooluse1.suites.tooluse1.build` writes that file."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from tooluse1.core.errors import UnavailableError
from tooluse1.core.paths import data_dir

__all__ = ["Case", "Corpus", "load"]

CORPUS_FILE = "tooluse1.jsonl"
MANIFEST_FILE = "manifest.json"

LANGUAGES = ("en", "ru")
DIFFICULTIES = ("easy", "medium", "hard")
KINDS = ("knowledge", "capability", "instruction")


@dataclass(frozen=True, slots=True)
class Case:
    id: str
    lang: str
    category: str
    difficulty: str
    tools: tuple[str, ...]
    """Names of the tools on offer, in the order that the prompt lists them."""
    user: str
    history: tuple[Mapping[str, Any], ...]
    """Earlier turns: {role, content}, {role: "assistant", call: {name, arguments}} or {role: "tool", name, content}."""
    expect: Mapping[str, Any]
    """{tool, arguments, accept?}, where `accept` lists other complete argument objects that are also right,
    or {tool: None, answer_contains_all?, answer_contains_any?, must_ask_for?, must_not_claim?}."""
    kind: str | None = None
    """For a negative case: knowledge, capability or instruction."""


@dataclass(frozen=True, slots=True)
class Corpus:
    cases: tuple[Case, ...] = field(repr=False)
    digest: str
    version: str
    raw: bytes = field(repr=False)
    """The bytes that the digest covers."""


def digest_of(raw: bytes) -> str:
    return f"sha256:{hashlib.sha256(raw).hexdigest()}"


def parse_cases(raw: bytes) -> tuple[Case, ...]:
    rows = map(json.loads, raw.splitlines())
    return tuple(Case(**row | {"tools": tuple(row["tools"]), "history": tuple(row["history"])}) for row in rows)


def with_answer_rules(cases: Iterable[Case], public: Iterable[Case]) -> tuple[Case, ...]:
    """Give cases released before `must_ask_for` and `must_not_claim` those of the public case with the same id."""
    models = {case.id: case.expect for case in public if "must_not_claim" in case.expect}
    return tuple(
        replace(case, expect=models[case.id])
        if case.id in models and case.expect["tool"] is None and "must_not_claim" not in case.expect
        else case
        for case in cases
    )


def load(folder: Path | None = None) -> Corpus:
    """Read the corpus, refusing a copy that differs from its manifest: its scores would compare with nobody's."""
    folder = folder or data_dir()
    remedy = "Run `tooluse1 build`, or reinstall the package."
    try:
        raw = (folder / CORPUS_FILE).read_bytes()
        manifest = json.loads((folder / MANIFEST_FILE).read_bytes())
        digest, version = manifest["digest"], manifest["version"]
    except (OSError, ValueError, LookupError, TypeError) as error:
        message = f"{CORPUS_FILE} or {MANIFEST_FILE} is missing or damaged ({type(error).__name__}). {remedy}"
        raise UnavailableError("corpus_damaged", message) from error
    if digest_of(raw) != digest:
        raise UnavailableError("corpus_damaged", f"{CORPUS_FILE} does not have the digest in {MANIFEST_FILE}. {remedy}")
    return Corpus(parse_cases(raw), digest, version, raw)
