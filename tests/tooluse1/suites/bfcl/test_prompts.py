import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

from tooluse1.backends.openai.tool_calls import wire_names
from tooluse1.suites import packs
from tooluse1.suites.bfcl.selftest import gold_outputs

STRIDE = int(os.environ.get("TESTS_BFCL_STRIDE", 40))
"""1 compares every case."""


def test_every_request_of_both_modes_is_what_the_wheel_builds(bfcl, tmp_path):
    zipfile.ZipFile(packs.folder(bfcl.pack) / bfcl.pack.filename).extractall(tmp_path)
    runs, ours = [], []
    for case in (case for ids in bfcl.breakdowns()["category"].values() for case in ids[::STRIDE]):
        for native in (False, True):
            view, outputs = bfcl.in_mode(native), gold_outputs(bfcl.data, bfcl.data.cases[case], native)
            requests = [exchange.request for exchange in view.transcript(view.unit(case), outputs).exchanges]
            said = [message for message in requests[-1].messages if message["role"] == "assistant"]
            runs.append((case, native, [*said * (len(requests) > 1), {"role": "assistant", "content": "Done."}]))
            ours.append([as_sent(request) for request in requests])
    command = [sys.executable, Path(__file__).with_name("upstream.py"), tmp_path]
    done = subprocess.run(command, input=json.dumps(runs), capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr[-2000:]
    # As text, because the order of a schema's keys shapes the prompt too.
    pairs = zip(runs, ours, json.loads(done.stdout), strict=True)
    assert [run[:2] for run, one, other in pairs if canonical(one) != canonical(other)] == []


def as_sent(request):
    names = wire_names(request)
    functions = [tool["function"] for tool in request.tools]
    tools = [{"type": "function", "function": one | {"name": names.get(one["name"], one["name"])}} for one in functions]
    return {"messages": request.messages, "tools": tools}


def canonical(requests):
    return [(request["messages"], json.dumps(request["tools"])) for request in requests]
