"""The alias tables shipped in `data/aliases/`. Grading reads only these, never a locale library or the system's zones.

`tooluse1.calls.values.aliases.build` writes them.
"""

import json
import re
import unicodedata
from functools import cache, cached_property
from itertools import product

from tooluse1.calls.values.aliases import russian
from tooluse1.core.errors import UnavailableError
from tooluse1.core.paths import data_dir

FOLDER = "aliases"
MAX_NAME_LENGTH = 200
_MAX_INFLECTED_WORDS = 5

_ACCENT = re.compile(r"(?<=[a-z])[\u0300-\u036f]+|(?<=[аеиоуыэюя])\u0301")
_PUNCTUATION = re.compile(r"[\-‐‑–—_.·⋅]")
_IGNORED = re.compile(r"(?<=\w)['‘’ʼ]|\^|(?<=[°/]) | (?=/)")
_UNDECOMPOSED = str.maketrans({"ё": "е", "ł": "l", "ø": "o", "đ": "d", "ı": "i"})


def key(name: str) -> str:
    """A name as the tables spell it: no case, Latin accents, stress marks, hyphens or dots."""
    if name.isascii() and name.isalpha():
        return name.lower()
    if not name.isascii():
        name = _ACCENT.sub("", unicodedata.normalize("NFKD", name.replace("º", "°")).casefold())
        name = unicodedata.normalize("NFC", name).translate(_UNDECOMPOSED)
    return _IGNORED.sub("", " ".join(_PUNCTUATION.sub(" ", name.lower()).split()))


class Table:
    def __init__(self, meanings: dict[str, str]) -> None:
        self._meanings = meanings

    def exact(self, name: str) -> str | None:
        return self._meanings.get(name)

    def find(self, name: str) -> str | None:
        """Look a key up as it stands, then as an inflected form of a Russian name."""
        if name in self._meanings or name.isascii():
            return self._meanings.get(name)
        words = name.split()
        if len(words) > _MAX_INFLECTED_WORDS:
            return None
        readings = [[form for form in russian.dictionary_forms(word) if form in self._words] for word in words]
        return next(filter(None, (self._meanings.get(" ".join(phrase)) for phrase in product(*readings))), None)

    @cached_property
    def _words(self) -> frozenset[str]:
        return frozenset(" ".join(self._meanings).split())


@cache
def table(name: str) -> Table:
    try:
        names_by_meaning = json.loads((data_dir() / FOLDER / f"{name}.json").read_bytes())
    except (OSError, ValueError) as error:
        message = f"The alias table {name}.json is missing or damaged. Run `tooluse1 build`, or reinstall the package."
        raise UnavailableError("aliases_damaged", message) from error
    return Table({alias: meaning for meaning, aliases in names_by_meaning.items() for alias in aliases})
