"""The words of a search. Anyone may search and each word is a pass over the rows, so the length is limited."""

from tooluse1.core.errors import InputError

MAX_SEARCH = 200
"""In characters."""


def search_words(search: str) -> set[str]:
    """The words that a name must hold, in lower case.

    >>> sorted(search_words("Qwen 7B qwen"))
    ['7b', 'qwen']
    """
    if len(search) > MAX_SEARCH:
        raise InputError(
            "invalid_parameter", f"`q` has {len(search):,} characters, and a search may have {MAX_SEARCH}. Shorten it."
        )
    return set(search.casefold().split())
