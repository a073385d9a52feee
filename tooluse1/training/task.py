"""A suite as a table of prompts and a reward function, in the shapes that TRL's `GRPOTrainer` takes."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from jinja2 import TemplateError

from tooluse1 import suites
from tooluse1.backends.templates import ChatTemplate
from tooluse1.backends.turn_end import turn_end
from tooluse1.calls import FORMATS
from tooluse1.calls.formats import served
from tooluse1.core.episodes import Verdict
from tooluse1.core.errors import InputError
from tooluse1.core.scoring import Unit
from tooluse1.core.suite import NATIVE, PlayOptions, Suite
from tooluse1.core.text import note, quoted, some
from tooluse1.matching import Score
from tooluse1.matching.shapes import as_calls
from tooluse1.suites.cases.first_steps import first_steps

_NO_CREDIT = ("forbidden_tool", "unknown_tool", "malformed")
_FOR_THE_TOOL, _FOR_ARGUMENTS = 0.2, 0.7


class Task:
    """Prompts to train on, and the reward for a completion of each. Ranked public cases are refused.

    Args:
        suite: Your own suite, as for `evaluate`, or with `seeds` a suite that has fresh cases.
        tokenizer: The model's. Prompts are then text from its chat template, since `GRPOTrainer` does not give a
            row's tools to the template. Without it they are messages.
        seeds: Train on the fresh cases of these seeds. A fresh-case check then says nothing about the model.
        protocol: By default `native` with a tokenizer, and `json` without.
        thinking: Whether the chat template asks the model to think.
    """

    def __init__(
        self,
        suite: Any = suites.DEFAULT,
        tokenizer: Any = None,
        *,
        seeds: Iterable[int] | int = (),
        protocol: str | None = None,
        thinking: bool = False,
    ) -> None:
        self._protocol = protocol or ("json" if tokenizer is None else NATIVE)
        native = self._protocol == NATIVE
        self._cases: dict[str, tuple[Suite, Unit]] = {}
        for prefix, played in _sources(suites.load(suite), [seeds] if isinstance(seeds, int) else list(seeds)).items():
            played = played.in_mode(native)
            self._cases |= {prefix + case: (played, played.unit(case, self._protocol)) for case in played.cases}
        self._tokenizer = tokenizer = getattr(tokenizer, "tokenizer", tokenizer)  # A processor holds one.
        self._template = None if tokenizer is None else ChatTemplate(tokenizer, thinking, native)
        support = self._template and self._template.support
        self._options = PlayOptions(native_tools=native, call_syntax=support.syntax if support else None)
        self._stops: set[int] = set()
        if self._template:
            ends = [tokenizer.eos_token_id, turn_end(tokenizer, [tokenizer.eos_token_id])]
            self._stops = set(self._template.stop_tokens([token for token in ends if token is not None]))

    def dataset(self) -> Any:
        """A `datasets.Dataset` with the columns `prompt`, `tools` (as JSON) and `case`, which `reward` reads."""
        from datasets import Dataset

        columns: dict[str, list[Any]] = {"prompt": [], "tools": [], "case": list(self._cases)}
        for name, (suite, unit) in self._cases.items():
            request = next(suite.play(*unit, self._options))
            offered = request.tools or next(suite.in_mode(True).play(unit.case, NATIVE)).tools
            columns["prompt"].append(self._render(name, request) if self._template else list(request.messages))
            columns["tools"].append(json.dumps(list(offered), ensure_ascii=False))
        return Dataset.from_dict(columns)

    def _render(self, name: str, request: Any) -> str:
        assert self._template is not None
        try:
            text = self._template.render(request.messages, request.tools)
        except TemplateError as error:
            raise InputError("invalid_case", f"The chat template refuses {quoted(name)}: {error}. Edit it.") from None
        # The trainer tokenises text with special tokens, which would give it a second start token.
        adds_start = self._tokenizer.encode("a")[:1] == [self._tokenizer.bos_token_id]
        return text.removeprefix(self._tokenizer.bos_token) if adds_start else text

    def reward(
        self,
        prompts: Any = None,
        completions: Sequence[Any] = (),
        completion_ids: Sequence[Sequence[int]] | None = None,
        case: Sequence[str] | None = None,
        **_: Any,
    ) -> list[float | None]:
        """1 for a pass. Otherwise 0.2 for the right tools, plus 0.7 times the F1 of their arguments.

        A forbidden, unknown or malformed call gets 0. A row of another dataset, whose `case` is None, gets None.
        """
        if case is None:
            raise InputError(
                "invalid_option", "The reward needs the column `case`. Train on `dataset()`, and keep its columns."
            )
        if unknown := [name for name in case if name is not None and name not in self._cases]:
            raise InputError("unknown_case", f"This task has no case {quoted(unknown[0])}. Use its own `dataset()`.")
        if completion_ids is not None and self._template:
            outputs = list(map(self._decode, completion_ids))
        else:
            outputs = list(map(self._text, completions))
        return [None if name is None else self._credit(name, text) for name, text in zip(case, outputs, strict=True)]

    def _credit(self, name: str, output: str) -> float:
        suite, unit = self._cases[name]
        return credit(suite.transcript(unit, [output], options=self._options).verdict)

    def _decode(self, tokens: Sequence[int]) -> str:
        """As a run reads it. The trainer's own text lacks the special tokens with which some models mark a call."""
        end = next((index for index, token in enumerate(tokens) if token in self._stops), len(tokens))
        return str(self._tokenizer.decode(tokens[:end], skip_special_tokens=False, clean_up_tokenization_spaces=False))

    def _text(self, completion: Any) -> str:
        if isinstance(completion, str):
            return completion
        message = completion[0] if completion else {}
        text, parsed = message.get("content") or "", message.get("tool_calls")
        if self._protocol == NATIVE:
            return served.join(text, parsed or ())
        return "\n".join([text, *map(FORMATS[self._protocol].render_call, as_calls(parsed or []))]).strip()


def credit(verdict: Verdict) -> float:
    # Not `passed`, which on ToolUse.1 also covers an empty answer and a broken call where none was due.
    if verdict.reason == "pass":
        return 1.0
    if verdict.reason in _NO_CREDIT:
        return 0.0
    counts = verdict.details["f1_counts"][3:]
    arguments = Score(*counts).f1 if counts[0] else 0.0
    return _FOR_THE_TOOL * bool(verdict.details.get("tool_ok")) + _FOR_ARGUMENTS * arguments


def _sources(suite: Suite, seeds: Sequence[int]) -> Mapping[str, Suite]:
    """The one-turn suites to train on, by the prefix of their cases' names."""
    if seeds:
        return {f"{seed}/": suite.fresh(seed) for seed in seeds}
    if suite.fresh_set:
        return {"": suite}
    if suite.definition is None:
        fresh = ", or `seeds=range(10)` for fresh cases" if suite.fresh_version else ""
        raise InputError(
            "ranked_cases",
            f"The cases of {suite.name} are public and ranked, and training on them would void the model's score. "
            f"Give your own suite{fresh}.",
        )
    definition = first_steps(suite.definition)
    kept = {case["id"] for case in definition["cases"]}
    if left_out := [case for case in suite.cases if case not in kept]:
        message = f"A completion is one turn, and these cases have no one right first call: {some(left_out)}."
        if not kept:
            raise InputError("no_cases", f"{message} Mark them as ordered.")
        note(f"{message} They are left out.")
    return {"": suites.carried(definition)}
