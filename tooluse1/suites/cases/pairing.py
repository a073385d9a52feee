"""Pairing a model's calls with the expected ones through the call metric, for the verdict, the diff and F1."""

from collections.abc import Sequence
from typing import NamedTuple

from tooluse1.calls import Call
from tooluse1.matching import Matching, Pair, match_calls
from tooluse1.suites.cases.definition import Expect, ExpectedCall
from tooluse1.suites.cases.values import ABSENT, holds_all, matches

INVALID = "(invalid)"
"""An argument added to a call that its schema refuses, so that the metric does not count the call as right."""


class Made(NamedTuple):
    """A call that the model made."""

    call: Call
    fault: str | None
    """Why the tool's schema refuses it."""


def pair(made: Sequence[Made], expect: Expect) -> Matching:
    """The best pairing. A pair holds only the arguments that the case names, and allowed extra calls are left out."""
    wanted = expect.wanted
    # The metric pairs by equality, which matchers lack. So it is given, for each call, the demands that it meets.
    demands = [Call(call.name, _demands(index, call, None)) for index, call in enumerate(wanted)]
    met = [
        Call(
            one.call.name,
            {
                key: True
                for index, call in enumerate(wanted)
                if call.name == one.call.name
                for key in _demands(index, call, one)
            },
        )
        for one in made
    ]
    whole = dict.fromkeys(map(str, range(len(wanted))), float(sum(len(call.arguments) for call in demands)))
    found = match_calls(met, demands, arg_weights={call.name: whole for call in wanted})
    made_of = dict(zip(map(id, met), made, strict=True))
    wanted_of = dict(zip(map(id, demands), wanted, strict=True))
    extra = [made_of[id(call)] for call in found.unmatched_pred]
    return Matching(
        [_pair(made_of[id(pred)], wanted_of[id(gold)]) for pred, gold, _ in found.pairs],
        [one.call for one in extra if one.fault or not is_free(one.call.name, expect)],
        [Call(call.name, wanted_of[id(call)].arguments) for call in found.unmatched_gold],
    )


def is_free(name: str, expect: Expect) -> bool:
    """Whether a tool may be called without being expected."""
    return name in expect.allow or (expect.any_calls and name not in expect.never)


def _demands(index: int, wanted: ExpectedCall, made: Made | None) -> dict[str, bool]:
    """A key for each expected argument and one for the whole call: all of them, or those that `made` meets."""
    names = [
        name
        for name, value in wanted.arguments.items()
        if made is None or matches(value, made.call.arguments.get(name, ABSENT))
    ]
    whole = made is None or (len(names) == len(wanted.arguments) and not made.fault)
    return dict.fromkeys([f"{index}.{name}" for name in names] + [str(index)] * whole, True)


def _pair(made: Made, wanted: ExpectedCall) -> Pair:
    given = made.call.arguments
    gold = {name: value for name, value in wanted.arguments.items() if name in given or not matches(value, ABSENT)}
    pred = {name: given[name] for name in gold if name in given}
    equal = frozenset(name for name, value in pred.items() if matches(gold[name], value))
    if made.fault:
        pred[INVALID] = made.fault
    return Pair(Call(wanted.name, pred), Call(wanted.name, gold), equal)


def in_order(made: Sequence[Made], wanted: Sequence[ExpectedCall]) -> bool:
    """Whether the expected calls are among those made, in their order."""
    calls = (one.call for one in made)
    return all(any(c.name == w.name and holds_all(w.arguments, c.arguments) for c in calls) for w in wanted)
