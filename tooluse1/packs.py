"""The released import path of third-party data packs, which lives in `tooluse1.suites.packs`."""

from tooluse1.suites.packs import (
    DEFAULT_SOURCE,
    LOCK_SECONDS,
    MAX_FILE_BYTES,
    RETRY_AFTER_SECONDS,
    Pack,
    fetch,
    folder,
    read,
)

__all__ = ["DEFAULT_SOURCE", "LOCK_SECONDS", "MAX_FILE_BYTES", "RETRY_AFTER_SECONDS", "Pack", "fetch", "folder", "read"]
