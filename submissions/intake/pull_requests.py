"""Submissions that arrive as pull requests on the store's dataset repo.

This is stateless and safe to interrupt: a pull request stays open until its files are durable, publishing twice adds no
row, and the reply is posted by the call that closes it. Its files are never merged.
"""

import logging
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from huggingface_hub import Discussion, RepoFile, errors, hf_hub_url
from huggingface_hub.utils import build_hf_headers, get_session, hf_raise_for_status

from submissions.intake import admission, pull_request_reply
from submissions.settings import ServiceSettings
from submissions.store.hub import HubStore
from submissions.store.hub_client import TransientError, fail_fast, status_of
from submissions.store.records import Row
from submissions.store.table import StoreTable
from tooluse1.client.proposing import INBOX, MAX_FILES, TITLE
from tooluse1.core.errors import InputError, ToolUseError

log = logging.getLogger(__name__)

_PER_TICK = 10
_CONCURRENT_FILES = 4
"""Files that are published at the same time share a commit."""
_LONGEST_PAUSE_TICKS = 20
_OUR_FAULTS = ("invalid_setting", "read_only")


@dataclass(frozen=True, slots=True)
class _Pause:
    until: float = 0.0
    ticks: int = 0


class PullRequestIntake:
    """Publishes the results files in open pull requests, then replies and closes them."""

    def __init__(self, settings: ServiceSettings, table: StoreTable) -> None:
        self._settings = settings
        self._table = table
        self._busy = threading.Lock()
        self._pauses: dict[int, _Pause] = {}

    def tick(self) -> None:
        """Answer the pull requests that wait. Never raises, and does nothing on a folder store."""
        store = self._table.store
        if not isinstance(store, HubStore) or not self._busy.acquire(blocking=False):
            return
        try:
            repo = _PullRequestApi(store, self._settings.hub_timeout_seconds)
            for pull in self._due(repo.open_pulls()):
                self._attempt(repo, pull)
        except Exception as error:
            log.warning("The pull requests could not be listed, and wait for the next tick. %s", _cause(error))
        finally:
            self._busy.release()

    def _due(self, pulls: list[Discussion]) -> list[Discussion]:
        """Oldest first, with authors taking turns, so that a flood from one delays nobody else."""
        self._pauses = {pull.num: self._pauses.get(pull.num, _Pause()) for pull in pulls}
        seen: Counter[str] = Counter()
        turns = {}
        for pull in sorted(pulls, key=lambda pull: pull.num):
            if self._pauses[pull.num].until <= time.monotonic():
                turns[pull.num] = self._pauses[pull.num].ticks, seen[pull.author], pull.num
                seen[pull.author] += 1
        return sorted((pull for pull in pulls if pull.num in turns), key=lambda pull: turns[pull.num])[:_PER_TICK]

    def _attempt(self, repo: "_PullRequestApi", pull: Discussion) -> None:
        try:
            if self._answer(repo, pull):
                return
            wait = ticks = _LONGEST_PAUSE_TICKS  # Not a submission, unless a later commit makes it one.
        except Exception as error:
            log.warning("Pull request %d stays open, and will be tried again. %s", pull.num, _cause(error))
            wait = self._pauses[pull.num].ticks
            ticks = min(2 * wait + 1, _LONGEST_PAUSE_TICKS)
        self._pauses[pull.num] = _Pause(time.monotonic() + wait * self._settings.poll_seconds, ticks)

    def _answer(self, repo: "_PullRequestApi", pull: Discussion) -> bool:
        """Returns False when the pull request holds no results."""
        commit = repo.tip(pull)
        if not (files := repo.offered(commit)):
            return False
        if len(files) > MAX_FILES:
            answer = pull_request_reply.too_many(MAX_FILES)
        else:
            with ThreadPoolExecutor(_CONCURRENT_FILES) as pool:
                published = pool.map(lambda file: self._publish(repo, commit, file, pull.author), files)
                outcomes = {file.path: outcome for file, outcome in zip(files, published, strict=True)}
            answer = pull_request_reply.compose(outcomes, pull.author)
        # Meanwhile its author may have added a file, or another scheduler may have answered.
        if repo.tip(pull) == commit and any(other.num == pull.num for other in repo.open_pulls(pull.author)):
            repo.close(pull, answer)
            log.info("Pull request %d is answered and closed.", pull.num)
        return True

    def _publish(self, repo: "_PullRequestApi", commit: str, file: RepoFile, author: str) -> Row | InputError:
        try:
            data = repo.read(commit, file, self._settings.max_file_bytes)
            return admission.upload(self._table, self._settings, data, author).row
        except InputError as error:
            if error.code in _OUR_FAULTS:
                raise
            return error


class _PullRequestApi:
    """The Hub calls for pull requests. None retries, since the next tick does."""

    def __init__(self, store: HubStore, timeout: float) -> None:
        self._api, self._id, self._timeout = store.api, store.repo_id, timeout

    def open_pulls(self, author: str | None = None) -> list[Discussion]:
        with fail_fast(self._timeout):
            found = self._api.get_repo_discussions(
                self._id, author=author, discussion_type="pull_request", discussion_status="open", repo_type="dataset"
            )
            found = (pull for pull in found if pull.is_pull_request)
            # A draft is still being written, unless `tooluse1 submit` made it.
            return [p for p in found if p.status == "open" or (p.status == "draft" and p.title.startswith(TITLE))]

    def tip(self, pull: Discussion) -> str:
        with fail_fast(self._timeout):
            return str(self._api.dataset_info(self._id, revision=pull.git_reference, expand=["sha"]).sha)

    def offered(self, commit: str) -> list[RepoFile]:
        """The files that a pull request adds to the inbox. Those that are on main too are nobody's submission."""
        if not (files := self._inbox(commit)):
            return []
        merged = {(file.path, file.blob_id) for file in self._inbox("main")}
        return [file for file in files if (file.path, file.blob_id) not in merged]

    def read(self, commit: str, file: RepoFile, limit: int) -> bytes:
        """Streamed, because `hf_hub_download` would write a stranger's file, under their name for it, to our disk."""
        too_large = InputError("too_large", f"The file is over this board's limit of {limit:,} bytes.")
        if file.size > limit:
            raise too_large
        url = hf_hub_url(self._id, file.path, repo_type="dataset", revision=commit, endpoint=self._api.endpoint)
        headers, data = build_hf_headers(token=self._api.token), bytearray()
        with fail_fast(self._timeout), get_session().stream("GET", url, headers=headers) as response:
            hf_raise_for_status(response)
            for chunk in response.iter_bytes():
                data += chunk
                if len(data) > limit:
                    raise too_large
        if len(data) != file.size:  # Such as a proxy's page, which must not be held against the author.
            raise TransientError("not the listed file")
        return bytes(data)

    def close(self, pull: Discussion, answer: str) -> None:
        with fail_fast(self._timeout):
            self._api.change_discussion_status(self._id, pull.num, "closed", comment=answer, repo_type="dataset")

    def _inbox(self, revision: str) -> list[RepoFile]:
        with fail_fast(self._timeout):
            try:
                tree = self._api.list_repo_tree(self._id, INBOX, recursive=True, revision=revision, repo_type="dataset")
                return [entry for entry in tree if isinstance(entry, RepoFile)]
            except errors.HfHubHTTPError as error:
                if status_of(error) == 404 and not isinstance(error, errors.RepositoryNotFoundError):
                    return []
                raise


def _cause(error: Exception) -> str:
    """A sentence for the log. A library's own message is left out, since it can quote a signed address or a header."""
    if isinstance(error, ToolUseError):
        return error.message
    if isinstance(error, TransientError):
        return f"The Hub gave no usable answer ({error})."
    if (status := status_of(error)) in (401, 403):
        return f"The Hub answered {status}: HF_TOKEN has to be allowed to answer and close the dataset's pull requests."
    return f"The Hub answered {status}." if status else f"{type(error).__name__}."
