"""The suite itself: its episodes, baselines and audit view."""

from collections import Counter
from collections.abc import Mapping, Sequence

from tooluse1.core.episodes import ChatRequest, Episode, Replay, Verdict
from tooluse1.core.suite import (
    STANDARD_PLAY,
    Baseline,
    CaseInfo,
    Check,
    Panel,
    PlayOptions,
    Suite,
    Summary,
    Tally,
    Unit,
)
from tooluse1.suites.tooluse1 import data as corpora
from tooluse1.suites.tooluse1 import present, prompts, selftest, summary, tallies, verdicts
from tooluse1.suites.tooluse1.about import ABOUT
from tooluse1.suites.tooluse1.data import Corpus
from tooluse1.suites.tooluse1.releases import same_prompts
from tooluse1.suites.tooluse1.tools import TOOLS


class ToolUse1(Suite):
    name = "tooluse1"
    title = "ToolUse.1"
    grader_version = "1.0.0"
    protocols = prompts.PROTOCOLS
    standard_max_new_tokens = 256
    reasons = verdicts.REASONS
    metrics = summary.METRICS

    def __init__(self, corpus: Corpus | None = None) -> None:
        """Play the shipped corpus, or another one, such as an earlier version that a store has kept."""
        self.corpus = corpus or corpora.load()
        self.version, self.digest = self.corpus.version, self.corpus.digest
        self._cases = {case.id: case for case in self.corpus.cases}
        self._requests: dict[tuple[str, str], ChatRequest] = {}
        self.cases = {
            case.id: CaseInfo(case.id, case.user, {axis: getattr(case, axis) for axis in summary.CASE_AXES}, case.id)
            for case in self.corpus.cases
        }
        total = len(self.cases)
        calls = sum(case.expect["tool"] is not None for case in self.corpus.cases)
        self._call_share = calls / total
        self._no_call_share = (total - calls) / total
        self.about = ABOUT.format(
            cases=total,
            calls=calls,
            no_calls=total - calls,
            evaluations=total * len(self.protocols),
            always=self._call_share,
            never=self._no_call_share,
            tokens=self.standard_max_new_tokens,
            version=self.version,
            digest=self.digest,
        )

    def play(self, case_id: str, protocol: str, options: PlayOptions = STANDARD_PLAY) -> Episode:
        output = yield self._requests.get((case_id, protocol)) or self._render(self.unit(case_id, protocol))
        return verdicts.judge(self._cases[case_id], protocol, output)

    def _render(self, unit: Unit) -> ChatRequest:
        case = self._cases[unit.case]
        tools = [TOOLS[name] for name in case.tools]
        messages = prompts.build_messages(tools, case.history, case.user, unit.protocol)
        self._requests[unit] = ChatRequest(messages, self.standard_max_new_tokens)
        return self._requests[unit]

    def summarise(self, verdicts: Mapping[Unit, Verdict]) -> Summary:
        return summary.summarise(self._cases, self.protocols, verdicts)

    def tallies(self) -> Mapping[str, Sequence[Tally]]:
        return tallies.tallies(self.corpus.cases)

    def accepts(self, digest: str) -> bool:
        return digest == self.digest or same_prompts(digest, self.corpus)

    def selftest(self) -> list[Check]:
        return selftest.run(self, self.corpus.cases)

    def baselines(self) -> list[Baseline]:
        def rates(calls: float, score: float) -> dict[str, float | None]:
            abstains = dict.fromkeys(("abstention", "clarification", "negative_abstention"), 1 - calls)
            calling = dict.fromkeys(("invocation", "spurious_calls", "tool_selection", "arguments"), calls)
            return {**calling, **abstains, "balanced_score": 0.5, "strict_score": score, "malformed": 0.0}

        always = "The most that a model scores if it calls a tool on every case, and every needed call is right."
        never = "The most that a model scores if it never calls a tool, and every answer is right."
        return [
            Baseline("Always call", always, self._call_share, rates(1.0, self._call_share)),
            Baseline("Never call", never, self._no_call_share, rates(0.0, self._no_call_share)),
        ]

    def limited(self, ids: list[str], limit: int) -> list[str]:
        """Deal the cases out a category at a time, largest first, with the languages taking turns."""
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

    def present(self, unit: Unit, played: Replay) -> list[Panel]:
        return present.panels(self._cases[unit.case], played)
