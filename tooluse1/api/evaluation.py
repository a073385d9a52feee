"""Running a model on a suite."""

from contextlib import ExitStack
from typing import Any, Self

from tooluse1 import backends, suites
from tooluse1.api.results import Run
from tooluse1.api.settings import USER_SERVER_OPTIONS, RunSettings
from tooluse1.core.backend import Backend, BackendSpec, Decoding, OpenRequest
from tooluse1.core.episodes import Speaker
from tooluse1.core.errors import ToolUseError, UnavailableError
from tooluse1.core.extras import explain_missing_extras
from tooluse1.runner.output import earlier_work
from tooluse1.runner.progress import ProgressReporter
from tooluse1.runner.run import Backends, Outcome, Plan, run


def evaluate(
    model: Any, suite: Any = suites.DEFAULT, tokenizer: Any = None, *, progress: bool = True, **settings: Any
) -> Run:
    """Evaluate a model on a suite. Nothing is written unless `output` is given.

    Args:
        model: A Hub id, a path, a transformers or PEFT model in memory, the name that the server at `base_url` knows,
            or a `Backend`. A model in memory, its tokenizer and the random state are left as they were.
        suite: A suite's name, the path of your own suite or the same as plain dicts, or a `Suite`.
        tokenizer: The tokenizer of a model in memory. With `base_url` or a GGUF file, a tokenizer, or its Hub id or
            folder, writes the prompts and the server only completes them.
        progress: Whether to show progress on stderr.
        **settings: The flags of `tooluse1 run` as keywords, such as `limit=20` or `base_url=...`.

    Raises:
        InputError: A setting or the model is wrong.
        UnavailableError: Some requests got no answer. The error's `partial` is the `Run` of the others, or None.
        ToolUseError: The score is under `fail_under`. Its `partial` is the `Run`.

    >>> import tooluse1
    >>> class Weatherman(tooluse1.SequentialBackend):
    ...     def reply(self, request):
    ...         return tooluse1.Reply("TOOL get_weather | city=Atlantis", "stop")
    >>> run = tooluse1.evaluate(Weatherman("example/model"), subset="calculator", limit=1, progress=False)
    >>> run.score, run.cases[0].explanation
    (0.0, 'called get_weather, expected calculator')
    """
    chosen = RunSettings.of({"model": model, "suite": suite, "tokenizer": tokenizer, **settings})
    with Evaluator(chosen, ProgressReporter(chosen.status_file, visible=progress)) as evaluator:
        outcome = evaluator.play(chosen)
    found = Run(outcome.graded, outcome.data, chosen.output_path) if outcome.graded else None
    checks = found.gate(chosen.fail_under, chosen.junit) if found and (chosen.fail_under or chosen.junit) else []
    failed = " ".join(check.message for check in checks if not check.passed)
    if error := outcome.error or (ToolUseError("gate_failed", failed) if failed else None):
        if error.code == "interrupted":
            raise KeyboardInterrupt(error.message)
        error.partial = found
        raise error
    assert found is not None
    return found


class Evaluator:
    """Plays suites on one model. The backends open for the first suite, and are kept for the others."""

    def __init__(self, settings: RunSettings, reporter: ProgressReporter) -> None:
        self._settings, self._reporter = settings, reporter
        self._stack = ExitStack()
        self._backends: Backends | None = None
        self._resumed: dict[str, Any] = {}
        self._native_tools = False
        self.failed_to_load = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._close()

    def play(self, settings: RunSettings) -> Outcome:
        """Run the suite that `settings` selects. An expected failure is returned, and the reporter hears of any."""
        outcome = Outcome(None, UnavailableError("crashed", "The harness stopped on an unexpected error. See its log."))
        try:
            with explain_missing_extras():
                plan = settings.plan()
                outcome = run(plan, lambda: self._open(plan, bool(settings.user_model)), self._reporter)
        except ToolUseError as error:
            outcome = Outcome(None, error)
        except KeyboardInterrupt:
            message = "The run was interrupted. Repeat the command with --resume to finish."
            outcome = Outcome(None, UnavailableError("interrupted", message))
        finally:
            self._reporter.close(outcome.error)
        if outcome.error:
            # Requests may still be in flight, and their replies must not reach the next suite.
            self._close()
        return outcome

    def _close(self) -> None:
        self._backends = None
        self._stack.close()

    def _open(self, plan: Plan, with_user: bool) -> Backends:
        if plan.options.native_tools != self._native_tools:
            self._close()
            self._native_tools = plan.options.native_tools
        if self._backends is None:
            self.failed_to_load = True
            earlier = earlier_work(plan.output, plan.suite, True) if plan.output and plan.resume else None
            self._resumed = earlier.header.settings if earlier else {}
            self._backends = self._open_all()
            self.failed_to_load = False
        return self._backends if with_user else {"model": self._backends["model"]}

    def _open_all(self) -> Backends:
        settings, spec = self._settings, self._settings.spec
        opened: dict[Speaker, Backend] = {}
        if settings.user_base_url:
            # First, since a wrong address is quicker to find than weights are to load.
            server = backends.load(backends.SERVER)
            pacing = {name: settings.options.get(name) for name in USER_SERVER_OPTIONS}
            opened["user"] = self._open_user(
                server, server.options.parse(pacing | {"base_url": settings.user_base_url})
            )
        if settings.given_backend:
            opened["model"] = settings.model  # The caller's, and so the caller's to close.
        else:
            options, notify = settings.backend_options(spec), self._reporter.notify
            request = OpenRequest(
                settings.model,
                options,
                settings.decoding,
                notify,
                tokenizer=settings.tokenizer,
                resumed=self._resumed,
                native_tools=self._native_tools,
            )
            opened["model"] = self._closed_later(spec.open(request))
        if settings.user_model and "user" not in opened:
            if spec.runs_weights and settings.user_model == settings.model and settings.decoding == Decoding():
                opened["user"] = opened["model"]
            else:
                opened["user"] = self._open_user(spec, settings.backend_options(spec, **dict.fromkeys(spec.model_only)))
        return opened

    def _open_user(self, spec: BackendSpec, options: Any) -> Backend:
        model, resumed = self._settings.user_model, self._resumed.get("user_settings", {})
        request = OpenRequest(model, options, Decoding(), self._reporter.notify, role="user", resumed=resumed)
        return self._closed_later(spec.open(request))

    def _closed_later(self, backend: Backend) -> Backend:
        self._stack.callback(backend.close)
        return backend
