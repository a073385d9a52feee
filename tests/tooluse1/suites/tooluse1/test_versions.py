import hashlib
from dataclasses import replace

from tooluse1.suites.tooluse1 import prompts
from tooluse1.suites.tooluse1.data import load
from tooluse1.suites.tooluse1.releases import RELEASES, VERSION, fingerprint
from tooluse1.suites.tooluse1.tools import TOOLS

CORPUS = load()


def test_cases_schemas_and_prompts_are_those_of_this_version():
    assert CORPUS.version == VERSION
    assert (CORPUS.digest, fingerprint(CORPUS.cases)) == RELEASES[VERSION], (
        "Cases, schemas or prompts changed: raise VERSION in tooluse1/corpus/versions.py and add its digests."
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
