"""One output as calls, in either mode."""

import re
from dataclasses import dataclass, field

from tooluse1.calls.call import Call
from tooluse1.calls.formats import thinking
from tooluse1.calls.formats.base import CallFormat
from tooluse1.calls.formats.extraction import extract
from tooluse1.calls.formats.python_calls import FormatError
from tooluse1.suites.bfcl import parse
from tooluse1.suites.bfcl.prompts import Offer

_PYTHON_CALL = re.compile(r"(?<![\w.])(?P<name>[\w.]++)\(\s*+\w++\s*+=")
_OPENING_CALL = re.compile(r"[`\s]*+(?:python|json)?+\s*+\[\s*+[\w.]++\(")


@dataclass(frozen=True, slots=True)
class Reading:
    calls: list[Call] = field(default_factory=list)
    fault: str = ""
    """Why there are no calls to be had, completing "the output ...". Empty if it was decoded."""
    prose: str = ""
    """What a native output says besides its calls."""


def read(output: str, offer: Offer, native: CallFormat | None, language: str = "python") -> Reading:
    """Officially one broken call spoils a whole output. Raises `TooCostly`."""
    if native:
        found = native.parse(output, offer.toolbox)
        if found.malformed:
            return Reading(fault="holds a call that cannot be read", prose=found.prose)
        return Reading(found.calls, prose=found.prose)
    try:
        return Reading(parse.decode(output, language))
    except FormatError as error:
        return Reading(fault=str(error))


def tries_to_call(output: str, offer: Offer) -> bool:
    """Whether an output that gave no calls holds an attempt at one, in any syntax."""
    text = thinking.strip(output)
    if _OPENING_CALL.match(text) or any(found["name"] in offer.toolbox for found in _PYTHON_CALL.finditer(text)):
        return True
    found = extract(text, offer.toolbox, bare_arguments=False)
    return bool(found.calls or found.malformed)
