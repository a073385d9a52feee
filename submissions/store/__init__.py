"""Storage in a dataset repo's layout. A `Store` holds the files, and a `StoreTable` reads them as records."""

import os
import re
from pathlib import Path

from submissions.settings import HUB_NAME, ServiceSettings
from submissions.store.base import Store
from submissions.store.folder import FolderStore
from tooluse1.core.errors import InputError


def open_store(location: str, settings: ServiceSettings | None = None, *, waits_out_limits: bool = False) -> Store:
    """The store at `location`, a folder or hf://datasets/ORG/NAME. Nothing is read or created yet.

    With `waits_out_limits`, a Hub store sleeps through a rate limit instead of failing, which suits a command.
    """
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

    settings = settings or ServiceSettings.from_env()
    return HubStore(
        found[1],
        endpoint=settings.hub_endpoint,
        timeout=settings.hub_timeout_seconds,
        commits_per_hour=settings.commits_per_hour,
        poll_seconds=settings.poll_seconds,
        waits_out_limits=waits_out_limits,
    )


def read_only_reason(location: str) -> str | None:
    """Why this store has to stay read-only, or None. A Space would lose whatever it wrote to a folder."""
    if not os.environ.get("SPACE_ID") or location.startswith("hf://"):
        return None
    return (
        "This board is read-only: its store is a folder, and a Space loses its disk at every restart. "
        "The operator has to set TOOLUSE1_STORE to hf://datasets/ORG/NAME."
    )
