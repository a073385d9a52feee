"""An agent task with native tool calling. The world, the turns and the verdict are those of `Rollout`."""

from collections.abc import Generator, Sequence

from tooluse1.calls import Call, CallFormat
from tooluse1.core.episodes import ChatRequest, Message
from tooluse1.suites.acebench import native, prompts
from tooluse1.suites.acebench.data import Case, Language
from tooluse1.suites.acebench.parse import milestone_calls
from tooluse1.suites.acebench.rollout import MAX_PROMPT_CHARS, Rollout, finishes
from tooluse1.suites.acebench.worlds import MAX_CALLS


class NativeRollout(Rollout):
    """Unlike officially, the agent sees its own earlier calls, since a result must follow its call."""

    def __init__(self, language: Language, case: Case, max_turns: int, form: CallFormat) -> None:
        super().__init__(language, case, max_turns)
        self._form, self._tools = form, native.tools(case)
        self._executed: list[list[Call]] = []

    def _converse(self) -> Generator[ChatRequest, str | None, str]:
        with_user = self._case.category == "agent_multi_turn"
        chat = prompts.simulator_opening(self._language, self._case) if with_user else []
        messages: list[Message] = [{"role": "system", "content": native.agent_prompt(self._language, self._case)}]
        calls: list[Call] = []
        for turn in range(-1, self._max_turns):
            if turn % 2 == 0:
                if (output := (yield from self._ask(messages))) is None:
                    return "context"
                found = self._form.parse(output, self._tools)
                if calls := found.calls[:MAX_CALLS]:
                    continue
                text: str | None = output if found.malformed else found.prose
                messages.append({"role": "assistant", "content": text or "…"})  # Some templates refuse an empty turn.
                chat.append({"role": "user", "content": text})
            elif calls:
                results = [self.world.execute([call]) for call in calls]
                self._executed.append(calls)
                self._replies[-1] = "\n".join(results)
                messages += self._form.exchange(calls, results, len(messages))
                continue
            elif with_user:
                if (text := (yield prompts.simulator_request(chat))) is None:
                    return "simulator_context"
                messages.append({"role": "user", "content": text})
                chat.append({"role": "system", "content": text})
            else:
                said = self._case.row["question"] if turn < 0 else prompts.no_questions(self._language)
                messages.append({"role": "user", "content": said})
                continue
            if finishes(turn, text or ""):
                return "finished"
        return "turn_limit"

    def _ask(self, messages: list[Message]) -> Generator[ChatRequest, str | None, str | None]:
        self._prompt_chars += sum(len(message["content"] or "") + 100 for message in messages)
        if self._prompt_chars > MAX_PROMPT_CHARS:
            return None
        self._replies.append(None)
        return (yield self._form.request(messages, self._tools, prompts.ROLLOUT_MAX_NEW_TOKENS))

    def _progress(self, milestones: Sequence[str]) -> float:
        """As calls, since a native call has no spelling to compare."""
        remaining = iter(self._executed)
        return sum(milestone_calls(milestone) in remaining for milestone in milestones) / len(milestones)
