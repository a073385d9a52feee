"""Results files and services for tests."""

import json
import time

from submissions.settings import ServiceSettings
from tooluse1 import suites


def results_file(model="org/model", *, revision=None, right=0, protocols=None, settings=None, **fields):
    """A complete ToolUse.1 file that answers "No.", except for `right` cases in json, where it makes the right call."""
    from tooluse1.suites.tooluse1 import data

    suite = suites.load()
    positives = [case for case in data.load().cases if case.expect["tool"]][:right]
    calls = {
        (c.id, "json"): json.dumps({"name": c.expect["tool"], "arguments": c.expect["arguments"]}) for c in positives
    }
    records = [
        {"case": unit.case, "protocol": unit.protocol, "outputs": [calls.get(unit, "No.")]}
        for unit in suite.units()
        if protocols is None or unit.protocol in protocols
    ]
    standard = {"backend": "openai", "do_sample": False, "max_new_tokens": suite.standard_max_new_tokens}
    file = {
        "format": "tooluse1-results/1",
        "suite": {"name": suite.name, "digest": suite.digest},
        "model": {"id": model} | ({"revision": revision} if revision else {}),
        "settings": standard | (settings or {}),
        "records": records,
    }
    return json.dumps(file | fields).encode()


def settings_in(folder, **changes):
    """Settings that touch nothing outside `folder`. Pass `hub_endpoint` to make requests."""
    inside = {"store": str(folder / "store"), "work_dir": folder / "work", "hub_cache": folder / "hub-cache"}
    return ServiceSettings(**inside | {"seed_results": False, "executor": "none", "retry_seconds": 0} | changes)


def wait_for(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
    return found
