"""The starter suite's files. None that exists is ever replaced."""

import json
import os
import re
import textwrap
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from tooluse1.core.errors import InputError
from tooluse1.core.text import field_path, printable, well_formed
from tooluse1.suites.cases import checks, loading, yaml_values
from tooluse1.suites.cases.definition import Case, json_schema
from tooluse1.suites.cases.starter import drafts
from tooluse1.suites.cases.starter.from_logs import NO_REQUEST, Log
from tooluse1.suites.cases.toolsets import Toolset

SCHEMA_FILE = "suite.schema.json"
_HEAD = f"""\
# yaml-language-server: $schema={SCHEMA_FILE}
# Check this file with `tooluse1 selftest --suite FILE`, and run it with `tooluse1 run --suite FILE --model MODEL`.
"""
_SYSTEM = "# Use the system prompt that you deploy.\n"
_DRAFTS = """\
  # One draft for each tool, made from its description. Reword each `user` as your users would say it.
"""
_LOGGED = """\
  # Each case expects what the agent did in the log, right or wrong. Review it, and drop arguments that may vary.
"""
_GUIDE = """
  # Values are exact, and arguments that a case leaves out are free if valid. Ask for leniency with:
  #   {$any: true}   {$absent: true}   {$one_of: [card, cash]}   {$contains: broken}
  #   {$approx: 20, tolerance: 0.5}   {$like: city, value: Paris}
  #
  # A question back:
  # - {id: which-order, user: Cancel my order., expect: {calls: [], asks: true}}
  #
  # Several steps. `results` says what each tool answers, and {$error: text} makes it fail:
  # - id: look-up-first
  #   user: Refund my last order.
  #   results: {list_orders: [{order_id: 17}]}
  #   expect:
  #     calls: [{name: list_orders}, {name: refund_order, arguments: {order_id: 17}}]
  #     ordered: true
  #     never: [delete_account]
"""


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


# So that text such as 1e3, which PyYAML would leave bare, is quoted.
_Dumper.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(f"{yaml_values.NUMBER.pattern}$"), list("-0123456789")
)


@dataclass(slots=True)
class Written:
    """What `write` made."""

    files: list[str] = field(default_factory=list)
    tools: int = 0
    cases: int = 0
    warnings: list[str] = field(default_factory=list)


def check_output(output: Path, with_tools: bool) -> None:
    """Refuse an output that `write` could not use, before any server is started."""
    if output.suffix.lower() not in (".yaml", ".yml"):
        raise InputError("bad_output", f"--output {output} must end in .yaml, since a starter suite has comments.")
    for path in [output, *[_tools_file(output)] * with_tools]:
        if os.path.lexists(path):
            raise InputError("bad_output", f"{path} already exists. Choose another --output, or delete it.")


def write(output: Path, tools: Path | list[Any], log: Log | None) -> Written:
    """Write a suite for a tools file, which it refers to, or for a list of tools, which is saved beside it."""
    written, files = Written(), {}
    if isinstance(tools, list):
        found = Toolset(tools)
        written.warnings += [f"Left out a tool: {field_path(m.steps)} {m.text}" for m in found.mistakes]
        if not found.entries:
            raise InputError("no_tools", " ".join(["No tool was found, so nothing was written.", *written.warnings]))
        tools = found.entries
        files[_tools_file(output)] = json.dumps(tools, indent=2, ensure_ascii=False) + "\n"
    checked = loading.from_dicts({"tools": tools, "cases": [{"id": "a", "user": "a", "expect": {"calls": []}}]})
    cases = list(log.cases() if log else drafts.cases(checked.spec.tools, checked.schemas))
    system = _common_system(cases)
    body = "".join(_case_texts(cases, checked.schemas, written))
    if not written.cases:
        raise InputError("no_cases", " ".join(["No case fits the tools, so nothing was written.", *written.warnings]))
    reference = _relative(tools, output.parent) if isinstance(tools, Path) else _tools_file(output).name
    top = _dump({"name": loading.name_from(output), "tools": reference}, flow=False)
    prompt = _SYSTEM + _dump({"system": system}, flow=False)
    files[output] = f"{_HEAD}{top}{prompt}cases:\n{_LOGGED if log else _DRAFTS}{body}{_GUIDE}"
    if not os.path.lexists(schema := output.with_name(SCHEMA_FILE)):
        files[schema] = json.dumps(json_schema(), indent=2) + "\n"
    try:
        output.parent.mkdir(parents=True, exist_ok=True)
        for path, text in files.items():
            with path.open("x", encoding="utf-8", newline="\n") as file:
                file.write(well_formed(text))
    except OSError as error:
        raise InputError("bad_output", f"Cannot write {output}: {error.strerror}. Choose another --output.") from None
    written.files, written.tools = list(map(str, files)), len(checked.schemas)
    if unasked := sum(case["user"] == NO_REQUEST for case in cases):
        written.warnings.append(f"The log lacks the user's words for {unasked} of the cases. Fill in each TODO.")
    return written


def _tools_file(output: Path) -> Path:
    return output.with_suffix(".tools.json")


def _relative(path: Path, folder: Path) -> str:
    try:
        return Path(os.path.relpath(path.resolve(), folder.resolve())).as_posix()
    except ValueError:  # On another drive.
        return path.resolve().as_posix()


def _common_system(cases: list[dict[str, Any]]) -> str:
    """Move the commonest system prompt from the cases to the suite."""
    counts = Counter(case["system"] for case in cases if "system" in case)
    common: str = max(counts, key=counts.__getitem__, default="You are a helpful assistant.")
    for case in cases:
        if case.get("system") == common:
            del case["system"]
    return common


def _case_texts(cases: Iterable[dict[str, Any]], schemas: checks.Schemas, written: Written) -> Iterable[str]:
    """A case that `selftest` would refuse is written as a comment, with the reason."""
    used: set[str] = set()
    for case in cases:
        while case["id"] in used:
            case["id"] += f"-{len(used)}"
        used.add(case["id"])
        try:
            mistakes = checks.case_mistakes([(0, Case.model_validate(case))], schemas, expectations=True)
            problem = next((f"{field_path(m.steps[2:])} {m.text}" for m in mistakes), None)
        except ValidationError as error:
            problem = f"{field_path(error.errors()[0]['loc'])} is not valid."
        text = _dump([case], flow=None)
        if problem:
            problem = printable(" ".join(f"{case['id']} is commented out: {problem}".split()))
            written.warnings.append(problem)
            text = "".join(f"# {line}\n" for line in [problem, *text.splitlines()])
        written.cases += not problem
        yield textwrap.indent(text, "  ")


def _dump(value: Any, flow: bool | None) -> str:
    return yaml.dump(value, Dumper=_Dumper, sort_keys=False, allow_unicode=True, default_flow_style=flow, width=110)
