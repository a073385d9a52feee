"""Which tokens spell a given text. The tokenizer's own `decode` has the last word, so any kind will do."""

from collections.abc import Collection, Sequence
from typing import Any

BROKEN = "\ufffd"  # what the first bytes of a character decode to
_ANCHOR = "\n"
_DRAFT_CHARACTERS = 8192
_ROUGH_TOKENS = 32


class Speller:
    def __init__(self, tokenizer: Any, stop_tokens: Collection[int], vocabulary: int) -> None:
        self.stop_tokens = frozenset(stop_tokens)
        self._tokenizer = tokenizer
        self._vocabulary = vocabulary
        self._anchor = len(self._encode(_ANCHOR))
        pieces = tokenizer.get_vocab()
        self._bad_byte = [pieces["<0xFF>"]] if "<0xFF>" in pieces else []

    def decode(self, tokens: Sequence[int]) -> str:
        """As a run decodes them, except that a stop token is kept."""
        return self._tokenizer.decode(tokens, skip_special_tokens=False, clean_up_tokenization_spaces=False)

    def begins(self, text: str, tokens: list[int], *, whole_characters: bool = False) -> bool:
        """Whether an output that starts with `tokens` can be `text`. A stop token ends it."""
        if tokens and tokens[-1] in self.stop_tokens:
            return self.decode(tokens[:-1]) == text
        spelled = self.decode(tokens)
        if whole_characters or text.startswith(spelled):
            return text.startswith(spelled)
        if self._bad_byte and BROKEN in text:
            # With byte fallback, one bad byte spoils the good characters before it in the same run of bytes.
            spelled = self.decode(tokens + self._bad_byte)
        # An unfinished character shows as one mark or, with byte fallback, as one for each byte of its run. Stray bytes
        # that the text has no use for must not count as a beginning, or the search would follow them to the limit.
        whole = spelled.rstrip(BROKEN) if self._bad_byte else spelled.removesuffix(BROKEN)
        marks = len(spelled) - len(whole)
        ahead = text[len(whole) : len(whole) + marks].encode()
        return text.startswith(whole) and not ahead.isascii() and marks <= len(ahead) + 2

    def accept(self, text: str, claimed: object) -> list[int] | None:
        """The ids that a file claims, ending in a stop token, if they are tokens and decode to `text`."""
        if not isinstance(claimed, list) or not all(type(t) is int and 0 <= t < self._vocabulary for t in claimed):
            return None
        words = claimed[:-1] if claimed and claimed[-1] in self.stop_tokens else claimed
        if not self.stop_tokens.isdisjoint(words) or self.decode(words) != text:
            return None
        return claimed if len(words) < len(claimed) else [*words, *self._stop()]

    def draft(self, text: str, tokens: list[int]) -> list[int]:
        """Tokens that go on to spell `text`, as far as the tokenizer can say, with the stop if they finish it."""
        spelled = self.decode(tokens)
        if not text.startswith(spelled):
            return []
        rest = text[len(spelled) :][:_DRAFT_CHARACTERS]
        # Some tokenizers put a space before whatever they are given, which the anchor takes.
        guesses = [self._usable(self._encode(rest)), self._usable(self._encode(_ANCHOR + rest)[self._anchor :])]
        for guess in guesses:
            if self.decode(tokens + guess) == text:
                return guess + self._stop()
        # The rest is too long, or holds something that encoding changes.
        return max((self._fitting(text, tokens, guess) for guess in guesses), key=len)

    def _fitting(self, text: str, tokens: list[int], guess: list[int]) -> list[int]:
        if self.begins(text, tokens + guess):
            return guess
        guess = guess[:_ROUGH_TOKENS]
        misfits = (n for n in range(len(guess)) if not self.begins(text, tokens + guess[: n + 1]))
        return guess[: next(misfits, None)]

    def _usable(self, tokens: list[int]) -> list[int]:
        """Up to the first token that cannot stand inside an output."""
        bad = (at for at, token in enumerate(tokens) if token in self.stop_tokens or token >= self._vocabulary)
        return tokens[: next(bad, None)]

    def _encode(self, text: str) -> list[int]:
        return self._tokenizer.encode(text, add_special_tokens=False, verbose=False)

    def _stop(self) -> list[int]:
        return sorted(self.stop_tokens)[:1]
