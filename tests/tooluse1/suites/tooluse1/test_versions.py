import hashlib
import json
from dataclasses import replace
from pathlib import Path

import pytest

from tests.support.chat_server import error
from tooluse1.suites.tooluse1 import prompts
from tooluse1.suites.tooluse1.data import load
from tooluse1.suites.tooluse1.releases import RELEASES, VERSION, fingerprint, native_fingerprint
from tooluse1.suites.tooluse1.tools import TOOLS

CORPUS = load()


def test_cases_schemas_and_prompts_are_those_of_this_version():
    assert CORPUS.version == VERSION
    assert (CORPUS.digest, fingerprint(CORPUS.cases), native_fingerprint(CORPUS.cases)) == RELEASES[VERSION], (
        "Cases, schemas or prompts changed: raise VERSION in suites/tooluse1/releases.py and add its digests."
    )


def test_the_digest_is_the_hash_of_the_file():
    assert CORPUS.digest == "sha256:" + hashlib.sha256(CORPUS.raw).hexdigest()
    assert b"\r" not in CORPUS.raw


def test_the_fingerprint_follows_the_system_prompt(monkeypatch):
    before = fingerprint(CORPUS.cases)
    monkeypatch.setattr(prompts, "system_prompt", lambda tools, protocol: "Be brief.")
    assert fingerprint(CORPUS.cases) != before


def test_the_fingerprint_follows_a_schema_but_not_an_alias(monkeypatch):
    before, tool = fingerprint(CORPUS.cases), TOOLS["get_time"]
    monkeypatch.setitem(TOOLS, tool.name, replace(tool, aliases=("clock",)))
    assert fingerprint(CORPUS.cases) == before
    monkeypatch.setitem(TOOLS, tool.name, replace(tool, parameters=(replace(tool.parameters[0], required=False),)))
    assert fingerprint(CORPUS.cases) != before


def test_the_native_system_prompt_has_a_fingerprint_of_its_own(monkeypatch):
    before, written = fingerprint(CORPUS.cases), prompts.system_prompt
    monkeypatch.setattr(
        prompts, "system_prompt", lambda tools, protocol: written(tools, protocol) + " " * (protocol == "native")
    )
    assert fingerprint(CORPUS.cases) == before
    assert native_fingerprint(CORPUS.cases) != RELEASES[VERSION].native_prompts_digest


@pytest.mark.parametrize("left", ["out.json", "out.json.checkpoint"])
def test_a_run_that_began_on_the_first_version_resumes(cli, server, left):
    def run(*flags):
        selection = ["--protocol", "json", "--limit", 4, "--concurrency", 1]
        return cli("run", "--model", "m", "--base-url", server.url, "-o", "out.json", *selection, *flags)

    server.answer = lambda body, number: error(401, "No key.") if number > 2 else "No."
    assert run().status != 0
    text = Path(left).read_text(encoding="utf-8").replace(CORPUS.digest, RELEASES["1.0.0"].digest)
    for path in Path().iterdir():
        path.unlink()
    Path(left).write_text(text.replace(f'"{VERSION}"', '"1.0.0"'), encoding="utf-8")

    server.answer, asked = lambda body, number: "No.", len(server.bodies)
    assert run("--resume").status == 0
    file = json.loads(Path("out.json").read_bytes())
    assert (file["suite"]["digest"], len(file["records"]), len(server.bodies) - asked) == (CORPUS.digest, 4, 2)
