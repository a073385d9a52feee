"""The `Suite` interface. The runner, the grader, the store and the site know suites only through this."""

import copy
import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from inspect import getattr_static
from pathlib import Path
from typing import Any, Literal, cast

from tooluse1.core.episodes import Episode, Transcript, Verdict, play_recorded
from tooluse1.core.errors import InputError
from tooluse1.core.reasons import Reason, Reasons
from tooluse1.core.scoring import CaseInfo, Figures, Summary, Tally, Unit, Weighting

NATIVE = "native"
"""The protocol of a record whose tools went to the model's chat template or server."""


@dataclass(frozen=True, slots=True)
class PlayOptions:
    """The run settings that change how an episode unfolds. Re-grading reads them from the file's `settings`."""

    user_model: str | None = None
    max_dialog_turns: int = 40
    native_tools: bool = False
    tool_docs: bool = True
    call_syntax: Any = None
    """The `calls.CallSyntax` in which a local model writes native calls. None where a server parsed them."""


STANDARD_PLAY = PlayOptions()


@dataclass(frozen=True, slots=True)
class Metric:
    """A secondary figure, as tables name and explain it."""

    key: str
    label: str
    description: str
    lower_is_better: bool = False
    headline: bool = False
    """Shown beside the score; the others are one click away."""


@dataclass(frozen=True, slots=True)
class Baseline:
    """A reference line for the board; never a ranked row."""

    label: str
    description: str
    score: float
    metrics: dict[str, float | None] = field(default_factory=dict)
    ceiling: bool = False
    """Whether the score is the most that a strategy could reach, and not what one scored."""

    @property
    def title(self) -> str:
        return f"{self.label} (ceiling)" if self.ceiling else self.label


@dataclass(frozen=True, slots=True)
class Check:
    """One line of `selftest`."""

    name: str
    expected: float
    actual: float
    note: str = ""

    @property
    def ok(self) -> bool:
        return abs(self.expected - self.actual) < 1e-12


@dataclass(frozen=True, slots=True)
class Panel:
    """One block of a case's audit view. `text` is always plain text."""

    kind: Literal["system", "user", "assistant", "tool", "output", "call", "expected", "note"]
    title: str
    text: str


@dataclass(frozen=True, slots=True)
class FreshSet:
    """Which set of fresh cases a suite plays. A results file holds it as `suite.twins`."""

    seed: int
    version: str


class Suite(ABC):
    """A benchmark: its cases, how each is played, and how the verdicts are scored.

    A subclass sets `name`, `version`, `digest`, `cases` and `reasons`, and writes `play`. The rest has defaults.
    """

    name: str
    version: str
    digest: str
    """`sha256:` and a hash of whatever decides the prompts and the right answers. Scores compare within one digest."""
    cases: Mapping[str, CaseInfo]
    """In the suite's own order, which stored rows rely on."""
    reasons: Mapping[str, Reason] = cast(Any, Reasons())
    """Reading it gives those that the suite declares, and `server_refused`, which every suite has."""
    title: str
    grader_version: str = "1"
    protocols: tuple[str, ...] = ("json",)
    standard_max_new_tokens: int = 256
    """What `settings.max_new_tokens` says in the standard division."""
    metrics: Sequence[Metric] = ()
    about: str = ""
    """Markdown for the About page: method, credit and known limitations."""
    play_options: tuple[str, ...] = ()
    """The fields of `PlayOptions` that this suite reads. `run` refuses the flags of the others."""
    native_protocol: bool = False
    """Whether `play` also takes the protocol `native`. Such runs are graded and ranked apart: see `in_mode`."""
    native_by_default: bool = False
    """Whether a run that names no protocol is native."""
    whole_clusters: bool = False
    """Whether a cluster scores as one, and only if all of its units pass. Otherwise each unit scores alone."""
    stratum_tag: str | None = None
    """The tag whose values `stratum_weights` weighs, where the score is not a plain mean."""
    breakdown_metrics: tuple[str, ...] = ()
    """The keys of the metrics that the command line prints for each breakdown, if not the headline ones."""
    pack: Any = None
    """The `suites.packs.Pack` of third-party data that loading the suite downloads, if there is one."""
    importer: str | None = None
    """Where the `suites.importing.Importer` of the benchmark's own result folders is, as `module:name`."""
    accepted_part: tuple[str, str] | None = None
    """A tag and a value. A board takes a file that has just these cases, and ranks it under filters that it covers."""
    score_label: str = "Score"
    fresh_version: str | None = None
    """The current version of the suite's fresh cases, if it has any."""
    fresh_set: FreshSet | None = None
    """Set on a suite that `fresh` returned."""
    definition: dict[str, Any] | None = None
    """The tools and cases of a user's own suite, as JSON. Its results files carry it."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if not hasattr(cls, "title") and isinstance(vars(cls).get("name"), str):
            cls.title = cls.name
        if not isinstance(declared := getattr_static(cls, "reasons"), Reasons):
            cls.reasons = cast(Any, Reasons(declared))

    @abstractmethod
    def play(self, case_id: str, protocol: str, options: PlayOptions = STANDARD_PLAY) -> Episode:
        """Start one episode. Equal replies always lead to equal requests and an equal verdict."""

    def present(self, unit: Unit, played: Transcript) -> list[Panel]:
        """The audit view of one episode. By default, the last request's messages and the output that answered it."""
        panels = []
        for exchange in played.exchanges[-1:]:
            for message in exchange.request.messages:
                text = message.get("content") or json.dumps(message.get("tool_calls", ""), ensure_ascii=False)
                panels.append(Panel(message["role"], message["role"].capitalize(), text))
            panels.append(Panel("output", "Raw output", exchange.output or ""))
        return panels

    def selftest(self) -> list[Check]:
        """Play scripted runners whose scores are known in advance."""
        return []

    # Tool modes

    @property
    def is_native(self) -> bool:
        """Whether this is the view that `in_mode(True)` gives."""
        return self.protocols == (NATIVE,)

    def in_mode(self, native: bool) -> "Suite":
        """This suite as native runs play it, with `native` as its one protocol, or as prompted runs do.

        Both views have one name, digest and set of cases. A suite without `native_protocol` returns itself.
        """
        return self if not self.native_protocol or native == self.is_native else self._other_mode

    @cached_property
    def _other_mode(self) -> "Suite":
        view = copy.copy(self)
        vars(view).pop("_units", None)
        vars(view).update(protocols=(NATIVE,), _other_mode=self)
        return view

    # Scoring

    def stratum_weights(self, strata: Iterable[str]) -> Mapping[str, float]:
        """What the mean of each of these values of `stratum_tag` weighs in the score, when only they ran."""
        return dict.fromkeys(strata, 1.0)

    def tallies(self) -> Mapping[str, Sequence[Tally]]:
        """The metrics that follow from reason codes alone, by key. Each is the mean of its tallies."""
        return {}

    def detail_metrics(self, verdicts: Mapping[Unit, Verdict]) -> Mapping[str, float | None]:
        """The metrics that need a verdict's `details`, by key. A board cannot recompute these under a filter."""
        return {}

    def breakdowns(self) -> Mapping[str, Mapping[str, Collection[str]]]:
        """The case ids of each breakdown, by axis and then value. By default, the cases' tags."""
        axes: dict[str, dict[str, list[str]]] = {}
        for case in self.cases.values():
            for axis, value in case.labels:
                axes.setdefault(axis, {}).setdefault(value, []).append(case.id)
        return axes

    @property
    def weighting(self) -> Weighting:
        return Weighting(self.cases, self.stratum_tag, self.stratum_weights, self.whole_clusters)

    def summarise(self, verdicts: Mapping[Unit, Verdict]) -> Summary:
        """Score any non-empty set of verdicts, from the weights, tallies and breakdowns that the suite declares."""
        tallies, groups = self.tallies(), {}
        if len(self.protocols) > 1:
            groups["protocol"] = {name: [u for u in verdicts if u.protocol == name] for name in self.protocols}
        by_case: dict[str, list[Unit]] = {}
        for unit in verdicts:
            by_case.setdefault(unit.case, []).append(unit)
        for axis, values in self.breakdowns().items():
            groups[axis] = {value: [u for case in ids for u in by_case.get(case, ())] for value, ids in values.items()}
        breakdowns = {
            axis: {
                value: self._figures({unit: verdicts[unit] for unit in units}, tallies)
                for value, units in values.items()
                if units
            }
            for axis, values in groups.items()
        }
        return Summary(self._figures(verdicts, tallies), breakdowns)

    def _figures(self, verdicts: Mapping[Unit, Verdict], tallies: Mapping[str, Sequence[Tally]]) -> Figures:
        weighting, reasons = self.weighting, {unit: verdict.reason for unit, verdict in verdicts.items()}
        metrics: dict[str, float | None] = dict.fromkeys(metric.key for metric in self.metrics)
        for key, parts in tallies.items():
            rates = [rate for tally in parts if (rate := weighting.rate(tally, reasons)) is not None]
            metrics[key] = sum(rates) / len(rates) if len(rates) == len(parts) else None
        metrics.update(self.detail_metrics(verdicts))
        return weighting.figures({unit: verdict.passed for unit, verdict in verdicts.items()}, metrics)

    def baselines(self) -> list[Baseline]:
        """Reference lines for the whole suite."""
        return []

    def baselines_for(self, case_ids: Collection[str]) -> list[Baseline]:
        """Reference lines for a filtered board. A line that has no figure for these cases is left out."""
        return self.baselines() if len(case_ids) == len(self.cases) else []

    # Versions

    def accepts(self, digest: str) -> bool:
        """Whether outputs recorded for this digest answer the very prompts that this suite asks."""
        return digest == self.digest

    def snapshot(self) -> bytes | None:
        """The bytes that `digest` is the hash of, if `at_version` needs them. A store keeps them beside its rows."""
        return None

    def at_version(self, digest: str, version: str, snapshot: Callable[[], bytes]) -> "Suite":
        """The suite with the cases of an earlier version and today's grader, so that old rows can be re-graded.

        Args:
            digest: The earlier version's digest.
            version: Its name, as a stored row gives it.
            snapshot: Reads what `snapshot()` gave for that version.
        """
        raise InputError(
            "other_version",
            f"This result is for version {version} of {self.name}, and only {self.version} is installed. Its raw file "
            "can be graded with the release that had that version.",
        )

    def asks_the_same(self, earlier: "Suite") -> bool:
        """Whether a suite from `at_version` has this one's prompts, case for case, so that its rows carry over."""
        return self.accepts(earlier.digest)

    @classmethod
    def build(cls, check: bool) -> list[str]:
        """Regenerate the suite's shipped data. Returns the files that were rewritten or, with `check`, are stale."""
        return []

    # Fresh cases

    def fresh(self, seed: int, version: str | None = None) -> "Suite":
        """The suite over the fresh cases of `seed`: the same case ids, with other values and wording."""
        raise InputError("no_fresh_cases", f"The suite {self.name} has no fresh cases. Leave out the seed.")

    def fresh_selftest(self, seeds: int) -> list[Check]:
        """`selftest` for the fresh cases of so many seeds."""
        return []

    # Running

    def unranked_reason(self, options: PlayOptions) -> str | None:
        """Why a run played with these options cannot be ranked, if it cannot."""
        return None

    def caveats(self, options: PlayOptions) -> list[str]:
        """Sentences that a run prints before it starts, and that its row carries."""
        return []

    def prefetch(self, hub_cache: Path, hub_endpoint: str | None) -> None:  # noqa: B027 (most suites need nothing)
        """Try to download what grading may need from the Hub, ahead of a run that will be offline."""

    def prepare(self, outputs: Mapping[Unit, Sequence[str | None]]) -> None:  # noqa: B027
        """Do in one batch whatever makes grading all of these outputs quicker. No verdict depends on it."""

    def subsets(self) -> dict[str, list[str]]:
        """Each name that `--subset` takes, with its case ids."""
        found: dict[str, list[str]] = {}
        for case in self.cases.values():
            for value in dict.fromkeys(value for _, value in case.labels):
                found.setdefault(value, []).append(case.id)
        return found

    def select(self, subsets: Sequence[str] = (), limit: int | None = None) -> list[str]:
        """The case ids in any of `subsets` (all, if none is given), cut to `limit`, in suite order."""
        ids = list(self.cases)
        if subsets:
            known = self.subsets()
            if unknown := [name for name in subsets if name not in known]:
                raise InputError(
                    "unknown_subset", f"{self.name} has no subset {unknown[0]!r}. Choose from: {', '.join(known)}."
                )
            wanted = {case for name in subsets for case in known[name]}
            ids = [case for case in ids if case in wanted]
        return ids if limit is None else self.limited(ids, limit)

    def limited(self, ids: list[str], limit: int) -> list[str]:
        """What `--limit` keeps of `ids`. A larger limit keeps all that a smaller one does."""
        return ids[:limit]

    def unit(self, case_id: str, protocol: str | None = None) -> Unit:
        """Check a case id and a protocol; None stands for the suite's first protocol."""
        if case_id not in self.cases:
            raise InputError("unknown_case", f"{self.name} has no case {case_id!r}. Check the suite and its version.")
        if protocol is not None and protocol not in self.protocols:
            raise InputError(
                "unknown_protocol",
                f"{self.name} has no protocol {protocol!r}. Choose from: {', '.join(self.protocols)}.",
            )
        return Unit(case_id, protocol or self.protocols[0])

    def units(self) -> list[Unit]:
        """Every evaluation, protocol by protocol: the order of a stored row's reason characters."""
        return list(self._units)

    @cached_property
    def _units(self) -> tuple[Unit, ...]:
        return tuple(Unit(case, protocol) for protocol in self.protocols for case in self.cases)

    def transcript(
        self,
        unit: Unit,
        outputs: Sequence[str | None],
        user_outputs: Sequence[str | None] = (),
        options: PlayOptions = STANDARD_PLAY,
    ) -> Transcript:
        """Play an episode on recorded outputs, and return its requests with its verdict."""
        played = play_recorded(self.play(unit.case, unit.protocol, options), outputs, user_outputs)
        played.call_syntax = options.call_syntax
        return played

    replay = transcript  # The released name.

    def grade(
        self,
        case_id: str,
        outputs: Sequence[str | None],
        protocol: str | None = None,
        user_outputs: Sequence[str | None] = (),
        **options: Any,
    ) -> Verdict:
        """Grade one case from its recorded outputs.

        Args:
            case_id: A key of `cases`.
            outputs: The raw text of each of the model's turns. None stands for a prompt that outgrew the context.
            protocol: One of `protocols`, the first by default, or `native`.
            user_outputs: The simulated user's turns, in suites that have one.
            **options: Fields of `PlayOptions`.

        >>> from tooluse1 import suites
        >>> suites.load("tooluse1").grade("en-calculator-01", ["TOOL web_search | query=sums"], "plain").explanation
        'called web_search, expected calculator'
        """
        if isinstance(outputs, str):
            raise InputError("invalid_outputs", "`outputs` is a list with one text per turn. Pass [text].")
        if user_outputs:
            options.setdefault("user_model", "unnamed")
        suite = self if protocol is None else self.in_mode(protocol == NATIVE)
        return suite.transcript(suite.unit(case_id, protocol), outputs, user_outputs, PlayOptions(**options)).verdict
