"""`--engine auto` gives the tokens of `generate` for every family, on whichever engine is exact for it."""

import pytest
import torch
from transformers import AutoModelForCausalLM

from benchmarks import tiny_models
from tests.support.tiny import LONG_ROPE, answer, generate, make_model, save
from tooluse1.backends.transformers import open_local
from tooluse1.backends.transformers.engine.attention import UnsupportedModelError
from tooluse1.backends.transformers.engine.limits import size_limits
from tooluse1.backends.transformers.engine.support import examine
from tooluse1.core.episodes import ChatRequest

SYSTEM = "You may call a tool when one fits, and must ask when something is missing."
USERS = ["Hi", "What is the weather in Oslo?", "What is the time in Tokyo, and in Lima, and in Perth right now?"]

FAMILIES = {
    **{kind: (family, changes, {engine}) for kind, (family, changes, engine) in tiny_models.FAMILIES.items()},
    "qwen2": ("qwen2", {}, {"packed"}),
    "qwen3": ("qwen3", {"head_dim": 16}, {"packed"}),
    "mistral": ("mistral", {"sliding_window": None}, {"packed"}),
    "gemma": ("gemma", {"head_dim": 8}, {"packed"}),
    "phi": ("phi", {}, {"packed"}),
    "phi3": ("phi3", {}, {"packed"}),
    "granite": ("granite", {"attention_multiplier": 0.2}, {"packed"}),
    "window that some prompts outgrow": ("mistral", {"sliding_window": 160}, {"packed"}),
    "window that only the mask knows": ("phimoe", {"sliding_window": 16, "num_local_experts": 2}, {"packed"}),
    "attention that cannot be replaced": ("falcon", {}, {"cached"}),
    "cache of its own kind": ("minimax", {"head_dim": 8, "num_local_experts": 2}, {"padded"}),
    "long rope": ("phi3", {"rope_parameters": {**LONG_ROPE}, "original_max_position_embeddings": 64}, {"padded"}),
    "long rope that prompts straddle": (
        "phi3",
        {"rope_parameters": {**LONG_ROPE}, "original_max_position_embeddings": 136},
        {"packed", "padded"},
    ),
}


@pytest.mark.parametrize(("family", "changes", "engines"), FAMILIES.values(), ids=FAMILIES)
def test_tokens_equal_those_of_generate(tmp_path, family, changes, engines):
    folder = save(tmp_path, make_model(family, **changes))
    backend = open_local(folder, device="cpu")
    chats = [[{"role": "system", "content": SYSTEM}, {"role": "user", "content": user}] for user in USERS]
    replies = answer(backend, [ChatRequest(chat, 16) for chat in chats])

    stock = AutoModelForCausalLM.from_pretrained(folder, attn_implementation="eager")
    prompts = [backend._template.encode(chat) for chat in chats]
    assert [reply.token_ids for reply in replies] == [generate(stock, prompt, 16) for prompt in prompts]
    assert set(backend.environment()["engines"]) == engines
    assert all(engine in backend.settings()["engine"] for engine in engines)


def test_the_trial_catches_token_mixing_that_no_configuration_declares():
    model = make_model()
    examine(model)
    model.model.layers[0].mlp.register_forward_hook(lambda module, inputs, output: output.cumsum(1))
    with pytest.raises(UnsupportedModelError, match="results change"):
        examine(model)


def test_the_trial_catches_a_model_that_scores_every_token():
    model = make_model()
    model.register_forward_pre_hook(lambda _, args, options: (args, options | {"logits_to_keep": 0}), with_kwargs=True)
    with pytest.raises(UnsupportedModelError, match="cannot limit its logits"):
        examine(model)


def test_a_step_ends_before_queries_are_scaled_by_their_index():
    model = make_model("llama4_text", head_dim=8, intermediate_size_mlp=48, num_local_experts=2, floor_scale=64)
    support = examine(model)
    assert size_limits(torch.device("cuda"), 1 << 30, 256, 258, None, 0, support.max_step).step_tokens == 63


def test_the_trial_accepts_bfloat16():
    assert examine(make_model().bfloat16()).slot_bytes == 2 * 2 * 2 * 8 * 2
