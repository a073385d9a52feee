"""Reading `--to`."""

import re
from urllib.parse import urlsplit

from tooluse1.core.errors import InputError

_REPO = r"([A-Za-z0-9][\w.-]{0,95}/\w[\w.-]{0,95})"
_HUB = r"https?://(?:www\.)?(?:huggingface\.co|hf\.co)"
_DATASET = re.compile(rf"(?:hf://datasets/|datasets/)?{_REPO}/?|{_HUB}/datasets/{_REPO}(?:[/?#].*)?", re.ASCII)


def dataset_of(target: str) -> str | None:
    """The repo that `target` names, or None when it is the address of a board."""
    if found := _DATASET.fullmatch(target):
        return found[1] or found[2]
    try:
        url = urlsplit(target)
        valid = url.scheme in ("http", "https") and bool(url.hostname) and url.port != 0
    except ValueError:
        valid = False
    # The value is never quoted back: it may hold a password.
    if not valid:
        raise InputError(
            "bad_flag", "--to takes a board's dataset, as ORG/NAME, or its address, such as http://127.0.0.1:7860."
        )
    if url.username or url.password:
        raise InputError("bad_flag", "--to holds a password. Put the board's token in TOOLUSE1_WRITE_TOKEN instead.")
    if re.match(f"{_HUB}(/|$)", target) or (url.hostname or "").endswith(".hf.space"):
        raise InputError(
            "bad_flag",
            "A Space takes files as pull requests on its dataset, so that it never sees your token. "
            "Use --to ORG/NAME, with the dataset that the Space's Upload page names.",
        )
    return None
