"""Whether a file's outputs show so little rounding that they can be held to a narrow tolerance.

The tolerance allows for bfloat16, and a small edit can hide in it. But rounding that large also upsets a good share of
the near-ties, in every record. A file that gets them all right was not rounded so, whatever it claims.
"""

from collections.abc import Iterable

from tooluse1.verify.following import NARROW, Followed

_LEAST_TIES = 40
_TIES_AN_UPSET = 50
_MOST_OF_ONE_OUTPUT = 5  # an output that loops meets the same tie again and again
_EXPERT_WORDS = ("expert", "router", "moe")


def unrounded(outputs: Iterable[Followed]) -> bool:
    """Outputs with a larger gap are the ones in question, so they are no evidence either way."""
    close = [output for output in outputs if output.worst.excess <= NARROW]
    ties = sum(min(output.ties, _MOST_OF_ONE_OUTPUT) for output in close)
    return ties >= _LEAST_TIES and sum(output.upsets for output in close) <= ties / _TIES_AN_UPSET


def has_experts(parameter_names: Iterable[str]) -> bool:
    """The least rounding can send a token to another expert, which moves its logits by far more."""
    return any(word in name.lower() for name in parameter_names for word in _EXPERT_WORDS)
