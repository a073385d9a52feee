"""The suites `acebench-en` and `acebench-zh`."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence

from tooluse1.calls import NativeFormat, call_format
from tooluse1.core.episodes import Episode, Transcript, Verdict
from tooluse1.core.scoring import CaseInfo, Tally, Unit
from tooluse1.core.suite import NATIVE, STANDARD_PLAY, Check, Panel, PlayOptions, Suite
from tooluse1.suites.acebench import native, present, prompts, questions, selftest, summary
from tooluse1.suites.acebench.data import AGENT, CATEGORIES, GROUPS, WEIGHTS, Case, load_language
from tooluse1.suites.acebench.native_rollout import NativeRollout
from tooluse1.suites.acebench.pack import PACK
from tooluse1.suites.acebench.rollout import Rollout
from tooluse1.suites.acebench.verdicts import REASONS, Finding, clip
from tooluse1.suites.pack_suite import PackSuite
from tooluse1.suites.packs import Pack

ABOUT = f"""\
{PACK.credit} Its data, prompts and world texts are fetched from
[{PACK.repository}](https://github.com/{PACK.repository}) at commit `{PACK.commit[:7]}`. The scorer and the simulated
worlds are our own, and give the official verdicts.

### Method
- **Normal** (12 categories): the model writes `[Api(key='value')]`. An output that does not parse scores zero, and is
  never run as code. A multi-turn dialogue counts only if every step is right.
- **Special** (3): the model reports an incomplete, wrong or impossible request in a set phrase.
- **Agent** (2): the model acts in a simulated phone or airline for up to 40 turns, and is judged on the end state.
  Re-grading replays its messages through those worlds. In `agent_multi_turn` a second model plays the user.
- **Score** is 0.578 Normal + 0.2676 Special + 0.1545 Agent, divided by the sum of the weights. Each of the three is the
  mean of its categories. The 95% interval treats a dialogue as one draw. Decoding is greedy, with 1,200 new tokens,
  or 1,000 in agent tasks.
- **Native** runs give the same APIs to the chat template or server as JSON Schema, under our own system prompts, and
  their calls go through the same checker. They are ranked apart, and do not compare with published scores.

### Known limitations
- The official checker never compares a top-level boolean or number, and takes a substring for a string. The score keeps
  that rule, so that it compares with published ones. **Strict** accuracy compares every value.
- 29 English and 8 Chinese gold answers fail the official checker, so the gold answers themselves score below 1.
- The official user simulator is `gpt-4o`, and agent scores depend on it. Each row names its own. Without one,
  `agent_multi_turn` scores zero.
- The data has been public since 2025, so a model may have been trained on it.
"""


class AceBench(PackSuite):
    version = PACK.commit[:7]
    grader_version = "1"
    pack = PACK
    importer = "tooluse1.suites.acebench.importer:IMPORTER"
    protocols = ("python",)
    standard_max_new_tokens = prompts.MAX_NEW_TOKENS
    play_options = ("user_model", "max_dialog_turns")
    reasons = REASONS
    metrics = summary.METRICS
    about = ABOUT
    native_protocol = True
    whole_clusters = True
    stratum_tag = "category"
    breakdown_metrics = ("strict_accuracy", "process_acc", "format_error_rate", "wrong_call_rate")

    def __init__(self, lang: str, pack: Pack = PACK) -> None:
        self.name = f"acebench-{lang}"
        self.title = f"ACEBench ({'Chinese' if lang == 'zh' else 'English'})"
        self.digest = pack.digest
        self._language = load_language(lang, pack)
        self.cases = {case.id: _info(case) for case in self._language.cases.values()}

    def with_pack(self, pack: Pack) -> Suite:
        return AceBench(self._language.code, pack)

    def play(self, case_id: str, protocol: str, options: PlayOptions = STANDARD_PLAY) -> Episode:
        case = self._language.cases[case_id]
        form = call_format(protocol, options) if protocol == NATIVE else None
        if case.category not in AGENT and form:
            messages = native.question_messages(self._language, case)
            return questions.judge(
                case, (yield form.request(messages, native.tools(case), prompts.MAX_NEW_TOKENS)), form
            )
        if case.category not in AGENT:
            return questions.judge(case, (yield prompts.question_request(self._language, case)))
        if case.category == "agent_multi_turn" and not options.user_model:
            return Finding("no_simulator", "was not played, because the run had no user simulator").verdict(
                process_acc=0.0
            )
        if form:
            return (yield from NativeRollout(self._language, case, options.max_dialog_turns, form).play())
        return (yield from Rollout(self._language, case, options.max_dialog_turns).play())

    def stratum_weights(self, strata: Iterable[str]) -> Mapping[str, float]:
        return summary.weights(strata)

    def tallies(self) -> Mapping[str, Sequence[Tally]]:
        return summary.tallies(self.subsets())

    def detail_metrics(self, verdicts: Mapping[Unit, Verdict]) -> Mapping[str, float | None]:
        return summary.detail_metrics([(self._language.cases[u.case], verdict) for u, verdict in verdicts.items()])

    def breakdowns(self) -> Mapping[str, Mapping[str, Collection[str]]]:
        subsets = self.subsets()
        axes = {"group": GROUPS, "category": CATEGORIES}
        return {axis: {name: subsets[name] for name in names} for axis, names in axes.items()}

    def present(self, unit: Unit, played: Transcript) -> list[Panel]:
        form = NativeFormat(played.call_syntax) if unit.protocol == NATIVE else None
        return present.panels(self._language.cases[unit.case], played, form)

    def selftest(self) -> list[Check]:
        return selftest.checks(self, self._language)

    def unranked_reason(self, options: PlayOptions) -> str | None:
        if options.max_dialog_turns != STANDARD_PLAY.max_dialog_turns:
            return (
                f"Agent tasks were given {options.max_dialog_turns} turns, "
                f"and a ranked run gives them {STANDARD_PLAY.max_dialog_turns}."
            )
        if not options.tool_docs or (options.native_tools and not self.is_native):
            return "ACEBench is ranked only with its API descriptions kept, and native runs only as `native` records."
        return None

    def caveats(self, options: PlayOptions) -> list[str]:
        if options.user_model:
            return []
        return ["No user simulator (--user-model): agent_multi_turn is not played and scores zero."]

    def subsets(self) -> dict[str, list[str]]:
        named = GROUPS | {category: (category,) for category in CATEGORIES}
        cases = self._language.cases.values()
        return {name: [case.id for case in cases if case.category in members] for name, members in named.items()}

    def select(self, subsets: Sequence[str] = (), limit: int | None = None) -> list[str]:
        return super().select([name.upper() if name.upper() in GROUPS else name for name in subsets], limit)

    def limited(self, ids: list[str], limit: int) -> list[str]:
        """The first `limit` cases of each category, and the rest of any dialogue that they begin."""
        cases = [self._language.cases[case_id] for case_id in ids]
        seen: Counter[str] = Counter()
        begun = set()
        for case in cases:
            seen[case.category] += 1
            if seen[case.category] <= limit:
                begun.add(case.dialogue)
        return [case.id for case in cases if case.dialogue in begun]


class AceBenchEnglish(AceBench):
    def __init__(self) -> None:
        super().__init__("en")


class AceBenchChinese(AceBench):
    def __init__(self) -> None:
        super().__init__("zh")


def _info(case: Case) -> CaseInfo:
    # A question is the whole conversation so far, and the user's last words are what the case asks.
    asked = " ".join(case.row["question"].rpartition("user:")[2].split())
    group = next(name for name in WEIGHTS if case.category in GROUPS[name])
    return CaseInfo(case.id, clip(asked, 200), {"group": group, "category": case.category}, case.dialogue)
