"""The settings of one run: the flags of `run`, and the keywords of `evaluate`."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field

from tooluse1 import backends, suites
from tooluse1.core.backend import BackendSpec, Decoding
from tooluse1.core.errors import InputError
from tooluse1.core.options import Count, Options, bad_flag, unknown_flag
from tooluse1.core.secrets import scrubbed
from tooluse1.core.suite import NATIVE, STANDARD_PLAY, PlayOptions, Suite
from tooluse1.results.gate import thresholds
from tooluse1.runner.output import earlier_suite
from tooluse1.runner.run import Plan
from tooluse1.runner.state import Selection
from tooluse1.suites.repeated import repeated

PLAY_FLAGS = {
    "user_model": "user_model",
    "user_base_url": "user_model",
    "max_dialog_turns": "max_dialog_turns",
    "native_tools": "native_tools",
    "no_tool_docs": "tool_docs",
}
"""Each flag, with the field of `PlayOptions` that a suite must take for it to apply."""
USER_SERVER_OPTIONS = ("concurrency", "timeout")
"""These also apply to the simulated user's server, whatever the model's backend."""

_OneOrMore = BeforeValidator(lambda given: [given] if isinstance(given, str | float | int) else given)


class RunSettings(Options):
    """Everything that decides a run. `of` builds one; docs/running.md describes each setting as a flag."""

    model: Any
    tokenizer: Any = None
    backend: str | None = None
    options: dict[str, Any] = Field(default_factory=dict)
    """The backend's own, which its `BackendSpec` declares."""
    output: Path | None = None
    resume: bool = False
    model_id: str | None = None
    status_file: Path | None = None
    suite: Any = suites.DEFAULT
    subset: Annotated[list[str], _OneOrMore] = Field(default_factory=list)
    protocol: str = "all"
    limit: Count = None
    repeats: Count = None
    variant_seed: int | None = None
    fail_under: Annotated[list[str | float], _OneOrMore] = Field(default_factory=list)
    junit: Path | None = None
    thinking: bool = False
    max_new_tokens: Count = None
    temperature: float = Field(default=0.0, ge=0, le=100, description="a number from 0, which is greedy, to 100")
    user_model: str | None = None
    user_base_url: str | None = None
    max_dialog_turns: Count = None
    native_tools: bool = False
    no_tool_docs: bool = False

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        """Validate a run's flags. Those that are not fields of this class are the backend's options."""
        own = {name: value for name, value in given.items() if name in cls.model_fields}
        options = {name: value for name, value in given.items() if name not in own and value is not None}
        if isinstance(own.get("model"), os.PathLike):
            own["model"] = os.path.abspath(own["model"])  # noqa: PTH100 (keeps a link's name)
        settings = cls.parse(own | {"options": {**(own.get("options") or {}), **options}})
        settings._check()
        return settings

    @property
    def given_backend(self) -> bool:
        """Whether `model` is an open `Backend`."""
        return hasattr(self.model, "submit") and hasattr(self.model, "collect")

    @property
    def backend_name(self) -> str:
        if self.backend or "base_url" in self.options:
            return self.backend or backends.SERVER
        return backends.GGUF if isinstance(self.model, str) and self.model.lower().endswith(".gguf") else backends.LOCAL

    @property
    def spec(self) -> BackendSpec:
        return backends.load(self.backend_name)

    @property
    def decoding(self) -> Decoding:
        return Decoding(self.temperature, self.thinking)

    @property
    def output_path(self) -> Path | None:
        output = self.output and self.output.expanduser()
        return Path(os.path.realpath(output)) if output and os.path.islink(output) else output  # noqa: PTH114

    def backend_options(self, spec: BackendSpec, **changes: Any) -> Options:
        """The options that `spec` declares."""
        given = {name: value for name, value in self.options.items() if name in spec.options.model_fields}
        return spec.options.parse(given | changes)

    def plan(self) -> Plan:
        suite = repeated(self._load_suite(), self.repeats)
        taken = [*suite.play_options, *(["native_tools"] if suite.is_native else [])]
        for name, option in PLAY_FLAGS.items():
            if getattr(self, name) and option not in taken:
                raise bad_flag(name, f"does not apply to the suite {suite.name}. Leave it out, or choose a --suite.")
        protocols = list(suite.protocols) if self.protocol == "all" else [self.protocol]
        selection = Selection(protocols=protocols, subsets=self.subset, limit=self.limit)
        if self.fail_under:
            thresholds(self.fail_under, suite, selection.units(suite))  # Refused now, not after the run.
        return Plan(
            suite=suite,
            output=self.output_path,
            selection=selection,
            resume=self.resume,
            options=PlayOptions(
                user_model=self.user_model,
                max_dialog_turns=self.max_dialog_turns or STANDARD_PLAY.max_dialog_turns,
                native_tools=self.native_tools or suite.is_native,
                tool_docs=not self.no_tool_docs,
            ),
            decoding=self.decoding,
            max_new_tokens=self.max_new_tokens,
            model_id=self.model_id,
            backend="custom" if self.given_backend else self.backend_name,
        )

    def _load_suite(self) -> Suite:
        suite = self._resumed_suite() or suites.load(self.suite)
        native = self.native_tools or self.protocol == NATIVE or (suite.native_by_default and self.protocol == "all")
        if self.variant_seed is None:
            return suite.in_mode(native)
        try:
            return suite.fresh(self.variant_seed).in_mode(native)
        except InputError as error:
            raise bad_flag("variant_seed", f"cannot be used. {error.message}") from None

    def _resumed_suite(self) -> Suite | None:
        """A run of a user's own suite can be resumed without naming its file, or after the file has gone."""
        if not self.resume or not self.output_path or not isinstance(self.suite, str | os.PathLike):
            return None
        named = os.fspath(self.suite)
        gone = suites.is_path(named) and not os.path.exists(os.path.expanduser(named))  # noqa: PTH110, PTH111
        return earlier_suite(self.output_path) if gone or named == suites.DEFAULT else None

    def _check(self) -> None:
        """Refuse what is wrong whichever suite is played."""
        if self.model_id and scrubbed(self.model_id) != self.model_id:
            raise bad_flag(
                "model_id", "is published, so it cannot be a path, a URL or a key. Use a name like org/model."
            )
        if self.user_base_url and not self.user_model:
            raise bad_flag("user_base_url", "needs --user-model, the name that this server knows.")
        if self.resume and not self.output:
            raise bad_flag("resume", "needs the --output of the run to continue.")
        for flag, path in (("status_file", self.status_file), ("junit", self.junit)):
            if path and self.output_path and path.expanduser().resolve() == self.output_path.resolve():
                raise bad_flag(flag, "and --output name the same file. Give each its own.")
        name, spec = self.backend_name, self.spec
        declared = [*(USER_SERVER_OPTIONS if self.user_base_url else ())]
        if self.given_backend:
            name = "a Backend that is already open"
        else:
            declared += spec.options.model_fields
            if not spec.runs_weights and not isinstance(self.model, str):
                raise bad_flag("model", f"must be a name with --backend {name}, which cannot run a model in memory.")
            if self.native_tools and not spec.native_tools:
                raise bad_flag("native_tools", f"is more than --backend {name} can do. Leave it out.")
        for option in self.options:
            if option not in declared:
                for other in backends.BUILT_IN:
                    if option in backends.load(other).options.model_fields:
                        raise bad_flag(option, f"applies to --backend {other}, not {name}. Leave it out.")
                raise unknown_flag(option, [*type(self).model_fields, *declared])
        self.backend_options(spec)
