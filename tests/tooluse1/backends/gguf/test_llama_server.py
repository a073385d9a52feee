"""GGUF files and `--tokenizer` against a real `llama-server`, with a tiny model."""

import shutil
import subprocess
import sys

import psutil
import pytest
import torch

import tooluse1
from benchmarks.tiny_models import make_model
from tests.support import gguf_file, tiny
from tooluse1.backends.gguf.server import serve
from tooluse1.core.errors import InputError, UnavailableError

needs_server = pytest.mark.skipif(shutil.which("llama-server") is None, reason="llama-server is not on PATH")
TEMPLATE = tiny.TOOLS_TEMPLATE.replace("or ()", "or []")  # llama.cpp has no empty tuple.
SMALL = {"limit": 3, "max_new_tokens": 6, "progress": False}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A checkpoint and its GGUF files. It writes only letters and a special token, so its outputs are valid text."""
    folder, model = tmp_path_factory.mktemp("tiny"), make_model()
    tokenizer = tiny.make_tokenizer(TEMPLATE)
    written = [*tokenizer.encode("abc"), tiny.OTHER_END]
    with torch.no_grad():
        model.lm_head.weight[[token for token in range(len(tokenizer)) if token not in written]] = 0
        model.lm_head.weight[written[0]] = -model.lm_head.weight[written[-1]]
    tiny.save(folder, model, TEMPLATE)
    gguf_file.write(folder / "f32.gguf", model, tokenizer)
    gguf_file.write(folder / "q8.gguf", model, tokenizer, quantised=True)
    gguf_file.write(folder / "no-tools.gguf", model, tiny.make_tokenizer())
    return folder


@pytest.fixture(autouse=True)
def _exact_and_light(monkeypatch):
    for name, value in {"CACHE_TYPE_K": "f32", "CACHE_TYPE_V": "f32", "FLASH_ATTN": "off", "THREADS": "1"}.items():
        monkeypatch.setenv(f"LLAMA_ARG_{name}", value)


def servers(parent=None):
    return [child for child in psutil.Process(parent).children(recursive=True) if "llama-server" in child.name()]


def outputs(run):
    return [case.outputs for case in run.cases]


@needs_server
def test_a_file_runs_under_a_server_that_is_gone_afterwards(folder, cli):
    finished = cli("run", "--model", folder / "q8.gguf", "--limit", 1, "--max-new-tokens", 4, "--json")
    assert (finished.status, servers()) == (0, [])
    run = tooluse1.load_results(finished.json["output"])
    settings = run.graded.results.settings
    assert (run.model, settings.backend, settings.quantization) == ("local/q8.gguf", "gguf", "Q8_0")
    assert str(folder) not in run.path.read_text(encoding="utf-8")


@needs_server
@pytest.mark.parametrize("mode", [{"protocol": "json"}, {"native_tools": True}])
def test_with_a_tokenizer_the_server_writes_what_the_local_model_does(folder, mode):
    local = tooluse1.evaluate(folder, dtype="float32", **mode, **SMALL)
    with serve(folder / "f32.gguf", "m", 1, 4096) as server, pytest.MonkeyPatch.context() as patch:
        patch.setenv("OPENAI_API_KEY", server.key)
        served = tooluse1.evaluate("m", base_url=server.url, tokenizer=folder, **mode, **SMALL)
    assert outputs(served) == outputs(local)
    assert "<other>" in str(outputs(served))
    ours, theirs = (run.graded.results.settings for run in (local, served))
    assert (theirs.call_syntax, theirs.stop_token_ids, theirs.dtype) == (
        ours.call_syntax,
        ours.stop_token_ids,
        "float32",
    )
    found = tooluse1.compare(local, served).deployment
    assert (found["layer"], found["template"]["differs"]) == (None, False)


@needs_server
def test_a_tokenizer_stands_in_for_a_template_that_the_server_cannot_read(folder, tmp_path):
    path = gguf_file.write(tmp_path / "m.gguf", make_model(), tiny.make_tokenizer(tiny.TOOLS_TEMPLATE))
    run = tooluse1.evaluate(path, tokenizer=folder, native_tools=True, **SMALL)
    assert run.graded.results.settings.call_syntax is not None


@needs_server
def test_a_native_run_needs_a_template_that_takes_tools(folder):
    assert len(tooluse1.evaluate(folder / "f32.gguf", native_tools=True, **SMALL).cases) == 3
    with pytest.raises(InputError, match="ignores tools"):
        tooluse1.evaluate(folder / "no-tools.gguf", native_tools=True, **SMALL)
    assert not servers()


@needs_server
def test_a_context_smaller_than_the_models_is_never_scored(folder):
    with pytest.raises(UnavailableError, match="Raise --context-size"):
        tooluse1.evaluate(folder / "f32.gguf", context_size=256, protocol="json", **SMALL)


@needs_server
def test_a_file_that_the_server_cannot_load(folder, tmp_path):
    (cut := tmp_path / "cut.gguf").write_bytes((folder / "f32.gguf").read_bytes()[:-5000])
    with pytest.raises(InputError, match="llama-server stopped before it had loaded the model"):
        tooluse1.evaluate(cut, **SMALL)


@needs_server
def test_the_server_dies_with_a_killed_harness(folder):
    program = (
        "import sys; from tooluse1.backends.gguf.server import serve\n"
        "with serve(sys.argv[1], 'm', 1, 256): print(flush=True); sys.stdin.read()"
    )
    command = [sys.executable, "-c", program, folder / "f32.gguf"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as harness:
        harness.stdout.readline()
        (server,) = servers(harness.pid)
        harness.kill()
    assert not psutil.wait_procs([server], timeout=120)[1]


@pytest.mark.parametrize(
    ("content", "code"),
    [(None, "model_not_found"), (b"version https://git-lfs", "unsupported_model"), (300, "unsupported_model")],
)
def test_a_missing_or_damaged_file_is_named(folder, cli, tmp_path, content, code):
    if content:
        whole = (folder / "f32.gguf").read_bytes()
        (tmp_path / "m.gguf").write_bytes(whole[:content] if isinstance(content, int) else content)
    finished = cli("run", "--model", "m.gguf", "--json")
    assert (finished.status, finished.json["error"], "m.gguf" in finished.err) == (2, code, True)


def test_without_llama_server(folder, cli, monkeypatch):
    monkeypatch.setenv("PATH", "")
    finished = cli("run", "--model", folder / "f32.gguf")
    assert (finished.status, "needs llama-server on PATH" in finished.err) == (2, True)
