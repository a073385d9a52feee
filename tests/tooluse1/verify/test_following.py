"""One output at a time, against scripted models and three kinds of tokenizer."""

import random

import pytest
from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers
from transformers import PreTrainedTokenizerFast

from tooluse1.verify.following import Choice, Follower
from tooluse1.verify.spelling import Speller

MERGES = [("a", "b"), ("ab", "c"), ("P", "a"), ("Pa", "r")]


def byte_level(normalizer=None):
    pieces = [*sorted(pre_tokenizers.ByteLevel.alphabet()), *map("".join, MERGES)]
    core = Tokenizer(models.BPE({piece: i for i, piece in enumerate(pieces)}, MERGES))
    core.pre_tokenizer, core.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    core.normalizer = normalizer
    return core


def sentence_piece():
    pieces = [*(f"<0x{byte:02X}>" for byte in range(256)), *"▁abcPrismex", *map("".join, MERGES)]
    core = Tokenizer(models.BPE({piece: i for i, piece in enumerate(pieces)}, MERGES, byte_fallback=True))
    core.normalizer = normalizers.Sequence([normalizers.Prepend("▁"), normalizers.Replace(" ", "▁")])
    core.decoder = decoders.Sequence(
        [decoders.Replace("▁", " "), decoders.ByteFallback(), decoders.Fuse(), decoders.Strip(" ", 1, 0)]
    )
    return core


class Words:
    def __init__(self, core):
        core.add_special_tokens(["<end>", "<other>"])
        self.tokenizer = PreTrainedTokenizerFast(tokenizer_object=core)
        self.end, self.other = self.ids("<end>", "<other>")
        self.speller = Speller(self.tokenizer, [self.end, self.other], len(self.tokenizer))
        self.fallback = core.token_to_id("<0x00>") is not None

    def ids(self, *pieces):
        return self.tokenizer.convert_tokens_to_ids(list(pieces))

    def bytes(self, data):
        if self.fallback:
            return list(data)
        plain = [*range(33, 127), *range(161, 173), *range(174, 256)]
        others = [byte for byte in range(256) if byte not in plain]
        return self.ids(*(chr(byte if byte in plain else 256 + others.index(byte)) for byte in data))

    def follow(self, written, text=None, ids=None, limit=64, ties=()):
        """A model that writes `written`, and once off that path prefers nonsense. `ties` maps places to rivals."""
        ties, nonsense = dict(ties), self.ids("x")[0]
        if text is None:
            text = self.speller.decode([token for token in written if token not in (self.end, self.other)])

        def choice(tokens, at):
            honest = tokens[:at] == written[:at] and at < len(written)
            rivals = {written[at]: 0.0} if honest else {nonsense: 0.0}
            rivals |= ties.get(at, {}) if honest else {}
            rivals = dict(sorted((rivals | {self.bytes(b"z")[0]: 5.0}).items(), key=lambda item: item[1]))
            return Choice(rivals.get(tokens[at], 9.0), 0.5, rivals)

        following, self.asked = Follower(self.speller, text, ids, limit, slack=2).follow(), 0
        try:
            tokens, first = next(following)
            while True:
                self.asked += 1
                tokens, first = following.send([choice(tokens, at) for at in range(first, len(tokens))])
        except StopIteration as stop:
            return stop.value


@pytest.fixture(params=["bytes", "normalised", "pieces"])
def words(request):
    kinds = {"bytes": byte_level, "normalised": lambda: byte_level(normalizers.NFC()), "pieces": sentence_piece}
    return Words(kinds[request.param]())


def test_text_alone_matches_however_the_model_split_it(words):
    for pieces in (["abc", "abc"], ["a", "b", "c", "ab", "c"], ["ab", "c", "a", "b"], []):
        for stop in (words.end, words.other):
            assert words.follow([*words.ids(*pieces), stop]).worst.gap == 0


@pytest.mark.parametrize(
    "data", ["яж\n中".encode(), b"a\xff\xd0b", b"\xe4\xb8", "e\u0301".encode(), b"<end>", "\ufffd".encode() + b"\x80"]
)
def test_broken_characters_and_text_that_encoding_changes(words, data):
    written = [*words.ids("a", "b"), *words.bytes(data), *words.ids("a", "b"), words.end]
    assert words.follow(written).worst.gap == 0


def test_an_output_cut_by_the_limit_needs_no_stop_even_inside_a_character(words):
    written = [*words.ids("a"), *words.bytes("яж".encode()[:3])]
    assert words.follow(written, limit=4).worst.gap == 0
    assert words.follow(written, limit=5).worst.excess > 2


def test_a_near_tie_between_two_spellings_is_tried_both_ways(words):
    a, abc = words.ids("a", "abc")
    written = [*words.ids("c", "a", "b", "c", "c", "c"), words.end]
    followed = words.follow(written, ties={1: {abc: 0.0, a: 0.3}})
    assert followed.worst.gap == 0.3


def test_an_edit_is_placed_and_measured(words):
    followed = words.follow([*words.ids("Par", "i", "s"), words.end], "Parma")
    worst = followed.worst
    assert followed.exhaustive
    assert (worst.cause, worst.offset, worst.before, worst.recorded) == ("token", 3, "Par", "ma")
    assert (worst.preferred, worst.gap) == ("i", 9.0)


def test_an_output_cut_short_diverges_at_its_stop(words):
    worst = words.follow([*words.ids("abc", "Par"), words.end], "abc").worst
    assert (worst.cause, worst.offset, worst.preferred, worst.gap) == ("stop", 3, "Par", 9.0)


def test_text_added_after_the_stop_or_the_limit(words):
    written = [*words.ids("abc"), words.end]
    assert words.follow(written, "abc<end>x").worst.excess > 2
    assert words.follow(written, "abcx").worst.preferred == "<end>"
    assert words.follow(words.ids("a", "c", "a"), "aca", limit=2).worst.cause == "too_long"


def test_text_that_no_encoding_gives_is_no_hiding_place(words):
    followed = words.follow([*words.ids("abc"), words.end], "Pare\u0301<end>\ufffd")
    assert followed.exhaustive
    assert followed.worst.excess > 2


def test_ids_are_a_shortcut_and_nothing_more(words):
    written = [*words.ids("a", "b", "a", "b", "a", "b"), words.end]
    assert words.follow(written, ids=written).worst.gap == 0
    assert words.asked == 1
    for ids in (words.ids("ab", "ab", "ab"), [10**30], [-1], ["a"], [True], [1.0], "ab", {}, [], [words.end] * 3):
        assert words.follow(written, ids=ids).worst.gap == 0
    assert words.follow(written, "Par", ids=written).worst.excess > 2


def test_a_search_that_gives_up_says_so():
    words = Words(byte_level())
    a, b, ab = words.ids("a", "b", "ab")
    following = Follower(words.speller, "ab" * 20 + "c", None, 64).follow()
    rivals = {a: 0.0, b: 0.0, ab: 0.0, words.end: 5.0}
    tokens, first = next(following)
    with pytest.raises(StopIteration) as stop:
        while True:
            tokens, first = following.send([Choice(rivals.get(token, 9.0), 0.5, rivals) for token in tokens[first:]])
    assert stop.value.value.worst.gap == 9.0
    assert not stop.value.value.exhaustive


def test_a_gap_just_over_the_tolerance_is_not_blown_up_by_another_tokenisation(words):
    a, abc = words.ids("a", "abc")
    written = [*words.ids("c", "a", "b", "c", "c", "c"), words.end]
    for ids in (None, written):
        followed = words.follow(written, ids=ids, ties={1: {abc: 0.0, a: 0.6}})
        assert followed.worst.gap == 0.6


def test_stray_bytes_begin_only_a_text_that_has_a_use_for_them(words):
    start, begins = words.ids("a"), words.speller.begins
    assert begins("aя", start + words.bytes(b"\xd1"))
    assert not begins("ab", start + words.bytes(b"\xd1"))
    assert not begins("aя", start + words.bytes(b"\xd1" * 9))


def test_any_bytes_that_a_model_writes_are_followed_from_the_text(words):
    rng, parts = random.Random(0), [b"a", b"\n", b" ", b"\xff", b"\xd0", b"\xe4\xb8", *map(str.encode, "я中😀\ufffd")]
    for _ in range(60):
        written = words.ids("c")
        for _ in range(rng.randrange(1, 6)):
            written += words.bytes(rng.choice(parts)) if rng.random() < 0.85 else words.ids("ab")
        assert words.follow([*written, words.end]).worst.gap == 0, written
