"""A loopback stand-in for the Hub's model routes, and models to put on it."""

import hashlib
import json
import re
import threading
from dataclasses import dataclass, field
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

CHAT_TEMPLATE = (
    "{% for m in messages %}<{{ m.role }}>{{ m.content }}</s>{% endfor %}"
    "{% if add_generation_prompt %}<assistant>{% endif %}"
)


@dataclass
class Repo:
    id: str
    info: dict = field(default_factory=dict)
    commits: dict = field(default_factory=dict)
    history: dict = field(default_factory=dict)
    """Each ref's commits, newest first."""

    def resolve(self, revision):
        for ref in (revision, f"refs/{revision}", f"refs/heads/{revision}", f"refs/tags/{revision}"):
            if ref in self.history:
                return self.history[ref][0]
        return next((sha for sha in self.commits if len(revision) >= 5 and sha.startswith(revision)), None)


class StandInHub:
    """Use as a context manager; `url` is the value for HF_ENDPOINT."""

    def __init__(self):
        self.repos = {}
        self.calls = []
        self.faults = {}
        """A part of a path, and what such requests get: a status, bytes, or "hang"."""
        self.closed = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.hub = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closed.set()
        self._server.shutdown()
        self._server.server_close()

    def add(self, model, files, ref="refs/heads/main", **info):
        """Commit `files` and return the sha. `info` goes into `model_info`; gated="manual" also denies the files."""
        repo = self.repos.setdefault(model.lower(), Repo(model))
        repo.info |= info
        sha = hashlib.sha1(repr((model, len(repo.commits), sorted(files.items()))).encode()).hexdigest()
        repo.commits[sha] = files
        repo.history.setdefault(ref, []).insert(0, sha)
        return sha


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        hub, url = self.server.hub, urlsplit(self.path)
        hub.calls.append((self.command, url.path))
        for part, fault in hub.faults.items():
            if part in url.path:
                if fault == "hang":
                    return hub.closed.wait(30)
                return self.reply(200, fault) if isinstance(fault, bytes) else self.reply(fault)
        api = re.fullmatch(r"/api/models/([^/]+/[^/]+)(?:/(revision|refs|commits)/?(.*))?", url.path)
        route = api or re.fullmatch(r"/([^/]+/[^/]+)/(resolve)/([^/]+)/(.+)", url.path)
        if not route:
            return self.reply(404)
        if not (repo := hub.repos.get(route[1].lower())):
            return self.reply(404, headers={"X-Error-Code": "RepoNotFound"})
        if not (sha := repo.resolve(unquote(route[3] or "main"))):
            return self.reply(404, headers={"X-Error-Code": "RevisionNotFound"})
        if route[2] == "resolve":
            return self.send_file(repo, sha, unquote(route[4]))
        if route[2] == "refs":
            refs = [{"ref": ref, "name": ref.split("/", 2)[2], "targetCommit": s[0]} for ref, s in repo.history.items()]
            kinds = {"branches": "refs/heads/", "tags": "refs/tags/", "converts": "refs/convert/"}
            return self.reply(200, {kind: [r for r in refs if r["ref"].startswith(p)] for kind, p in kinds.items()})
        if route[2] == "commits":
            line = next(shas[shas.index(sha) :] for shas in repo.history.values() if sha in shas)
            page = int(url.query.removeprefix("p=") or 0)
            more = {"Link": f'<{hub.url}{url.path}?p={page + 1}>; rel="next"'} if page + 1 < len(line) else {}
            return self.reply(200, [{"id": line[page]}], more)
        siblings = [{"rfilename": name} for name in repo.commits[sha]]
        return self.reply(200, {"id": repo.id, "sha": sha, "siblings": siblings} | repo.info)

    do_HEAD = do_GET

    def send_file(self, repo, sha, name):
        if repo.info.get("gated") == "manual":
            return self.reply(403, headers={"X-Error-Code": "GatedRepo"})
        if (data := repo.commits[sha].get(name)) is None:
            return self.reply(404, headers={"X-Error-Code": "EntryNotFound", "X-Repo-Commit": sha})
        return self.reply(200, data, {"X-Repo-Commit": sha, "ETag": f'"{hashlib.sha1(data).hexdigest()}"'})

    def reply(self, status, body=b"", headers=None):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Length": str(len(body)), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)


def fake_model_files():
    """Passes vetting, and cannot be loaded."""
    return {
        "config.json": b'{"model_type": "llama"}',
        "tokenizer_config.json": json.dumps({"chat_template": CHAT_TEMPLATE}).encode(),
        "model.safetensors": b"not weights" * 100,
    }


def tiny_model_files():
    """A real one-layer Llama with random weights, whose embeddings make it say "ok" and stop."""
    return dict(_tiny_model_files())


@cache
def _tiny_model_files():
    import numpy as np
    from safetensors.numpy import save
    from tokenizers import Tokenizer, models, pre_tokenizers

    vocabulary = {"</s>": 0, "word": 1, "ok": 2, "<unk>": 3}
    tokenizer = Tokenizer(models.WordLevel(vocabulary, unk_token="<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.Split("\n", "removed")  # A token a line keeps the prompts short.
    width, random = 16, np.random.default_rng(0)
    matrices = [f"self_attn.{x}_proj" for x in "qkvo"] + [f"mlp.{x}_proj" for x in ("gate", "up", "down")]
    weights = {f"model.layers.0.{name}.weight": random.normal(0, 0.01, (width, width)) for name in matrices}
    for name in ("layers.0.input_layernorm", "layers.0.post_attention_layernorm", "norm"):
        weights[f"model.{name}.weight"] = np.ones(width)
    embeddings = weights["model.embed_tokens.weight"] = np.eye(len(vocabulary), width)
    # Any prompt is answered "ok", and "ok" is followed by the stop token.
    weights["lm_head.weight"] = np.stack(
        [embeddings[2], np.zeros(width), embeddings[[0, 1, 3]].sum(0), np.zeros(width)]
    )
    config = {"model_type": "llama", "architectures": ["LlamaForCausalLM"], "vocab_size": len(vocabulary)}
    config |= {"hidden_size": width, "intermediate_size": width, "num_hidden_layers": 1, "num_attention_heads": 2}
    config |= {"max_position_embeddings": 8192, "bos_token_id": None, "eos_token_id": 0, "tie_word_embeddings": False}
    tokens = {"tokenizer_class": "PreTrainedTokenizerFast", "eos_token": "</s>", "chat_template": CHAT_TEMPLATE}
    return {
        "config.json": json.dumps(config).encode(),
        "tokenizer.json": tokenizer.to_str().encode(),
        "tokenizer_config.json": json.dumps(tokens).encode(),
        "model.safetensors": save({k: v.astype(np.float32) for k, v in weights.items()}, {"format": "pt"}),
    }
