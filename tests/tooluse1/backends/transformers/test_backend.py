import json
import subprocess
import sys

import peft
import pytest
import torch
from safetensors.torch import load_file, save_file

from tests.support.tiny import END, OTHER_END, TEMPLATE, answer, generate, make_model, make_tokenizer, save
from tooluse1.backends.templates import ChatTemplate
from tooluse1.backends.transformers import open_local
from tooluse1.core.backend import Decoding
from tooluse1.core.episodes import ChatRequest
from tooluse1.core.errors import InputError

CHAT = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Hello there"}]
PROMPT = make_tokenizer().encode("system: Be brief.<end>user: Hello there<end>assistant:")
ENGINES = pytest.mark.parametrize("engine", ["auto", "padded"])


def reply(folder, max_new_tokens=40, **options):
    return answer(open_local(str(folder), device="cpu", **options), [ChatRequest(CHAT, max_new_tokens)])[0]


def edit(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text(encoding="utf-8")) | changes), encoding="utf-8")


def refusal(model, **options):
    with pytest.raises(InputError) as caught:
        open_local(str(model), **options)
    return caught.value


@ENGINES
def test_greedy_whatever_the_generation_config_says(tmp_path, engine):
    save(tmp_path)
    expected = generate(make_model(), PROMPT, 40)
    edit(
        tmp_path / "generation_config.json",
        do_sample=True,
        temperature=3.0,
        repetition_penalty=5.0,
        num_beams=3,
        suppress_tokens=expected[:2],
    )
    assert reply(tmp_path, engine=engine).token_ids == expected


@ENGINES
@pytest.mark.parametrize("declared_in", ["config.json", "generation_config.json"])
def test_any_declared_end_token_stops(tmp_path, engine, declared_in):
    save(tmp_path)
    endless = generate(make_model(), PROMPT, 40)
    edit(tmp_path / declared_in, eos_token_id=[OTHER_END, endless[3]])
    stopped = reply(tmp_path, engine=engine)
    assert (stopped.token_ids, stopped.finish_reason) == (endless[:4], "stop")
    assert stopped.text == make_tokenizer().decode(endless[:3])
    assert END in open_local(str(tmp_path)).settings()["stop_token_ids"]


@ENGINES
def test_the_context_bounds_the_output_and_the_prompt(tmp_path, engine):
    cut = reply(save(tmp_path / "a", make_model(max_position_embeddings=len(PROMPT) + 3)), engine=engine)
    assert (len(cut.token_ids), cut.finish_reason) == (3, "length")
    none = reply(save(tmp_path / "b", make_model(max_position_embeddings=len(PROMPT))), engine=engine)
    assert (none.text, none.finish_reason) == (None, "context")


def test_a_missing_weight_is_refused(tmp_path):
    save(tmp_path)
    weights = load_file(tmp_path / "model.safetensors")
    kept = {key: value.clone() for key, value in weights.items() if "1.mlp.up_proj" not in key}
    save_file(kept, tmp_path / "model.safetensors", {"format": "pt"})
    error = refusal(tmp_path)
    assert error.code == "weights_mismatch"
    assert "model.layers.1.mlp.up_proj.weight" in error.message


@pytest.mark.parametrize(
    ("changes", "code", "words"),
    [
        ({"intermediate_size": 64}, "weights_mismatch", "wrong shape"),
        ({"num_hidden_layers": 3}, "weights_mismatch", "missing"),
        ({"num_hidden_layers": 1}, "weights_mismatch", "no place"),
        ({"model_type": "novel", "auto_map": {"AutoConfig": "novel.Config"}}, "remote_code", "never run"),
        ({"model_type": "novel"}, "unsupported_model", "novel"),
        ({"model_type": "vit"}, "unsupported_model", "not a causal"),
    ],
)
def test_a_configuration_that_does_not_fit_is_refused(tmp_path, changes, code, words):
    save(tmp_path)
    edit(tmp_path / "config.json", **changes)
    error = refusal(tmp_path)
    assert error.code == code
    assert words in error.message


def test_other_bad_input_names_its_cause(tmp_path):
    assert refusal(tmp_path).code == "unsupported_model"
    assert refusal(tmp_path / "absent").code == "model_not_found"
    assert refusal(save(tmp_path / "base", template=None)).code == "no_chat_template"
    folder = save(tmp_path / "chat")
    assert refusal(folder, device="cuda:99").code == "unknown_device"
    assert refusal(folder, dtype="int3").code == "unknown_dtype"
    assert refusal(folder, revision="main").code == "invalid_option"
    assert refusal(folder, memory_gb=1e-6).code == "out_of_memory"
    (tmp_path / "chat" / "model.safetensors").write_bytes(b"cut off")
    assert "could not be loaded" in refusal(folder).message


@pytest.fixture
def adapter(tmp_path):
    model = make_model()
    model.name_or_path = save(tmp_path / "base", model)
    adapted = peft.get_peft_model(model, peft.LoraConfig(target_modules=["v_proj"], init_lora_weights=False))
    adapted.save_pretrained(tmp_path / "tuned")
    return adapted.get_base_model().eval()


@ENGINES
def test_an_adapter_answers_as_the_adapted_model(tmp_path, adapter, engine):
    expected = generate(adapter, PROMPT, 40)
    assert expected != generate(make_model(), PROMPT, 40)
    backend = open_local(str(tmp_path / "tuned"), device="cpu", engine=engine)
    assert answer(backend, [ChatRequest(CHAT, 40)])[0].token_ids == expected
    assert (backend.identity()["id"], backend.identity()["base"]["id"]) == ("local/tuned", "local/base")


@pytest.mark.parametrize("changes", [{"target_modules": ["v_proj", "q_proj"]}, {"r": 2}, {"layers_to_transform": [0]}])
def test_an_adapter_that_does_not_fit_is_refused(tmp_path, adapter, changes):
    edit(tmp_path / "tuned" / "adapter_config.json", **changes)
    assert refusal(tmp_path / "tuned").code == "weights_mismatch"


def test_two_folders_of_one_name_are_told_apart(tmp_path):
    other = make_model()
    torch.nn.init.zeros_(other.lm_head.weight)
    first, second = (
        open_local(save(tmp_path / name / "final", m)).identity() for name, m in (("a", None), ("b", other))
    )
    assert first["id"] == second["id"] == "local/final"
    assert first != second


def rendered(template, messages=CHAT, thinking=False):
    tokenizer = make_tokenizer(template)
    return tokenizer.decode(ChatTemplate(tokenizer, thinking).encode(messages))


REFUSES_SYSTEM = (
    "{% for m in messages %}{% if (m.role == 'user') != (loop.index0 % 2 == 0) or m.role == 'system' %}"
    "{{ raise_exception('roles must alternate') }}{% endif %}{% endfor %}" + TEMPLATE
)
DROPS_SYSTEM = TEMPLATE.replace("in messages", "in messages if m.role != 'system'")


@pytest.mark.parametrize("template", [REFUSES_SYSTEM, DROPS_SYSTEM])
def test_without_a_system_role_the_prompt_is_folded_and_the_file_says_so(tmp_path, template):
    assert rendered(template) == "user: Be brief.\n\nHello there<end>assistant:"
    assert open_local(save(tmp_path, template=template)).settings()["system_prompt"].startswith("folded")


def test_a_strict_template_gets_alternating_turns():
    turns = [("system", "a"), ("user", "b"), ("system", "c"), ("user", "d"), ("user", "e")]
    messages = [{"role": role, "content": content} for role, content in turns]
    assert rendered(REFUSES_SYSTEM, messages) == "user: a\n\nb<end>assistant: c<end>user: d\n\ne<end>assistant:"


def test_the_date_is_fixed_and_thinking_is_off():
    template = "{{ strftime_now('%d %b %Y') }} {{ enable_thinking }} {{ thinking }} " + TEMPLATE
    assert rendered(template).startswith("01 Jan 2026 False False ")
    assert rendered(template, thinking=True).startswith("01 Jan 2026 True True ")


def test_sampling_is_recorded(tmp_path):
    assert open_local(save(tmp_path), decoding=Decoding(temperature=0.7)).settings()["do_sample"] is True


def test_a_folder_runs_from_the_command_line_and_leaves_no_path_in_the_file(tmp_path):
    folder, output = save(tmp_path / "tiny"), tmp_path / "out.json"
    command = ["run", "--model", folder, "--output", str(output), "--limit", "2", "--max-new-tokens", "4"]
    subprocess.run([sys.executable, "-m", "tooluse1", *command], check=True, capture_output=True)
    text = output.read_text(encoding="utf-8")
    results = json.loads(text)
    assert (results["model"]["id"], results["settings"]["engine"]) == ("local/tiny", "packed")
    assert len(results["records"]) == 6
    assert tmp_path.name not in text
