"""A served model's names: the one that was asked for, and those that replies give."""

import re
from pathlib import PureWindowsPath

# What servers add to a name: a revision, a tag or provider, a file type, a release date or number.
_SUFFIX = re.compile(r"(@.*|:[^:]*|\.gguf|-latest|-\d{4}-\d\d-\d\d|-\d\d-\d{2,4}|-\d{3,8})\Z")


def public_name(model: str) -> str:
    """Servers name a model that they loaded from disk by its path, which does not belong in a results file."""
    is_path = re.match(r"[/~\\]|\.\.?[/\\]|[A-Za-z]:[/\\]", model) or "\\" in model or model.endswith((".gguf", "/"))
    return f"local/{PureWindowsPath(model).name or 'model'}" if is_path else model


def same_model(asked: str, served: str) -> bool:
    """Whether one name is the other with a suffix that servers add.

    >>> same_model("openai/gpt-4o", "gpt-4o-2024-08-06"), same_model("gpt-4o", "gpt-4o-mini")
    (True, False)
    """
    first, second = (PureWindowsPath(name).name.lower().removesuffix("-latest") for name in (asked, served))
    return first in (second, _SUFFIX.sub("", second)) or second == _SUFFIX.sub("", first)
