"""From a played conversation to its verdict."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from tooluse1.calls.call import Call
from tooluse1.core.episodes import Verdict
from tooluse1.core.suite import Reason
from tooluse1.matching.figures import f1_counts, pair_up
from tooluse1.matching.shapes import UNPARSED
from tooluse1.suites.tooltalk.comparison import TEXT_TOOLS, same_receiver, texts_to_compare
from tooluse1.suites.tooltalk.data import Conversation, Data, Step
from tooluse1.suites.tooltalk.dialogue import MAX_CALLS, PlayedTurn, play_again
from tooluse1.suites.tooltalk.similarity import DistilBert, Similarity

ERROR_TYPES = ("premature_call", "faulty_planning", "incorrect_invocation")
REASONS = {
    "success": Reason("S", "Success", True),
    "lenient_success": Reason("L", "Success, but not strict", True),
    "premature_call": Reason("p", "Premature call", False),
    "faulty_planning": Reason("f", "Faulty planning", False),
    "incorrect_invocation": Reason("i", "Incorrect invocation", False),
    "context_overflow": Reason("o", "Prompt outgrew the context", False),
}
ACTION_WEIGHT = 10
"""What an action, and each of its arguments, weighs in the F1 figures. A look-up weighs 1."""
MAX_REJECTED_CHARACTERS = 4000
"""Once similarity has rejected this much text, only equal texts match. It bounds the time that a file can take to
grade, and never changes a success: the rejected calls are incorrect actions already."""


@dataclass(slots=True)
class _Entry:
    """A predicted or ground-truth call, while the two are being matched."""

    turn: int
    step: Step
    partner: "_Entry | None" = None
    similar: list[dict[str, Any]] = field(default_factory=list)
    uncompared: bool = False
    """Whether `MAX_REJECTED_CHARACTERS` kept it from a comparison."""


def _match(
    made: Iterable[Sequence[Step]],
    conversation: Conversation,
    similarity: Similarity,
    allowed: Callable[[_Entry, _Entry], bool] = lambda predicted, gold: True,
) -> tuple[list[_Entry], list[_Entry]]:
    """Over the whole conversation, each call takes the first free ground-truth call that it matches."""
    predictions = [_Entry(turn, step) for turn, steps in enumerate(made) for step in steps]
    golds = [_Entry(index, step) for index, turn in enumerate(conversation.turns) for step in turn.gold]
    rejected: set[str] = set()
    for predicted in predictions:
        may_embed = sum(map(len, rejected)) < MAX_REJECTED_CHARACTERS
        embedded = []
        for gold in golds:
            texts = None if gold.partner else texts_to_compare(predicted.step, gold.step)
            if texts is None or not allowed(predicted, gold):
                continue
            if texts and not may_embed:
                predicted.uncompared = True
                continue
            similar = []
            for text in texts:
                embedded.append(text.predicted)
                cosine = similarity(text.predicted, text.expected)
                if not cosine >= text.threshold:
                    break
                similar.append(text._asdict() | {"cosine": round(cosine, 3)})
            else:
                predicted.partner, gold.partner, predicted.similar = gold, predicted, similar
                break
        else:
            rejected.update(embedded)
    return predictions, golds


def _likely_texts(conversation: Conversation, played: list[PlayedTurn]) -> list[str]:
    """What matching compares if every pair proves similar, as nearly all do: at most one pair per expected text."""
    texts: list[str] = []

    def note(predicted: str, expected: str) -> float:
        texts.extend((predicted, expected))
        return 1.0

    _match([turn.steps for turn in played], conversation, note)
    return texts


def _error_type(extra: list[_Entry], missed: list[_Entry]) -> str | None:
    """For a turn that has ground-truth calls, from its unmatched calls on both sides."""
    if not extra and not missed:
        return None
    made, wanted = (Counter(entry.step.tool for entry in side) for side in (extra, missed))
    return "incorrect_invocation" if made.keys() == wanted.keys() and made <= wanted else "faulty_planning"


def metric_calls(steps: Iterable[Step]) -> list[Call]:
    """The calls as the model has to write them: the token is the executor's doing."""
    return [
        Call(step.tool, {name: value for name, value in step.arguments.items() if name != "session_token"})
        if step.arguments is not None
        else Call(step.tool, {UNPARSED: None})
        for step in steps
    ]


class Scorer:
    def __init__(self, data: Data, similarity: Similarity) -> None:
        self._data, self._similarity = data, similarity
        actions = [tool for tool in data.tools.values() if tool.is_action]
        self._tool_weights = {tool.name: ACTION_WEIGHT for tool in actions}
        self._arg_weights = {tool.name: dict.fromkeys(tool.parameters, ACTION_WEIGHT) for tool in actions}

    def _is_bad(self, entry: _Entry) -> bool:
        return self._data.is_action(entry.step.tool) and entry.step.exception is None and entry.partner is None

    def _strictly(self, predicted: _Entry, gold: _Entry) -> bool:
        on_time = predicted.turn == gold.turn or not self._data.is_action(gold.step.tool)
        return on_time and same_receiver(predicted.step, gold.step)

    def _succeeded(self, predictions: list[_Entry], golds: list[_Entry]) -> bool:
        return all(gold.partner for gold in golds) and not any(map(self._is_bad, predictions))

    def prepare(self, recorded: Iterable[tuple[Conversation, Sequence[str | None]]]) -> None:
        """Have the model read a whole file's texts together."""
        if not isinstance(self._similarity, DistilBert):
            return
        texts = []
        for conversation, outputs in recorded:
            tools = {step.tool for turn in conversation.turns for step in turn.gold} & TEXT_TOOLS
            named = any(tool in output for tool in tools for output in outputs if output)
            if named and (played := play_again(self._data, conversation, outputs)):
                texts += _likely_texts(conversation, played)
        self._similarity.embed(texts)

    def verdict(self, conversation: Conversation, played: list[PlayedTurn]) -> Verdict:
        made = [turn.steps for turn in played]
        predictions, golds = _match(made, conversation, self._similarity)
        overflowed = any(turn.overflowed for turn in played)
        success = self._succeeded(predictions, golds) and not overflowed
        strict = success and self._succeeded(*_match(made, conversation, self._similarity, self._strictly))

        turns, errors, faults = [], Counter[str](), []
        for index in range(len(played)):
            calls, wanted = ([entry for entry in side if entry.turn == index] for side in (predictions, golds))
            extra, missed = ([entry for entry in side if not entry.partner] for side in (calls, wanted))
            if wanted:
                error = None if success else _error_type(extra, missed)
            else:
                extra = [entry for entry in extra if self._is_bad(entry)]
                error = "premature_call" if extra else None
            if error:
                errors[error] += 1 if wanted else len(extra)
                # A harmless extra look-up is labelled too, but it is not why the conversation failed.
                if missed or any(map(self._is_bad, extra)):
                    faults.append((error, _fault(index, extra, missed)))
            turns.append(
                {
                    "calls": [self._call_details(entry) for entry in calls],
                    "gold_matched": [entry.partner is not None for entry in wanted],
                    "error": error,
                    "capped": len(calls) == MAX_CALLS,
                }
            )

        actions = [entry for entry in predictions if self._data.is_action(entry.step.tool)]
        matching = pair_up(metric_calls(p.step for p in predictions), metric_calls(gold.step for gold in golds))
        details = {
            "predictions": len(predictions),
            "ground_truths": len(golds),
            "matches": sum(gold.partner is not None for gold in golds),
            "actions": len(actions),
            "valid_actions": sum(entry.partner is not None for entry in actions),
            "bad_actions": sum(map(self._is_bad, actions)),
            "success": success,
            "strict_success": strict,
            "error_types": {error: errors[error] for error in ERROR_TYPES},
            "turns": turns,
            "f1_counts": f1_counts(matching, self._tool_weights, self._arg_weights),
        }
        if overflowed:
            reason, explanation = "context_overflow", "the conversation outgrew the model's context"
        elif not success:
            reason, explanation = faults[0]
        elif strict:
            reason, explanation = "success", "made every expected call, and no incorrect action"
        else:
            reason, explanation = "lenient_success", self._leniency(predictions)
        return Verdict(success, reason, explanation, details | ratios(details))

    def _call_details(self, entry: _Entry) -> dict[str, Any]:
        return {
            "failed": entry.step.exception is not None,
            "match": entry.partner is not None,
            "gold_turn": entry.partner.turn if entry.partner else None,
            "bad_action": self._is_bad(entry),
            "similar": entry.similar,
            "uncompared": entry.uncompared and entry.partner is None,
        }

    def _leniency(self, predictions: list[_Entry]) -> str:
        entry, gold = next((p, p.partner) for p in predictions if p.partner and not self._strictly(p, p.partner))
        if entry.turn != gold.turn:
            return f"succeeded, but called {gold.step.tool} in turn {entry.turn + 1} instead of turn {gold.turn + 1}"
        return f"succeeded, but the message of turn {entry.turn + 1} went to the wrong receiver"


def ratios(counts: dict[str, Any]) -> dict[str, float]:
    """Upstream's ratios, for one conversation's counts or for their sums over many."""
    actions = counts["actions"]
    recall = counts["matches"] / counts["ground_truths"]
    bad_action_rate = counts["bad_actions"] / actions if actions else 0.0
    return {
        "precision": counts["matches"] / counts["predictions"] if counts["predictions"] else 0.0,
        "recall": recall,
        "action_precision": counts["valid_actions"] / actions if actions else 1.0,
        "bad_action_rate": bad_action_rate,
        "soft_success": recall * (1 - bad_action_rate),
    }


def _fault(turn: int, extra: list[_Entry], missed: list[_Entry]) -> str:
    made, wanted = _tools(extra), _tools(missed)
    if made == wanted:
        return f"turn {turn + 1}: the calls to {made} did not match the expected ones"
    if not extra:
        return f"turn {turn + 1}: did not make the expected call to {wanted}"
    return f"turn {turn + 1}: called {made}, " + (f"expected {wanted}" if missed else "which was not expected")


def _tools(entries: list[_Entry]) -> str:
    names = sorted({entry.step.tool for entry in entries})
    listed = [name[:40] if name.isidentifier() else ascii(name[:40]) if name else "no readable tool" for name in names]
    return ", ".join(listed[:4]) + (" and others" if len(listed) > 4 else "")
