"""A few gold calls against a model that calls one tool over and over."""

import random

import pytest

from tooluse1.matching import pairing, score_calls


@pytest.mark.parametrize("seed", range(60))
def test_the_score_is_the_solvers(seed, monkeypatch):
    chance = random.Random(seed)
    few, many = (
        [("f", {name: chance.randrange(4) for name in "abcd"}) for _ in range(size)]
        for size in (chance.randint(2, 6), chance.randint(11, 40))
    )
    options = {"level": "arg", "arg_weights": {"f": {name: chance.randrange(5) for name in "abcd"}}}
    scores = score_calls(many, few, **options), score_calls(few, many, **options)
    monkeypatch.setattr(pairing, "_SMALL", 0)
    assert scores == (score_calls(many, few, **options), score_calls(few, many, **options))


def test_a_loop_needs_no_solver(monkeypatch):
    monkeypatch.delattr(pairing, "_solve")
    loop = [("f", {"a": 0, "b": 0})] * 40 + [("f", {"a": 3, "b": 0})]
    assert score_calls(loop, [("f", {"a": n, "b": 1}) for n in range(5)], level="arg").tp == 2
