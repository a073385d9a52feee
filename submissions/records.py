"""The released names of what an executor is given and reports. They are in `submissions.store.records`."""

from submissions.store.records import JobFailure as Failure
from submissions.store.records import Progress, Request, Row

__all__ = ["Failure", "Progress", "Request", "Row"]
