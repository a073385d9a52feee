"""A user's definition as a `Suite`."""

import json
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import lru_cache
from typing import Any

from tooluse1.calls import Tool, call_format
from tooluse1.core.definitions import digest_of, snapshot_of
from tooluse1.core.episodes import ChatRequest, Episode, Transcript, Verdict
from tooluse1.core.scoring import Tally, Unit
from tooluse1.core.suite import STANDARD_PLAY, Baseline, Check, Panel, PlayOptions, Suite
from tooluse1.matching.figures import f1_figures
from tooluse1.suites.cases import episode, loading, present, prompts, summary, verdicts
from tooluse1.suites.cases.schemas import ArgumentSchema

_ABOUT = """\
This suite's owner wrote its {cases} cases for {tools} tools. A case passes when the model makes exactly the expected
calls: names are exact, arguments are valid under the tool's JSON Schema, and values are equal unless the case allows
others. The score is the share of cases that pass."""


class CaseSuite(Suite):
    """A suite from a file or from plain dicts. `suites.load` makes one."""

    reasons = verdicts.REASONS
    metrics = summary.METRICS
    breakdown_metrics = ("invalid_calls", "arg_f1")
    native_protocol = True
    native_by_default = True
    definition: dict[str, Any]

    def __init__(self, checked: loading.Checked) -> None:
        self.spec, self.schemas, self.definition = checked
        self.name, self.title = loading.safe_name(self.spec.name), self.spec.name
        self.digest = digest_of(self.definition)
        self.version = self.digest.removeprefix("sha256:")[:8]
        self.standard_max_new_tokens = self.spec.max_new_tokens
        self.by_id = {case.id: case for case in self.spec.cases}
        self.cases = {case.id: summary.info(case) for case in self.spec.cases}
        about = _ABOUT.format(cases=len(self.cases), tools=len(self.schemas))
        self.about = f"{self.spec.description}\n\n{about}".strip()
        self._entries = {entry["function"]["name"]: entry for entry in self.spec.tools}
        self._tools = {name: Tool.from_openai(entry) for name, entry in self._entries.items()}
        # Most cases share these, and building them for each would take time in proportion to cases times tools.
        self._opening = lru_cache(maxsize=64)(self._build_opening)
        self._offered = lru_cache(maxsize=64)(self._build_offered)

    @classmethod
    def carried(cls, definition: Mapping[str, Any]) -> "CaseSuite":
        """The suite whose `definition` a results file or a store kept."""
        return cls(loading.carried(definition))

    def play(self, case_id: str, protocol: str, options: PlayOptions = STANDARD_PLAY) -> Episode:
        case = self.by_id[case_id]
        names = None if case.tools is None else tuple(dict.fromkeys(case.tools))
        opening = self._opening(protocol, prompts.system_of(case, self.spec.system), names)
        return episode.play(case, call_format(protocol, options), opening, *self._offered(names))

    def _build_opening(self, protocol: str, system: str, names: tuple[str, ...] | None) -> ChatRequest:
        entries = self.spec.tools if names is None else [self._entries[name] for name in names]
        return prompts.opening(call_format(protocol, STANDARD_PLAY), system, entries, self.standard_max_new_tokens)

    def _build_offered(self, names: tuple[str, ...] | None) -> tuple[dict[str, Tool], dict[str, ArgumentSchema]]:
        offered = self._tools if names is None else names
        return {name: self._tools[name] for name in offered}, {name: self.schemas[name] for name in offered}

    def present(self, unit: Unit, played: Transcript) -> list[Panel]:
        return present.panels(self.by_id[unit.case].expect, played)

    def selftest(self) -> list[Check]:
        from tooluse1.suites.cases import selftest

        return selftest.checks(self, self.spec.cases, self.schemas)

    def tallies(self) -> Mapping[str, Sequence[Tally]]:
        return summary.tallies(self.spec.cases)

    def detail_metrics(self, verdicts: Mapping[Unit, Verdict]) -> Mapping[str, float | None]:
        return f1_figures(verdict.details["f1_counts"] for verdict in verdicts.values())

    def baselines(self) -> list[Baseline]:
        return summary.baselines(self.spec.cases)

    def baselines_for(self, case_ids: Collection[str]) -> list[Baseline]:
        return summary.baselines([self.by_id[case_id] for case_id in case_ids])

    def snapshot(self) -> bytes:
        return snapshot_of(self.definition)

    def at_version(self, digest: str, version: str, snapshot: Callable[[], bytes]) -> Suite:
        return self.carried(json.loads(snapshot()))

    def asks_the_same(self, earlier: Suite) -> bool:
        return isinstance(earlier, CaseSuite) and earlier._questions() == self._questions()

    def _questions(self) -> bytes:
        # Where a case has several turns, what it expects also decides when it ends.
        cases = [
            {key: value for key, value in case.items() if key != "tags" and (key != "expect" or "results" in case)}
            for case in self.definition["cases"]
        ]
        return snapshot_of(self.definition | {"cases": cases, "description": ""})
