from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.tiny_models import FAMILIES
from tests.support.tiny import END, generate, make_jobs, make_model, run
from tooluse1.backends.transformers.engine import attention, scheduler, workspace
from tooluse1.backends.transformers.engine.draft import Drafter, prompt_grams
from tooluse1.backends.transformers.engine.jobs import Job
from tooluse1.backends.transformers.engine.limits import Limits, size_limits
from tooluse1.backends.transformers.engine.plan import Plan, Span, Tiling
from tooluse1.backends.transformers.engine.scheduler import PackedEngine
from tooluse1.backends.transformers.padded import PaddedEngine

STOPS = (END, *range(8))
ROOMY = Limits(rows=16, step_tokens=256, slots=4096, max_slots=4096, step_cost=24, tiling=Tiling(64, 2048))


@pytest.fixture(scope="module")
def model():
    return make_model()


@pytest.fixture(scope="module")
def expected(model):
    return [generate(model, job.prompt, job.max_new_tokens, STOPS) for job in make_jobs()]


def test_the_reference_has_rows_that_stop_early_and_rows_that_do_not(expected):
    assert min(map(len, expected)) < 12
    assert max(map(len, expected)) == 24
    assert len({tuple(tokens) for tokens in expected}) > 8


@settings(max_examples=15)
@given(
    rows=st.integers(1, 16),
    step_tokens=st.integers(16, 200),
    slots=st.integers(20, 900),
    waste=st.sampled_from([0, 64, 1 << 20]),
    step_cost=st.sampled_from([0, 24, 2048]),
)
def test_no_limit_changes_an_answer(model, expected, rows, step_tokens, slots, waste, step_cost):
    limits = Limits(rows, step_tokens, slots, 900, step_cost, Tiling(waste, 2048))
    assert run(PackedEngine(model, STOPS, limits), make_jobs()) == expected


@settings(max_examples=12)
@given(window=st.integers(2, 130), step_tokens=st.integers(16, 200), gather=st.sampled_from([0, 128, 1 << 20]))
def test_no_window_or_tiling_changes_an_answer(window, step_tokens, gather):
    family, changes, _ = FAMILIES["sinks"]
    model, jobs = make_model(family, **changes | {"sliding_window": window}), make_jobs(6, max_new_tokens=8)
    limits = replace(ROOMY, step_tokens=step_tokens, tiling=Tiling(512, 2048, gather))
    assert run(PackedEngine(model, STOPS, limits), jobs) == run(PaddedEngine(model, STOPS, 6), jobs)


@pytest.mark.parametrize("device", ["cpu", "cuda"])
@pytest.mark.parametrize("window", [None, 256])
def test_a_shared_prefix_is_gathered_once(device, window):
    """One row with a long prompt of its own must not make the others gather padding."""
    own = [np.arange(1000 * row, 1000 * row + 20 + row % 30) for row in range(1, 189)]
    spans = [Span(np.concatenate([np.arange(500), slots]), [1], 500, 1) for slots in own]
    spans.append(Span(np.arange(200_000, 200_800), [1], 0, 1))
    tiling = size_limits(torch.device(device), 1 << 36, 1 << 16, 1000, None).tiling
    layout = Plan(spans, tiling, torch.device("cpu")).layout(window)
    gathered = sum(tile.slots.numel() for tile in layout.own + layout.shared)
    assert gathered < 2 * (500 + sum(map(len, own)) + 800)


@pytest.mark.parametrize(("prefix", "in_place"), [([4, 5, 6, 7], True), ([4, 9, 6, 7], False), ([7, 6, 5, 4], False)])
def test_a_prefix_is_read_in_place_only_where_its_slots_are_neighbours(prefix, in_place):
    spans = [Span(np.array([*prefix, own]), [1], 4, 1) for own in (20, 21)]
    (tile,) = Plan(spans, Tiling(0, 64, 0), torch.device("cpu")).layout().shared
    assert tile.run == (slice(4, 8) if in_place else None)


def test_each_distinct_prefix_is_computed_once(model):
    jobs = [replace(job, max_new_tokens=1) for job in make_jobs()]
    engine = PackedEngine(model, STOPS, ROOMY)
    run(engine, jobs)
    prefixes = {tuple(job.prompt[:n]) for job in jobs for n in range(1, len(job.prompt))}
    assert engine.counters["computed_tokens"] == len(prefixes) + len(jobs)


def test_the_next_turn_reuses_the_finished_prompt(model):
    first = make_jobs()[0]
    second = Job(1, [*first.prompt, 9, 10, 11], 8)
    engine = PackedEngine(model, STOPS, ROOMY)
    run(engine, [first])
    assert run(engine, [second]) == [generate(model, second.prompt, 8, STOPS)]
    assert engine.counters["reused_tokens"] == len(first.prompt) - 1


def test_drafts_save_steps_and_wrong_ones_do_no_harm(model, expected):
    steps = {}
    for draft_tokens in (0, 24):
        engine = PackedEngine(model, STOPS, replace(ROOMY, draft_tokens=draft_tokens))
        assert run(engine, make_jobs()) == expected
        before = engine.counters["steps"]
        assert run(engine, make_jobs()) == expected
        steps[draft_tokens] = engine.counters["steps"] - before
    assert 0 < engine.counters["accepted_tokens"] < engine.counters["drafted_tokens"]
    assert steps[24] < steps[0]


def test_a_draft_is_trusted_after_a_streak_of_right_guesses_and_not_after_a_miss():
    drafter, tokens, streaks = Drafter(), [1] * 20, [0]
    grams = prompt_grams(tokens)
    for _ in range(100):
        tokens.append(1)
        streaks.append(drafter.observe(grams, tokens, streaks[-1]))
    assert streaks == list(range(101))
    assert drafter.draft(grams, tokens, 8, 0.6, streak=100) == [1] * 8
    assert drafter.draft(grams, tokens, 8, 0.6, streak=0) == []
    assert drafter.observe(grams, [*tokens, 2], 100) == 0


def test_rows_that_outgrow_the_pool_take_turns(model, expected, monkeypatch):
    monkeypatch.setattr(scheduler, "_HEADROOM", 0)
    engine = PackedEngine(model, STOPS, replace(ROOMY, slots=160, max_slots=160))
    assert run(engine, make_jobs()) == expected
    assert engine.counters["pushed_out"] > 0


def test_out_of_memory_halves_the_batch_and_goes_on(model, expected, monkeypatch):
    def scarce(model, plan, pool):
        logits = attention.run_step(model, plan, pool)
        if len(plan.scored) > 3:
            raise torch.OutOfMemoryError("CUDA out of memory")
        return logits

    monkeypatch.setattr(workspace, "run_step", scarce)
    engine = PackedEngine(model, STOPS, ROOMY)
    assert run(engine, make_jobs()) == expected
    assert engine.counters["out_of_memory"] > 0
    assert engine.limits.rows < ROOMY.rows


def test_with_no_memory_at_all_every_job_ends_without_an_answer(model, monkeypatch):
    def none_left(*_):
        raise RuntimeError("DefaultCPUAllocator: can't allocate memory")

    monkeypatch.setattr(workspace, "run_step", none_left)
    assert run(PackedEngine(model, STOPS, ROOMY), make_jobs()) == [None] * 12


def test_a_prompt_over_the_budget_fails_alone(model, expected):
    jobs = [*make_jobs(), Job(99, [9] * 500, 4)]
    assert run(PackedEngine(model, STOPS, replace(ROOMY, slots=300, max_slots=300)), jobs) == [*expected, None]


def scarce_pool(monkeypatch, slots):
    def step(model, plan, pool):
        if pool.capacity > slots:
            raise torch.OutOfMemoryError("CUDA out of memory")
        return attention.run_step(model, plan, pool)

    monkeypatch.setattr(workspace, "run_step", step)


def test_a_prompt_that_memory_cannot_hold_leaves_the_batch_its_size(model, expected, monkeypatch):
    scarce_pool(monkeypatch, 400)
    engine = PackedEngine(model, STOPS, replace(ROOMY, slots=400))
    assert run(engine, [Job(99, [9] * 500, 4), *make_jobs()]) == [None, *expected]
    assert (engine.limits.rows, engine.limits.step_tokens) == (ROOMY.rows, ROOMY.step_tokens)


@pytest.mark.parametrize("start", [replace(ROOMY, slots=20), replace(ROOMY, rows=1, step_tokens=1)])
def test_a_prompt_that_only_just_fits_in_memory_is_answered(model, expected, monkeypatch, start):
    job = make_jobs()[0]
    scarce_pool(monkeypatch, len(job.prompt) + job.max_new_tokens)
    assert run(PackedEngine(model, STOPS, start), [job]) == expected[:1]


def test_the_copy_of_the_weights_gives_way_to_a_long_prompt(model):
    limits = size_limits(torch.device("cpu"), 1 << 20, 2048, 258, None, 1 << 30)
    fits, too_long = Job(0, [9] * 380, 4), Job(1, [9] * 381, 4)
    engine = PackedEngine(model, STOPS, limits)
    assert limits.max_slots == 192
    assert run(engine, [too_long]) == [None]
    assert engine.limits.copy_bytes > 0
    assert run(engine, [fits]) == [generate(model, fits.prompt, 4, STOPS)]
    assert engine.limits.copy_bytes == 0


@pytest.mark.parametrize("fused", [True, False])
def test_the_kernels_for_other_devices_give_the_same_answers(model, expected, monkeypatch, fused):
    if not fused:
        monkeypatch.setattr(attention, "_fused", attention._unfused)
    monkeypatch.setattr(attention.sparse, "suits", lambda queries: False)
    assert run(PackedEngine(model, STOPS, ROOMY), make_jobs()) == expected


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
def test_cuda_gives_the_same_answers(expected):
    limits = size_limits(torch.device("cuda"), 1 << 28, 256, 258, None)
    assert run(PackedEngine(make_model().cuda(), STOPS, limits), make_jobs()) == expected


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_the_pool_stays_under_the_budget(device):
    limits = size_limits(torch.device(device), 1 << 30, 400_000, 50_000, None)
    assert limits.max_slots * 400_000 + limits.step_tokens * 50_000 * 8 <= 1 << 30
    assert limits.slots <= limits.max_slots


@pytest.mark.parametrize("batch_size", [1, 5])
def test_padded_batches_give_the_same_answers(model, expected, batch_size):
    assert run(PaddedEngine(model, STOPS, batch_size), make_jobs()) == expected


def test_padded_batches_halve_when_out_of_memory(expected, monkeypatch):
    model = make_model()
    stock = model.generate

    def scarce(input_ids, **options):
        if len(input_ids) > 2:
            raise torch.OutOfMemoryError("CUDA out of memory")
        return stock(input_ids=input_ids, **options)

    monkeypatch.setattr(model, "generate", scarce)
    engine = PaddedEngine(model, STOPS, 8)
    assert run(engine, make_jobs()) == expected
    assert engine.batch_size == 2


def test_a_temperature_samples(model, expected):
    for engine in (PackedEngine(model, STOPS, ROOMY, 5.0), PaddedEngine(model, STOPS, 8, 5.0)):
        outputs = run(engine, make_jobs())
        assert outputs != expected
        assert outputs[0] != outputs[-2]  # the same prompt twice
