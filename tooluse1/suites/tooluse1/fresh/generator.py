"""Fresh cases: for each public case, a twin that tests the same skill with other values and other wording.

A set is a pure function of a twin version and a seed. `data/fresh/<version>/` holds all that its prompts and digest
need, so a later public corpus leaves them alone. A released version is never edited: copy its folder and raise
`VERSION`. The rules for false claims and questions back are those of the public case.
"""

import json
from dataclasses import replace
from functools import cache, lru_cache
from typing import Any

import yaml

from tooluse1.core.errors import InputError, UnavailableError
from tooluse1.core.paths import data_dir
from tooluse1.core.text import quoted
from tooluse1.suites.tooluse1.data import LANGUAGES, Case, Corpus, digest_of, load, parse_cases, with_answer_rules
from tooluse1.suites.tooluse1.fresh import VERSION, VERSIONS
from tooluse1.suites.tooluse1.fresh.templates import Dice, Scope
from tooluse1.suites.tooluse1.sources import Row, row_from_source

__all__ = ["MAX_SEED", "VERSION", "VERSIONS", "generate"]

MAX_SEED = 2**64 - 1

_FILLED = ("history", "user", "arguments", "accept")
_PHRASE_LISTS = ("answer_contains_all", "answer_contains_any")
# Version 1 lists these stems, from when any substring matched. Outside Russian, only whole words do now.
_WHOLE_WORDS = {
    "Brit": ("Britain", "British", "Briton"),
    "Dosto": ("Dostoevsky", "Dostoyevsky", "Dostoevski", "Dostoyevski"),
    "Europe": ("European",),
    "German": ("Germany",),
    "Ital": ("Italy", "Italian"),
    "Lisbo": ("Lisbon", "Lisboa"),
    "Portug": ("Portuguese", "português"),
    "Scot": ("Scotland", "Scottish", "Scotsman"),
    "Tolsto": ("Tolstoy", "Tolstoi"),
    "dank": ("danke", "dankeschön"),
    "korun": ("koruna", "koruny"),
}


@lru_cache(maxsize=8)
def generate(seed: int, version: str = VERSION) -> Corpus:
    """One twin for each public case, under that case's id and in the public order."""
    if version not in VERSIONS:
        raise InputError(
            "unknown_twins",
            f"There is no version {quoted(version)} of fresh cases, only {', '.join(VERSIONS)}. Upgrade tooluse1.",
        )
    if not 0 <= seed <= MAX_SEED:
        raise InputError("bad_seed", f"The seed of a set of fresh cases must be a whole number from 0 to {MAX_SEED}.")
    pools = _read(version, "pools")
    rows = [
        _twin(template, category, Scope(Dice(f"{version}:{seed}:{template['id']}"), pools))
        for category in _read(version, "categories")
        for template in _read(version, category)
    ]
    rows.sort(key=lambda row: LANGUAGES.index(row["lang"]))
    raw = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows).encode()
    cases = with_answer_rules(map(_spelt_out, parse_cases(raw)), _public())
    return Corpus(cases, digest_of(raw), version, raw)


@cache
def _public() -> tuple[Case, ...]:
    return load().cases


def _spelt_out(case: Case) -> Case:
    expect = dict(case.expect)
    if phrases := expect.get("answer_contains_any"):
        expect["answer_contains_any"] = [*phrases, *(word for stem in phrases for word in _WHOLE_WORDS.get(stem, ()))]
    if phrases := expect.get("answer_contains_all"):
        expect["answer_contains_all"] = [_WHOLE_WORDS.get(stem, (stem,))[0] for stem in phrases]
    return replace(case, expect=expect)


def _twin(template: Row, category: str, scope: Scope) -> Row:
    try:
        scope.draw(template.get("draw", {}), template.get("where", ()))
        source = {key: value for key, value in template.items() if key not in ("draw", "where")}
        for key, value in source.items():
            if key in _FILLED:
                source[key] = scope.fill(value)
            elif key in _PHRASE_LISTS and isinstance(value, str):
                source[key] = scope.fill(value).split(";")
        return row_from_source(source, category)
    except (ValueError, LookupError, TypeError, SyntaxError, ArithmeticError) as error:
        raise _damaged(f"The fresh-case template of {template['id']} is broken ({error!r}).") from error


@cache
def _read(version: str, name: str) -> Any:
    """Every scalar is read as text, as in the public sources."""
    try:
        text = (data_dir() / "fresh" / version / f"{name}.yaml").read_text(encoding="utf-8")
        return yaml.load(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    except (OSError, UnicodeError, yaml.YAMLError) as error:
        raise _damaged(f"fresh/{version}/{name}.yaml is missing or damaged ({type(error).__name__}).") from error


def _damaged(problem: str) -> UnavailableError:
    return UnavailableError("twins_damaged", f"{problem} Restore data/fresh/, or reinstall the package.")
