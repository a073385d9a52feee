"""The suite `tooltalk`."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from tooluse1.core.episodes import Episode, Transcript, Verdict
from tooluse1.core.scoring import CaseInfo, Tally, Unit
from tooluse1.core.suite import STANDARD_PLAY, Baseline, Check, Panel, PlayOptions, Suite
from tooluse1.suites import packs
from tooluse1.suites.pack_suite import PackSuite
from tooluse1.suites.tooltalk import data, present, prompts, selftest, summary
from tooluse1.suites.tooltalk.dialogue import MAX_NEW_TOKENS, converse
from tooluse1.suites.tooltalk.pack import PACK
from tooluse1.suites.tooltalk.similarity import DistilBert, Similarity, prefetch
from tooluse1.suites.tooltalk.verdicts import REASONS, Scorer

_ABOUT = """\
[ToolTalk](https://arxiv.org/abs/2311.10775) is by Nicholas Farn and Richard Shin (Microsoft, 2023). Its
[conversations, databases and tool documents](https://github.com/microsoft/ToolTalk) are under the MIT licence and are
fetched from a pinned commit. The 28 tools and the grader here are our own implementation of their behaviour.

**Method.** There are 78 conversations: 28 easy ones that need one call, and 50 hard ones. Each turn starts from the
ground-truth history. The model calls tools and reads their replies until it answers the user, or until its 20th call.
Actions match by their arguments and look-ups by their results. Free text matches by the cosine of DistilBERT vectors.
A conversation **succeeds** when every ground-truth call is matched and no other action ran; the share that succeed is
the score. Grading executes the recorded calls again.

**Known limitations.**
- The rules are upstream's, and lenient. A message to the wrong person matches, and so does an action taken a turn
  before the user asked. **Strict success** checks both.
- The similarity test passes almost any fluent text: "I accept the offer" matches "I reject the offer". The audit view
  shows each pair of texts that matched only this way.
- The conversations have been public since 2023, so a model may have been trained on them.
- With 78 conversations, a score's interval is up to 11 points either way.
- The paper sent the tools as schemas to OpenAI's API. Rows with native tools come closest to that; the `json` protocol
  lists the tools in the prompt, so that any chat model can take part.
"""


class ToolTalk(PackSuite):
    name = "tooltalk"
    title = "ToolTalk"
    version = "1.0.0"
    grader_version = "1.0.0"
    protocols = ("json",)
    pack = PACK
    standard_max_new_tokens = MAX_NEW_TOKENS
    reasons = REASONS
    metrics = summary.METRICS
    about = _ABOUT
    play_options = ("native_tools", "tool_docs")

    def __init__(self, similarity: Similarity | None = None, pack: packs.Pack = PACK) -> None:
        """`similarity` replaces the pinned DistilBERT, which is otherwise started when two texts first differ."""
        self.data = data.read(packs.read(pack))
        self.digest = pack.digest
        self.cases = {
            name: CaseInfo(name, one.turns[0].user, {"subset": one.subset}, name)
            for name, one in self.data.conversations.items()
        }
        self._scorer = Scorer(self.data, similarity or DistilBert())
        self._instructions = {documented: prompts.instructions(self.data, documented) for documented in (True, False)}
        self._schemas = {documented: prompts.native_tools(self.data, documented) for documented in (True, False)}

    def with_pack(self, pack: packs.Pack) -> Suite:
        return ToolTalk(pack=pack)

    def play(self, case_id: str, protocol: str, options: PlayOptions = STANDARD_PLAY) -> Episode:
        conversation = self.data.conversations[case_id]
        facts = prompts.facts(self.data, conversation)
        if options.native_tools:
            tools = self._schemas[options.tool_docs]
            played = yield from converse(self.data, conversation, facts, tools, options.call_syntax)
        else:
            played = yield from converse(self.data, conversation, self._instructions[options.tool_docs] + facts)
        return self._scorer.verdict(conversation, played)

    def prepare(self, outputs: Mapping[Unit, Sequence[str | None]]) -> None:
        self._scorer.prepare((self.data.conversations[unit.case], texts) for unit, texts in outputs.items())

    def tallies(self) -> Mapping[str, Sequence[Tally]]:
        return summary.tallies(self.subsets())

    def detail_metrics(self, verdicts: Mapping[Unit, Verdict]) -> Mapping[str, float | None]:
        by_subset: dict[str, list[dict[str, Any]]] = {}
        for unit, verdict in verdicts.items():
            by_subset.setdefault(self.data.conversations[unit.case].subset, []).append(verdict.details)
        return summary.detail_metrics(by_subset)

    def present(self, unit: Unit, played: Transcript) -> list[Panel]:
        return present.panels(self.data, self.data.conversations[unit.case], played)

    def selftest(self) -> list[Check]:
        # The scripts copy the ground truth's texts, so their scores must not depend on the model, or wait for it.
        return selftest.checks(ToolTalk(similarity=lambda predicted, expected: 0.0), self.data)

    def prefetch(self, hub_cache: Path, hub_endpoint: str | None) -> None:
        prefetch(hub_cache, hub_endpoint)

    def baselines(self) -> list[Baseline]:
        return summary.baselines()

    def baselines_for(self, case_ids: Collection[str]) -> list[Baseline]:
        # The paper gives figures only for the whole suite and for each subset.
        for subset, ids in self.subsets().items():
            if set(ids) == set(case_ids):
                return summary.subset_baselines(subset)
        return super().baselines_for(case_ids)

    def unranked_reason(self, options: PlayOptions) -> str | None:
        return None if options.tool_docs else "The tools' documentation was withheld (--no-tool-docs), as an ablation."
