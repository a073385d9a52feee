"""Grading a whole results file from its raw outputs. The harness, the board and the audit all come through here."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

from tooluse1 import suites
from tooluse1.core import refusals
from tooluse1.core.episodes import Verdict
from tooluse1.core.errors import InputError
from tooluse1.core.scoring import Summary, Unit
from tooluse1.core.suite import NATIVE, FreshSet, Panel, Suite
from tooluse1.core.text import quoted, some
from tooluse1.results.schema import Record, Results, Settings
from tooluse1.stats.scores import clustered_interval
from tooluse1.suites.repeated import Reliability, Repeated, repeated

Division = Literal["standard", "open"]


@dataclass(frozen=True, slots=True)
class Graded:
    """A results file with the verdicts and figures that its raw outputs give."""

    suite: Suite
    results: Results
    records: dict[Unit, Record]
    """In the suite's order, whatever the file's was. So are `verdicts`."""
    verdicts: dict[Unit, Verdict]
    summary: Summary
    protocols: tuple[str, ...]
    """Those that the file uses."""
    missing: list[Unit]
    """What the file lacks in the protocols that it uses."""
    thought: bool = False
    """Whether the model wrote thoughts, which makes it a thinking run whatever the settings say."""

    @property
    def complete(self) -> bool:
        return not self.missing

    @property
    def accepted_in_part(self) -> bool:
        """Whether the file is incomplete, but has all the cases of its suite's `accepted_part`."""
        if not (self.suite.accepted_part and self.missing):
            return False
        tag, value = self.suite.accepted_part
        return all(self.suite.cases[unit.case].tags.get(tag) != value for unit in self.missing)

    @property
    def unranked_reason(self) -> str | None:
        if self.accepted_in_part:
            tag, value = self.suite.accepted_part or ("", "")
            return (
                f"The file lacks {len(self.missing)} evaluations, but has every {value} case, so a board takes it "
                f"and ranks it under the filter `{tag}={value}`."
            )
        if self.missing:
            total = len(self.records) + len(self.missing)
            return (
                f"The file is incomplete: {len(self.missing)} of {total} evaluations are missing "
                f"({some([describe(unit, self.suite) for unit in self.missing], 3)})."
            )
        return self._unranked_anyway

    @property
    def _unranked_anyway(self) -> str | None:
        if absent := [protocol for protocol in self.suite.protocols if protocol not in self.protocols]:
            return f"A ranked run needs every protocol, and this one lacks {' and '.join(absent)}."
        return self.suite.unranked_reason(self.results.settings.play_options)

    @property
    def departures(self) -> list[str]:
        """How decoding differed from the suite's own: what puts a ranked file in the open division."""
        return departures(self.results.settings, self.suite, self.thought)

    @property
    def division(self) -> Division | None:
        if self.unranked_reason:
            return None
        return "open" if self.departures else "standard"

    @property
    def part_division(self) -> Division | None:
        """For a file that is accepted in part, the division in which it ranks on the cases that it has."""
        if not self.accepted_in_part or self._unranked_anyway:
            return None
        return "open" if self.departures else "standard"

    @property
    def truncated_rate(self) -> float | None:
        """The share of outputs cut at the token limit, among those whose finish reason is known."""
        reasons = [
            reason
            for record in self.records.values()
            for reason in (record.finish_reasons or [])[: len(record.outputs)]
            if reason is not None
        ]
        return reasons.count("length") / len(reasons) if reasons else None

    @property
    def refused(self) -> int:
        """How many evaluations failed because the server refused a request."""
        return sum(verdict.reason == refusals.REASON for verdict in self.verdicts.values())

    @property
    def caveats(self) -> list[str]:
        """What a reader of the score should know: the suite's own caveats, refusals, and unasked thoughts."""
        found, total = list(self.suite.caveats(self.results.settings.play_options)), len(self.verdicts)
        if self.refused:
            found.append(f"The server refused {self.refused} of {total} evaluations, which count as failed.")
        if self.thought and not self.results.thinking_requested:
            count = sum(record.thought for record in self.records.values())
            found.append(
                f"The model wrote thoughts unasked in {count} of {total} evaluations, so this is a thinking run."
            )
        return found

    @property
    def clustered_interval(self) -> tuple[float, float]:
        """Unlike the summary's interval, it does not take a case's protocols for independent."""
        return clustered_interval(self.suite, {unit: verdict.passed for unit, verdict in self.verdicts.items()})

    @property
    def reliability(self) -> Reliability | None:
        """pass^k and the flaky cases of a run with `--repeats`."""
        return self.suite.reliability(self.verdicts) if isinstance(self.suite, Repeated) else None

    @property
    def claimed_score(self) -> float | None:
        if self.results.suite.digest != self.suite.digest:
            return None  # It was claimed before a label was corrected.
        summary = self.results.summary
        score = summary.get("score") if isinstance(summary, dict) else None
        if isinstance(score, bool) or not isinstance(score, int | float) or not abs(score) < 1e15:
            return None
        return float(score)

    def panels(self, unit: Unit) -> list[Panel]:
        """The audit view of one evaluation."""
        suite, record = self.suite, self.records[unit]
        played = suite.transcript(unit, record.outputs, record.user_outputs, self.results.settings.play_options)
        shown = suite.present(unit, played)
        if not (cause := record.refusal):
            return shown
        # A suite's own view takes a missing output for a prompt that outgrew the context.
        asked = [panel for panel in Suite.present(suite, unit, played) if panel.kind != "output"]
        note = Panel("note", "Raw output", f"None: the server refused each time, and {refusals.CAUSES[cause]}.")
        return [*asked, note, *(panel for panel in shown if panel.kind == "expected")]

    def to_json(self) -> dict[str, Any]:
        """What `grade --json` prints and a file's `summary` holds. It depends on no claim in the file."""

        def figures(found: Any) -> dict[str, Any]:
            return asdict(found) | {"interval": list(found.interval)}

        fresh = self.results.suite.twins
        return {
            "suite": self.suite.name,
            **({"twins": fresh.model_dump(include={"seed", "version"})} if fresh else {}),
            "model": self.results.model.id,
            **figures(self.summary.overall),
            "clustered_interval": list(self.clustered_interval),
            "complete": self.complete,
            "missing": len(self.missing),
            "protocols": list(self.protocols),
            "division": self.division,
            "unranked_reason": self.unranked_reason,
            "truncated_rate": self.truncated_rate,
            "refused": self.refused,
            **({"reliability": figures(agreed)} if (agreed := self.reliability) else {}),
            "breakdowns": {
                axis: {value: figures(found) for value, found in values.items()}
                for axis, values in self.summary.breakdowns.items()
            },
        }


def departures(settings: Settings, suite: Suite, thought: bool = False) -> list[str]:
    found = []
    if settings.sampled:
        found.append(f"sampling at temperature {settings.temperature:g}" if settings.temperature else "sampling")
    if settings.thinking or thought:
        found.append("thinking")
    if settings.max_new_tokens != suite.standard_max_new_tokens:
        found.append(f"a limit of {settings.max_new_tokens} tokens")
    return found + settings.decoding_overrides


def describe(unit: Unit, suite: Suite) -> str:
    return f"{unit.case} in {unit.protocol}" if len(suite.protocols) > 1 else unit.case


def suite_of(results: Results) -> Suite:
    """The installed suite that a file names, or the set of fresh cases that it says it played."""
    name, fresh = results.suite.name[:80], results.suite.twins
    suite = suites.by_name(name)
    if fresh is None:
        return _view(suite, results)
    if suite.fresh_version is None:
        raise InputError("invalid_results", f"The suite {name} has no fresh cases. Remove suite.twins.")
    return _view(suite.fresh(fresh.seed, fresh.version), results)


def _view(suite: Suite, results: Results) -> Suite:
    """Records that name a prompted protocol are graded in it, whatever the settings say."""
    prompted = suite.in_mode(False)
    named = {record.protocol for record in results.records}
    native = results.native and (NATIVE in named or named.isdisjoint(prompted.protocols))
    return repeated(suite.in_mode(native), results.suite.repeats)


def grade_results(results: Results, suite: Suite | None = None) -> Graded:
    """Grade against `suite`, or else the installed suite that the file names."""
    suite = suite_of(results) if suite is None else _view(suite, results)
    records = index_records(results, suite)
    if not records:
        raise InputError("no_records", 'The file\'s "records" is empty. Finish the run with --resume first.')
    options = results.settings.play_options
    suite.prepare({unit: record.outputs for unit, record in records.items()})
    verdicts, misfits = {}, []
    for unit, record in records.items():
        try:
            verdicts[unit] = suite.transcript(unit, record.outputs, record.user_outputs, options).verdict
            if cause := record.refusal:
                verdicts[unit] = refusals.refused(verdicts[unit], cause)
        except InputError as error:
            if error.code not in ("missing_outputs", "surplus_outputs"):
                raise
            misfits.append((error.code, f"{describe(unit, suite)}: {error.message}"))
    if misfits:
        raise InputError(
            misfits[0][0],
            f"Some records do not hold one output per turn. {some([text for _, text in misfits], 3, '; ')}. "
            "Run these cases again.",
        )
    protocols = tuple(dict.fromkeys(unit.protocol for unit in records))
    return Graded(
        suite=suite,
        results=results,
        records=records,
        verdicts=verdicts,
        summary=suite.summarise(verdicts),
        protocols=protocols,
        missing=[
            Unit(case, protocol) for protocol in protocols for case in suite.cases if (case, protocol) not in records
        ],
        thought=any(record.thought for record in records.values()),
    )


def index_records(results: Results, suite: Suite) -> dict[Unit, Record]:
    """The file's records in the suite's order, once it is sure that they belong to this suite."""
    if results.suite.name != suite.name:
        raise InputError("wrong_suite", f"The file is for the suite {quoted(results.suite.name)}, not {suite.name}.")
    fresh = results.suite.twins
    # The second test keeps a file that names a seed from being graded as a public run, whatever digest it claims.
    if fresh and (results.suite.digest != suite.digest or suite.fresh_set != FreshSet(fresh.seed, fresh.version)):
        raise InputError(
            "wrong_digest",
            f"The file says that it played the fresh cases of seed {fresh.seed}, but those are not the cases that it "
            "is being graded on: its seed or digest was changed, or a run of the public cases is needed here. "
            "Run the model again.",
        )
    if not suite.accepts(results.suite.digest):
        raise InputError(
            "wrong_digest",
            f"The file was made with another version of {suite.name}: its digest is {quoted(results.suite.digest)}, "
            f"and version {suite.version} has {suite.digest}. Scores compare only within one digest, so run the "
            "model again with this version.",
        )
    records = results.records
    if unknown := dict.fromkeys(record.case for record in records if record.case not in suite.cases):
        raise InputError(
            "unknown_case",
            f"The file has unknown cases, which {suite.name} does not contain: {some([*map(quoted, unknown)])}. "
            "Correct the ids or remove these records.",
        )
    allowed = {*suite.protocols, *([None] if len(suite.protocols) == 1 else [])}
    if strays := [record for record in records if record.protocol not in allowed]:
        named = [f"{r.case} has {'none' if r.protocol is None else quoted(r.protocol)}" for r in strays]
        raise InputError(
            "unknown_protocol",
            f'Each record needs a "protocol" of {suite.name} ({", ".join(suite.protocols)}), but {some(named)}.',
        )
    found: dict[tuple[str, str], Record] = {}
    twice: dict[str, None] = {}
    for record in records:
        key = record.case, record.protocol or suite.protocols[0]
        if key in found:
            twice[describe(Unit(*key), suite)] = None
        found[key] = record
    if twice:
        raise InputError(
            "duplicate_case", f"The file has duplicate cases: {some(list(twice))}. Keep one record for each."
        )
    return {unit: found[unit] for unit in suite.units() if unit in found}
