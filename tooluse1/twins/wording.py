"""The released import path of number wording, which lives in `tooluse1.suites.tooluse1.fresh.wording`."""

from tooluse1.suites.tooluse1.fresh.wording import FUNCTIONS, digits, noun, ordinal, ru, ru_words, words

__all__ = ["FUNCTIONS", "digits", "noun", "ordinal", "ru", "ru_words", "words"]
