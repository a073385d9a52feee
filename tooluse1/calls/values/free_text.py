"""Free text: only case, whitespace and Unicode form are insignificant."""

import re
import unicodedata

# NFKC would make 5² into 52, so runs stop at raised and lowered digits. They are short because it sorts
# combining marks in quadratic time.
_RUN = re.compile(r"[^\s²³¹\u2070-\u209f]{1,256}")
_APOSTROPHE = re.compile("[‘’ʼ]")
_SHORT = 256
_RAISED = re.compile(r"[²³¹\u2070-\u209f]")
_EMPHASIS = re.compile(r"(?<![0-9*])\*++|(?<!\*)\*++(?![0-9])")  # But 5*7 is not 57.
_UNSPOKEN = re.compile("[\u0301\xad\u200b-\u200d\u2060]")


def fold(text: str) -> str:
    if not text.isascii():
        if len(text) <= _SHORT and not _RAISED.search(text):
            text = unicodedata.normalize("NFKC", text)
        else:
            text = _RUN.sub(lambda run: unicodedata.normalize("NFKC", run[0]), text)
        text = _APOSTROPHE.sub("'", text)
    return " ".join(text.casefold().replace("ё", "е").split())


def as_read(text: str) -> str:
    """An answer as a reader takes it in: without Markdown's emphasis, stress marks or invisible characters."""
    text = fold(_EMPHASIS.sub("", text) if "*" in text else text)
    return text if text.isascii() else _UNSPOKEN.sub("", text).replace("\u2010", "-")


def free_text(value: object) -> str | None:
    """A number stands for its digits, since a JSON call may leave them unquoted. A final full stop is dropped."""
    if isinstance(value, (int, float)) and not isinstance(value, bool) and abs(value) < 1e100:
        value = str(value)
    if not isinstance(value, str):
        return None
    text = fold(value)
    return text[:-1].rstrip() if text.endswith(".") and not text.endswith("..") and len(text) > 1 else text
