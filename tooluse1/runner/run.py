"""One run of one suite, from claiming the output file to writing it."""

import hashlib
import json
import platform
import time
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import nullcontext, suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Protocol

from tooluse1 import __version__
from tooluse1.calls import CallSyntax
from tooluse1.calls.formats import thinking
from tooluse1.core.backend import Backend, Decoding, Failure, Reply
from tooluse1.core.episodes import Speaker
from tooluse1.core.errors import InputError, ToolUseError, UnavailableError
from tooluse1.core.refusals import cause_of
from tooluse1.core.scoring import Unit
from tooluse1.core.secrets import scrubbed
from tooluse1.core.suite import STANDARD_PLAY, PlayOptions, Suite
from tooluse1.core.text import some, well_formed
from tooluse1.results.grading import Graded, describe, grade_results
from tooluse1.results.prompts import prompt_frames
from tooluse1.results.schema import Results
from tooluse1.results.trimming import size_problem
from tooluse1.results.writing import dumps, write_file
from tooluse1.runner import checkpoint, refusals
from tooluse1.runner.catching_up import catch_up
from tooluse1.runner.driver import Driver
from tooluse1.runner.output import claimed, earlier_work, holds_run, move_aside, refuse_changes
from tooluse1.runner.sizes import SizeForecast, too_large_notice
from tooluse1.runner.state import Header, Selection, State
from tooluse1.suites.repeated import repeats_of

Backends = Mapping[Speaker, Backend]

_WARN_AFTER = 12
_WARN_SHARE = 1 / 3
_WARNINGS = {
    "length": "were cut at the token limit, which usually fails a case. If the model thinks before it answers, stop "
    "and raise --max-new-tokens; the run is then ranked in the open division.",
    "context": "are missing because the prompt outgrew the model's context, which fails a case. If the context "
    "length is a setting of your server, stop and raise it.",
}
_NOTHING_FITS = (
    "No prompt of this run fits the model's context, so it gets no score. Use a model with a longer context, or raise "
    "the context length of its server."
)


@dataclass(frozen=True, slots=True)
class Plan:
    """What to run."""

    suite: Suite
    output: Path | None
    """None keeps the run in memory, with no checkpoint."""
    selection: Selection
    resume: bool = False
    options: PlayOptions = STANDARD_PLAY
    decoding: Decoding = field(default_factory=Decoding)
    max_new_tokens: int | None = None
    model_id: str | None = None
    backend: str = "custom"
    """The backend's name in the file, unless it gives its own."""


class Reporter(Protocol):
    """Receives a run's notices and progress."""

    def notify(self, message: str) -> None: ...

    def expect(self, total: int) -> None:
        """The size of the run, known before the model loads."""

    def progress(self, done: int, failed: int) -> None:
        """Called often, with or without a change."""


@dataclass(frozen=True, slots=True)
class Outcome:
    """How a run ended."""

    graded: Graded | None
    """None when no evaluation has finished, so that no file was written."""
    error: ToolUseError | None
    """Why some of the selection is still to do."""
    data: bytes = b""
    """The results file."""


def run(plan: Plan, open_backends: Callable[[], Backends], reporter: Reporter) -> Outcome:
    """Whatever can be refused without the model is refused before it loads."""
    suite = plan.suite
    units = plan.selection.units(suite)
    reporter.expect(len(units))
    with claimed(plan.output) if plan.output else nullcontext():
        state = earlier_work(plan.output, suite, plan.resume) if plan.output else None
        if state:
            _check_scope(state.header, plan, units)
        for caveat in suite.caveats(plan.options):
            reporter.notify(caveat)
        if repeats_of(suite) > 1 and not plan.decoding.temperature:
            reporter.notify("Greedy decoding repeats itself, unless a server varies. Add the --temperature you deploy.")
        began = time.monotonic()
        backends = open_backends()
        header = _header(plan, backends)
        if syntax := header.settings.get("call_syntax"):
            plan = replace(plan, options=replace(plan.options, call_syntax=CallSyntax.model_validate(syntax)))
        if state:
            if repeated := catch_up(state, header.settings):
                reporter.notify(f"{repeated} evaluations ran on past the end of the model's turn, and are run again.")
            compared = {"model", "settings"}
            refuse_changes(state.header.model_dump(include=compared), header.model_dump(include=compared))
            header.observed, header.timings = state.header.observed, state.header.timings
            header.timings.resumes += 1
            state.header = header
        header.timings.load_seconds += time.monotonic() - began
        return _Run(plan, state or State(header), backends, reporter).play(units)


def _check_scope(before: Header, plan: Plan, units: list[Unit]) -> None:
    suite = plan.suite
    if before.suite.get("name") == suite.name:
        modes = bool(before.settings.get("native_tools")), plan.options.native_tools
        refuse_changes(*({"--native-tools": native} for native in modes))
        seeds = ((fresh or {}).get("seed") for fresh in (before.suite.get("twins"), _fresh_set(suite)))
        refuse_changes(*({"--variant-seed": seed} for seed in seeds))
        refuse_changes({"--repeats": before.suite.get("repeats", 1)}, {"--repeats": repeats_of(suite)})
    current = {"name": suite.name, "digest": suite.digest, "version": suite.version}
    refuse_changes({"suite": {key: before.suite.get(key) for key in current}}, {"suite": current})
    if not set(before.selection.units(suite)) <= set(units):
        raise InputError(
            "resume_mismatch",
            f"Cannot resume with a narrower or different selection: the run had `{before.selection.flags()}`, "
            f"and this is `{plan.selection.flags()}`. Select as much or more, or choose another --output.",
        )


def _fresh_set(suite: Suite) -> dict[str, Any] | None:
    return asdict(suite.fresh_set) if suite.fresh_set else None


def _header(plan: Plan, backends: Backends) -> Header:
    suite, decoding = plan.suite, plan.decoding
    model = dict(backends["model"].identity())
    if plan.model_id and plan.model_id != model["id"]:
        # Lets a resume notice another model behind the same name, without publishing the name that was replaced.
        model |= {"id": plan.model_id, "source_hash": hashlib.sha256(ascii(model["id"]).encode()).hexdigest()[:12]}
    settings = {
        "backend": plan.backend,
        "do_sample": decoding.temperature > 0,
        "temperature": decoding.temperature,
        "max_new_tokens": plan.max_new_tokens or suite.standard_max_new_tokens,
        "thinking": decoding.thinking,
        **backends["model"].settings(),
        **{name: getattr(plan.options, name) for name in suite.play_options},
        **({"native_tools": True} if suite.is_native else {}),
    }
    if user := backends.get("user"):
        identity = dict(user.identity())
        settings |= {"user_model": identity.pop("id"), "user_settings": identity | user.settings()}
    return Header(
        suite={
            "name": suite.name,
            "digest": suite.digest,
            "version": suite.version,
            "grader_version": suite.grader_version,
            **({"twins": fresh} if (fresh := _fresh_set(suite)) else {}),
            **({"repeats": times} if (times := repeats_of(suite)) > 1 else {}),
            **({"definition": carried} if (carried := getattr(suite, "definition", None)) else {}),
        },
        model=_publishable(model),
        settings=_publishable(settings),
        selection=plan.selection,
    )


def _publishable(value: dict[str, Any]) -> dict[str, Any]:
    """As it will read back from a file, so that the two compare equal."""
    result: dict[str, Any] = scrubbed(json.loads(well_formed(json.dumps(value, ensure_ascii=False))))
    return result


class _Run:
    def __init__(self, plan: Plan, state: State, backends: Backends, reporter: Reporter) -> None:
        self.plan, self.state, self.backends, self.reporter = plan, state, backends, reporter
        self.checkpoint = checkpoint.path_for(plan.output) if plan.output else None
        self.journal: checkpoint.Journal | None = None
        self.finish_reasons: Counter[str] = Counter()
        self.warned: set[str] = set()
        self.unchecked_refusal = False
        self.forecast = SizeForecast(len(plan.suite.units()))
        self.clock = time.monotonic() - state.header.timings.seconds
        limit = plan.max_new_tokens
        # A suite's limit may vary by turn, so naming the standard one overrides nothing.
        self.driver = Driver(backends, self._save, None if limit == plan.suite.standard_max_new_tokens else limit)

    def play(self, units: list[Unit]) -> Outcome:
        plan, driver = self.plan, self.driver
        for unit in units:
            driver.start(unit, plan.suite.play(*unit, plan.options), self.state.replies[unit])
        if driver.finished and self.state.header.timings.resumes:
            self.reporter.notify(f"Resuming: {len(driver.finished)} of {len(units)} evaluations are already done.")
        error = self._drive()
        if self._nothing_fits():
            # The checkpoint goes too: with a larger context, a resumed run would keep these missing outputs.
            if self.checkpoint:
                self.checkpoint.unlink(missing_ok=True)
            error = error or (self._failed(driver.failures) if driver.failures else None)
            return Outcome(None, error or InputError("context_too_small", _NOTHING_FITS))
        finished = [unit for unit in units if unit in driver.finished]
        if len(finished) == len(units):
            error = None
        elif error is None:
            error = self._failed(driver.failures)
        graded, data = None, b""
        if finished:
            try:
                graded, data = self._publish(finished)
            except (ToolUseError, OSError) as problem:
                error = error or self._as_error(problem)
        if self.checkpoint and error is None:
            self.checkpoint.unlink(missing_ok=True)
        elif self.checkpoint and error and (finished or self.checkpoint.exists()):
            hint = f"{len(finished)} of {len(units)} evaluations are saved. Repeat the command with --resume to finish."
            error = type(error)(error.code, f"{error.message} {hint}")
        return Outcome(graded, error, data)

    def _drive(self) -> ToolUseError | None:
        driver = self.driver
        try:
            while True:
                self.reporter.progress(len(driver.finished), len(driver.failures))
                if (self.unchecked_refusal or not driver.busy) and (excess := self._check_refusals()):
                    return excess
                if not driver.busy:
                    return None
                driver.step()
        except KeyboardInterrupt:
            return UnavailableError("interrupted", "The run was interrupted and is incomplete.")
        except (ToolUseError, OSError) as error:
            return self._as_error(error)
        finally:
            if self.journal:
                with suppress(OSError):
                    self.journal.close()

    def _check_refusals(self) -> ToolUseError | None:
        self.unchecked_refusal = False
        excess = refusals.excess(self.state.replies, self.driver.waiting + len(self.driver.failures), self.plan.suite)
        if excess:
            self.driver.finished -= refusals.withdraw(self.state.replies)
            if self.journal:
                self.journal.close()
            if self.checkpoint:
                self.journal = checkpoint.Journal(self.checkpoint, self.state)
        return excess

    def _nothing_fits(self) -> bool:
        replies = [reply for turns in self.state.replies.values() for reply in turns["model"]]
        return bool(replies) and all(reply.text is None and not cause_of(reply.finish_reason) for reply in replies)

    def _as_error(self, error: ToolUseError | OSError) -> ToolUseError:
        if isinstance(error, ToolUseError):
            return error
        return UnavailableError("io_error", f"The run stopped on a system error: {error.strerror or error}.")

    def _failed(self, failures: Mapping[Unit, Failure]) -> ToolUseError:
        first = next(iter(failures.values()))
        cases = some([describe(unit, self.plan.suite) for unit in failures], 3)
        return UnavailableError(
            first.code, f"The run is incomplete: {len(failures)} got no answer ({cases}). {first.message}"
        )

    def _save(self, unit: Unit, speaker: Speaker, reply: Reply) -> None:
        header = self.state.header
        header.timings.seconds = time.monotonic() - self.clock
        if speaker == "model":
            self._observe(reply)
        if self.checkpoint and self.journal is None:
            # Not before the first reply: a mistyped key or URL then leaves nothing behind and moves nothing.
            self._make_room()
            self.journal = checkpoint.Journal(self.checkpoint, self.state)
        if self.journal:
            self.journal.append(unit, speaker, reply)
        if speaker == "model":
            self._watch(reply.finish_reason)
            self._warn_of_size(self.forecast.add(reply))

    def _observe(self, reply: Reply) -> None:
        """Record where the run differs from what was asked."""
        header = self.state.header
        # Only backends that a server can overrule have `observed`.
        found = dict(getattr(self.backends["model"], "observed", {}))
        if "served_models" in found:
            found["served_models"] = sorted({*found["served_models"], *header.observed.get("served_models", ())})
        thought = thinking.is_thought(reply.reasoning or "") or thinking.has_thoughts(reply.text or "")
        if (thought or found.get("thinking")) and not (header.settings | header.observed)["thinking"]:
            found["thinking"] = True
            self.reporter.notify("The model thinks although it was asked not to: the run goes in the open division.")
        header.observed |= found
        self.unchecked_refusal |= cause_of(reply.finish_reason) is not None

    def _make_room(self) -> None:
        output, header = self.plan.output, self.state.header
        if not output or not output.exists() or not output.stat().st_size:
            return
        if not (header.timings.resumes and holds_run(output, header)):
            self.reporter.notify(f"{output} already existed, and is kept as {move_aside(output)}.")

    def _watch(self, finish_reason: str) -> None:
        self.finish_reasons[finish_reason] += 1
        seen = self.finish_reasons.total()
        for reason, advice in _WARNINGS.items():
            count = self.finish_reasons[reason]
            if reason not in self.warned and count >= max(seen, _WARN_AFTER) * _WARN_SHARE:
                self.warned.add(reason)
                self.reporter.notify(f"Warning: {count} of {seen} outputs so far {advice}")

    def _warn_of_size(self, problem: str | None) -> None:
        if problem and "size" not in self.warned:
            self.warned.add("size")
            self.reporter.notify(too_large_notice(problem))

    def _publish(self, finished: list[Unit]) -> tuple[Graded, bytes]:
        environment = {"tooluse1": __version__, "python": platform.python_version(), "system": platform.system()}
        results = self.state.to_results(finished, _publishable(environment | self.backends["model"].environment()))
        if self.plan.options.native_tools and (render := getattr(self.backends["model"], "render", None)):
            opening = (next(self.plan.suite.play(*unit, self.plan.options), None) for unit in finished)
            results["prompt_frames"] = prompt_frames((r for r in opening if r and r.speaker == "model"), render)
        graded = grade_results(Results.model_validate(results), self.plan.suite)
        output, data = self.plan.output, dumps(results | {"summary": graded.to_json()})
        self._warn_of_size(size_problem(data, graded.results))
        # Resuming a file and adding nothing to it leaves it as it is.
        if output and (checkpoint.path_for(output).exists() or not self.state.header.timings.resumes):
            if self.journal is None:
                self._make_room()
            write_file(output, data)
        return graded, data
