"""The files that make up the Space, and how they differ from what it holds."""

import hashlib
from collections.abc import Iterable, Mapping
from pathlib import Path

from huggingface_hub import RepoFile, SpaceCard

from submissions.store.hub_client import git_blob_id
from tooluse1.core.errors import InputError

CHECKOUT = Path(__file__).resolve().parents[2]
MARKER_FILE = "leaderboard/__main__.py"
"""Tells a Space of ours from someone's other app, so it has to be a file that every release has."""

# With pyproject.toml, visitors can install the very version that the board runs from the Space's own repo.
_FILES = ("app.py", "README.md", "requirements.txt", "pyproject.toml", "LICENSE")
_FOLDERS = ("leaderboard", "submissions", "tooluse1", "data", "docs")


def collect(root: Path, secrets: Iterable[str]) -> dict[str, bytes]:
    """The Space's files by path. They are public, so hidden files and links are left out, and a secret is refused."""
    if not all((root / name).is_file() for name in _FILES):
        raise InputError(
            "not_a_checkout",
            "An installed package lacks the Space's own files. Run `deploy` in a clone of the project.",
        )
    files = {}
    for path in [*(root / name for name in _FILES), *sorted(p for name in _FOLDERS for p in (root / name).rglob("*"))]:
        name = path.relative_to(root)
        hidden = any(part.startswith(".") or part == "__pycache__" for part in name.parts)
        if path.is_file() and not path.is_symlink() and not hidden:
            files[name.as_posix()] = path.read_bytes()
    for secret in (secret.encode() for secret in secrets if len(secret) >= 16):
        if leaky := next((path for path, data in files.items() if secret in data), None):
            raise InputError("credential", f"{leaky} holds one of your secrets, and would be public. Take it out.")
    return files


def card_problems(files: Mapping[str, bytes]) -> list[str]:
    """A sentence for each fault in README.md that would break the Space."""
    card = SpaceCard(files["README.md"].decode()).data.to_dict()
    problems = []
    if not card.get("hf_oauth"):
        problems.append("README.md lacks `hf_oauth: true`, so nobody could sign in. Add it.")
    if f"gradio=={card.get('sdk_version')}" not in files["requirements.txt"].decode().split():
        problems.append("sdk_version in README.md is not the gradio in requirements.txt, which fails the build.")
    return problems


def difference(files: Mapping[str, bytes], held: Mapping[str, RepoFile]) -> tuple[dict[str, bytes], list[str]]:
    """What to upload, and what to delete. Nothing outside the app's own folders is ever deleted."""
    changed = {path: data for path, data in files.items() if path not in held or not _same(data, held[path])}
    return changed, [path for path in held if path.split("/")[0] in _FOLDERS and path not in files]


def _same(data: bytes, held: RepoFile) -> bool:
    if held.lfs:
        return hashlib.sha256(data).hexdigest() == held.lfs.sha256
    return git_blob_id(data) == held.blob_id
