"""The Hub's Jobs routes, written from what `huggingface_hub` sends and reads. No Job runs unless a test runs it."""

import time
from datetime import UTC, datetime

from tests.support.hub import Reply, error


def _stamp():
    return datetime.fromtimestamp(time.time(), UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")


class Jobs:
    def __init__(self, hub):
        self.all = []
        """What was posted, with the fields that the Hub adds."""
        self.hidden = False
        """Whether the listing lags behind."""
        self.refusal = None
        """A status, or a fault of the stand-in's, for every attempt to start one."""
        self._hub = hub
        hub.route("POST", r"/api/jobs/([^/]+)", self._start)
        hub.route("GET", r"/api/jobs/([^/]+)", self._list)
        hub.route("GET", r"/api/jobs/([^/]+)/([^/]+)", self._inspect)
        hub.route("POST", r"/api/jobs/([^/]+)/([^/]+)/cancel", self._cancel)

    def move(self, job, stage, message=None):
        job["status"] = {"stage": stage, "message": message}
        job["startedAt" if stage == "RUNNING" else "finishedAt"] = _stamp()

    def stages(self):
        return [job["status"]["stage"] for job in self.all]

    def _owner(self, call):
        name = call.user if call.match[1] == "me" else call.match[1]
        return name if call.user and self._hub.may_write(call.user, name) else None

    def _start(self, call):
        if not (owner := self._owner(call)):
            return error(403)
        if isinstance(self.refusal, int):
            return error(self.refusal)
        job = call.json() | {"id": f"{len(self.all):024x}", "createdAt": _stamp(), "status": {"stage": "SCHEDULING"}}
        self.all.append(job | {"owner": {"id": "0" * 24, "name": owner, "type": "user"}})
        return None if self.refusal == "lost" else Reply(200, _public(self.all[-1]))

    def _list(self, call):
        """A superset of what was asked for: the stand-in keeps only the last of a repeated parameter."""
        if not (owner := self._owner(call)):
            return error(403)
        return Reply(200, [_public(job) for job in self.all if job["owner"]["name"] == owner and not self.hidden])

    def _inspect(self, call):
        found = [job for job in self.all if (job["owner"]["name"], job["id"]) == (self._owner(call), call.match[2])]
        return Reply(200, _public(found[0])) if found else error(404)

    def _cancel(self, call):
        job = next(job for job in self.all if (job["owner"]["name"], job["id"]) == (self._owner(call), call.match[2]))
        self.move(job, "CANCELED")
        return Reply(200, _public(job))


def _public(job):
    return job | {"secrets": list(job.get("secrets", []))}
