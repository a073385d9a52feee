"""Waiting by a clock that may be set back."""

import time


def is_waiting(until: float, seconds: float) -> bool:
    """Whether a pause of `seconds` that ends at `until` still lasts. It is over if it now seems not to have begun."""
    return 0 < until - time.time() <= seconds
