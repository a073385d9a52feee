"""Data that stays upstream's: fetched from a pinned commit or wheel, and checked against pinned hashes at every use."""

import hashlib
import logging
import os
import shutil
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from tooluse1.core.errors import InputError, UnavailableError

if TYPE_CHECKING:
    import httpx

DEFAULT_SOURCE = "https://raw.githubusercontent.com"
RETRY_AFTER_SECONDS = 60
"""How long `read` repeats a failed fetch's error, so that an offline app does not stall on every page."""
MAX_FILE_BYTES = 16 * 2**20
LOCK_SECONDS = 300

log = logging.getLogger(__name__)
_failures: dict[tuple[Path, str], tuple[float, UnavailableError]] = {}


class Fetchable(Protocol):
    """What `read` and `fetch` need of a pack: a `Pack`, or a `wheels.WheelPack`."""

    @property
    def name(self) -> str: ...
    @property
    def origin(self) -> str: ...
    @property
    def files(self) -> list[str]: ...
    @property
    def hashes(self) -> dict[str, str]: ...
    def download(self) -> dict[str, bytes]: ...


@dataclass(frozen=True)
class Pack:
    """Files of one commit of a GitHub repository."""

    name: str
    """The folder's name, and the argument of `tooluse1 fetch`."""
    repository: str
    """GitHub's owner/name."""
    commit: str
    pins: Path
    """A file in `sha256sum` format: the pack's files, `literals.json` among them, and upstream's `.py` files."""
    literals: Callable[[Mapping[str, bytes]], bytes]
    """Builds `literals.json` from the `.py` files, by path. They are parsed, never run, and not kept."""
    source_sums: str
    """The name under which the pack lists the hashes of those `.py` files."""
    credit: str
    """One sentence naming the authors and the licence."""

    @cached_property
    def hashes(self) -> dict[str, str]:
        lines = self.pins.read_text(encoding="utf-8").splitlines()
        return {path: sha for sha, path in (line.split("  ", 1) for line in lines)}

    @property
    def files(self) -> list[str]:
        return [path for path in self.hashes if not path.endswith(".py")]

    @property
    def sources(self) -> list[str]:
        return [path for path in self.hashes if path.endswith(".py")]

    @property
    def digest(self) -> str:
        """The hash of the pack's `SHA256SUMS`, and so of every file in it."""
        return "sha256:" + _sha256(self.listing(self.files))

    @property
    def origin(self) -> str:
        return f"{self.repository} at {self.commit}"

    def download(self) -> dict[str, bytes]:
        """The contents of the pack's folder, by path, each checked against its pin."""
        return _build(self, _download(self, _source()))

    def listing(self, paths: list[str]) -> bytes:
        return "".join(f"{self.hashes[path]}  {path}\n" for path in paths).encode()


def folder(pack: Fetchable) -> Path:
    if configured := os.environ.get("TOOLUSE1_PACKS"):
        return Path(configured).expanduser() / pack.name
    from platformdirs import user_cache_path

    return user_cache_path("tooluse1", appauthor=False) / "packs" / pack.name


def read(pack: Fetchable) -> dict[str, bytes]:
    """The pack's files by path, each checked against its pin. An absent pack is fetched first."""
    target = folder(pack)
    if not any(os.path.exists(target / path) for path in pack.files):  # noqa: PTH110 (Path.exists raises if denied)
        _fetch(pack, remember=True)
    return _verified(pack, target)


def fetch(pack: Fetchable) -> bool:
    """Put a whole, checked pack in `folder(pack)`, repairing a damaged one. False if it was already there."""
    return _fetch(pack, remember=False)


def _fetch(pack: Fetchable, *, remember: bool) -> bool:
    from filelock import FileLock, Timeout

    target = folder(pack)
    if _intact(pack, target):
        return False
    source = _source()
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(target.with_name(f".{pack.name}.lock"), timeout=LOCK_SECONDS):
            # Whoever held the lock may have just finished, or just failed.
            if _intact(pack, target):
                return False
            until, failure = _failures.get((target, source), (0.0, None))
            if remember and failure and time.monotonic() < until:
                raise UnavailableError(failure.code, failure.message)
            log.warning("Fetching the %s data from %s.", pack.name, pack.origin)
            try:
                files = pack.download()
            except UnavailableError as error:
                _failures[target, source] = time.monotonic() + RETRY_AFTER_SECONDS, error
                raise
            _install(files, target)
    except Timeout as error:
        raise UnavailableError(
            "pack_unavailable", f"Another process is still fetching the {pack.name} data. Try again when it is done."
        ) from error
    except OSError as error:
        raise UnavailableError(
            "pack_unavailable",
            f"The {pack.name} data could not be saved ({error.strerror}). Set TOOLUSE1_PACKS to a writable folder.",
        ) from error
    return True


def _source() -> str:
    return (os.environ.get("TOOLUSE1_PACK_SOURCE") or DEFAULT_SOURCE).rstrip("/")


def _verified(pack: Fetchable, target: Path) -> dict[str, bytes]:
    # These messages reach the site's visitors, so they name no path of the server.
    files = {}
    for path in pack.files:
        try:
            files[path] = (target / path).read_bytes()
        except OSError as error:
            raise _damaged(pack, f"{path} cannot be read ({error.strerror})") from error
        if _sha256(files[path]) != pack.hashes[path]:
            raise _damaged(pack, f"{path} does not have its pinned SHA-256")
    return files


def _damaged(pack: Fetchable, fault: str) -> UnavailableError:
    return UnavailableError(
        "pack_damaged", f"The {pack.name} data is damaged: {fault}. Run `tooluse1 fetch {pack.name}` to repair it."
    )


def _intact(pack: Fetchable, target: Path) -> bool:
    try:
        _verified(pack, target)
    except UnavailableError:
        return False
    return True


def _download(pack: Pack, source: str) -> dict[str, bytes]:
    from concurrent.futures import ThreadPoolExecutor

    import httpx

    if not source.lower().startswith(("http://", "https://")):
        raise InputError(
            "invalid_setting", "TOOLUSE1_PACK_SOURCE must start with http:// or https://. Fix or unset it."
        )
    first, *rest = paths = [path for path in pack.hashes if path != "literals.json"]
    try:
        client = httpx.Client(timeout=httpx.Timeout(20, connect=5), follow_redirects=True)
    except (ImportError, ValueError, OSError, httpx.InvalidURL) as error:
        # The error's own text may quote the proxy's URL, password included.
        remedy = "check HTTPS_PROXY, ALL_PROXY and SSL_CERT_FILE"
        if isinstance(error, ImportError):
            remedy = "a SOCKS proxy needs `pip install socksio`"
        raise UnavailableError(
            "pack_unavailable",
            f"The {pack.name} data cannot be downloaded with this machine's proxy or certificate settings: {remedy}. "
            f"Then run `tooluse1 fetch {pack.name}`.",
        ) from error
    with client:

        def get(path: str, reachable: bool = True) -> bytes:
            return _get(client, f"{source}/{pack.repository}/{pack.commit}/{path}", pack, path, reachable)

        # The first file goes alone, and is not retried if the server is out of reach: offline shows at once.
        contents = [get(first, reachable=False)]
        with ThreadPoolExecutor(8) as pool:
            contents += pool.map(get, rest)
    return dict(zip(paths, contents, strict=True))


def _get(client: "httpx.Client", url: str, pack: Pack, path: str, reachable: bool) -> bytes:
    import httpx

    for attempt in range(3):
        time.sleep(attempt / 2)
        try:
            with client.stream("GET", url) as response:
                if response.status_code != 200:
                    fault = f"the server answered HTTP {response.status_code}"
                    if response.status_code == 429 or response.status_code >= 500:
                        continue
                    break
                content = bytearray()
                for chunk in response.iter_bytes():
                    content += chunk
                    if len(content) > MAX_FILE_BYTES:
                        break
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            # The error's own text may quote a mirror's URL, password included.
            fault = f"the server could not be reached: {type(error).__name__}"
            if reachable:
                continue
            break
        if _sha256(bytes(content)) != pack.hashes[path]:
            raise UnavailableError(
                "pack_mismatch",
                f"The download of {path} does not have its pinned SHA-256, so nothing was saved. "
                f"Check any proxy and TOOLUSE1_PACK_SOURCE, then run `tooluse1 fetch {pack.name}`.",
            )
        return bytes(content)
    raise UnavailableError(
        "pack_unavailable",
        f"The {pack.name} data is not on this machine, and downloading {path} failed ({fault}). "
        f"Run `tooluse1 fetch {pack.name}` when online, or set TOOLUSE1_PACKS to a folder that holds {pack.name}/.",
    )


def _build(pack: Pack, downloaded: dict[str, bytes]) -> dict[str, bytes]:
    files = {path: downloaded[path] for path in pack.files if path in downloaded}
    files["literals.json"] = pack.literals({path: downloaded[path] for path in pack.sources})
    if _sha256(files["literals.json"]) != pack.hashes["literals.json"]:
        raise UnavailableError(
            "pack_mismatch",
            f"This Python read other texts from {pack.repository} than were pinned, so nothing was saved. "
            "Please report this with your Python version.",
        )
    return files | {"SHA256SUMS": pack.listing(pack.files), pack.source_sums: pack.listing(pack.sources)}


def _install(files: dict[str, bytes], target: Path) -> None:
    """A new pack appears in one rename. A repair replaces file by file, and leaves anything else in the folder."""
    staging = target.with_name(f".{target.name}.partial")
    shutil.rmtree(staging, ignore_errors=True)
    try:
        for path, content in files.items():
            (staging / path).parent.mkdir(parents=True, exist_ok=True)
            (staging / path).write_bytes(content)
        if not target.exists():
            staging.rename(target)
            return
        for path in files:
            (target / path).parent.mkdir(parents=True, exist_ok=True)
            (staging / path).replace(target / path)
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
