"""The suite `bfcl`."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from tooluse1.calls import call_format
from tooluse1.core.episodes import Episode, Transcript
from tooluse1.core.scoring import CaseInfo, Tally, Unit, Weighting
from tooluse1.core.suite import NATIVE, STANDARD_PLAY, Check, Panel, PlayOptions, Suite
from tooluse1.suites.bfcl import data, present, selftest, single_turn, summary
from tooluse1.suites.bfcl.data import PACK, Case
from tooluse1.suites.bfcl.multi_turn import Conversation
from tooluse1.suites.bfcl.prompts import MAX_NEW_TOKENS, Prompts
from tooluse1.suites.bfcl.sandbox import Sandbox
from tooluse1.suites.bfcl.verdicts import REASONS
from tooluse1.suites.pack_suite import PackSuite
from tooluse1.suites.wheels import WheelPack

ABOUT = f"""\
{PACK.credit} Its cases, prompts and simulators come from {PACK.origin}. The parser and the checker are our own, and
give the official verdicts. See the [official leaderboard](https://gorilla.cs.berkeley.edu/leaderboard.html).

### Method
- **Non-live** and **live** (contributed by users): the calls are compared with lists of accepted values.
- **Irrelevance**: no function fits, so no call may be made. **Relevance**: any call passes.
- **Multi-turn**: the model acts on simulators, and after each turn their state and results must be the gold calls'.
- The score is the **offline score**: non-live, live and irrelevance weigh one sixth each, and multi-turn one half.
  These are the official weights without memory and web search, so **it is not BFCL's overall accuracy**.
- A file with every single-turn category is accepted, and ranks under the filter `turns=single_turn`.

### Known limitations
- Officially, an output that cannot be decoded is a correct refusal. The score keeps that rule. **Strict** does not.
- A multi-turn turn in which the model should ask or decline is not checked, as it is not officially.
- Upstream has a handler with its own prompt and decoder for many models. Here all models get the same.
- The data has been public since 2024, so a model may have been trained on it.
"""


class Bfcl(PackSuite):
    name = "bfcl"
    title = "BFCL v4"
    score_label = "Offline score"
    version = PACK.version
    pack = PACK
    importer = "tooluse1.suites.bfcl.importer:IMPORTER"
    accepted_part = ("turns", "single_turn")
    protocols = ("python",)
    native_protocol = True
    standard_max_new_tokens = MAX_NEW_TOKENS
    reasons = REASONS
    metrics = summary.METRICS
    about = ABOUT
    breakdown_metrics = ("strict_score", "format_error_rate")

    def __init__(self, pack: WheelPack = PACK) -> None:
        self.digest = pack.digest
        self.data = data.load(pack)
        self.prompts = Prompts(self.data)
        self.sandbox = Sandbox(self.data)
        self.cases = {case.id: _info(case) for case in self.data.cases.values()}
        self._tallies = summary.tallies(self.subsets())

    def with_pack(self, pack: WheelPack) -> Suite:
        return Bfcl(pack)

    def play(self, case_id: str, protocol: str, options: PlayOptions = STANDARD_PLAY) -> Episode:
        case = self.data.cases[case_id]
        native = call_format(protocol, options) if protocol == NATIVE else None
        if case.multi_turn:
            return (yield from Conversation(case, self.prompts, self.sandbox.session(case), native).play())
        offer = self.prompts.offer(case)
        output = yield offer.request(self.prompts.opening(case, 0, offer, bool(native)), bool(native))
        return single_turn.judge(case, output, offer, native)

    @property
    def weighting(self) -> Weighting:
        return summary.OfflineWeighting(self.cases, "category", self.stratum_weights, whole_clusters=False)

    def stratum_weights(self, strata: Iterable[str]) -> Mapping[str, float]:
        return summary.weights(strata)

    def tallies(self) -> Mapping[str, Sequence[Tally]]:
        return self._tallies

    def present(self, unit: Unit, played: Transcript) -> list[Panel]:
        return present.panels(self.data.cases[unit.case], played, self.prompts, unit.protocol == NATIVE)

    def selftest(self) -> list[Check]:
        return selftest.checks(self, self.data)

    def subsets(self) -> dict[str, list[str]]:
        """`multi_turn` is the value of two tags."""
        return {name: list(dict.fromkeys(ids)) for name, ids in super().subsets().items()}

    def limited(self, ids: list[str], limit: int) -> list[str]:
        """The first `limit` cases of each category."""
        seen: Counter[str] = Counter()
        kept = []
        for case_id in ids:
            seen[category := self.data.cases[case_id].category] += 1
            if seen[category] <= limit:
                kept.append(case_id)
        return kept


def _info(case: Case) -> CaseInfo:
    asked = " ".join(next(m["content"] for m in reversed(case.row["question"][0]) if m["role"] == "user").split())
    tags = {"turns": "multi_turn" if case.multi_turn else "single_turn", "group": case.group, "category": case.category}
    number = case.id.rpartition("_")[2]
    # The multi-turn categories vary the same 200 scenarios. In live_simple_7-3-1, the 3 stands for a set of functions.
    cluster = f"{case.group if case.multi_turn else case.category}_{number.split('-')[:2][-1]}"
    return CaseInfo(case.id, asked if len(asked) <= 200 else asked[:199] + "…", tags, cluster)
