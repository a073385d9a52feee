"""Reading what a suite declares about itself, without downloading its data."""

from contextlib import suppress

from tooluse1 import suites
from tooluse1.core.errors import InputError
from tooluse1.core.suite import Suite


def declared(name: str) -> Suite | type[Suite]:
    """An object with the suite's `pack`, `fresh_version` and `play_options`: its class, if it has a pack to fetch.

    >>> declared(suites.DEFAULT).pack is None
    True
    """
    with suppress(InputError):  # A suite that was registered in this process has no factory.
        factory = suites.factory(name)
        if isinstance(factory, type) and issubclass(factory, Suite) and factory.pack is not None:
            return factory
    return suites.by_name(name)
