from dataclasses import replace

import pytest
import torch

from benchmarks.tiny_models import FAMILIES
from tests.support.tiny import LONG_ROPE, generate, make_jobs, make_model
from tooluse1.backends.transformers.engine import prefixes, selection, workspace
from tooluse1.core.errors import UnavailableError
from tooluse1.verify.scoring import Question, Scorer


def check(scorer, model):
    """Twice over, so that the second pass finds its tokens stored."""
    prompts = [job.prompt for job in make_jobs() if len(job.prompt) > 1]
    for back in (5, 40):
        for ticket, tokens in enumerate(prompts):
            scorer.add(Question(ticket, tokens, max(1, len(tokens) - back)))
        answered = list(scorer.answers())
        assert sorted(question.ticket for question in answered) == list(range(len(prompts)))
        for question in answered:
            with torch.inference_mode():
                logits = model(torch.tensor([question.tokens])).logits[0, question.first - 1 : -1]
            gaps = logits.max(-1).values - logits[range(len(logits)), question.tokens[question.first :]]
            assert [choice.gap for choice in question.choices] == pytest.approx(gaps.tolist(), abs=1e-3)
            assert [next(iter(choice.rivals)) for choice in question.choices] == logits.argmax(-1).tolist()


@pytest.mark.parametrize("kind", ["plain attention", "soft-capping", "linear attention", "mamba-1"])
def test_gaps_are_those_of_the_stock_model(kind):
    family, changes, _ = FAMILIES[kind]
    model = make_model(family, **changes)
    check(Scorer(model, 1 << 28), model)


@pytest.mark.parametrize(("slots", "step_tokens"), [(20, 7), (130, 64), (200, 1000)])
def test_no_limit_changes_a_gap(monkeypatch, slots, step_tokens):
    sized = selection.size_limits
    monkeypatch.setattr(selection, "size_limits", lambda *a: replace(sized(*a), slots=slots, step_tokens=step_tokens))
    model = make_model()
    check(Scorer(model, 1 << 28), model)


@pytest.mark.parametrize("length", [30, 39, 40, 41])
def test_an_honest_output_has_no_gap_where_the_position_scale_switches(length):
    model = make_model("phi3", rope_parameters={**LONG_ROPE}, original_max_position_embeddings=40)
    prompt = list(range(length))
    output = generate(model, prompt, 20)
    scorer = Scorer(model, 1 << 28)
    scorer.add(Question(0, prompt + output, length))
    (question,) = scorer.answers()
    assert [choice.gap for choice in question.choices] == [0] * 20


def test_out_of_memory_halves_the_step(monkeypatch):
    step = workspace.run_step

    def cramped(model, plan, pool):
        if len(plan.tokens) > 100:
            raise MemoryError
        return step(model, plan, pool)

    monkeypatch.setattr(workspace, "run_step", cramped)
    model = make_model()
    check(Scorer(model, 1 << 28), model)


def test_a_hybrid_reads_a_shared_prefix_once_and_halves_its_step(monkeypatch):
    extend, read = prefixes.extend, []

    def cramped(model, cache, tokens, start, scored):
        if len(tokens) > 16:
            raise MemoryError
        read.extend(tokens)
        return extend(model, cache, tokens, start, scored)

    monkeypatch.setattr(prefixes, "extend", cramped)
    model = make_model("lfm2", **FAMILIES["convolution"][1])
    check(Scorer(model, 1 << 28), model)
    assert 0 < len(read) < 0.7 * 2 * sum(len(job.prompt) for job in make_jobs())


def test_a_prompt_that_cannot_fit_is_an_error_and_no_verdict():
    scorer = Scorer(make_model(), 4096)
    scorer.add(Question(0, [1] * 500, 499))
    with pytest.raises(UnavailableError, match="--memory-gb"):
        list(scorer.answers())
