"""What the parsers of the call syntaxes share: name patterns, and where in a text a call lies.

Outputs are untrusted, so every pattern here is possessive or bounded wherever backtracking could be quadratic.
"""

from tooluse1.calls.call import Call

TOOL_NAME = r"\w[\w.\-]*+"
PARAMETER_NAME = r"[^\W\d][\w\-]*+"


Span = tuple[int, int]
Found = tuple[Call, Span]
