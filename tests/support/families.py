"""Tiny random-weight checkpoints of the families that are most used for tool calling, laid out as their makers' are."""

import json

import torch
from safetensors.torch import load_file, save_file
from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForImageTextToText

from tests.support.tiny import SHAPE, save

_EXPERTS = {"num_local_experts": 4, "num_experts_per_tok": 2}
_ROUTED = {"n_routed_experts": 4, "num_experts_per_tok": 2, "moe_intermediate_size": 16, "n_group": 1, "topk_group": 1}
_QWEN_EXPERTS = {"num_experts": 4, "num_experts_per_tok": 2, "moe_intermediate_size": 16}
_LINEAR = {
    "head_dim": 16,
    "layer_types": ["linear_attention", "full_attention"],
    **{f"linear_{part}_head_dim": 8 for part in ("key", "value")},
    **{f"linear_num_{part}_heads": 2 for part in ("key", "value")},
}
_LATENT = {"kv_lora_rank": 8, "q_lora_rank": 8, "qk_rope_head_dim": 4, "qk_nope_head_dim": 4, "v_head_dim": 8}
_MAMBA = {"mamba_n_heads": 4, "mamba_d_state": 8, "mamba_chunk_size": 16}
_TOWER = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
_QWEN_TOWER = {"depth": 1, "hidden_size": 16, "intermediate_size": 16, "num_heads": 2, "out_hidden_size": 32}
_MROPE = {"rope_parameters": {"rope_type": "default", "rope_theta": 1e4, "mrope_section": [4, 2, 2]}}
_GEMMA4 = {"head_dim": 8, "global_head_dim": 8, "vocab_size_per_layer_input": 258, "hidden_size_per_layer_input": 8}

# Each model type's text settings, and those of its vision tower if it has one.
FAMILIES = {
    "llama": ({}, None),
    "llama4": ({"head_dim": 8, "intermediate_size_mlp": 48, **_EXPERTS}, _TOWER | {"image_size": 28}),
    "qwen2": ({}, None),
    "qwen3": ({"head_dim": 16}, None),
    "qwen3_moe": (_QWEN_EXPERTS, None),
    "qwen3_next": (_LINEAR | _QWEN_EXPERTS | {"shared_expert_intermediate_size": 16}, None),
    "qwen3_5": (_LINEAR, _QWEN_TOWER),
    "qwen3_vl": ({"head_dim": 16, **_MROPE}, _QWEN_TOWER | {"deepstack_visual_indexes": [0]}),
    "mistral": ({}, None),
    "mistral3": ({"model_type": "ministral3", "head_dim": 8}, _TOWER | {"model_type": "pixtral", "head_dim": 8}),
    "gemma3": ({"head_dim": 8}, _TOWER),
    "gemma4": (
        _GEMMA4 | {"pad_token_id": 0},
        _TOWER | {"num_key_value_heads": 2, "head_dim": 8, "position_embedding_size": 16},
    ),
    "phi3": ({}, None),
    "gpt_oss": ({"head_dim": 8, "intermediate_size": 32, **_EXPERTS}, None),
    "granitemoehybrid": ({"layer_types": ["mamba", "attention"], "shared_intermediate_size": 48, **_MAMBA}, None),
    "glm4_moe": ({"head_dim": 8, **_ROUTED}, None),
    "deepseek_v3": ({"num_key_value_heads": 4, "first_k_dense_replace": 1, **_LATENT, **_ROUTED}, None),
    "nemotron_h": (
        {"hybrid_override_pattern": "M*", "head_dim": 8, "mamba_num_heads": 4, "mamba_head_dim": 8}
        | {"n_groups": 1, "ssm_state_size": 8, "chunk_size": 16},
        None,
    ),
    "lfm2": ({"layer_types": ["conv", "full_attention"]}, None),
    "smollm3": ({}, None),
}


def save_family(folder, family):
    torch.manual_seed(0)
    text, tower = FAMILIES[family]
    if tower is None:
        model = AutoModelForCausalLM.from_config(AutoConfig.for_model(family, **SHAPE | text))
    else:
        config = AutoConfig.for_model(family, text_config=SHAPE | text, vision_config=dict(tower))
        model = AutoModelForImageTextToText.from_config(config)
    return save(folder, model)


def edit_json(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_bytes()) | changes), encoding="utf-8")


def edit_weights(folder, change):
    """`change(name, tensor)` gives the tensors that replace one, or None to keep it."""
    changed = {}
    for name, tensor in load_file(folder / "model.safetensors").items():
        changed |= change(name, tensor.clone()) or {name: tensor.clone()}
    save_file(changed, folder / "model.safetensors", {"format": "pt"})
