"""The Hub's routes for dataset and Space repos."""

import base64
import hashlib
import json
import threading
from collections.abc import Callable
from typing import Any
from urllib.parse import unquote, urlencode

from tests.support.hub.repos import Blob, Commit, Pull, Repo, Tree
from tests.support.hub.server import Call, Reply, Server, error

_REPO = r"/(?P<kind>dataset|space)s/(?P<id>[^/]+/[^/]+)"
_AT = r"(?P<revision>[^/]+)"


class Hub(Server):
    def __init__(self) -> None:
        super().__init__()
        self.hosted: dict[tuple[str, str], Repo] = {}
        self.lfs_bytes = 10 * 2**20
        """Files of this size go through LFS. Xet is not served, so their writer needs HF_HUB_DISABLE_XET."""
        self.page_size = 1000
        self._objects: dict[str, bytes] = {}
        self._committing = threading.Lock()
        self.route("GET", "/api/whoami-v2", self._whoami)
        self.route("POST", "/api/repos/create", self._create)
        self.route("POST", "/api/validate-yaml", lambda call: Reply(200, {}))
        self.route("PUT", "/lfs/([0-9a-f]+)", self._put_object)
        self.route("GET", "/lfs/([0-9a-f]+)", lambda call: Reply(200, self._objects[call.match[1]]))
        self._repo_route("GET", f"/api{_REPO}(?:/revision/{_AT})?", self._info)
        self._repo_route("GET", f"/api{_REPO}/tree/{_AT}(?:/(?P<path>.*))?", self._tree)
        self._repo_route("GET", f"{_REPO}/resolve/{_AT}/(?P<path>.+)", self._resolve)
        self._repo_route("POST", f"/api{_REPO}/preupload/{_AT}", self._preupload)
        self._repo_route("POST", rf"{_REPO}\.git/info/lfs/objects/batch", self._batch)
        self._repo_route("POST", f"/api{_REPO}/commit/{_AT}", self._commit)

    def repo(self, repo_id: str, kind: str = "dataset") -> Repo:
        return self.hosted[kind, repo_id]

    def add_repo(self, repo_id: str, kind: str = "dataset", **options: Any) -> Repo:
        return self.hosted.setdefault((kind, repo_id), Repo(repo_id, kind, options))

    def _repo_route(self, method: str, pattern: str, handler: Callable[[Call, Repo, Commit], Reply]) -> None:
        def found(call: Call) -> Reply:
            if self.tokens and call.token and not call.user:
                return error(401, message="Invalid credentials in Authorization header")
            repo = self.hosted.get((call.match["kind"], call.match["id"]))
            if repo is None or (repo.private and not self.may_write(call.user, repo.id)):
                return error(404 if call.token else 401, "RepoNotFound", "Repository not found")
            if (commit := repo.resolve(unquote(call.match.groupdict().get("revision") or "main"))) is None:
                return error(404, "RevisionNotFound", "Invalid rev id")
            return handler(call, repo, commit)

        self.route(method, pattern, found)

    def _whoami(self, call: Call) -> Reply:
        if call.user is None:
            return error(401, message="Invalid credentials in Authorization header")
        orgs = [{"type": "org", "name": name, "roleInOrg": "write"} for name in self.orgs[call.user]]
        user = {"type": "user", "name": call.user, "fullname": call.user, "avatarUrl": "", "orgs": orgs}
        return Reply(200, user | {"auth": {"type": "access_token", "accessToken": {"role": "write"}}})

    def _create(self, call: Call) -> Reply:
        options = call.json()
        kind, repo_id = options.get("type", "model"), f"{options['organization'] or call.user}/{options['name']}"
        if not self.may_write(call.user, repo_id):
            return error(403 if call.user else 401, message="You don't have the rights to create this repo")
        with self._committing:
            status = 409 if (kind, repo_id) in self.hosted else 200
            self.add_repo(repo_id, kind, **options)
        return Reply(status, {"url": f"{self.url}/{kind}s/{repo_id}"})

    def _info(self, call: Call, repo: Repo, commit: Commit) -> Reply:
        info = {"id": repo.id, "sha": commit.sha, "private": repo.private}
        if "expand" not in call.query:
            info["siblings"] = [{"rfilename": path} for path in repo.files(commit.sha)]
        return Reply(200, info)

    def _tree(self, call: Call, repo: Repo, commit: Commit) -> Reply:
        path = unquote(call.match["path"] or "")
        if not isinstance(tree := commit.tree.find(path), Tree):
            return error(404, "EntryNotFound", "No such folder")
        recursive = call.query.get("recursive", "").lower() == "true"
        entries = list(tree.walk(path and f"{path}/", recursive=recursive).items())
        end = (start := int(call.query.get("cursor", 0))) + self.page_size
        following = f'<{self.url}{call.path}?{urlencode({**call.query, "cursor": end})}>; rel="next"'
        page = [_describe(name, entry) for name, entry in entries[start:end]]
        return Reply(200, page, {"Link": following} if end < len(entries) else {})

    def _resolve(self, call: Call, repo: Repo, commit: Commit) -> Reply:
        headers = {"X-Repo-Commit": commit.sha}
        if not isinstance(blob := commit.tree.find(unquote(call.match["path"])), Blob):
            return Reply(404, b"", headers | {"X-Error-Code": "EntryNotFound"})
        if blob.lfs and call.method == "GET":
            return Reply(302, b"", headers | {"Location": f"{self.url}/lfs/{blob.sha256}"})
        return Reply(200, blob.data, headers | {"ETag": f'"{blob.sha256 if blob.lfs else blob.oid}"'})

    def _preupload(self, call: Call, repo: Repo, commit: Commit) -> Reply:
        if refusal := self._refusal(call, repo):
            return refusal
        ignore = commit.tree.find(".gitignore")
        ignored = tuple(ignore.data.decode().split()) if isinstance(ignore, Blob) else ()
        files = []
        for file in call.json()["files"]:
            mode = "lfs" if file["size"] >= self.lfs_bytes else "regular"
            found = {"path": file["path"], "uploadMode": mode, "shouldIgnore": file["path"].startswith(ignored)}
            if isinstance(blob := commit.tree.find(file["path"]), Blob):
                found["oid"] = blob.sha256 if blob.lfs else blob.oid
            files.append(found)
        return Reply(200, {"files": files})

    def _batch(self, call: Call, repo: Repo, commit: Commit) -> Reply:
        objects = call.json()["objects"]
        for wanted in objects:
            if wanted["oid"] not in self._objects:
                wanted["actions"] = {"upload": {"href": f"{self.url}/lfs/{wanted['oid']}"}}
        return Reply(200, {"transfer": "basic", "objects": objects})

    def _put_object(self, call: Call) -> Reply:
        if hashlib.sha256(call.body).hexdigest() != call.match[1]:
            return error(400, message="The content does not match its oid")
        self._objects[call.match[1]] = call.body
        return Reply()

    def _commit(self, call: Call, repo: Repo, _: Commit) -> Reply:
        if refusal := self._refusal(call, repo):
            return refusal
        header, *lines = (json.loads(line) for line in call.body.split(b"\n") if line)
        title, ref = header["value"]["summary"], unquote(call.match["revision"])
        files: dict[str, Blob | None] = {}
        for line in lines:
            value = line["value"]
            if line["key"] == "file":
                files[value["path"]] = Blob(base64.b64decode(value["content"]))
            else:
                files[value["path"]] = Blob(self._objects[value["oid"]], True) if line["key"] == "lfsFile" else None
        with self._committing:
            tip, reply = repo.commits[repo.refs[ref]], {}
            if header["value"].get("parentCommit", tip.sha) != tip.sha:
                return error(412, message="A commit has happened since. Please refresh and try again.")
            if any(blob is None and tip.tree.find(path) is None for path, blob in files.items()):
                return error(404, "EntryNotFound", "A file with this name doesn't exist")
            if number := "create_pr" in call.query and max(repo.pulls, default=0) + 1:
                ref = f"refs/pr/{number}"
                reply["pullRequestUrl"] = f"{self.url}/{repo.kind}s/{repo.id}/discussions/{number}"
            sha = repo.commit(files, ref, title, call.user)
            if number:
                repo.pulls[number] = Pull(call.user, title, header["value"].get("description", ""))
        return Reply(200, reply | {"commitOid": sha, "commitUrl": f"{self.url}/{repo.kind}s/{repo.id}/commit/{sha}"})

    def _refusal(self, call: Call, repo: Repo) -> Reply | None:
        """Anyone who is signed in may open a pull request, and add to their own."""
        ref = unquote(call.match["revision"])
        own = any(ref == f"refs/pr/{number}" and pull.author == call.user for number, pull in repo.pulls.items())
        if self.may_write(call.user, repo.id) or (call.user and (own or "create_pr" in call.query)):
            return None
        return error(403 if call.user else 401, message="You must use a write token to upload to a repository.")


def _describe(path: str, entry: Blob | Tree) -> dict[str, Any]:
    if isinstance(entry, Tree):
        return {"type": "directory", "path": path, "oid": entry.oid}
    found = {"type": "file", "path": path, "oid": entry.oid, "size": len(entry.data)}
    return found | ({"lfs": {"oid": entry.sha256, "size": len(entry.data), "pointerSize": 130}} if entry.lfs else {})
