"""The engine on the model's own cache."""

from dataclasses import replace

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.tiny_models import FAMILIES
from tests.support.tiny import END, generate, make_jobs, make_model, run
from tooluse1.backends.transformers.engine import cached, prefixes, states
from tooluse1.backends.transformers.engine.cached import CachedEngine
from tooluse1.backends.transformers.engine.jobs import Job
from tooluse1.backends.transformers.engine.limits import Limits
from tooluse1.backends.transformers.engine.plan import Tiling
from tooluse1.backends.transformers.engine.selection import select_engine

STOPS = (END, *range(12))
ROOMY = Limits(rows=16, step_tokens=256, slots=1 << 16, max_slots=1 << 16, step_cost=4, tiling=Tiling(0, 0))


@pytest.fixture(scope="module")
def model():
    return make_model("lfm2", **FAMILIES["convolution"][1])


@pytest.fixture(scope="module")
def expected(model):
    outputs = [generate(model, job.prompt, job.max_new_tokens, STOPS) for job in make_jobs()]
    assert min(map(len, outputs)) < 12 < max(map(len, outputs))
    return outputs


@settings(max_examples=8)
@given(rows=st.integers(2, 16), step_tokens=st.integers(8, 200), slots=st.integers(100, 8000))
def test_no_limit_changes_an_answer(model, expected, rows, step_tokens, slots):
    limits = replace(ROOMY, rows=rows, step_tokens=step_tokens, slots=slots)
    assert run(CachedEngine(model, STOPS, limits), make_jobs()) == expected


def test_windows_and_growing_keys_give_the_same_answers(monkeypatch):
    monkeypatch.setattr(states, "_GROWTH", 3)
    model = make_model("gemma3_text", **FAMILIES["sliding window"][1])
    outputs = run(CachedEngine(model, STOPS, replace(ROOMY, rows=4)), make_jobs())
    assert outputs == [generate(model, job.prompt, job.max_new_tokens, STOPS) for job in make_jobs()]


def test_a_prefix_is_computed_once_and_a_finished_row_no_more(model):
    prefix = make_jobs()[0].prompt
    jobs = [Job(i, [*prefix, 20 + i, 7], 1 + i) for i in range(8)]
    engine = CachedEngine(model, (), ROOMY)
    run(engine, jobs)
    assert engine.counters["computed_tokens"] == len(prefix) + sum(2 + job.max_new_tokens - 1 for job in jobs)


def test_later_turns_reuse_the_earlier_ones(model):
    engine, prompt = CachedEngine(model, STOPS, ROOMY), []
    for turn in range(4):
        prompt = [*prompt, *range(20 + turn, 60 + turn)]
        assert run(engine, [Job(turn, prompt, 4)]) == [generate(model, prompt, 4, STOPS)]
    assert engine.counters["reused_tokens"] == 40 + 80


def test_rows_that_outgrow_the_budget_take_turns(model, monkeypatch):
    monkeypatch.setattr(cached, "_HEADROOM", 0)
    engine, jobs = CachedEngine(model, (), replace(ROOMY, slots=100)), [Job(i, [20 + i] * 5, 16) for i in range(4)]
    assert run(engine, jobs) == run(CachedEngine(model, (), ROOMY), jobs)
    assert engine.counters["pushed_out"] > 0


def test_the_budget_counts_recurrent_states():
    model = make_model("qwen3_5_text", **FAMILIES["linear attention"][1])
    limits = select_engine(model, 1 << 24).limits
    keys_and_values, recurrent, convolution = 2 * 2 * 16 * 4, 2 * 8 * 8 * 4, 3 * 16 * 4 * 4
    assert limits.state_slots == (recurrent + convolution) // keys_and_values
    assert (1 << 23) < limits.slots * keys_and_values < (1 << 24)


def test_out_of_memory_halves_the_batch_and_goes_on(model, expected, monkeypatch):
    step = states.Batch.step

    def scarce(batch, tokens):
        logits = step(batch, tokens)
        if len(tokens) > 3:
            raise torch.OutOfMemoryError("CUDA out of memory")
        return logits

    monkeypatch.setattr(states.Batch, "step", scarce)
    engine = CachedEngine(model, STOPS, ROOMY)
    assert run(engine, make_jobs()) == expected
    assert engine.limits.rows == 2


def test_a_prompt_that_memory_cannot_hold_fails_alone(model, expected, monkeypatch):
    def scarce(model, cache, tokens, start, scored):
        if start + len(tokens) > 130:
            raise MemoryError
        return states.extend(model, cache, tokens, start, scored)

    monkeypatch.setattr(prefixes, "extend", scarce)
    engine = CachedEngine(model, STOPS, ROOMY)
    assert run(engine, [Job(99, [9] * 200, 4), *make_jobs()]) == [None, *expected]
    assert engine.limits.rows == ROOMY.rows


def test_a_temperature_samples(model):
    outputs = run(CachedEngine(model, (), ROOMY, 5.0), make_jobs())
    assert outputs[0] != outputs[-2]  # the same prompt twice
