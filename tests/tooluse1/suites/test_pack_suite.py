"""A suite whose pack has moved on still plays the cases of the pack before."""

import hashlib
import shutil
from dataclasses import replace

import pytest

from tooluse1 import suites
from tooluse1.errors import InputError


@pytest.mark.parametrize(("name", "phrase"), [("acebench-en", b"nanomaterials"), ("tooltalk", b"set an alarm")])
def test_an_earlier_pack_is_an_earlier_version(name, phrase, shared, tmp_path, monkeypatch):
    suite = suites.load(name)
    folder = shutil.copytree(shared / "packs" / suite.pack.name, tmp_path / "before", copy_function=shutil.copyfile)
    hashes = dict(suite.pack.hashes)
    for path in suite.pack.files:
        content = (folder / path).read_bytes().replace(phrase, b"FORMER WORDING")
        (folder / path).write_bytes(content)
        hashes[path] = hashlib.sha256(content).hexdigest()
    (tmp_path / "pins").write_text("".join(f"{sha}  {path}\n" for path, sha in hashes.items()), encoding="utf-8")
    before = replace(suite.pack, name="before", pins=tmp_path / "pins")
    monkeypatch.setenv("TOOLUSE1_PACKS", str(tmp_path))
    with pytest.raises(InputError, match=r"version 0\.9"):
        suite.at_version(before.digest, "0.9", bytes)

    monkeypatch.setattr(suite, "earlier_packs", (before,))
    earlier = suite.at_version(before.digest, "0.9", bytes)
    prompts = (next(earlier.play(case, earlier.protocols[0]), None) for case in earlier.cases)
    assert any("FORMER WORDING" in str(request) for request in prompts)
    assert (earlier.digest, earlier.version, suite.asks_the_same(earlier)) == (before.digest, "0.9", False)
