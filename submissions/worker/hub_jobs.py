"""Starting, finding and cancelling a standalone worker that runs as a Hugging Face Job."""

import os
import sys
from contextlib import suppress
from typing import Any

from huggingface_hub import JobInfo, Volume, get_token
from pydantic import SecretStr

from submissions.settings import ServiceSettings, variable
from submissions.store.hub_client import HubRefusal, HubRetryPolicy, fail_fast, hub_api
from submissions.store.layout import id_of

ACTIVE = ("SCHEDULING", "RUNNING")
RENTAL_LABEL = "tooluse1-rental"

_STORE_LABEL = "tooluse1-store"
_WORKER = ["python", "-m", "submissions", "worker", "--once"]
_SECRETS = ("user_base_url", "user_api_key")
_THIS_MACHINES = {
    "work_dir",
    "hub_cache",
    "job_memory_gb",
    "ray_address",
    "jobs_flavor",
    "jobs_image",
    "jobs_namespace",
}


class HubJobs:
    """The client for the Jobs that work on one store."""

    def __init__(self, settings: ServiceSettings) -> None:
        self._settings = settings
        self._api = hub_api(settings.hub_endpoint)
        self._retry = HubRetryPolicy(settings.hub_timeout_seconds)
        self._started: dict[str, JobInfo] = {}
        self._label = {_STORE_LABEL: id_of(settings.store.rstrip("/").casefold().encode(errors="replace"))}

    def missing_setup(self) -> str | None:
        """What the operator has to set before a Job can work, or None."""
        if not self._settings.store.startswith("hf://"):
            return (
                "A Job cannot reach a folder store. The operator has to set TOOLUSE1_STORE to hf://datasets/ORG/NAME."
            )
        if not get_token():
            return "The operator has to set HF_TOKEN to a token that may start Jobs."
        if not (self._settings.jobs_image or os.environ.get("SPACE_ID")):
            return "Outside a Space, the operator has to name an image with tooluse1 in it in TOOLUSE1_JOBS_IMAGE."
        return None

    def start(self, rental: str) -> JobInfo:
        """Start a Job labelled with `rental`. Never retried, since a call that seems to fail may have started one."""
        settings = self._settings
        given = {name: getattr(settings, name) for name in settings.model_fields_set - _THIS_MACHINES}
        given |= {"store": settings.store, "executor": "local", "seed_results": False}
        texts = {name: _text(value) for name, value in given.items() if value is not None}
        with fail_fast(settings.hub_timeout_seconds):
            job = self._api.run_job(
                **self._program(),
                env={variable(n): text for n, text in texts.items() if n not in _SECRETS} | {"TOOLUSE1_RENTED": "1"},
                secrets={"HF_TOKEN": get_token()} | {variable(n): texts[n] for n in _SECRETS if texts.get(n)},
                flavor=settings.jobs_flavor,
                # The worker goes on to further requests, and the last of them should get its full time too.
                timeout=int((2 * settings.job_hours + 1) * 3600),
                scheduling_timeout="1h",
                name="tooluse1-worker",
                labels=self._label | {RENTAL_LABEL: rental},
                namespace=settings.jobs_namespace,
            )
        self._started = {rental: job}
        return job

    def active(self) -> list[JobInfo]:
        """The Jobs that work on this store."""
        return [job for job in self._list(self._label, list(ACTIVE)) if job.status.stage in ACTIVE]

    def find(self, rental: str) -> JobInfo | None:
        """The Job of a rental. One that this process started is also asked for by its id, in case the listing lags."""
        if listed := self._list({RENTAL_LABEL: rental}):
            return listed[0]
        if job := self._started.get(rental):
            with suppress(HubRefusal):
                return self._retry.call(lambda: self._api.inspect_job(job_id=job.id, namespace=job.owner.name))
        return None

    def cancel(self, job: JobInfo) -> None:
        self._retry.call(lambda: self._api.cancel_job(job_id=job.id, namespace=job.owner.name))

    def _list(self, labels: dict[str, str], stages: Any = None) -> list[JobInfo]:
        namespace = self._settings.jobs_namespace
        jobs = self._retry.call(lambda: list(self._api.list_jobs(status=stages, labels=labels, namespace=namespace)))
        # Checked again here, because somebody else's Job must never be taken for ours, and cancelled.
        return [job for job in jobs if labels.items() <= (job.labels or {}).items()]

    def _program(self) -> dict[str, Any]:
        if self._settings.jobs_image:
            return {"image": self._settings.jobs_image, "command": _WORKER}
        # The Space's own code, so that both sides run one version. Installing needs no secret, and is shown none.
        hidden = " ".join(f"-u {name}" for name in ("HF_TOKEN", *map(variable, _SECRETS)))
        script = f'cd /space && env {hidden} pip install --quiet --no-cache-dir -r requirements.txt && exec "$@"'
        return {
            "image": f"python:{sys.version_info.major}.{sys.version_info.minor}",
            "command": ["sh", "-c", script, "sh", *_WORKER],
            "volumes": [Volume(type="space", source=os.environ["SPACE_ID"], mount_path="/space", read_only=True)],
        }


def _text(value: object) -> str:
    return value.get_secret_value() if isinstance(value, SecretStr) else str(value)
