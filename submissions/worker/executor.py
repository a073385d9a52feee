"""The executor API: the interface for running a job, and `open_executor` for the built-in executors.

`Executor.run` states the contract. Pass any object that meets it to `submissions.worker.jobs.Worker`.
"""

from submissions.queue.capacity import executor_capacity as capacity
from submissions.settings import ServiceSettings
from submissions.store.records import Progress, Request
from submissions.worker.executors.cluster import RayExecutor
from submissions.worker.executors.interface import REPLAY_INPUT, Executor, JobFailed, JobInterrupted, Report, slots
from submissions.worker.executors.local import LocalExecutor

__all__ = [
    "REPLAY_INPUT",
    "Executor",
    "JobFailed",
    "JobInterrupted",
    "Progress",
    "Report",
    "Request",
    "capacity",
    "open_executor",
    "slots",
]


def open_executor(settings: ServiceSettings) -> Executor | None:
    """The executor that `settings.executor` names, or None if this process runs no jobs.

    With "hf-jobs" the jobs are run by a separate worker on a rented GPU.

    >>> open_executor(ServiceSettings(executor="none")) is None
    True
    """
    if settings.executor == "local":
        return LocalExecutor(settings)
    return RayExecutor(settings) if settings.executor == "ray" else None
