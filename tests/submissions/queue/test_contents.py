"""Vetting against loading: whatever the one accepts, the other runs from just the files that the worker downloads."""

import json
from importlib.util import find_spec

import pytest
import torch
from transformers.models.auto import modeling_auto

from submissions.queue.vetting import vet
from tests.support.families import FAMILIES, edit_json, edit_weights, save_family
from tests.support.hub.models import StandInHub, fake_model_files
from tests.support.stores import settings_in
from tests.support.tiny import TEMPLATE, answer
from tooluse1.backends.architectures import model_types
from tooluse1.backends.transformers import open_local
from tooluse1.core.episodes import ChatRequest
from tooluse1.core.errors import InputError

torch.set_num_threads(1)


@pytest.fixture(scope="module")
def hub():
    with pytest.MonkeyPatch.context() as patch, StandInHub() as running:
        patch.setenv("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1")
        yield running


@pytest.fixture
def vetted(hub, tmp_path):
    def vet_files(files, memory_gb=80, **info):
        hub.repos.clear()
        hub.add("org/model", files, **info)
        settings = settings_in(tmp_path, hub_endpoint=hub.url, worker_memory_gb=memory_gb)
        return vet(settings, "org/model", None, None, allow_private=False)

    return vet_files


@pytest.fixture
def repo(tmp_path):
    return tmp_path / "repo"


@pytest.fixture
def evaluate(vetted, repo, tmp_path):
    """Vets `repo` and runs what was listed. Returns the backend and its reply's tokens."""

    def run():
        files = {path.name: path.read_bytes() for path in repo.iterdir()}
        found = vetted(files)
        (download := tmp_path / found.revision).mkdir()
        for name in found.files:
            (download / name).write_bytes(files[name])
        backend = open_local(str(download), device="cpu", dtype="float32")
        assert backend.settings().get("quantization") == found.quantization
        return backend, answer(backend, [ChatRequest([{"role": "user", "content": "Hi"}], 4)])[0].token_ids

    return run


def with_config(**changes):
    return fake_model_files() | {"config.json": json.dumps({"model_type": "llama"} | changes).encode()}


def test_the_model_types_are_those_of_transformers():
    assert model_types() == {
        "AutoModelForCausalLM": set(modeling_auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES),
        "AutoModelForImageTextToText": set(modeling_auto.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING_NAMES),
    }


@pytest.mark.parametrize("family", FAMILIES)
def test_each_family_is_accepted_and_runs(repo, evaluate, family):
    save_family(repo, family)
    assert evaluate()[1]


def test_code_that_transformers_has_too_a_processors_template_and_adapter_files_are_no_obstacle(repo, evaluate):
    save_family(repo, "phi3")
    expected = evaluate()[1]
    edit_json(repo / "config.json", auto_map={"AutoConfig": "mine.Config", "AutoModelForCausalLM": "mine.Model"})
    edit_json(repo / "tokenizer_config.json", tokenizer_class="Mine", auto_map={"AutoTokenizer": ["mine.Mine", None]})
    (repo / "mine.py").write_text("raise SystemExit", encoding="utf-8")
    (repo / "adapter_config.json").write_text("{}", encoding="utf-8")
    (repo / "chat_template.jinja").unlink()
    (repo / "chat_template.json").write_text(json.dumps({"chat_template": TEMPLATE}), encoding="utf-8")
    assert evaluate()[1] == expected


@pytest.mark.parametrize("family", ["llama", "qwen3_moe", "qwen3_5", "mistral3"])
def test_fp8_weights_run_as_the_values_that_they_hold(repo, evaluate, family):
    def eight_bits(name, weight):
        if name.endswith("proj.weight") and "vis" not in name:
            scale = torch.full((weight.shape[0] // 8, weight.shape[1] // 8), 0.25)
            return {name: (weight * 4).to(torch.float8_e4m3fn), f"{name}_scale_inv": scale}

    save_family(repo, family)
    edit_weights(repo, lambda name, weight: (q := eight_bits(name, weight)) and {name: q[name].float() / 4})
    plain, expected = evaluate()
    edit_weights(repo, eight_bits)
    edit_json(repo / "config.json", quantization_config={"quant_method": "fp8", "weight_block_size": [8, 8]})
    backend, tokens = evaluate()
    assert (backend.settings()["quantization"], tokens) == ("fp8", expected)
    torch.testing.assert_close(backend._checkpoint.model.state_dict(), plain._checkpoint.model.state_dict())


@pytest.mark.parametrize(
    ("family", "scale"), [("mistral3", "_scale_inv"), ("llama", "_scale"), ("qwen3_moe", "_scale")]
)
def test_fp8_with_one_scale_a_tensor_is_never_read_without_it(repo, evaluate, family, scale):
    def eight_bits(name, weight):
        if name.endswith("proj.weight") and "vis" not in name:
            return {name: (weight * 4).to(torch.float8_e4m3fn), name + scale: torch.tensor(0.25)}

    save_family(repo, family)
    edit_weights(repo, lambda name, weight: (q := eight_bits(name, weight)) and {name: q[name].float() / 4})
    expected = evaluate()[0]._checkpoint.model.state_dict()
    edit_weights(repo, eight_bits)
    with pytest.raises(InputError, match="weight_scale"):
        open_local(str(repo), device="cpu")
    method = {"quant_method": "fp8", "activation_scheme": "static", "weight_block_size": None}
    edit_json(repo / "config.json", quantization_config=method)
    torch.testing.assert_close(evaluate()[0]._checkpoint.model.state_dict(), expected)


@pytest.mark.parametrize("dtype", ["float32", "float16"])
def test_mxfp4_experts_are_expanded_to_the_runs_dtype(repo, evaluate, dtype):
    def four_bits(name, weight):
        if name.endswith(("experts.gate_up_proj", "experts.down_proj")):
            shape = weight.shape[0], weight.shape[2], weight.shape[1] // 32
            # Both halves of 0x22 stand for 1.0, and the exponent 124 for an eighth.
            blocks, scales = torch.full((*shape, 16), 0x22), torch.full(shape, 124)
            return {f"{name}_blocks": blocks.to(torch.uint8), f"{name}_scales": scales.to(torch.uint8)}

    save_family(repo, "gpt_oss")
    edit_weights(repo, four_bits)
    edit_json(repo / "config.json", quantization_config={"quant_method": "mxfp4"})
    assert evaluate()[0].settings()["quantization"] == "mxfp4"
    experts = open_local(str(repo), device="cpu", dtype=dtype)._checkpoint.model.model.layers[0].mlp.experts
    assert (experts.down_proj.dtype, experts.down_proj.unique().tolist()) == (getattr(torch, dtype), [0.125])


def test_compressed_tensors_at_four_bits_run_as_the_values_that_they_hold(repo, evaluate):
    def levels(weight):
        return (weight * 8).round().clamp(-8, 7)

    def packed(name, weight):
        if name.endswith("proj.weight"):
            nibbles = (levels(weight).long() + 8).reshape(len(weight), -1, 8) << torch.arange(0, 32, 4)
            parts = (
                nibbles.sum(-1).int(),
                torch.full((len(weight), weight.shape[1] // 16), 1 / 8),
                torch.tensor(weight.shape),
            )
            return dict(zip((f"{name}_packed", f"{name}_scale", f"{name}_shape"), parts, strict=True))

    save_family(repo, "llama")
    edit_weights(repo, lambda name, weight: name.endswith("proj.weight") and {name: levels(weight) / 8})
    expected = evaluate()[0]._checkpoint.model.state_dict()
    edit_weights(repo, packed)
    group = {"targets": ["Linear"], "weights": {"num_bits": 4, "type": "int", "strategy": "group", "group_size": 16}}
    method = {"quant_method": "compressed-tensors", "format": "pack-quantized", "quantization_status": "compressed"}
    edit_json(repo / "config.json", quantization_config=method | {"config_groups": {"a": group}, "ignore": ["lm_head"]})
    backend = evaluate()[0]
    assert backend.settings()["quantization"] == "compressed-tensors-int4"
    torch.testing.assert_close(backend._checkpoint.model.state_dict(), expected)


@pytest.mark.parametrize(
    ("options", "label"),
    [({"load_in_4bit": True, "bnb_4bit_quant_type": "nf4"}, "bnb-nf4"), ({"load_in_8bit": True}, "bnb-int8")],
)
def test_bitsandbytes_runs_where_its_package_is(repo, evaluate, options, label):
    pytest.importorskip("bitsandbytes")
    from transformers import AutoModelForCausalLM, BitsAndBytesConfig

    folder, settings = save_family(repo, "llama"), BitsAndBytesConfig(**options)
    AutoModelForCausalLM.from_pretrained(folder, quantization_config=settings, device_map="cpu").save_pretrained(repo)
    backend, tokens = evaluate()
    assert backend.settings()["quantization"] == label and tokens


@pytest.mark.parametrize(
    ("changes", "code", "words"),
    [
        ({"quantization_config": {"quant_method": "awq", "bits": 4}}, "unsupported_quantization", "awq-4bit"),
        ({"quantization_config": {"quant_method": "gptq", "bits": 8}}, "unsupported_quantization", "gptq-8bit"),
        ({"quantization_config": {"quant_method": "exl3", "bits": [4]}}, "unsupported_quantization", "exl3"),
        ({"quantization": {"group_size": 64, "bits": 4}}, "unsupported_quantization", "4bit"),
        ({"model_type": "novel", "auto_map": {"AutoConfig": "mine.Config"}}, "remote_code", "never run"),
        ({"model_type": "novel"}, "unsupported_model", "novel"),
        ({"model_type": "blip-2"}, "unsupported_model", "blip-2"),
        ({"model_type": "bart", "is_encoder_decoder": True}, "unsupported_model", "encoder-decoder"),
        ({"model_type": ["llama"]}, "unsupported_model", "model_type"),
    ],
)
def test_what_would_not_load_is_refused_alike_by_both(repo, evaluate, changes, code, words):
    save_family(repo, "llama")
    edit_json(repo / "config.json", **changes)
    for attempt in (evaluate, lambda: open_local(str(repo), device="cpu")):
        with pytest.raises(InputError, match=words) as caught:
            attempt()
        assert caught.value.code == code


def test_a_method_whose_package_is_missing_is_refused(vetted, monkeypatch):
    monkeypatch.setattr("tooluse1.backends.quantization.find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"bnb-fp4.*unquantised"):
        vetted(with_config(quantization_config={"quant_method": "bitsandbytes", "load_in_4bit": True}))
    monkeypatch.setattr(
        "tooluse1.backends.architectures.find_spec", lambda name: None if name == "timm" else find_spec(name)
    )
    with pytest.raises(InputError, match="timm"):
        vetted(with_config(model_type="gemma3n"))


def test_a_context_that_no_prompt_fits_is_refused(vetted):
    with pytest.raises(InputError, match="context of 64 tokens"):
        vetted(with_config(text_config={"max_position_embeddings": 64}))


def test_memory_is_left_for_the_cache_and_quantised_weights_count_as_expanded(vetted):
    def counted(total):
        return {"safetensors": {"total": total, "parameters": {"BF16": total}}}

    with pytest.raises(InputError, match="room to run"):
        vetted(with_config(), 15, **counted(7_600_000_000))
    assert vetted(with_config(), 15, **counted(4 * 10**9)).weight_bytes is None
    packed = with_config(quantization_config={"quant_method": "mxfp4"}) | {"model.safetensors": bytes(1000)}
    # The Hub counts either the weights or the bytes that hold them.
    assert [vetted(packed, **counted(total)).weight_bytes for total in (1600, 900)] == [3200, 4000]
