"""Undo Russian case endings.

Each ending lists the dictionary endings that it can come from. A guess counts only when a table holds it, so unlike
stemming this keeps Пушкин apart from Пушкино, and Киров from Кировск.
"""

import re

_ADJECTIVE = ("ый", "ий", "ой", "ая", "яя", "ое", "ые", "ие")
_HARD_PLURAL = ("", "а", "ы", "и")
_SOFT_PLURAL = ("ь", "я", "й", "и")
_ENDINGS: dict[str, tuple[str, ...]] = {
    "": ("а", "ы"),
    "а": ("", "о"),
    "у": ("", "а", "о"),
    "е": ("", "а", "я", "ь", "й", "о"),
    "ы": ("а", ""),
    "и": ("а", "я", "ь", "й", ""),
    "ю": ("я", "ь", "й"),
    "я": ("ь", "й", "е"),
    "ь": ("я",),
    "й": ("я",),
    "ью": ("ь",),
    "ов": ("", "ы", "и"),
    "ев": ("й", "", "ы"),
    "ом": ("", "о", *_ADJECTIVE),
    "ем": ("ь", "й", "", *_ADJECTIVE),
    "ой": ("а", *_ADJECTIVE),
    "ей": ("я", "а", "ь", "и", "", *_ADJECTIVE),
    **dict.fromkeys(("ам", "ах", "ами"), _HARD_PLURAL),
    **dict.fromkeys(("ям", "ях", "ями"), _SOFT_PLURAL),
    **dict.fromkeys(("ого", "его", "ому", "ему", "ым", "им", "ых", "их", "ыми", "ими"), _ADJECTIVE),
    **dict.fromkeys(("ая", "ое", "ую", "юю", "ые", "ие"), _ADJECTIVE),
}
_WORD = re.compile("[а-я]{3,}")
_CONSONANT_PAIR = re.compile("([бвгджзклмнпрстфхцчшщ])ь?([клнц])$")
_LATIN = str.maketrans(
    dict(zip("абвгдезийклмнопрстуфыэ", "abvgdeziyklmnoprstufye", strict=True))
    | {"ж": "zh", "х": "kh", "ц": "ts", "ч": "ch", "ш": "sh", "щ": "shch", "ю": "yu", "я": "ya", "ь": "", "ъ": ""}
)


def dictionary_forms(word: str) -> list[str]:
    """The word itself, then what it may be an inflection of. `word` is lower case, with е for ё."""
    forms = [word]
    if _WORD.fullmatch(word):
        for length in (3, 2, 1, 0):
            stem, ending = word[: len(word) - length], word[len(word) - length :]
            if len(stem) < 2 or ending not in _ENDINGS:
                continue
            forms += [stem + original for original in _ENDINGS[ending]]
            if ending and (pair := _CONSONANT_PAIR.search(stem)):  # A vowel that drops out: Орёл, в Орле.
                forms += [f"{stem[: pair.end(1)]}{vowel}{pair[2]}" for vowel in "ео"]
    return list(dict.fromkeys(forms))


def same_name(first: str, second: str) -> bool:
    """For names that no table holds: whether one is the other, inflected or transliterated."""
    return _is_form_of(first.split(), second.split()) or _is_form_of(second.split(), first.split())


def _is_form_of(words: list[str], originals: list[str]) -> bool:
    return len(words) == len(originals) and all(
        any(original in (form, form.translate(_LATIN)) for form in dictionary_forms(word))
        for word, original in zip(words, originals, strict=True)
    )
