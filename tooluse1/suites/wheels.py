"""A pack that is one wheel. pip downloads it from the user's own package index, and it is never installed."""

import hashlib
import importlib.util
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from tooluse1.core.errors import UnavailableError

DOWNLOAD_SECONDS = 240


@dataclass(frozen=True)
class WheelPack:
    """One release of a pure-Python project. `packs.read` gives the wheel's bytes under `filename`."""

    name: str
    """The folder's name, and the argument of `tooluse1 fetch`."""
    project: str
    version: str
    sha256: str
    credit: str
    """One sentence naming the authors and the licence."""

    @property
    def filename(self) -> str:
        return f"{self.project.replace('-', '_')}-{self.version}-py3-none-any.whl"

    @property
    def origin(self) -> str:
        return f"the wheel of {self.project} {self.version}"

    @property
    def files(self) -> list[str]:
        return [self.filename]

    @property
    def hashes(self) -> dict[str, str]:
        return {self.filename: self.sha256}

    @property
    def digest(self) -> str:
        return f"sha256:{self.sha256}"

    def download(self) -> dict[str, bytes]:
        """The contents of the pack's folder, checked against the pin."""
        pip = [sys.executable, "-m", "pip"] if importlib.util.find_spec("pip") else [shutil.which("pip") or "pip"]
        # A source archive would have its build script run.
        command = [*pip, "download", "--no-deps", "--only-binary=:all:", "--ignore-requires-python", "--no-input"]
        command += ["--disable-pip-version-check", "--retries=1", "--timeout=15", f"{self.project}=={self.version}"]
        with tempfile.TemporaryDirectory() as folder:
            try:
                # pip's own words may quote an index's address, password included, so they are not passed on.
                subprocess.run([*command, "--dest", folder], capture_output=True, timeout=DOWNLOAD_SECONDS, check=True)
            except FileNotFoundError as error:
                raise self._unavailable("pip is not installed") from error
            except subprocess.SubprocessError as error:
                raise self._unavailable(f"`pip download --no-deps {self.project}=={self.version}` failed") from error
            content = b"".join(path.read_bytes() for path in Path(folder).iterdir())
        if hashlib.sha256(content).hexdigest() != self.sha256:
            raise UnavailableError(
                "pack_mismatch",
                f"The download of {self.filename} does not have its pinned SHA-256, so nothing was saved. "
                f"Check which package index pip uses, then run `tooluse1 fetch {self.name}`.",
            )
        return {self.filename: content}

    def _unavailable(self, fault: str) -> UnavailableError:
        return UnavailableError(
            "pack_unavailable",
            f"The {self.name} data is not on this machine, and {fault}. Run `tooluse1 fetch {self.name}` when pip can "
            f"reach its index, or set TOOLUSE1_PACKS to a folder that holds {self.name}/{self.filename}.",
        )
