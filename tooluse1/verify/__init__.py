"""Replays a results file against the weights that it names.

`claims` says what a file lets us conclude, `following` and `spelling` trace one output through the model's choices,
`scoring` gets those choices by teacher forcing, and `replay` joins them. Only the last two import torch.
"""

from tooluse1.verify.claims import skip_reason

__all__ = ["skip_reason"]
