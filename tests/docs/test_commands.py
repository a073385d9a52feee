"""Runs the manual's commands, page by page, with loopback stand-ins for the Hub and servers and a tiny model."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import replace

import datasets
import pytest

from submissions.service import Service
from tests.conftest import aim_hub_at
from tests.docs.manual import PAGES, ROOT, blocks, commands
from tests.leaderboard.serving import serving
from tests.support import mcp_server
from tests.support.hub.models import StandInHub, tiny_model_files
from tests.support.hub.space_routes import serve_discussions, serve_spaces
from tests.support.results import results_bytes
from tests.support.stores import settings_in
from tests.support.tiny import TOOLS_TEMPLATE, make_model, save
from tooluse1.backends.transformers import loading

# These install software, start a cluster or never return. `.ci/run`, test_ray.py and test_commands.py cover them.
NOT_RUN = re.compile(r"make |source |pip install |ray start |export |BOARD=|(\S+=\S+ )*python -m submissions worker$")


class Reader:
    """Follows one page from top to bottom, in a folder that has the files which the manual takes for granted."""

    def __init__(self, folder, cli, service, url, server):
        self.folder, self.cli = folder, cli
        self.row = service.submit(results_bytes("example/first")).row.id
        self.environment = os.environ | {"PYTHONPATH": str(ROOT), "TOOLUSE1_STORE": service.settings.store}
        self.environment["TOOLUSE1_WORK_DIR"] = str(folder / "worker")
        self.stand_ins = {
            "http://127.0.0.1:7860": url,
            "$BOARD": url,
            "http://localhost:8000/v1": server.url,
            "https://api.openai.com/v1": server.url,
            "--base-url ...": f"--base-url {server.url}",
            " ID ": f" {self.row} ",
            "http://localhost:9000/mcp": shlex.quote(shlex.join([sys.executable, mcp_server.__file__])),
        }

    def follow(self, command):
        for placeholder, stand_in in self.stand_ins.items():
            command = command.replace(placeholder, stand_in)
        assert all(host.startswith("127.0.0.1:") for host in re.findall(r"https?://(\S+)", command)), command
        words, environment = shlex.split(command), dict(self.environment)
        while "=" in words[0]:
            environment.update([words.pop(0).split("=", 1)])
        if words[0] == "tooluse1":
            return self.harness(words[1:])
        if words[0] == "curl":
            self.complete([word[1:] for word in words if word.startswith("@")])
            words += ["--fail-with-body", "--silent", "--noproxy", "*"]
        elif words[:3] == ["python", "-m", "submissions"]:
            words[0] = sys.executable
        else:
            return self.benchmark(words)
        done = subprocess.run(words, env=environment, capture_output=True, text=True, check=False)
        assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"

    def harness(self, words):
        if words[0] == "run":
            words += ["--limit", "1", "--max-new-tokens", "2"]
            if "all" in words:  # The tiny model's context has no room for ToolTalk, and each suite has its own page.
                words[words.index("all")] = "tooluse1"
                words[words.index("results/all")] = "results/all/one.json"
            if "--user-model" in words:
                words += ["--max-dialog-turns", "2"]
            # Examples of one block are alternatives, and may share their output.
            if "--resume" not in words:
                shutil.rmtree(self.folder / "results", ignore_errors=True)
                (self.folder / "mine.json").unlink(missing_ok=True)
                words.append("--resume")
        elif words[0] == "verify":
            trial = ["--protocol", "json", "--limit", "1", "--max-new-tokens", "2", "--resume"]
            assert self.cli("run", "--model", "org/model", "-o", words[1], *trial).status == 0
        elif words[0] == "submit":
            self.complete([words[1]] if words[1].endswith(".json") else (self.folder / words[1]).glob("*.json"))
        finished = self.cli(*words)
        assert finished.status == 0, f"{words}\n{finished.out}{finished.err}"

    def complete(self, paths):
        """A trial run is too short for a board, so a whole file takes its place."""
        for index, path in enumerate(paths):
            (self.folder / path).write_bytes(results_bytes(f"example/model-{index}"))

    def benchmark(self, words):
        """Too slow to run here: their flags must exist."""
        assert words[:2] == ["python", "-m"] and words[2].startswith("benchmarks."), f"nothing runs {words}"
        source = (ROOT / words[2].replace(".", "/")).with_suffix(".py").read_text(encoding="utf-8")
        assert all(f'"{word}"' in source for word in words if word.startswith("--")), words


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return save(tmp_path_factory.mktemp("manual") / "tiny", make_model(), TOOLS_TEMPLATE)


@pytest.fixture
def hub(monkeypatch, tmp_path):
    with StandInHub() as hub:
        token = hub.add_user("reader", ["ORG"])
        aim_hub_at(hub.url)
        for name in ("HF_TOKEN", "SPACE_TOKEN"):
            monkeypatch.setenv(name, token)
        hub.add("HuggingFaceTB/SmolLM2-135M-Instruct", tiny_model_files())
        serve_discussions(hub)
        serve_spaces(hub)
        for name in ("NAME", "DATASET"):
            Service.open(settings_in(tmp_path, store=f"hf://datasets/ORG/{name}", hub_endpoint=hub.url)).close()
        yield hub


@pytest.fixture
def service(tmp_path, hub):
    service = Service.open(settings_in(tmp_path, hub_endpoint=hub.url))
    yield service
    service.close()


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)], ids=lambda page: page.name)
def test_the_commands_work(page, shared, cli, server, service, tiny, tmp_path, monkeypatch):
    source = replace(loading.locate(tiny, None), name="org/model", commit="0" * 40)
    monkeypatch.setattr(loading, "locate", lambda name, revision: source)
    shutil.copytree(ROOT / "data" / "results", tmp_path / "data" / "results")
    with serving(service) as url:
        reader = Reader(tmp_path, cli, service, url, server)
        for command in commands(page):
            if not NOT_RUN.match(command):
                reader.follow(command)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name)
def test_the_python_examples_work(page, service, tiny, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "data" / "results", tmp_path / "data" / "results")
    service.submit(results_bytes())
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")
    calls = [{"name": "refund", "arguments": {"order": 7}}]
    for block in blocks(page, "python"):
        code = block.replace("ORG/NAME", service.settings.store).replace(", ...]", "]")
        code = code.replace('"HuggingFaceTB/SmolLM2-135M-Instruct"', repr(tiny))
        exec(code, {"pred": calls, "gold": calls, "datasets": datasets})
