"""A repo on the stand-in: commits, refs and pull requests, in memory."""

import hashlib
import secrets
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any


@dataclass(frozen=True)
class Blob:
    data: bytes
    lfs: bool = False

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(self.data).hexdigest()

    @cached_property
    def oid(self) -> str:
        """Git's name for the file, which for one in LFS is the name of its pointer."""
        stored = f"oid sha256:{self.sha256}\nsize {len(self.data)}\n".encode() if self.lfs else self.data
        return hashlib.sha1(b"blob %d\0%b" % (len(stored), stored)).hexdigest()


@dataclass(frozen=True)
class Tree:
    """Commits share the folders that they leave alone, as in git, so a big repo's cost no more than a small one's."""

    entries: Mapping[str, "Blob | Tree"] = field(default_factory=dict)
    oid: str = field(default_factory=lambda: secrets.token_hex(20))

    def find(self, path: str) -> "Blob | Tree | None":
        found: Blob | Tree | None = self
        for name in filter(None, path.split("/")):
            found = found.entries.get(name) if isinstance(found, Tree) else None
        return found

    def put(self, path: str, blob: Blob | None) -> "Tree":
        name, _, rest = path.partition("/")
        entries = dict(self.entries)
        old = entries.pop(name, None)
        new = (old if isinstance(old, Tree) else Tree()).put(rest, blob) if rest else blob
        if isinstance(new, Blob) or (new and new.entries):
            entries[name] = new
        return Tree(entries)

    def walk(self, prefix: str = "", *, recursive: bool = True) -> "dict[str, Blob | Tree]":
        found: dict[str, Blob | Tree] = {}
        for name, entry in sorted(self.entries.items()):
            found[prefix + name] = entry
            if recursive and isinstance(entry, Tree):
                found |= entry.walk(f"{prefix}{name}/")
        return found


@dataclass(frozen=True)
class Commit:
    sha: str
    parent: str | None
    tree: Tree
    title: str
    author: str | None
    at: float


@dataclass
class Pull:
    author: str | None
    title: str
    description: str = ""
    status: str = "open"


class Repo:
    def __init__(self, repo_id: str, kind: str = "dataset", options: Mapping[str, Any] | None = None) -> None:
        self.id, self.kind = repo_id, kind
        self.options = dict(options or {})
        """The body of the call that created it."""
        self.commits: dict[str, Commit] = {}
        self.refs: dict[str, str] = {}
        self.pulls: dict[int, Pull] = {}
        self.commit({".gitattributes": b"*.bin filter=lfs diff=lfs merge=lfs -text\n"}, title="initial commit")

    @property
    def private(self) -> bool:
        return self.options.get("visibility") == "private"

    @property
    def log(self) -> list[Commit]:
        """The commits of main, oldest first."""
        found = [self.commits[self.refs["main"]]]
        while parent := found[-1].parent:
            found.append(self.commits[parent])
        return found[::-1]

    def resolve(self, revision: str) -> Commit | None:
        return self.commits.get(self.refs.get(revision, revision))

    def files(self, ref: str = "main") -> dict[str, bytes]:
        entries = self.commits[self.refs.get(ref, ref)].tree.walk()
        return {path: entry.data for path, entry in entries.items() if isinstance(entry, Blob)}

    def commit(
        self,
        files: Mapping[str, bytes | Blob | None],
        ref: str = "main",
        title: str = "Edit",
        author: str | None = None,
    ) -> str:
        """None deletes. A new ref branches from main."""
        parent = self.resolve(ref) or self.resolve("main")
        tree = parent.tree if parent else Tree()
        for path, data in files.items():
            tree = tree.put(path, Blob(data) if isinstance(data, bytes) else data)
        sha = secrets.token_hex(20)
        self.commits[sha] = Commit(sha, parent.sha if parent else None, tree, title, author, time.time())
        self.refs[ref] = sha
        return sha
