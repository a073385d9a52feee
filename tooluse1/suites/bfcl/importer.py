"""Reading the result folders of `bfcl generate`.

Their files hold each handler's own form of an output. Native calls in any of the common forms become a served line.
"""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

from tooluse1 import suites
from tooluse1.calls.formats import served, thinking
from tooluse1.calls.formats.native import NativeFormat
from tooluse1.calls.formats.python_calls import FormatError
from tooluse1.core.errors import InputError
from tooluse1.core.text import some, well_formed
from tooluse1.suites.bfcl import parse
from tooluse1.suites.bfcl.data import GROUP_OF, Case
from tooluse1.suites.bfcl.multi_turn import MAX_STEPS, read_step
from tooluse1.suites.bfcl.suite import Bfcl
from tooluse1.suites.importing import Converted, Importer, results_by_case

Calls = list[tuple[Any, Any]]
"""Names and arguments as they were written, which may be of any type."""
Reader = Callable[[Any], Calls]

_FILE = re.compile(r"BFCL_v(\d+)_(.+)_result\.json")
_RENAMED_SINCE_V3 = ("simple", "java", "javascript")
_HARNESS_ERROR = "Error during inference"
_SAMPLE = 400


def convert(paths: Sequence[Path]) -> Converted:
    notes: list[str] = []
    usable, suite = _usable(paths, notes), cast(Bfcl, suites.by_name(Bfcl.name))
    rows = results_by_case(usable, suite.cases, notes)
    results = {case: row["result"] for case, row in rows.items()}
    cases = [case for case in suite.data.cases.values() if case.id in results]
    reader = _reader(cases, results, notes)
    view = cast(Bfcl, suite.in_mode(reader is not None))
    if underscored := reader is not None and _underscored(cases, results, reader):
        notes.append("The handler wrote the dots in function names as underscores, and they were changed back.")
    outputs: dict[str, list[str | None]] = {}
    for case in cases:
        result = results[case.id]
        if isinstance(result, str) and result.startswith(_HARNESS_ERROR):
            outputs[case.id] = [None]
        elif case.multi_turn:
            outputs[case.id] = _taken(view, case, _conversation(view, case, result, reader))
        else:
            outputs[case.id] = [_recorded(result, reader, _dotted(case) if underscored else {})]
    if failed := [case for case, texts in outputs.items() if texts[-1] is None]:
        notes.append(
            f"{len(failed)} cases have an error of the harness or the wrong number of turns ({some(failed, 3)}). "
            "They are recorded as having no output, and get the official verdict, which for irrelevance is a pass. "
            "The strict score fails them."
        )
    thought = any(row["thought"] for row in rows.values())
    return Converted(view, outputs, {"do_sample": False, "thinking": thought}, notes)


IMPORTER = Importer(
    harness="bfcl-eval",
    pattern="BFCL_v*_result.json",
    convert=convert,
    subfolders=(
        "result",
        "non_live",
        "live",
        "multi_turn",
        "format_sensitivity",
        "agentic",
        "memory",
        "kv",
        "vector",
        "rec_sum",
    ),
)


def _usable(paths: Sequence[Path], notes: list[str]) -> list[Path]:
    named = {path: found.groups() for path in paths if (found := _FILE.fullmatch(path.name))}
    current = {path: category for path, (version, category) in named.items() if version == "4"}
    if not current or any(category in _RENAMED_SINCE_V3 for category in current.values()):
        version = next((version for version, _ in named.values() if version != "4"), "3")
        raise InputError(
            "other_version",
            f"These are outputs of BFCL v{version}, whose prompts and cases differ from v4's, so they give no v4 "
            "score. Run the model again with `tooluse1 run --suite bfcl` or with a v4 release of bfcl-eval.",
        )
    if older := [path.name for path in named if path not in current]:
        notes.append(f"Left out the files of other versions than v4: {some(older, 3)}.")
    if others := sorted({category for category in current.values() if category not in GROUP_OF}):
        notes.append(f"Left out the categories that the suite does not have: {', '.join(others)}.")
    return [path for path, category in current.items() if category in GROUP_OF]


def _steps(case: Case, result: Any) -> list[Any]:
    if not case.multi_turn:
        return [result]
    return [step for turn in result if isinstance(turn, list) for step in turn] if isinstance(result, list) else []


def _reader(cases: Sequence[Case], results: Mapping[str, Any], notes: list[str]) -> Reader | None:
    """What reads the most outputs of the cases that need a call. None stands for the prompted decoder."""
    steps = [step for case in cases for step in _steps(case, results[case.id])]
    if any(isinstance(step, list | dict) for step in steps):
        return _parsed
    needing = [step for case in cases if case.gold for step in _steps(case, results[case.id])[:1]] or steps
    sample = needing[:: len(needing) // _SAMPLE + 1]
    read = {reader: sum(bool((reader or _prompted)(step)) for step in sample) for reader in (None, _tagged, _bare_json)}
    best = max(read, key=read.__getitem__)
    if read[best] < len(sample) / 2 and any(case.gold for case in cases):
        notes.append(
            f"Only {read[best] / len(sample):.0%} of the outputs that need a call hold one in a known form. If this "
            "model's handler has a decoder of its own, the score here is below the official one."
        )
    return best


def _prompted(step: Any) -> Calls:
    with suppress(FormatError, parse.TooCostly):
        return [(name, arguments) for name, arguments in parse.decode(str(step))]
    return []


def _parsed(step: Any) -> Calls:
    """Calls that a server parsed: [{name: arguments}], with the arguments as JSON text or as an object."""
    items = [step] if isinstance(step, dict) else step if isinstance(step, list) else []
    return [next(iter(item.items())) if len(item) == 1 else _named(item) for item in items if isinstance(item, dict)]


def _tagged(step: Any) -> Calls:
    """Qwen's and Hermes's form. As in upstream's handler, a block that is not JSON is passed over."""
    calls = []
    for block in str(step).split("<tool_call>\n")[1:]:
        body, closed, _ = block.partition("\n</tool_call>")
        with suppress(ValueError, RecursionError):
            calls += [_named(json.loads(body))] * bool(closed)
    return calls


def _bare_json(step: Any) -> Calls:
    """xLAM's and Llama's form: a JSON list of calls, or calls separated by semicolons."""
    text = thinking.strip(str(step)).replace("<|python_tag|>", "").strip("`\n ").removeprefix("json")
    for parts in ([text], text.split(";")):
        with suppress(ValueError, RecursionError):
            values = [json.loads(part) for part in parts]
            calls = [_named(item) for value in values for item in (value if isinstance(value, list) else [value])]
            return calls if any(name for name, _ in calls) else []
    return []


def _named(item: Any) -> tuple[Any, Any]:
    if not isinstance(item, dict):
        return None, None
    return item.get("name", item.get("tool_name")), item.get("arguments", item.get("parameters"))


def _underscored(cases: Sequence[Case], results: Mapping[str, Any], reader: Reader) -> bool:
    """Whether the handler offered `a.b` as `a_b`, as it does for servers that forbid dots."""
    votes: Counter[bool] = Counter()
    for case in cases:
        if originals := _dotted(case):
            names = [name for name, _ in reader(results[case.id]) if isinstance(name, str)]
            votes.update(name in originals for name in names if name.replace(".", "_") in originals)
    return votes[True] > votes[False]


def _dotted(case: Case) -> dict[str, str]:
    names = [function["name"] for function in case.row.get("function", ())]
    return {name.replace(".", "_"): name for name in names if "." in name and name.replace(".", "_") not in names}


def _recorded(step: Any, reader: Reader | None, originals: Mapping[str, str]) -> str:
    """One output as a results file has it."""
    calls = reader(step) if reader else []
    text = step if isinstance(step, str) else "" if calls or not step else json.dumps(step, ensure_ascii=False)
    entries = []
    for name, arguments in calls:
        written = (
            arguments if isinstance(arguments, str) and reader is _parsed else json.dumps(arguments, ensure_ascii=False)
        )
        function = {"name": originals.get(name, name) if isinstance(name, str) else "", "arguments": written}
        entries.append({"type": "function", "function": function})
    return well_formed(served.join(text, entries))


def _conversation(suite: Bfcl, case: Case, result: Any, reader: Reader | None) -> Iterator[str | None]:
    """Each turn's calls, then an output without any, which some handlers do not record."""
    turns = result if isinstance(result, list) and all(isinstance(turn, list) for turn in result) else []
    whole = len(turns) == len(case.gold)
    for number, turn in enumerate(turns if whole else turns[: len(case.gold) - 1]):
        outputs = [_recorded(step, reader, {}) for step in turn]
        acting = [output for output in outputs if _acts(suite, case, number, output, reader is not None)]
        yield from acting[:MAX_STEPS]
        if len(acting) < MAX_STEPS:
            yield outputs[-1] if outputs and outputs[-1:] != acting[-1:] else ""
    yield None


def _acts(suite: Bfcl, case: Case, turn: int, output: str, native: bool) -> bool:
    try:
        return bool(read_step(output, suite.prompts.offer(case, turn), NativeFormat() if native else None).calls)
    except parse.TooCostly:
        return True


def _taken(suite: Bfcl, case: Case, outputs: Iterator[str | None]) -> list[str | None]:
    """The outputs that the case takes, which are fewer than were offered if it ends early."""
    episode, taken = suite.play(case.id, suite.protocols[0]), []
    with suppress(StopIteration):
        next(episode)
        while True:
            taken.append(next(outputs))
            episode.send(taken[-1])
    return taken
