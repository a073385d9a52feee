"""A store in a dataset repo on the Hub. Nothing is kept on disk."""

import secrets
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple, Self
from urllib.parse import quote

import httpx2
from huggingface_hub import CommitOperationAdd, CommitOperationDelete, RepoFile, errors, get_hf_file_metadata
from huggingface_hub.utils import build_hf_headers, get_session, hf_raise_for_status

from submissions.settings import DATASET_PREFIX
from submissions.store import commit_log, layout
from submissions.store.base import CommitConflict, Lane, RetryLater, StoreHead
from submissions.store.hub_client import HubRefusal, HubRetryPolicy, TransientError, git_blob_id, hub_api, status_of
from tooluse1.core.errors import InputError

_FOLDERS = ("results", "requests", "state")
_OWN = {".gitattributes", commit_log.PATH}


class _ListedFile(NamedTuple):
    blob: str
    size: int

    @classmethod
    def of(cls, data: bytes) -> Self:
        return cls(git_blob_id(data), len(data))


class _Listing(NamedTuple):
    files: dict[str, _ListedFile]
    """Those at the root and under `_FOLDERS`. Raw files are never listed."""
    folders: dict[str, str]
    """Those at the root, each with git's name for its contents."""


class HubStore:
    """The `RemoteStore` for a dataset repo."""

    def __init__(
        self,
        repo_id: str,
        *,
        endpoint: str | None = None,
        token: str | None = None,
        timeout: float = 15,
        commits_per_hour: int = 100,
        poll_seconds: float = 30,
        waits_out_limits: bool = False,
    ) -> None:
        """With `waits_out_limits`, calls sleep through the Hub's rate limits instead of failing."""
        self.repo_id = repo_id
        self.location = DATASET_PREFIX + repo_id
        self.api = hub_api(endpoint, token)
        self.poll_seconds = poll_seconds
        self._commits_per_hour = commits_per_hour
        # The Hub limits each of these apart.
        self._listing, self._reading, self._writing = (
            HubRetryPolicy(timeout, 3600 if waits_out_limits else 5) for _ in range(3)
        )
        self._listings: dict[str, _Listing] = {}
        self._blobs: dict[str, tuple[str, bytes]] = {}
        self._remembering = threading.Lock()

    def ensure(self, *, create: bool, private: bool = False) -> None:
        try:
            self._revision()
            return
        except HubRefusal as refused:
            if refused.code != "store_missing":
                raise
        if not create:
            raise InputError(
                "not_a_store", f"There is no store in {self.location}, or HF_TOKEN may not read it. Check both."
            )
        try:
            self._writing.call(
                lambda: self.api.create_repo(self.repo_id, repo_type="dataset", private=private or None, exist_ok=True)
            )
        except HubRefusal as refused:
            raise InputError(
                "not_a_store",
                f"{self.location} does not exist and cannot be created (HTTP {refused.status}). Check the name, and "
                f"set HF_TOKEN to a token that may write to {self.repo_id.split('/')[0]}.",
            ) from None

    def head(self) -> StoreHead:
        return self._head(self._revision())

    def read(self, path: str) -> bytes | None:
        # Every upload looks for its corpus, which changes only if its folder does.
        if path.startswith("corpora/") and (seen := list(self._listings.values())):
            version = seen[-1].folders.get("corpora")
            return self._cached(path, version, "main") if version else self._download(path, "main")
        return self._download(path, "main")

    def read_at(self, path: str, revision: str) -> bytes | None:
        if "/" in path and not path.startswith(tuple(f"{folder}/" for folder in _FOLDERS)):
            return self._download(path, revision)
        if (file := self._list(revision).files.get(path)) is None:
            return None
        return self._cached(path, file.blob, revision, file)

    def is_empty(self) -> bool:
        """A repo made on the website may come with a card, which is then kept."""
        listing = self._list(self._revision())
        return not listing.folders and listing.files.keys() <= {*_OWN, layout.CARD}

    def paths(self) -> list[str]:
        entries = self._tree(self._revision(), None, recursive=True)
        return sorted(entry.path for entry in entries if isinstance(entry, RepoFile) and entry.path not in _OWN)

    def forget(self) -> None:
        self._listings, self._blobs = {}, {}

    def admit(self, lane: Lane, revision: str) -> float:
        return commit_log.admit(self._ledger(revision), lane, self._commits_per_hour, time.time())

    def commit(self, files: Mapping[str, bytes | None], parent: str, message: str) -> None:
        self.commit_in("public", files, parent, message)

    def commit_in(self, lane: Lane, files: Mapping[str, bytes | None], parent: str, message: str) -> StoreHead | None:
        self.admit(lane, parent)
        entry = commit_log.CommitEntry(
            round(time.time(), 1), "public" if lane == "public" else "worker", secrets.token_hex(8)
        )
        # The Hub refuses to delete a file that is not there.
        files = {path: data for path, data in files.items() if data is not None or self._holds(path, parent)}
        files[commit_log.PATH] = commit_log.render(self._ledger(parent), entry)
        if (revision := self._send(files, parent, message[:200] or "Update the store", entry)) is None:
            return None
        return self._advance(parent, revision, files)

    def _send(
        self, files: Mapping[str, bytes | None], parent: str, message: str, entry: commit_log.CommitEntry
    ) -> str | None:
        """The new revision, or None if the commit landed and its reply did not."""
        additions = [CommitOperationAdd(path, data) for path, data in files.items() if data is not None]
        deletions = [CommitOperationDelete(path, is_folder=False) for path, data in files.items() if data is None]
        in_doubt = False

        def attempt() -> str | None:
            nonlocal in_doubt
            if in_doubt and (revision := self._revision()) != parent:
                if entry in self._ledger(revision):
                    return None
                raise CommitConflict  # The parent is gone, so no earlier attempt can land later.
            with self._found():
                self.api.preupload_lfs_files(self.repo_id, additions, repo_type="dataset", free_memory=False)
            if any(addition._should_ignore for addition in additions):
                raise HubRefusal("store_unavailable", "The repo's .gitignore would drop part of a write. Delete it.")
            doubted, in_doubt = in_doubt, True
            try:
                with self._found():
                    return self.api.create_commit(
                        self.repo_id,
                        [*additions, *deletions],
                        commit_message=message,
                        repo_type="dataset",
                        parent_commit=parent,
                    ).oid
            except Exception as error:
                if status_of(error) in (409, 412):
                    raise (TransientError("a conflict") if doubted else CommitConflict()) from None
                if isinstance(error, TransientError) and str(error) == "HTTP 429":
                    in_doubt = doubted
                if isinstance(error, ValueError) and "Invalid metadata" in str(error):
                    fix = f"The Hub rejects the metadata in {layout.CARD}. The operator has to correct it."
                    raise HubRefusal("store_unavailable", fix) from None
                raise

        try:
            return self._writing.call(attempt)
        except RetryLater as later:
            if not in_doubt:
                raise
            unsure = f"{later.message} The change may or may not have been stored, and repeating it is harmless."
            raise RetryLater(later.code, unsure, later.retry_after) from None

    def _advance(self, parent: str, revision: str, files: Mapping[str, bytes | None]) -> StoreHead | None:
        """Update the cached listing after our own commit, which saves listing the repo again."""
        if (before := self._listings.get(parent)) is None:
            return None
        listing = _Listing(dict(before.files), dict(before.folders))
        blobs = {path: held for path, held in list(self._blobs.items()) if not layout.is_shard(path)}
        for path, data in files.items():
            folder, nested, _ = path.partition("/")
            if nested:
                listing.folders[folder] = revision
            if nested and folder not in _FOLDERS:
                continue
            listing.files.pop(path, None)
            if data is not None:
                listing.files[path] = _ListedFile.of(data)
                blobs[path] = listing.files[path].blob, data
        self._blobs = blobs
        return _head_of(revision, self._remember(revision, listing))

    def _revision(self) -> str:
        credential = build_hf_headers(token=self.api.token).get("authorization", "")
        if not (credential.isascii() and credential.isprintable()):
            raise HubRefusal(
                "hub_refused", "HF_TOKEN holds a character that no token has. The operator has to set it again."
            )

        def ask() -> str:
            with self._found():
                # Without `expand`, the reply names every file in the repo.
                if sha := self.api.dataset_info(self.repo_id, expand=["sha"]).sha:
                    return sha
            raise TransientError("no revision")

        return self._listing.call(ask)

    def _head(self, revision: str) -> StoreHead:
        return _head_of(revision, self._list(revision))

    def _list(self, revision: str) -> _Listing:
        if (listing := self._listings.get(revision)) is not None:
            return listing
        entries = self._tree(revision, None, recursive=False)
        folders = {entry.path: entry.tree_id for entry in entries if not isinstance(entry, RepoFile)}
        for folder in _FOLDERS:
            # A shard that went unseen would be overwritten, so a listing without any folder is not taken on trust.
            if folder in folders or not folders:
                entries += self._tree(revision, folder, recursive=True, optional=not folders)
        files = {entry.path: _ListedFile(entry.blob_id, entry.size) for entry in entries if isinstance(entry, RepoFile)}
        return self._remember(revision, _Listing(files, folders))

    def _remember(self, revision: str, listing: _Listing) -> _Listing:
        with self._remembering:
            self._listings = dict(list(self._listings.items())[-7:]) | {revision: listing}
        return listing

    def _tree(self, revision: str, folder: str | None, *, recursive: bool, optional: bool = False) -> list:
        """An `optional` folder that is not there is empty."""

        def ask() -> list:
            with self._found():
                return list(
                    self.api.list_repo_tree(
                        self.repo_id, folder, recursive=recursive, revision=revision, repo_type="dataset"
                    )
                )

        try:
            return self._listing.call(ask)
        except HubRefusal as refused:
            if optional and folder and refused.status == 404:
                return []
            raise

    def _holds(self, path: str, revision: str) -> bool:
        return path in self._list(revision).files or self.read_at(path, revision) is not None

    def _ledger(self, revision: str) -> list[commit_log.CommitEntry]:
        return commit_log.parse(self.read_at(commit_log.PATH, revision))

    def _cached(self, path: str, version: str, revision: str, listed: _ListedFile | None = None) -> bytes | None:
        if (held := self._blobs.get(path)) and held[0] == version:
            return held[1]
        data = self._download(path, revision, listed)
        if data is not None and not layout.is_shard(path):  # The table keeps those.
            self._blobs[path] = version, data
        return data

    def _download(self, path: str, revision: str, listed: _ListedFile | None = None) -> bytes | None:
        """One GET. `hf_hub_download` makes two calls, needs a disk, and serves an old copy when the Hub is down."""
        # Not `hf_hub_url`, which ignores its `endpoint` once the library's default has been changed.
        url = f"{self.api.endpoint}/datasets/{self.repo_id}/resolve/{revision}/{quote(path)}"

        def ask() -> bytes | None:
            response = get_session().get(url, headers=build_hf_headers(token=self.api.token))
            if listed is None and self._says_absent(response, path, revision):
                return None
            with self._found():
                hf_raise_for_status(response)
            # A page from a proxy must never be taken for a shard, and then be written back as one.
            if response.status_code != 200 or not self._is_the_file(response, url, listed):
                raise TransientError("an unexpected reply")
            return response.content

        return self._reading.call(ask)

    def _says_absent(self, response: httpx2.Response, path: str, revision: str) -> bool:
        """A 404 that gives no code may be a proxy's, so then the listing decides."""
        if (code := response.headers.get("X-Error-Code")) or response.status_code != 404:
            return code == "EntryNotFound"
        folder = path.rpartition("/")[0] or None
        return all(entry.path != path for entry in self._tree(revision, folder, recursive=False, optional=True))

    def _is_the_file(self, response: httpx2.Response, url: str, listed: _ListedFile | None) -> bool:
        data = response.content
        if any("X-Repo-Commit" in hop.headers for hop in (*response.history, response)):
            return listed is None or listed.size == len(data)
        if listed == _ListedFile.of(data):
            return True
        # The library itself looks for that header only in the answer to a HEAD, so a mirror may send it only there.
        described = get_hf_file_metadata(url, token=self.api.token, endpoint=self.api.endpoint)
        return described.commit_hash is not None and described.size == len(data)

    @contextmanager
    def _found(self) -> Iterator[None]:
        try:
            yield
        except errors.RepositoryNotFoundError:
            message = (
                f"{self.location} is gone, or HF_TOKEN no longer has access to it. The operator has to check both."
            )
            raise HubRefusal("store_missing", message) from None


def _head_of(revision: str, listing: _Listing) -> StoreHead:
    shards = {path: file.blob for path, file in sorted(listing.files.items()) if layout.is_shard(path)}
    return StoreHead(
        revision, shards, {path: file.blob for path, file in listing.files.items() if layout.is_state(path)}
    )
