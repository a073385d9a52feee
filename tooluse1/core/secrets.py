"""Finding and masking credentials, URLs and local paths in text and in JSON values."""

import re
from collections.abc import Iterator
from typing import Any

from tooluse1.core.text import field_path

# Every repeat that can fail is bounded, so that the search stays linear.
_SHAPES = re.compile(
    r"""(?<![A-Za-z0-9])(?:
        (?:hf|api_org|gh[pousr]|gsk|r8|github_pat)_[A-Za-z0-9]{20}\w*
      | (?:sk|csk|xai|nvapi|pplx|glpat)-[\w-]{0,40}?(?:[A-Za-z0-9]{20}|(?=[A-Za-z]{0,11}[0-9])[A-Za-z0-9]{12})[\w-]*
      | xox[abprs]-[0-9][\w-]{10,}
      | A[KS]IA[0-9A-Z]{16}
      | AIza[\w-]{35}
      | eyJ[\w-]{10,300}\.eyJ[\w.-]{10,}
      | (?i:bearer)\ (?=[\w.~+/-]{0,40}[0-9_-]|\w{20})[\w.~+/-]{8,}
    )
    | -----BEGIN\ [A-Z\ ]{0,20}PRIVATE\ KEY
    | ://[^\s/:@]{0,200}:[^\s/@]{1,200}@
    | (?i:[?&](?:api[_-]?key|key|(?:access_|auth_)?token|secret|password|sig|x-amz-signature)=)[^\s&]{6,}
    | (?i:(?:--|_)(?:api[_-]?key|password|secret)[=\ ]|(?:--|--hf-|hf_)token[=\ ])(?![$<*{]|EMPTY)[^\s"']{8,}
    """,
    re.VERBOSE | re.ASCII,
)
_SECRET_NAME = re.compile(
    r"(?:^|_)(?:(?:api|access|secret|private|subscription|auth)_?keys?|secrets?|passw(?:or)?d|passphrase|authorization"
    r"|credentials?|cookie|(?:hf|hub|huggingface|api|access|auth|bearer|refresh|session|github|security)_?token)$"
)
# These also name harmless things, such as a token of text, so only a value that looks like a key counts.
_DOUBTFUL_NAME = re.compile(r"(?:^|_)(?:token|auth)$|_key$")
_KEY_LIKE = re.compile(r"(?=.*[0-9])(?=.*[A-Za-z])[A-Za-z0-9_.+/=-]{16,}")
_NOT_A_KEY_NAME = re.compile(r"(?:^|_)(?:cache|sort|public|idempotency|primary|config|task|case|run)_key$")
_PLACEHOLDER = re.compile(
    r"(?:bearer )?(?:|empty|none|null|n/?a|unset|unused|not[ _-]?(?:set|needed|required)|dummy|ollama|lm-studio|true"
    r"|false|redacted|hidden|masked|(?:sk-|hf_)?[*x.•]+|<[^>]*>|\[[^\]]*\]|\$\{?\w+\}?)",
    re.IGNORECASE,
)

_LOCATION = re.compile(r"\w://|^(?:~?/[^/\s]+/|~/|[A-Za-z]:[\\/]|\\\\\w)")

Steps = tuple[str | int, ...]


def credential_fields(value: Any) -> list[str]:
    """Where in a JSON value there are credentials."""
    return list(dict.fromkeys(field_path(steps) for steps in _search(value, (), "")))


def mask(text: str) -> str:
    """`text` without whatever has the shape of a credential."""
    return _SHAPES.sub("[hidden]", text)


def _search(value: Any, steps: Steps, name: str) -> Iterator[Steps]:
    if isinstance(value, dict):
        for key, item in value.items():
            if _SHAPES.search(key):
                yield (*steps, "[hidden]")
            else:
                yield from _search(item, (*steps, key), key)
    elif isinstance(value, list):
        for index, item in enumerate(value):
            if isinstance(item, str | list | dict):
                # In a command line or a header pair, a value follows its name.
                before = value[index - 1] if index else None
                named = isinstance(before, str) and (before.startswith("--") or before.lower() == "authorization")
                yield from _search(item, (*steps, index), str(before) if named else name)
    elif isinstance(value, str) and (_SHAPES.search(value) or _named_secret(name, value.strip())):
        yield steps


def _named_secret(name: str, value: str) -> bool:
    name = re.sub(r"(?<=[a-z])(?=[A-Z])|[^A-Za-z0-9]", "_", name[-60:]).lower()
    if _SECRET_NAME.search(name):
        return not _PLACEHOLDER.fullmatch(value)
    return bool(_DOUBTFUL_NAME.search(name) and not _NOT_A_KEY_NAME.search(name) and _KEY_LIKE.fullmatch(value))


def scrubbed(value: Any, name: str = "") -> Any:
    """A JSON value with its credentials, URLs and local paths hidden: what the harness may write."""
    if isinstance(value, dict):
        return {mask(key): scrubbed(item, key) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [scrubbed(item, name) for item in value]
    if isinstance(value, str) and (_SHAPES.search(value) or _LOCATION.search(value) or _named_secret(name, value)):
        return "[hidden]"
    return value
