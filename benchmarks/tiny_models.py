"""Tiny random-weight models of each kind of architecture, for the tests and `benchmarks.gpu`."""

import copy
import random
from typing import Any

import torch
from transformers import AutoConfig, AutoModelForCausalLM, PreTrainedModel

from tooluse1.backends.transformers.engine.jobs import Job

END = 256
SHAPE = {
    "vocab_size": 258,
    "hidden_size": 32,
    "intermediate_size": 48,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "max_position_embeddings": 4096,
    "bos_token_id": None,
    "pad_token_id": None,
    "eos_token_id": END,
    "tie_word_embeddings": False,
    # Wide enough that attention matters: at the default, an answer barely depends on its prompt.
    "initializer_range": 0.25,
}
_EXPERTS = {"num_local_experts": 4, "num_experts_per_tok": 2}
_WINDOW = {"head_dim": 8, "sliding_window": 30, "layer_types": ["sliding_attention", "full_attention"]}
_MAMBA = {"mamba_n_heads": 4, "mamba_d_head": 16, "mamba_d_state": 8, "mamba_chunk_size": 16}
_DELTA = {
    **{"head_dim": 16, "layer_types": ["linear_attention", "full_attention"]},
    **{"linear_key_head_dim": 8, "linear_value_head_dim": 8, "linear_num_key_heads": 2, "linear_num_value_heads": 2},
}
_GEMMA_4 = {
    **_WINDOW,
    **{"num_hidden_layers": 4, "layer_types": ["sliding_attention", "full_attention"] * 2, "num_kv_shared_layers": 2},
    **{"global_head_dim": 16, "vocab_size_per_layer_input": 258, "hidden_size_per_layer_input": 8},
}
_LATENT = {
    **{"num_key_value_heads": 4, "kv_lora_rank": 8, "q_lora_rank": 8, "first_k_dense_replace": 2},
    **{"qk_rope_head_dim": 8, "qk_nope_head_dim": 8, "v_head_dim": 8},
}
_NEMOTRON = {
    **{"num_hidden_layers": 3, "layers_block_type": ["mamba", "attention", "mlp"], "head_dim": 8},
    **{"mamba_num_heads": 4, "mamba_head_dim": 16, "ssm_state_size": 8, "n_groups": 1, "chunk_size": 16},
}

FAMILIES: dict[str, tuple[str, dict[str, Any], str]] = {
    "plain attention": ("llama", {}, "packed"),
    "experts": ("mixtral", _EXPERTS, "packed"),
    "sliding window": ("gemma3_text", _WINDOW, "packed"),
    "shared keys": ("gemma4_text", _GEMMA_4, "packed"),
    "soft-capping": ("gemma2", {**_WINDOW, "attn_logit_softcapping": 1.0, "attn_implementation": "eager"}, "packed"),
    "sinks": ("gpt_oss", _WINDOW | _EXPERTS, "packed"),
    "latent attention": ("deepseek_v3", _LATENT, "packed"),
    "convolution": ("lfm2", {"layer_types": ["conv", "full_attention"]}, "cached"),
    "linear attention": ("qwen3_5_text", _DELTA, "cached"),
    "mamba-2": ("nemotron_h", _NEMOTRON, "cached"),
    "mamba-2 beside attention": ("falcon_h1", {**_MAMBA, "mamba_d_ssm": 64, "head_dim": 8}, "cached"),
    "mamba-1": ("jamba", {"attn_layer_period": 2, "attn_layer_offset": 1, "num_experts": 1}, "cached"),
}
"""For each kind: a model type, its changes to `SHAPE`, and the engine that serves it."""


def make_model(family: str = "llama", **changes: Any) -> PreTrainedModel:
    torch.manual_seed(0)
    return AutoModelForCausalLM.from_config(AutoConfig.for_model(family, **copy.deepcopy(SHAPE | changes))).eval()


def make_jobs(count: int = 12, seed: int = 0, max_new_tokens: int = 24) -> list[Job]:
    """Prompts with nested common prefixes, an exact repeat, and one that is the start of another."""
    rng = random.Random(seed)

    def tokens(length: int) -> list[int]:
        return [rng.randrange(256) for _ in range(length)]

    system = tokens(70)
    prefixes = [system, system + tokens(30), system[:20] + tokens(40), []]
    prompts = [rng.choice(prefixes) + tokens(rng.randint(1, 20)) for _ in range(count - 2)]
    prompts += [prompts[0], system[:33]]
    return [Job(i, prompt, max_new_tokens) for i, prompt in enumerate(prompts)]
