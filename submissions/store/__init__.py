"""The store: a dataset repo. `Store` moves its files, and `table.Table` reads them as records."""

import os
import re
from pathlib import Path

from submissions.settings import HUB_NAME, Settings
from submissions.store.base import Store
from submissions.store.folder import FolderStore
from tooluse1.core.errors import InputError


def open_store(location: str, settings: Settings | None = None, *, patient: bool = False) -> Store:
    """Touches nothing yet. A `patient` Hub store, for commands that nobody is waiting on, sits out rate limits."""
    if not re.match(r"\w{2,}://|(?i:hf):", location):
        return FolderStore(Path(location).expanduser().resolve())
    found = re.fullmatch(rf"hf://datasets/({HUB_NAME}/{HUB_NAME})/?", location, re.ASCII)
    if not found or re.search(r"--|\.\.|\.git$", found[1]):
        # Not quoted, because an address may hold a password.
        raise InputError(
            "invalid_setting",
            f"This {location.partition(':')[0]}:// address is not supported by this version. A store is a folder or "
            "hf://datasets/ORG/NAME: set TOOLUSE1_STORE to one.",
        )
    from submissions.store.hub import HubStore

    settings = settings or Settings.from_env()
    return HubStore(
        found[1],
        endpoint=settings.hub_endpoint,
        timeout=settings.hub_timeout_seconds,
        commits_per_hour=settings.commits_per_hour,
        poll_seconds=settings.poll_seconds,
        patient=patient,
    )


def read_only_reason(location: str) -> str | None:
    """Why a board must not write to this store, if it must not."""
    if not os.environ.get("SPACE_ID") or location.startswith("hf://"):
        return None
    return (
        "This board is read-only: its store is a folder, and a Space loses its disk at every restart. "
        "The operator has to set TOOLUSE1_STORE to hf://datasets/ORG/NAME."
    )
