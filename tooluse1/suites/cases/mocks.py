"""What a case's tools answer."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from tooluse1.suites.cases import values
from tooluse1.suites.cases.mistakes import Mistake, Steps, suggestion

UNMOCKED = {"ok": True}
_NO_RULE = {"$error": "Nothing matches these arguments."}
_FORMS = ("$error", "$sequence", "$when", "$exactly")


def _form(mock: Any) -> str | None:
    """Data may have `$` keys among others, such as `$id`, so only a lone one counts."""
    return values.operator(mock) if isinstance(mock, dict) and len(mock) == 1 else None


def answer(mock: Any, arguments: Mapping[str, Any], earlier: int) -> str:
    """The content of the tool's message, after `earlier` calls to it.

    >>> [answer({"$sequence": [{"$error": "busy"}, 3]}, {}, earlier) for earlier in range(3)]
    ['{"error": "busy"}', '3', '3']
    """
    form = _form(mock)
    if form == "$sequence":
        return answer(mock[form][min(earlier, len(mock[form]) - 1)], arguments, earlier)
    if form == "$when":
        fitting = (rule["result"] for rule in mock[form] if values.holds_all(rule.get("arguments", {}), arguments))
        return answer(next(fitting, _NO_RULE), arguments, earlier)
    value = {"error": mock[form]} if form == "$error" else mock[form] if form else mock
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def mistakes(mock: Any, steps: Steps) -> Iterator[Mistake]:
    if (form := _form(mock)) is None:
        return
    steps, items = (*steps, form), mock[form]
    if form not in _FORMS:
        yield Mistake(steps, f"is not a kind of result. {suggestion(form, _FORMS)}")
    elif form in ("$sequence", "$when") and not (isinstance(items, list) and items):
        yield Mistake(steps, "takes a list with at least one item.")
    elif form == "$sequence":
        for index, item in enumerate(items):
            yield from mistakes(item, (*steps, index))
    elif form == "$when":
        for index, rule in enumerate(items):
            keys_fit = isinstance(rule, dict) and rule.keys() - {"arguments"} == {"result"}
            if not keys_fit or not isinstance(rule.get("arguments", {}), dict):
                yield Mistake((*steps, index), "must look like {arguments: {...}, result: ...}.")
                continue
            for name, value in rule.get("arguments", {}).items():
                yield from values.mistakes(value, (*steps, index, "arguments", name))
            yield from mistakes(rule["result"], (*steps, index, "result"))
