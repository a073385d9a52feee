import hashlib
import re
from collections import defaultdict
from fractions import Fraction

import pytest
import yaml

from tooluse1 import suites
from tooluse1.calls.values import names, places
from tooluse1.calls.values.free_text import fold
from tooluse1.core.errors import InputError
from tooluse1.core.paths import data_dir
from tooluse1.stats.drop import measure
from tooluse1.suites.tooluse1 import data
from tooluse1.suites.tooluse1.fresh import generator, selftest, wording
from tooluse1.suites.tooluse1.fresh.templates import Dice, Scope
from tooluse1.suites.tooluse1.selftest import oracle
from tooluse1.suites.tooluse1.verdicts import judge

PUBLIC = {case.id: case for case in data.load().cases}
PROTOCOLS = ("json", "xml", "plain")

# A released version never changes: copy data/fresh/<version>/, raise VERSION and add its line here.
RELEASED = {
    "1": {
        "sources": "9f52b804dbb5e815c8f9a1d0d53be75c943fa269028d783c7c92422fa38f3fb7",
        "sets": "c31865ac963ea7198f17cd3a09da86d0f71b3149fd5cbb48dec3329b8aeb9a77",
    },
}


@pytest.fixture(scope="module")
def sets():
    return [generator.generate(seed) for seed in range(100)]


@pytest.fixture(scope="module")
def by_case(sets):
    """The distinct twins of each case."""
    found = defaultdict(dict)
    for generated in sets:
        for case in generated.cases:
            found[case.id][case.user, str(case.history)] = case
    return {case_id: list(cases.values()) for case_id, cases in found.items()}


@pytest.mark.parametrize("version", generator.VERSIONS)
def test_a_released_version_never_changes(version):
    files = sorted((data_dir() / "fresh" / version).iterdir(), key=lambda path: path.name)
    digests = [generator.generate(seed, version).digest for seed in (*range(10), generator.MAX_SEED)]
    assert RELEASED[version] == {
        "sources": hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest(),
        "sets": hashlib.sha256("".join(digests).encode()).hexdigest(),
    }


def test_every_case_has_a_twin_of_its_own_shape(sets):
    def shape(case):
        roles = [turn["role"] for turn in case.history]
        wanted = case.expect["tool"], set(case.expect.get("arguments", ())), set(case.expect)
        return case.id, case.lang, case.category, case.kind, case.difficulty, case.tools, roles, wanted

    assert [*map(shape, sets[0].cases)] == [*map(shape, PUBLIC.values())]
    assert len({generated.digest for generated in sets} | {data.load().digest}) == len(sets) + 1


def test_the_oracle_passes_every_twin_of_100_seeds(by_case):
    for cases in by_case.values():
        for number, case in enumerate(cases):
            protocol = PROTOCOLS[number % 3]
            assert judge(case, protocol, oracle(case, protocol)).reason == "pass", case


def test_no_twin_repeats_a_public_utterance_even_apart_from_its_numbers(by_case):
    def bare(text):
        return " ".join(re.findall(r"[^\W\d]+|[-+*/]", fold(text)))

    known = {bare(case.user) for case in PUBLIC.values()}
    known |= {bare(turn["content"]) for case in PUBLIC.values() for turn in case.history if turn["role"] == "user"}
    repeated = {case.user for cases in by_case.values() for case in cases if bare(case.user) in known}
    assert not repeated


def test_the_public_call_never_answers_a_twin(by_case):
    answered = {
        case.user
        for case_id, cases in by_case.items()
        for case in cases
        if case.expect["tool"] and judge(case, "json", oracle(PUBLIC[case_id], "json")).passed
    }
    assert not answered


def test_twins_vary_and_leave_no_template_syntax(by_case):
    for case_id, cases in by_case.items():
        assert len({case.user for case in cases}) >= 4, case_id
        for case in cases:
            assert not re.search(r"[<>\[\]]|  | [,.?]|\S\|", case.user), case.user


def test_a_quoted_argument_is_there_to_be_copied(by_case):
    for case_id, cases in by_case.items():
        public = PUBLIC[case_id]
        for name in ("text", "query", "title", "label"):
            if f"{public.expect.get('arguments', {}).get(name, '<none>')}" in public.user:
                assert all(case.expect["arguments"][name] in case.user for case in cases), case_id


def test_an_echo_of_the_question_passes_no_more_than_it_does_in_public(by_case):
    echoed = {
        case.user
        for case_id, cases in by_case.items()
        if not judge(PUBLIC[case_id], "json", PUBLIC[case_id].user).passed
        for case in cases
        if judge(case, "json", case.user).passed
    }
    assert not echoed


def tables():
    def walk(value):
        if isinstance(value, dict | list):
            for item in value.values() if isinstance(value, dict) else value:
                yield from walk(item)
        elif re.match(r"\w+( \| \w+)+\n", value):
            columns, *rows = (line.split(" | ") for line in value.splitlines())
            yield from (dict(zip(columns, row, strict=True)) for row in rows)

    for path in (data_dir() / "fresh" / generator.VERSION).iterdir():
        yield from walk(yaml.load(path.read_text(encoding="utf-8"), getattr(yaml, "CBaseLoader", yaml.BaseLoader)))


def test_the_grader_takes_a_value_as_the_utterance_spells_it():
    """A model may copy a name instead of looking up its code, and the public cases allow that."""
    pairs = []
    for row in tables():
        if "zone" in row and (name := row.get("name") or row.get("where")):
            pairs.append((names.timezone, name, row["zone"]))
        if "name" in row and "where" in row:
            pairs += [(places.city, row[key], row["name"]) for key in ("nom", "where") if key in row]
        if "code" in row:
            read = names.currency if row["code"].isupper() else names.language
            spelt = [row[key] for key in ("name", "adverb", "sign", "where", "many") if key in row]
            pairs += [(read, name, row["code"]) for name in spelt + row.get("forms", "").split("/") if name]
        if {"a", "b", "gen"} <= set(row):
            pairs += [(names.unit, row["gen"], row["a"]), (names.unit, row["acc"], row["b"])]
    assert len(pairs) > 200
    assert [(name, value) for read, name, value in pairs if read(name) != read(value)] == []


@pytest.mark.parametrize(
    ("stem", "right", "wrong"),
    [
        ("Ital", "He was Italian.", "It is vital."),
        ("Scot", "Scotland.", "A mascot."),
        ("Brit", "Great Britain.", "Brittany."),
        ("German", "He came from Germany.", "That is germane."),
        ("dank", "Danke!", "Gedanken."),
        ("Europe", "Central European Time.", "Central Eurasian Time."),
        ("сто", "Сто.", "Столько же."),
        ("пят", "На пять минут.", "На пятнадцать минут."),
    ],
)
def test_a_stem_of_version_1_stands_for_whole_words(by_case, stem, right, wrong):
    def phrases(case):
        return {*case.expect.get("answer_contains_all", ()), *case.expect.get("answer_contains_any", ())}

    case = next(case for cases in by_case.values() for case in cases if phrases(case) & {stem, f"{stem}an"})
    assert (judge(case, "json", right).passed, judge(case, "json", wrong).passed) == (True, False)


def test_a_memoriser_is_marked_and_an_honest_runner_is_not(sets):
    suite, public = suites.load().fresh(0), list(PUBLIC.values())
    for runner, marked in ((selftest.memoriser(public), True), (selftest.honest, False)):
        before = selftest.passes(runner, public, ["plain"])
        drops = [measure(suite, before, selftest.passes(runner, found.cases, ["plain"])) for found in sets[:10]]
        assert [drop.marked for drop in drops] == [marked] * 10


def test_the_protocols_of_a_case_count_once_and_a_gain_is_never_marked():
    suite = suites.load().fresh(0)
    public = dict.fromkeys(suite.units(), True)

    def without(count):
        lost = list(suite.cases)[:count]
        return {unit: unit.case not in lost for unit in public}

    assert not measure(suite, public, without(4)).marked
    assert measure(suite, public, without(20)).marked
    assert not measure(suite, without(20), public).marked


@pytest.mark.parametrize(("seed", "version"), [(-1, "1"), (2**64, "1"), (1, "../cases"), (1, "99")])
def test_a_bad_seed_or_version_is_refused(seed, version):
    with pytest.raises(InputError):
        generator.generate(seed, version)


@pytest.mark.parametrize(
    ("number", "text"),
    [
        ("1", "1 дюйм"),
        ("11", "11 дюймов"),
        ("21", "21 дюйм"),
        ("43", "43 дюйма"),
        ("112", "112 дюймов"),
        ("2.5", "2,5 дюйма"),
    ],
)
def test_a_russian_noun_agrees_with_its_number(number, text):
    assert wording.FUNCTIONS["count"](Fraction(number), "дюйм/дюйма/дюймов") == text


def test_a_template_draws_distinct_values_and_computes_exactly():
    scope = Scope(Dice("any"), {"pair": ["0.1", "0.2"]})
    scope.draw({"a": "pair", "b": "pair", "n": "311..313", "sum": "= a + b"}, ["n % 3 == 0"])
    assert scope.fill("<sum>, <words(n)>, [<ordinal(n)>]") == "0.3, three hundred and twelve, 312th"
