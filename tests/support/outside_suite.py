"""A suite as another package would write it, and what installs it through an entry point."""

import hashlib
import json
import random

from tooluse1 import suites
from tooluse1.core import plugins
from tooluse1.core.episodes import ChatRequest, Verdict
from tooluse1.core.scoring import CaseInfo
from tooluse1.core.suite import STANDARD_PLAY, FreshSet, Reason, Suite

SUMS = {"one": ["1+1", "2"], "two": ["2+2", "5"], "three": ["3+3", "6"]}
"""The second answer is wrong, so that a later version has a label to correct."""


class Bare(Suite):
    """Only what every suite has to have."""

    name = "bare-sums"

    def __init__(self, sums=SUMS, version="1"):
        self.sums, self.version = sums, version
        self.digest = f"sha256:{hashlib.sha256(json.dumps(sums).encode()).hexdigest()}"
        self.cases = {name: CaseInfo(name, asked, {}, name) for name, (asked, _) in sums.items()}
        self.reasons = {"right": Reason("+", "Right", True), "wrong": Reason("-", "Wrong", False)}

    def play(self, case_id, protocol, options=STANDARD_PLAY):
        asked, answer = self.sums[case_id]
        output = yield ChatRequest([{"role": "user", "content": asked}], 256)
        return Verdict(output == answer, "right" if output == answer else "wrong", f"expected {answer}", {})


class Versioned(Bare):
    """With its own versions and fresh cases."""

    name = title = "sums"
    fresh_version = "f1"

    def snapshot(self):
        return json.dumps(self.sums).encode()

    def at_version(self, digest, version, snapshot):
        return Versioned(json.loads(snapshot()), version)

    def asks_the_same(self, earlier):
        return [asked for asked, _ in earlier.sums.values()] == [asked for asked, _ in self.sums.values()]

    def fresh(self, seed, version=None):
        numbers = zip(self.sums, random.Random(seed).sample(range(10, 99), len(self.sums)), strict=True)
        suite = Versioned({name: [f"{number}+{number}", str(2 * number)] for name, number in numbers})
        suite.fresh_set = FreshSet(seed, version or self.fresh_version)
        return suite


def install(factory, request):
    """Make `factory` an entry point until the test of this pytest `request` ends, and return the suite."""
    monkeypatch, folder = request.getfixturevalue("monkeypatch"), request.getfixturevalue("tmp_path")
    (metadata := folder / "sums-1.dist-info").mkdir()
    (metadata / "METADATA").write_text("Name: sums\nVersion: 1\n", encoding="utf-8")
    entry = f"[tooluse1.suites]\n{factory.name} = {__name__}:{factory.__name__}\n"
    (metadata / "entry_points.txt").write_text(entry, encoding="utf-8")
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setattr(suites, "_registered", {})
    plugins.entry_points.cache_clear()
    request.addfinalizer(plugins.entry_points.cache_clear)
    return suites.by_name(factory.name)


def answers(suite, model="org/adder", revision=None, **settings):
    """The results file of a model that can add."""
    played = {"twins": {"seed": suite.fresh_set.seed, "version": suite.fresh_set.version}} if suite.fresh_set else {}
    file = {
        "format": "tooluse1-results/1",
        "suite": {"name": suite.name, "digest": suite.digest} | played,
        "model": {"id": model, "revision": revision},
        "settings": {"backend": "abacus", "do_sample": False, "max_new_tokens": 256} | settings,
        "records": [
            {"case": name, "outputs": [str(sum(map(int, asked.split("+"))))]} for name, (asked, _) in suite.sums.items()
        ],
    }
    return json.dumps(file).encode()
