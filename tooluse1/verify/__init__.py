"""Replays a results file against the weights that it names.

`claims` says what a file lets us conclude, `following` and `spelling` trace one output through the model's choices,
`narrowing` says when the tolerance may shrink, `scoring` gets the choices by teacher forcing, `replay` joins them, and
`precision` gives a 16-bit file a second chance. Only the last three import torch.
"""

from tooluse1.verify.claims import skip_reason

__all__ = ["skip_reason"]
