"""Checking the flags of `run`, and turning them into a plan and backends."""

import json
import os
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath
from typing import Any

from tooluse1 import suites
from tooluse1.core.backend import Backend, Decoding
from tooluse1.core.episodes import Speaker
from tooluse1.core.errors import InputError
from tooluse1.core.secrets import scrubbed
from tooluse1.core.suite import STANDARD_PLAY, PlayOptions, Suite
from tooluse1.runner.output import default_output
from tooluse1.runner.run import Backends, Plan
from tooluse1.runner.state import Selection
from tooluse1.suites.tooluse1.prompts import PROTOCOLS

_OPENAI_URL = "https://api.openai.com/v1"
_ROUTER_URL = "https://router.huggingface.co/"
_BACKEND_FLAGS = {
    "transformers": ("revision", "dtype", "device", "engine", "batch_size", "memory_gb"),
    "openai": ("base_url", "concurrency", "timeout", "extra_body", "native_tools"),
}
# Each flag, with the field of `PlayOptions` that a suite must take for it to apply.
_PLAY_FLAGS = {
    "user_model": "user_model",
    "user_base_url": "user_model",
    "max_dialog_turns": "max_dialog_turns",
    "native_tools": "native_tools",
    "no_tool_docs": "tool_docs",
}


def _bad(name: str, problem: str) -> InputError:
    return InputError("bad_flag", f"--{name.replace('_', '-')} {problem}")


@dataclass(frozen=True, slots=True)
class Flags:
    model: str
    backend: str | None
    output: Path | None
    resume: bool
    model_id: str | None
    status_file: Path | None
    as_json: bool
    suite: str
    subset: list[str] | None
    protocol: str
    limit: int | None
    thinking: bool
    max_new_tokens: int | None
    temperature: float
    revision: str | None
    dtype: str | None
    device: str | None
    engine: str | None
    batch_size: int | None
    memory_gb: float | None
    base_url: str | None
    concurrency: int | None
    timeout: float | None
    extra_body: str | None
    user_model: str | None
    user_base_url: str | None
    max_dialog_turns: int | None
    native_tools: bool
    no_tool_docs: bool
    variant_seed: int | None = None

    @property
    def backend_name(self) -> str:
        return self.backend or ("openai" if self.base_url else "transformers")

    @property
    def decoding(self) -> Decoding:
        return Decoding(self.temperature, self.thinking)

    @property
    def output_path(self) -> Path:
        name = self.model_id or self.model
        if not self.model_id and (PureWindowsPath(name).anchor or os.path.isdir(name)):  # noqa: PTH112 (never raises)
            name = f"local/{PureWindowsPath(os.path.abspath(name)).name}"  # noqa: PTH100 (keeps a link's name)
        cases = self.suite if self.variant_seed is None else f"{self.suite}.fresh-{self.variant_seed}"
        output = (self.output or default_output(name, cases)).expanduser()
        return Path(os.path.realpath(output)) if os.path.islink(output) else output  # noqa: PTH114

    def output_for(self, suite: str) -> Path:
        """With `--suite all`, `--output` names a folder."""
        default = replace(self, suite=suite, output=None).output_path
        return self.output.expanduser() / default.name if self.output else default

    def check_for_all(self) -> None:
        """What `--suite all` can refuse before it starts on any suite."""
        self._check_values()
        self._check_backend()
        for name in ("subset", "variant_seed"):
            if self._given(name):
                raise _bad(name, "belongs to one suite, so it cannot go with --suite all. Choose a --suite.")
        if self.protocol not in ("all", *PROTOCOLS):
            raise _bad("protocol", f"must be one of: all, {', '.join(PROTOCOLS)}.")
        if self.output and (self.output.suffix in (".json", ".gz") or os.path.isfile(self.output.expanduser())):  # noqa: PTH113
            raise _bad("output", "names a folder with --suite all, which writes a file for each suite. Name a folder.")

    def for_suite(self, suite: Suite) -> "Flags":
        """One suite's share of `--suite all`: a flag reaches only the suites that take it."""
        unset: dict[str, Any] = {
            name: False if isinstance(getattr(self, name), bool) else None
            for name, option in _PLAY_FLAGS.items()
            if option not in suite.play_options
        }
        if self.user_base_url and "user_base_url" in unset and self.backend_name != "openai":
            unset |= {"concurrency": None, "timeout": None}
        protocol = self.protocol if self.protocol in suite.protocols else "all"
        return replace(self, suite=suite.name, output=self.output_for(suite.name), protocol=protocol, **unset)

    def plan(self) -> Plan:
        self._check_values()
        self._check_backend()
        suite = self._load_suite()
        self._check_suite(suite)
        protocols = list(suite.protocols) if self.protocol == "all" else [self.protocol]
        return Plan(
            suite=suite,
            output=self.output_path,
            selection=Selection(protocols=protocols, subsets=self.subset or [], limit=self.limit),
            resume=self.resume,
            options=PlayOptions(
                user_model=self.user_model,
                max_dialog_turns=self.max_dialog_turns or STANDARD_PLAY.max_dialog_turns,
                native_tools=self.native_tools,
                tool_docs=not self.no_tool_docs,
            ),
            decoding=self.decoding,
            max_new_tokens=self.max_new_tokens,
            model_id=self.model_id,
        )

    def _load_suite(self) -> Suite:
        if self.variant_seed is None:
            return suites.load(self.suite)
        try:
            return suites.load(self.suite).fresh(self.variant_seed)
        except InputError as error:
            raise _bad("variant_seed", f"cannot be used. {error.message}") from None

    def _given(self, name: str) -> bool:
        return getattr(self, name) is not None and getattr(self, name) is not False

    def _check_values(self) -> None:
        for name in ("model", "model_id", "user_model", "base_url", "user_base_url"):
            if self._given(name) and not getattr(self, name).strip():
                raise _bad(name, "is empty. Give it a value.")
        for name in ("limit", "max_new_tokens", "batch_size", "concurrency", "max_dialog_turns"):
            most = 1024 if name == "concurrency" else 10**9
            if self._given(name) and not 1 <= getattr(self, name) <= most:
                raise _bad(name, f"must be from 1 to {most}.")
        if not 0 <= self.temperature <= 100:
            raise _bad("temperature", "must be a number from 0, which is greedy, to 100.")
        for name in ("timeout", "memory_gb"):
            if self._given(name) and not 0 < getattr(self, name) <= 1e6:
                raise _bad(name, "must be above 0 and at most 1000000.")
        if self.model_id and scrubbed(self.model_id) != self.model_id:
            raise _bad("model_id", "is published, so it cannot be a path, a URL or a key. Use a name like org/model.")
        if self.user_base_url and not self.user_model:
            raise _bad("user_base_url", "needs --user-model, the name that this server knows.")

    def _check_backend(self) -> None:
        for backend, names in _BACKEND_FLAGS.items():
            for name in names:
                paces_the_user = name in ("concurrency", "timeout") and self.user_base_url
                if backend != self.backend_name and self._given(name) and not paces_the_user:
                    raise _bad(name, f"applies to --backend {backend}, not {self.backend_name}. Leave it out.")

    def _check_suite(self, suite: Suite) -> None:
        for name, option in _PLAY_FLAGS.items():
            if self._given(name) and option not in suite.play_options:
                raise _bad(name, f"does not apply to the suite {suite.name}. Leave it out, or choose a --suite.")

    def open_backends(self, stack: ExitStack, notify: Callable[[str], None]) -> Backends:
        def opened(backend: Backend) -> Backend:
            stack.callback(backend.close)
            return backend

        backends: dict[Speaker, Backend] = {}
        local = self.backend_name == "transformers"
        if self.user_model and (self.user_base_url or not local):
            # It gets no `notify`: the notices are about a division, which the simulated user has no part in.
            user = self._server(self.user_model, self.user_base_url or self.base_url, "TOOLUSE1_USER_API_KEY")
            backends["user"] = opened(user)
        if local:
            backends["model"] = opened(self._local(self.model, self.revision, self.decoding, notify))
        else:
            more = {"decoding": self.decoding, "extra_body": self._extra_body(), "notify": notify}
            backends["model"] = opened(self._server(self.model, self.base_url, "OPENAI_API_KEY", **more))
        if self.user_model and "user" not in backends:
            same = self.user_model == self.model and self.decoding == Decoding()
            backends["user"] = (
                backends["model"] if same else opened(self._local(self.user_model, None, Decoding(), notify))
            )
        return backends

    def _local(self, model: str, revision: str | None, decoding: Decoding, notify: Callable[[str], None]) -> Backend:
        from tooluse1.backends.transformers import open_local

        return open_local(
            model,
            revision=revision,
            dtype=self.dtype or "auto",
            device=self.device or "auto",
            engine=self.engine or "auto",
            batch_size=self.batch_size,
            memory_gb=self.memory_gb,
            decoding=decoding,
            notify=notify,
        )

    def _server(self, model: str, url: str | None, key_variable: str, **more: Any) -> Backend:
        from tooluse1.backends.openai import OpenAIBackend, Patience

        url = url or os.environ.get("OPENAI_BASE_URL")
        hub_token = os.environ.get("HF_TOKEN") if url and url.startswith(_ROUTER_URL) else None
        own_key = os.environ.get(key_variable) if key_variable != "OPENAI_API_KEY" else None
        key = own_key or hub_token or os.environ.get("OPENAI_API_KEY")
        if not url and not key:
            raise _bad("backend", "openai needs --base-url, or OPENAI_API_KEY for OpenAI's own API.")
        if self.concurrency:
            more["concurrency"] = self.concurrency
        patience = Patience(timeout=self.timeout) if self.timeout else Patience()
        return OpenAIBackend(model, url or _OPENAI_URL, api_key=key, patience=patience, **more)

    def _extra_body(self) -> dict[str, Any]:
        try:
            value = json.loads("{}" if self.extra_body is None else self.extra_body)
            json.dumps(value, allow_nan=False)
        except (ValueError, RecursionError):
            value = None
        if not isinstance(value, dict):
            raise _bad("extra_body", """must be a JSON object, such as '{"top_k": 1}'. Check your shell's quoting.""")
        return value
