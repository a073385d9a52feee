"""The store: a dataset repo. `Store` moves its files, and `table.Table` reads them as records."""

import re
from pathlib import Path

from submissions.store.base import Store
from submissions.store.folder import FolderStore
from tooluse1.errors import InputError


def open_store(location: str) -> Store:
    if scheme := re.match(r"\w{2,}://", location):
        raise InputError(
            "invalid_setting",
            f"A store at {scheme[0]} is not supported by this version. Set TOOLUSE1_STORE to a folder.",
        )
    return FolderStore(Path(location).expanduser().resolve())
