"""The interface between the worker and an executor, which runs a model. `worker.executor` exports it."""

from collections.abc import Callable
from pathlib import Path
from typing import Protocol

from submissions.store.records import JobFailure, Progress, Request

Report = Callable[[Progress], None]

REPLAY_INPUT = "upload.json"
"""Where in a replay's folder the worker puts the file to check."""


_AGAIN = "Request it again later. If it fails the same way, tell the operator."
_YOURSELF = "Run it yourself with `tooluse1 run` and upload the file"
_PERMANENT = {
    "model_not_found": "Check that the repo and its commit are still public, then request it again.",
    "gated": f"{_YOURSELF}, or ask the operator to request access.",
    "no_chat_template": "Add a working chat template to the repo, then request the new commit.",
    "remote_code": "Serve it yourself, run `tooluse1 run --backend openai` and upload the file.",
    "no_safetensors": "Push the weights as safetensors, then request the new commit.",
    "weights_mismatch": "Push weights that match config.json, then request the new commit.",
    "unsupported_model": "Check that transformers loads it as a causal language model, or use `--backend openai`.",
    "unsupported_quantization": f"{_YOURSELF}, or request its unquantised weights.",
    "non_finite_logits": "If it ran in float16, request it in bfloat16 or float32. Otherwise push sound weights.",
    "context_too_small": "Request a model with a longer context, or correct max_position_embeddings in config.json.",
    "no_native_tools": "Its prompted row stands. For a native one, add tools to the chat template.",
    "out_of_memory": f"{_YOURSELF}, or request it in a 16-bit dtype.",
    "time_limit": f"{_YOURSELF}, or ask the operator to raise TOOLUSE1_JOB_HOURS.",
    "suite_changed": "Request it again, which uses the current version.",
    "invalid_result": f"{_YOURSELF}, and tell the operator.",
}


class JobFailed(Exception):
    """A job ended without a result. `passing` is True if the fault is transient, so that the job is retried.

    Args:
        code: The kind of fault. The model's own, such as "out_of_memory", are not transient.
        reason: A sentence that is shown in public.
        log_tail: The end of the job's log.
    """

    def __init__(self, code: str, reason: str, log_tail: str = "") -> None:
        super().__init__(code, reason, log_tail)
        self.failure = JobFailure(code=code, reason=reason, next_step=_PERMANENT.get(code, _AGAIN), log_tail=log_tail)
        self.passing = code not in _PERMANENT


class JobInterrupted(JobFailed):
    """The machine that ran the job is gone. That costs the request a restart, not an attempt."""

    def __init__(self, reason: str) -> None:
        super().__init__("worker_died", reason)


class Executor(Protocol):
    """Runs jobs. An optional attribute `slots` says how many it can run at once, each from its own thread."""

    def run(self, request: Request, folder: Path, report: Report) -> bytes:
        """Do one job and return what it wrote, or raise `JobFailed`.

        That is a results file when `request.kind` is "evaluate" or "fresh". When it is "replay" it is the evidence,
        whatever the verdict, on the file `REPLAY_INPUT` in `folder`.

        `folder` outlives an interrupted attempt. `report` has to be called about once a second, and if it raises,
        the job is stopped and the exception passed on.
        """


def slots(executor: Executor) -> int:
    """How many jobs may run at once just now. Raises `UnavailableError` while a cluster is out of reach."""
    return getattr(executor, "slots", 1)
