"""An executor that runs no model, and short ways to set a queue up."""

import json
from itertools import pairwise

from submissions.worker.executor import REPLAY_INPUT
from submissions.worker.jobs import Worker
from tests.support.hub.models import fake_model_files
from tests.support.stores import results_file
from tooluse1 import suites
from tooluse1.suites.tooluse1.fresh.generator import VERSION


class Scripted:
    """`act(request, folder, report)` is called for each job. Unless it returns a file, a sound one is made."""

    def __init__(self, act=lambda *_: None, *, slots=1, **evidence):
        self.act, self.slots, self.evidence, self.ran = act, slots, evidence, []

    def run(self, request, folder, report):
        self.ran.append(request)
        if isinstance(data := self.act(request, folder, report), bytes):
            return data
        if request.kind == "replay":
            assert json.loads((folder / REPLAY_INPUT).read_bytes())["model"]["id"] == request.model
            found = {"verdict": "match", "reason": "Checked.", "model": request.model, "revision": request.revision}
            found |= {"records": 564, "uploaded_user_turns": False, "divergences": []}
            return json.dumps(found | self.evidence).encode()
        if request.kind == "fresh":
            return fresh_file(request)
        return results_file(request.model, revision=request.revision, settings={"dtype": "float32"})


def fresh_file(request, seed=None):
    seed = request.seed if seed is None else seed
    limit = int(dict(pairwise(request.flags)).get("--max-new-tokens", 256))
    suite = {
        "name": "tooluse1",
        "digest": suites.load().fresh(seed).digest,
        "twins": {"seed": seed, "version": VERSION},
    }
    return results_file(request.model, revision=request.revision, settings={"max_new_tokens": limit}, suite=suite)


def raising(error):
    def act(*_):
        raise error

    return act


def drain(service, executor=None):
    return Worker(service.settings, service.table, executor or Scripted()).drain()


def ask(service, hub, name, submitter="ann", parameters=None, **options):
    about = {"safetensors": {"total": parameters, "parameters": {"BF16": parameters}}} if parameters else {}
    if f"org/{name}" not in hub.repos:
        hub.add(f"org/{name}", fake_model_files(), **about)
    return service.request(f"org/{name}", submitter=submitter, **options).request


def names(requests):
    return " ".join(request.model.removeprefix("org/") for request in requests)
