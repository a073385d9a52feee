"""Tools and calls. `formats` renders and parses calls, and `values` compares their arguments."""

from tooluse1.calls.call import Call
from tooluse1.calls.formats.base import CallFormat
from tooluse1.calls.formats.extraction import Extraction
from tooluse1.calls.formats.native import NativeFormat, call_format
from tooluse1.calls.formats.prompted import FORMATS
from tooluse1.calls.tool import Parameter, Tool

__all__ = ["FORMATS", "Call", "CallFormat", "Extraction", "NativeFormat", "Parameter", "Tool", "call_format"]
