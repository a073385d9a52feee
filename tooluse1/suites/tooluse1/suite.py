"""The suite `tooluse1`, over its public cases or over a set of fresh cases."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import lru_cache
from typing import Any

from tooluse1.core.episodes import ChatRequest, Episode, Transcript, Verdict
from tooluse1.core.scoring import CaseInfo, Tally, Unit
from tooluse1.core.suite import NATIVE, STANDARD_PLAY, Baseline, Check, FreshSet, Panel, PlayOptions, Suite
from tooluse1.suites.tooluse1 import data, present, prompts, selftest, summary, verdicts
from tooluse1.suites.tooluse1.about import about
from tooluse1.suites.tooluse1.data import Corpus
from tooluse1.suites.tooluse1.fresh import VERSION as FRESH_VERSION
from tooluse1.suites.tooluse1.releases import released, same_prompts
from tooluse1.suites.tooluse1.tools import TOOLS


class ToolUse1(Suite):
    """ToolUse.1: one-turn cases in English and Russian, each posed in three prompted call formats."""

    name = "tooluse1"
    title = "ToolUse.1"
    grader_version = "2.0.0"
    protocols = prompts.PROTOCOLS
    standard_max_new_tokens = 256
    reasons = verdicts.REASONS
    metrics = summary.METRICS
    fresh_version = FRESH_VERSION
    native_protocol = True

    def __init__(self, corpus: Corpus | None = None) -> None:
        """Play the shipped corpus, or another one, such as an earlier version that a store has kept."""
        self.corpus = corpus or data.load()
        self.version, self.digest = self.corpus.version, self.corpus.digest
        self._cases = {case.id: case for case in self.corpus.cases}
        self._requests: dict[tuple[str, str], ChatRequest] = {}
        self.cases = {
            case.id: CaseInfo(case.id, case.user, {axis: getattr(case, axis) for axis in summary.CASE_AXES}, case.id)
            for case in self.corpus.cases
        }
        self.about = about(self.corpus, self.standard_max_new_tokens)

    def play(self, case_id: str, protocol: str, options: PlayOptions = STANDARD_PLAY) -> Episode:
        output = yield self._requests.get((case_id, protocol)) or self._render(self.unit(case_id, protocol))
        return verdicts.judge(self._cases[case_id], protocol, output, options)

    def _render(self, unit: Unit) -> ChatRequest:
        case = self._cases[unit.case]
        tools = [TOOLS[name] for name in case.tools]
        messages = prompts.build_messages(tools, case.history, case.user, unit.protocol)
        offered = [tool.to_openai() for tool in tools] if unit.protocol == NATIVE else ()
        self._requests[unit] = ChatRequest(messages, self.standard_max_new_tokens, tools=offered)
        return self._requests[unit]

    def tallies(self) -> Mapping[str, Sequence[Tally]]:
        return summary.tallies(self.corpus.cases)

    def detail_metrics(self, verdicts: Mapping[Unit, Verdict]) -> Mapping[str, float | None]:
        return summary.detail_metrics(verdicts.values())

    def breakdowns(self) -> Mapping[str, Mapping[str, Collection[str]]]:
        return summary.breakdowns(self.corpus.cases)

    def baselines(self) -> list[Baseline]:
        return summary.baselines(self.corpus.cases)

    def baselines_for(self, case_ids: Collection[str]) -> list[Baseline]:
        return summary.baselines([self._cases[case_id] for case_id in case_ids])

    def accepts(self, digest: str) -> bool:
        return digest == self.digest or same_prompts(digest, self.corpus)

    def snapshot(self) -> bytes:
        return self.corpus.raw

    def at_version(self, digest: str, version: str, snapshot: Callable[[], bytes]) -> Suite:
        raw = snapshot()
        cases = data.parse_cases(raw)
        if same_prompts(digest, self.corpus):
            cases = data.with_answer_rules(cases, self.corpus.cases)
        return ToolUse1(Corpus(cases, digest, version, raw))

    def asks_the_same(self, earlier: Suite) -> bool:
        # The system prompt is outside the digest, so only the record of releases can show that it has changed.
        if released(earlier.digest) is not None and not same_prompts(earlier.digest, self.corpus):
            return False
        return isinstance(earlier, ToolUse1) and _questions(earlier.corpus) == _questions(self.corpus)

    @classmethod
    def build(cls, check: bool) -> list[str]:
        from tooluse1.suites.tooluse1.build import build

        return build(check=check)

    def fresh(self, seed: int, version: str | None = None) -> Suite:
        return _fresh(seed, version or FRESH_VERSION).in_mode(self.is_native)

    def fresh_selftest(self, seeds: int) -> list[Check]:
        from tooluse1.suites.tooluse1.fresh import selftest as fresh_selftest

        return fresh_selftest.checks(self.in_mode(False), self.corpus.cases, seeds)

    def selftest(self) -> list[Check]:
        return selftest.checks(self.in_mode(False), self.corpus.cases)

    def limited(self, ids: list[str], limit: int) -> list[str]:
        """Take cases round-robin from the categories, largest first, and alternate between the languages."""
        cases = [self._cases[case_id] for case_id in ids]
        categories = [category for category, _ in Counter(case.category for case in cases).most_common()]
        languages = list(dict.fromkeys(case.lang for case in cases))
        dealt: Counter[tuple[str, str]] = Counter()
        places = {}
        for case in cases:
            category = categories.index(case.category)
            turn = (languages.index(case.lang) + category) % len(languages)
            places[case.id] = (dealt[case.category, case.lang], turn, category)
            dealt[case.category, case.lang] += 1
        kept = set(sorted(ids, key=places.__getitem__)[:limit])
        return [case_id for case_id in ids if case_id in kept]

    def present(self, unit: Unit, played: Transcript) -> list[Panel]:
        return present.panels(self._cases[unit.case], played)


class FreshCases(ToolUse1):
    """A set of fresh cases as a suite: ToolUse.1's prompts, grader and metrics, with a digest of its own."""

    title = "ToolUse.1 fresh cases"

    def __init__(self, seed: int, version: str) -> None:
        from tooluse1.suites.tooluse1.fresh.generator import generate

        super().__init__(generate(seed, version))
        self.fresh_set = FreshSet(seed, version)
        self._seed = seed

    def accepts(self, digest: str) -> bool:
        return digest == self.digest

    def unranked_reason(self, options: PlayOptions) -> str:
        return f"These are the fresh cases of seed {self._seed}. Only runs of the public cases are ranked."


_fresh = lru_cache(maxsize=8)(FreshCases)


def _questions(corpus: Corpus) -> list[tuple[Any, ...]]:
    return [(case.id, case.tools, case.history, case.user) for case in corpus.cases]
