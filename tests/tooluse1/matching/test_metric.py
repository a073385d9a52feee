import itertools
import json
import random
import subprocess
import sys
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tooluse1.matching import Call, Score, match_calls, pairing, score_calls, score_corpus
from tooluse1.matching.figures import diff_panel, f1_counts, f1_figures, pair_up

arguments = st.dictionaries(st.sampled_from("abc"), st.integers(0, 2))
sides = st.lists(st.tuples(st.sampled_from("fffg"), arguments), max_size=5)
weights = st.dictionaries(st.sampled_from("abc"), st.sampled_from([0, 0.5, 1, 10]))


@pytest.fixture(scope="module", params=[pairing._SMALL, 0], ids=["small", "scipy"])
def solver(request):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pairing, "_SMALL", request.param)
        yield


def test_every_reference_row_gets_its_optimal_values(shared, solver):
    lines = (shared / "suites/call_metric/reference.jsonl").read_text(encoding="utf-8").splitlines()
    assert len(lines) == 400
    for row in map(json.loads, lines):
        score = score_calls(row["pred"], row["gold"], row["level"], **row["options"])
        assert score.to_json() == pytest.approx(row["optimal"], abs=1e-9), row["id"]


def best_by_brute_force(pred, gold, gain):
    short, long = sorted((pred, gold), key=len)
    return max(
        sum(gain(a, b) for a, b in zip(short, chosen, strict=True) if a[0] == b[0])
        for chosen in itertools.permutations(long, len(short))
    )


@given(sides, sides, weights)
def test_no_pairing_does_better(solver, pred, gold, w):
    def shared_weight(a, b):
        return sum(w.get(name, 1) for name, _ in a[1].items() & b[1].items())

    assert score_calls(pred, gold, "arg", arg_weights={"f": w, "g": w}).tp == best_by_brute_force(
        pred, gold, shared_weight
    )
    assert score_calls(pred, gold, arg_weights={"f": w}).tp == best_by_brute_force(pred, gold, lambda a, b: a == b)


@given(sides, sides, weights, st.sampled_from(["call", "arg"]), st.randoms(use_true_random=False))
def test_order_never_matters(pred, gold, w, level, rng):
    def shuffled(side):
        return [(name, dict(rng.sample(list(args.items()), len(args)))) for name, args in rng.sample(side, len(side))]

    options = {"level": level, "arg_weights": {"f": w}, "tool_weights": {"g": 3}}
    assert score_calls(shuffled(pred), shuffled(gold), **options) == score_calls(pred, gold, **options)


@given(sides, sides)
def test_every_call_is_in_one_pair_or_one_remainder(pred, gold):
    pairs, extra, missing = match_calls(pred, gold)
    assert sorted(map(repr, [p.pred for p in pairs] + extra)) == sorted(repr(Call(*c)) for c in pred)
    assert sorted(map(repr, [p.gold for p in pairs] + missing)) == sorted(repr(Call(*c)) for c in gold)
    assert not {call.name for call in extra} & {call.name for call in missing}


def test_a_thousand_calls_to_one_tool_find_their_partners():
    gold = [("f", {"id": i, "group": i % 7, "flag": True, "text": "right"}) for i in range(1000)]
    pred = [("f", {**args, "text": "wrong"}) for _, args in random.Random(0).sample(gold, 1000)]
    assert score_calls(pred, gold, "arg") == Score(3000, 1000, 1000)


def test_scipy_is_imported_only_when_a_tool_repeats_often():
    code = (
        "import sys; from tooluse1.matching import score_calls as s;"
        "s([('f', {'a': 1})] * 8 + ['g'] * 99, [('f', {'a': 2})] * 9 + ['g'] * 99, 'arg');"
        "print('numpy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "False\n"


def test_a_corpus_is_micro_averaged_and_never_pairs_across_cases():
    assert score_corpus([(["a", "b", "c"], ["a", "b", "c"]), (["x"], []), ([], ["x"])]) == Score(3, 1, 1)
    assert score_corpus([]).f1 == 1


@pytest.mark.parametrize(
    "side",
    [
        [{"id": "1", "type": "function", "function": {"name": "f", "arguments": '{"a": 1}'}}],
        [
            {"role": "user", "name": "ann", "content": "hi"},
            {"role": "assistant", "content": None, "tool_calls": [{"function": {"name": "f", "arguments": {"a": 1}}}]},
            {"role": "tool", "name": "f", "content": "ok"},
            {"role": "assistant", "content": "done", "tool_calls": None},
        ],
        [{"choices": [{"message": {"function_call": {"name": "f", "arguments": '{"a": 1}'}}}]}],
        [{"role": "assistant", "content": [{"type": "text"}, {"type": "tool_use", "name": "f", "input": {"a": 1}}]}],
        [{"type": "function_call", "name": "f", "arguments": '{"a": 1}'}, {"type": "function_call_output"}],
        SimpleNamespace(trajectory=SimpleNamespace(steps=[SimpleNamespace(tool="f", args={"a": 1})])),
    ],
)
def test_shapes_of_one_call(side):
    assert score_calls(side, [("f", {"a": 1})]) == Score(1, 0, 0)


def test_broken_arguments_make_a_wrong_call_not_an_empty_one():
    assert score_calls([{"name": "f", "arguments": '{"a": '}], ["f"]) == Score(0, 1, 1)


@pytest.mark.parametrize("side", ["f", {"tool": "f"}, None, [[]], [3]])
def test_what_is_not_a_sequence_of_calls(side):
    with pytest.raises(TypeError):
        score_calls(side, [])


@pytest.mark.parametrize(
    "options",
    [
        {"level": "token"},
        {"canonicalizer": ["upper"]},
        {"tool_weights": {"f": -1}},
        {"tool_weights": {"f": float("nan")}},
        {"arg_weights": {"f": 2}},
        {"arg_weights": {"f": {"a": "2"}}},
    ],
)
def test_bad_options(options):
    with pytest.raises(ValueError):
        score_calls([], [], **options)


def test_awkward_values():
    deep = []
    for _ in range(5000):
        deep = [deep]
    nan = float("nan")
    pred = [("f", {"nan": nan, "set": {1}, "deep": deep, "kind": {}})]
    gold = [("f", {"nan": nan, "set": {1}, "deep": [deep], "kind": []})]
    assert match_calls(pred, gold).pairs[0].equal == {"set"}
    assert "≠ deep" in diff_panel(pair_up(pred, gold)).text


def test_the_diff_marks_each_argument():
    pred = [("book", {"city": "Москва", "nights": 3, "pets": True, "room": "A"}), ("x\n= y", {"\ud800": 1})]
    gold = [("book", {"city": "Moscow", "nights": 2, "guests": ["Bo"], "room": "A"}), ("pay", {})]
    matching = pair_up(pred, gold, accepts=lambda tool, name, expected, actual: name == "city")
    assert diff_panel(matching).text.splitlines() == [
        "≠ book",
        '    = city: "Москва", taken as "Moscow"',
        "    ≠ nights: 3, expected 2",
        '    - guests: missing, expected ["Bo"]',
        '    = room: "A"',
        "    + pets: true, not expected",
        "- pay: expected, but not called",
        '+ "x\\n= y": called, but not expected',
        '    + "\\ud800": 1',
    ]
    assert f1_counts(matching) == [0, 2, 2, 2, 4, 3]


def test_figures_are_absent_when_nothing_was_counted():
    assert f1_figures([]) == f1_figures([[0] * 6]) == {"call_f1": None, "arg_f1": None}
    assert f1_figures([[1, 0, 0, 3, 0, 0], [0, 1, 1, 0, 1, 1]]) == {"call_f1": 0.5, "arg_f1": 0.75}
