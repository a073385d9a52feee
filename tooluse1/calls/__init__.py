"""Tools and calls. `formats` renders and parses calls, `syntax` finds a model's own, and `values` compares them."""

from tooluse1.calls.call import Call
from tooluse1.calls.formats.base import CallFormat
from tooluse1.calls.formats.extraction import Extraction
from tooluse1.calls.formats.native import NativeFormat, call_format
from tooluse1.calls.formats.prompted import FORMATS
from tooluse1.calls.syntax.discovery import syntax_for
from tooluse1.calls.syntax.parsing import CallSyntax
from tooluse1.calls.tool import Parameter, Tool

__all__ = [
    "FORMATS",
    "Call",
    "CallFormat",
    "CallSyntax",
    "Extraction",
    "NativeFormat",
    "Parameter",
    "Tool",
    "call_format",
    "syntax_for",
]
