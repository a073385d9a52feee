"""What a suite supplies. The runner, the grader, the store and the site know suites only through this."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

from tooluse1.core.episodes import Episode, Replay, Verdict, replay
from tooluse1.core.errors import InputError


@dataclass(frozen=True, slots=True)
class CaseInfo:
    id: str
    title: str
    """What the case asks, for lists: usually the user's words."""
    tags: Mapping[str, str]
    """Breakdown axis to value, such as {"lang": "ru", "category": "translate"}."""
    cluster: str
    """Cases of one cluster are not independent, and a selection never splits one."""


class Unit(NamedTuple):
    """One evaluation: a case in a protocol."""

    case: str
    protocol: str


@dataclass(frozen=True, slots=True)
class PlayOptions:
    """The run settings that change how an episode unfolds. Re-grading reads them from the file's `settings`."""

    user_model: str | None = None
    max_dialog_turns: int = 40
    native_tools: bool = False
    tool_docs: bool = True


STANDARD_PLAY = PlayOptions()


@dataclass(frozen=True, slots=True)
class Reason:
    char: str
    """Stands for this reason in stored rows, so a released character never changes its meaning."""
    label: str
    passed: bool


@dataclass(frozen=True, slots=True)
class Metric:
    key: str
    label: str
    description: str
    lower_is_better: bool = False
    headline: bool = False
    """Shown beside the score; the others are one click away."""


@dataclass(frozen=True, slots=True)
class Tally:
    """A rate that stored rows give without their raw files: the score of `cases`, were these reasons the passes."""

    reasons: frozenset[str]
    cases: frozenset[str]
    pooled: bool = False
    """A plain share of units, whatever the suite's own weights."""


@dataclass(frozen=True, slots=True)
class Figures:
    """The numbers for one set of verdicts. Rates run from 0 to 1, and are None when nothing was there to count."""

    score: float
    interval: tuple[float, float]
    passed: int
    total: int
    metrics: dict[str, float | None]


@dataclass(frozen=True, slots=True)
class Summary:
    overall: Figures
    breakdowns: dict[str, dict[str, Figures]] = field(default_factory=dict)
    """Axis, then value: breakdowns["protocol"]["xml"]."""


@dataclass(frozen=True, slots=True)
class Baseline:
    """A reference line for the board; never a ranked row."""

    label: str
    description: str
    score: float
    metrics: dict[str, float | None] = field(default_factory=dict)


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


class Suite(ABC):
    name: str
    title: str
    version: str
    grader_version: str
    digest: str
    protocols: tuple[str, ...]
    standard_max_new_tokens: int
    """What `settings.max_new_tokens` says in the standard division."""
    cases: Mapping[str, CaseInfo]
    """In the suite's own order, which stored rows rely on."""
    reasons: Mapping[str, Reason]
    metrics: Sequence[Metric]
    about: str
    """Markdown for the About page: method, credit and known limitations."""
    play_options: tuple[str, ...] = ()
    """The fields of `PlayOptions` that this suite reads. `run` refuses the flags of the others."""
    whole_clusters: bool = False
    """Whether a cluster scores as one, and only if all of its units pass. Otherwise each unit scores alone."""
    stratum_tag: str | None = None
    """The tag whose values `stratum_weights` weighs, where the score is not a plain mean."""
    breakdown_metrics: tuple[str, ...] = ()
    """The keys of the metrics that the command line prints for each breakdown, if not the headline ones."""

    @abstractmethod
    def play(self, case_id: str, protocol: str, options: PlayOptions = STANDARD_PLAY) -> Episode:
        """Start one episode. Equal replies always lead to equal requests and an equal verdict."""

    @abstractmethod
    def summarise(self, verdicts: Mapping[Unit, Verdict]) -> Summary:
        """Score any non-empty set of verdicts. `tooluse1.stats.scores` gives the same score for many rows at once."""

    @abstractmethod
    def present(self, unit: Unit, played: Replay) -> list[Panel]:
        """The audit view of one episode: prompt, raw output, what was extracted and what was expected."""

    @abstractmethod
    def selftest(self) -> list[Check]:
        """Play scripted runners whose scores are known in advance."""

    def stratum_weights(self, strata: Iterable[str]) -> Mapping[str, float]:
        """What the mean of each of these values of `stratum_tag` weighs in the score, when only they ran."""
        return dict.fromkeys(strata, 1.0)

    def tallies(self) -> Mapping[str, Sequence[Tally]]:
        """The metrics that follow from reasons alone, each as the mean of its tallies. Filters recompute these."""
        return {}

    def accepts(self, digest: str) -> bool:
        """Whether outputs recorded for this digest answer the very prompts that this suite asks."""
        return digest == self.digest

    def baselines(self) -> list[Baseline]:
        return []

    def unranked_reason(self, options: PlayOptions) -> str | None:
        """Why a run played with these options cannot be ranked, if it cannot."""
        return None

    def caveats(self, options: PlayOptions) -> list[str]:
        """Sentences that a run prints before it starts, and that its row carries."""
        return []

    def prefetch(self, hub_cache: Path, hub_endpoint: str | None) -> None:  # noqa: B027 (most suites need nothing)
        """Try to download what grading may need from the Hub, ahead of a run that will be offline."""

    def prepare(self, outputs: Mapping[Unit, Sequence[str | None]]) -> None:  # noqa: B027
        """Do at once whatever makes replaying all of these quicker. No verdict depends on it."""

    def subsets(self) -> dict[str, list[str]]:
        """Each name that `--subset` takes, with its case ids."""
        found: dict[str, list[str]] = {}
        for case in self.cases.values():
            for value in case.tags.values():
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

    def replay(
        self,
        unit: Unit,
        outputs: Sequence[str | None],
        user_outputs: Sequence[str | None] = (),
        options: PlayOptions = STANDARD_PLAY,
    ) -> Replay:
        return replay(self.play(unit.case, unit.protocol, options), outputs, user_outputs)

    def grade(
        self,
        case_id: str,
        outputs: Sequence[str | None],
        protocol: str | None = None,
        user_outputs: Sequence[str | None] = (),
        **options: Any,
    ) -> Verdict:
        """Grade recorded outputs. `options` are fields of `PlayOptions`."""
        if isinstance(outputs, str):
            raise InputError("invalid_outputs", "`outputs` is a list with one text per turn. Pass [text].")
        if user_outputs:
            options.setdefault("user_model", "unnamed")
        return self.replay(self.unit(case_id, protocol), outputs, user_outputs, PlayOptions(**options)).verdict
