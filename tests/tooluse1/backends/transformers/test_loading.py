"""Checkpoints as fine-tuning leaves them, the choice of device and dtype, and runs begun by an earlier release."""

import json

import pytest
import torch

import tooluse1
from tests.support.families import edit_json
from tests.support.tiny import END, answer, make_model, make_tokenizer, save
from tooluse1.backends.transformers import device, loading, open_local
from tooluse1.core.episodes import ChatRequest
from tooluse1.core.errors import InputError
from tooluse1.results.grading import grade_results
from tooluse1.results.reading import read_file
from tooluse1.verify.replay import load_named

HELLO = [ChatRequest([{"role": "user", "content": "Hi"}], 6)]


def run(folder, output, **settings):
    chosen = {"subset": "calculator", "protocol": "json", "limit": 1, "max_new_tokens": 4} | settings
    tooluse1.evaluate(folder, device="cpu", output=output, progress=False, **chosen)
    return json.loads(output.read_bytes())


def test_only_a_token_in_use_needs_an_embedding(tmp_path):
    save(tmp_path)
    tokenizer = make_tokenizer()
    tokenizer.add_tokens(["<spare>"])
    tokenizer.save_pretrained(tmp_path)
    backend = open_local(str(tmp_path), device="cpu")
    assert answer(backend, HELLO)[0].token_ids
    with pytest.raises(InputError, match=r"259 tokens but its embeddings only 258.*<spare>"):
        answer(backend, [ChatRequest([{"role": "user", "content": "<spare>"}], 1)])
    edit_json(tmp_path / "tokenizer_config.json", eos_token="<spare>")
    with pytest.raises(InputError, match="259 tokens"):
        open_local(str(tmp_path), device="cpu")


def test_an_adapter_beside_merged_weights_is_not_applied_a_second_time(tmp_path):
    peft = pytest.importorskip("peft")
    base = save(tmp_path / "base")
    adapted = peft.get_peft_model(make_model(), peft.LoraConfig(target_modules=["v_proj"], init_lora_weights=False))
    adapted.save_pretrained(tmp_path / "merged")
    edit_json(tmp_path / "merged" / "adapter_config.json", base_model_name_or_path=base)
    merged, notices = adapted.merge_and_unload(), []
    backend = open_local(save(tmp_path / "merged", merged), device="cpu", notify=notices.append)
    torch.testing.assert_close(backend._checkpoint.model.state_dict(), merged.state_dict())
    assert "base" not in backend.identity() and any("The whole weights are run" in notice for notice in notices)


def test_the_tokenizer_is_checked_before_the_weights_load(tmp_path):
    def refuse(tokenizer):
        raise InputError("refused", tokenizer.eos_token)

    save(tmp_path)
    (tmp_path / "model.safetensors").write_bytes(b"")
    with pytest.raises(InputError, match="<end>"):
        loading.open_checkpoint(str(tmp_path), None, "cpu", "auto", print, refuse)


def test_a_gpu_that_torch_counts_but_cannot_use(monkeypatch):
    def too_old(*_, **__):
        raise RuntimeError("The NVIDIA driver on your system is too old (found version 11040). Please update it.")

    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
    monkeypatch.setattr(torch, "ones", too_old)
    notices = []
    assert device.choose_device("auto", notices.append).type == "cpu"
    assert "too old" in notices[0]
    with pytest.raises(InputError, match=r"too old.*--device cpu"):
        device.choose_device("cuda")


@pytest.mark.parametrize(
    ("instructions", "stored", "chosen"),
    [
        ("avx512_bf16", torch.bfloat16, "bfloat16"),
        ("amx_bf16", torch.bfloat16, "bfloat16"),
        ("avx2", torch.bfloat16, "float32"),
        ("avx512_bf16", torch.float32, "float32"),
        ("avx512_bf16", torch.float16, "float32"),
    ],
)
def test_auto_keeps_bfloat16_where_the_processor_has_it(tmp_path, monkeypatch, instructions, stored, chosen):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {instructions: True}, raising=False)
    backend = open_local(save(tmp_path, make_model().to(stored)), device="cpu", engine="padded")
    assert backend.settings()["dtype"] == chosen


def test_a_run_resumes_in_its_own_dtype_and_is_replayed_in_float32(tmp_path, monkeypatch):
    folder = save(tmp_path / "model", make_model().to(torch.bfloat16))
    monkeypatch.setattr(device, "multiplies_bfloat16", lambda: False)
    run(folder, tmp_path / "old.json")
    monkeypatch.setattr(device, "multiplies_bfloat16", lambda: True)
    assert run(folder, tmp_path / "old.json", limit=2, resume=True)["settings"]["dtype"] == "float32"
    assert run(folder, tmp_path / "new.json")["settings"]["dtype"] == "bfloat16"
    graded = grade_results(read_file(tmp_path / "new.json").results)
    assert load_named(graded, model=folder, device="cpu").model.dtype == torch.float32


def test_replies_that_ran_past_an_undeclared_end_of_turn_are_made_again_on_resume(tmp_path, monkeypatch):
    folder, output = save(tmp_path / "model"), tmp_path / "run.json"
    file = run(folder, output, limit=2)
    first, second = (record["token_ids"][0] for record in file["records"])
    closing = next(token for token in first[:-1] if token not in second)
    file["records"][1]["outputs"] = ["kept"]
    output.write_text(json.dumps(file), encoding="utf-8")
    monkeypatch.setattr(loading, "turn_end", lambda *_: closing)
    file = run(folder, output, limit=2, resume=True)
    assert file["settings"]["stop_token_ids"] == [closing, END]
    assert file["records"][0]["token_ids"] == [first[: first.index(closing) + 1]]
    assert file["records"][1]["outputs"] == ["kept"]
