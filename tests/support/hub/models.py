"""The stand-in Hub with its model routes added, and models to put on it."""

import hashlib
import json
from dataclasses import dataclass, field
from functools import cache
from urllib.parse import unquote

from tests.support.hub import Hub, Reply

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
    readers: set = field(default_factory=set)
    """The users who have been let through its gate."""

    def resolve(self, revision):
        for ref in (revision, f"refs/{revision}", f"refs/heads/{revision}", f"refs/tags/{revision}"):
            if ref in self.history:
                return self.history[ref][0]
        return next((sha for sha in self.commits if len(revision) >= 5 and sha.startswith(revision)), None)


class StandInHub(Hub):
    """Use as a context manager; `url` is the value for HF_ENDPOINT."""

    def __init__(self):
        super().__init__()
        self.repos = {}
        self.route("GET", r"/api/models/([^/]+/[^/]+)(?:/(revision|refs|commits)/?(.*))?", self._model)
        self.route("GET", r"/(?!datasets/|spaces/)([^/]+/[^/]+)/(resolve)/([^/]+)/(.+)", self._model)

    def add(self, model, files, ref="refs/heads/main", **info):
        """Commit `files` and return the sha. `info` goes into `model_info`; gated="manual" also denies the files."""
        repo = self.repos.setdefault(model.lower(), Repo(model))
        repo.info |= info
        sha = hashlib.sha1(repr((model, len(repo.commits), sorted(files.items()))).encode()).hexdigest()
        repo.commits[sha] = files
        repo.history.setdefault(ref, []).insert(0, sha)
        return sha

    def _model(self, call):
        route = call.match
        if not (repo := self.repos.get(route[1].lower())):
            return Reply(404, headers={"X-Error-Code": "RepoNotFound"})
        if not (sha := repo.resolve(unquote(route[3] or "main"))):
            return Reply(404, headers={"X-Error-Code": "RevisionNotFound"})
        if route[2] == "resolve":
            return self._model_file(call, repo, sha, unquote(route[4]))
        if route[2] == "refs":
            refs = [{"ref": ref, "name": ref.split("/", 2)[2], "targetCommit": s[0]} for ref, s in repo.history.items()]
            kinds = {"branches": "refs/heads/", "tags": "refs/tags/", "converts": "refs/convert/"}
            return Reply(200, {kind: [r for r in refs if r["ref"].startswith(p)] for kind, p in kinds.items()})
        if route[2] == "commits":
            line = next(shas[shas.index(sha) :] for shas in repo.history.values() if sha in shas)
            page = int(call.query.get("p", 0))
            more = {"Link": f'<{self.url}{call.path}?p={page + 1}>; rel="next"'} if page + 1 < len(line) else {}
            return Reply(200, [{"id": line[page]}], more)
        siblings = [{"rfilename": name} for name in repo.commits[sha]]
        return Reply(200, {"id": repo.id, "sha": sha, "siblings": siblings} | repo.info)

    def _model_file(self, call, repo, sha, name):
        if repo.info.get("gated") == "manual" and call.user not in repo.readers:
            return Reply(403, headers={"X-Error-Code": "GatedRepo"})
        if (data := repo.commits[sha].get(name)) is None:
            return Reply(404, headers={"X-Error-Code": "EntryNotFound", "X-Repo-Commit": sha})
        return Reply(200, data, {"X-Repo-Commit": sha, "ETag": f'"{hashlib.sha1(data).hexdigest()}"'})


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
