"""Offering files to a board as one pull request on its dataset repo, with the sender's own Hub token."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import httpx2
from huggingface_hub import CommitOperationAdd, HfApi, errors, get_token
from huggingface_hub.utils import get_session

from tooluse1.client.checks import Checked
from tooluse1.client.receipts import Receipt
from tooluse1.core.errors import InputError, ToolUseError, UnavailableError

INBOX = "inbox"
"""The board grades the files that a pull request adds to this folder."""
TITLE = "ToolUse.1 results"
MAX_FILES = 16

_TIMEOUT_SECONDS = 120.0
_DESCRIPTION = (
    "Sent with `tooluse1 submit`. The board re-grades these files, publishes them, answers here and closes this pull "
    "request. Do not merge it."
)


def propose_files(repo: str, files: Sequence[Checked], endpoint: str | None = None) -> list[Receipt]:
    """Repeating this opens no second pull request, and leaves out whatever the board already holds."""
    if len(files) > MAX_FILES:
        raise InputError("too_many_files", f"A pull request takes {MAX_FILES} files at most. Send them in parts.")
    if not (token := get_token()):
        raise InputError(
            "no_token", "A pull request needs your Hugging Face token. Run `hf auth login`, or set HF_TOKEN."
        )
    api = HfApi(endpoint=endpoint, token=token)
    with _explained(repo), _bounded():
        user = api.whoami()["name"]
        api.dataset_info(repo, expand=["sha"])  # `file_exists` hides a missing repo.
        if not api.file_exists(repo, "store.json", repo_type="dataset"):
            raise InputError(
                "not_a_board", f"The dataset {repo} is not a ToolUse.1 board's. The board's Upload page names the one."
            )
        held = {file.id for file in files if api.file_exists(repo, _raw_path(file), repo_type="dataset")}
        new = [file for file in files if file.id not in held]
        url = _pull_request(api, repo, user, new) if new else None
    return [Receipt(file, "held") if file.id in held else Receipt(file, "proposed", url) for file in files]


def _raw_path(file: Checked) -> str:
    return f"raw/{file.graded.suite.name}/{file.id[:2]}/{file.id}.json"


def _pull_request(api: HfApi, repo: str, user: str, files: Sequence[Checked]) -> str:
    # The title names the files, and nothing from inside them, so a repeat finds it and no model's name is markup.
    batch = hashlib.sha256("".join(sorted(file.id for file in files)).encode()).hexdigest()[:12]
    suites = ", ".join(sorted({file.graded.suite.name for file in files}))
    title = f"{TITLE}: {suites} ({batch})"
    for pull in api.get_repo_discussions(
        repo, author=user, discussion_type="pull_request", discussion_status="open", repo_type="dataset"
    ):
        if (pull.title, pull.author) == (title, user) and pull.status in ("open", "draft"):
            return str(pull.url)
    operations = [CommitOperationAdd(f"{INBOX}/{file.id}.json", file.raw) for file in files]
    commit = api.create_commit(
        repo, operations, commit_message=title, commit_description=_DESCRIPTION, repo_type="dataset", create_pr=True
    )
    if commit.pr_url is None:
        raise InputError(
            "merged", f"These files were merged into {INBOX}/ of {repo} by hand. Ask its operator to delete them there."
        )
    return commit.pr_url


@contextmanager
def _bounded() -> Iterator[None]:
    """huggingface_hub waits for ever on a silent connection, and only a hook reaches all of its calls."""

    def limit(request: httpx2.Request) -> None:
        request.extensions["timeout"] = httpx2.Timeout(_TIMEOUT_SECONDS).as_dict()

    hooks = get_session().event_hooks["request"]
    hooks.append(limit)
    try:
        yield
    finally:
        hooks.remove(limit)


@contextmanager
def _explained(repo: str) -> Iterator[None]:
    try:
        yield
    except ToolUseError:
        raise
    except (errors.RepositoryNotFoundError, errors.HFValidationError):
        raise InputError(
            "repo_not_found", f"There is no dataset {repo} that your token may read. Check the name given to --to."
        ) from None
    # The libraries' own words are left out, since they can quote a request's headers.
    except (httpx2.HTTPError, OSError, RuntimeError, ValueError, LookupError, TypeError) as error:
        status = getattr(getattr(error, "response", None), "status_code", None)
        if status == 401:
            raise InputError(
                "bad_token", "The Hub did not accept your token. Run `hf auth login`, or correct HF_TOKEN."
            ) from None
        if status == 403:
            raise InputError(
                "bad_token",
                f"Your token may not open pull requests on {repo}. Use one with write access, or a fine-grained one "
                "that may open pull requests.",
            ) from None
        cause = f"HTTP {status}" if status else type(error).__name__
        raise UnavailableError(
            "hub_unreachable", f"The Hub gave no usable answer ({cause}). Repeat the command later, which is harmless."
        ) from None
