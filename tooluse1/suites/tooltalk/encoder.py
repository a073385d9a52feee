"""The similarity subprocess: reads two texts a line, and writes the cosine of their [CLS] vectors.

It is run as a script, imports nothing of the package, and ends when its input does. DistilBERT is computed with numpy,
because importing torch and transformers takes longer than grading a whole file.
"""

import json
import os
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

MODEL = "distilbert/distilbert-base-uncased"
REVISION = "12040accade4e8a0f71eabdb258fecc2e7e948be"
FILES = ("config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json", "vocab.txt")
_MAX_TOKENS = 512
_BATCH_TOKENS = 512
_KEPT_VECTORS = 4096
_THRESHOLDS = (0.8, 0.9)
_BATCH_NOISE = 1e-5
"""More than a cosine moves with the texts that shared its batch."""


def download(**where: Any) -> Path:
    from huggingface_hub import hf_hub_download

    # With a full commit hash, a cached file is used without asking the Hub.
    paths = [hf_hub_download(MODEL, name, revision=REVISION, token=False, **where) for name in FILES]
    return Path(paths[0]).parent


class _Network:
    """DistilBERT in float32. A token is a column, and texts stand side by side without padding."""

    def __init__(self, folder: Path) -> None:
        from safetensors import safe_open

        config = json.loads((folder / "config.json").read_bytes())
        self._layers, self._heads = config["n_layers"], config["n_heads"]
        self._weights = {}
        with safe_open(folder / "model.safetensors", "numpy") as file:
            for name in file.keys():  # noqa: SIM118 (it is not a mapping)
                self._weights[name.removeprefix("distilbert.")] = file.get_tensor(name)

    def __call__(self, texts: Sequence[Sequence[int]]) -> Any:
        """A row for each text: the last layer's vector at its first token."""
        import numpy as np
        from scipy.special import ndtr

        ends = np.cumsum([len(ids) for ids in texts])
        spans = [slice(end - len(ids), end) for ids, end in zip(texts, ends, strict=True)]
        words, places = (self._weights[f"embeddings.{kind}_embeddings.weight"] for kind in ("word", "position"))
        x = self._norm("embeddings.LayerNorm", np.concatenate([words[ids] + places[: len(ids)] for ids in texts]).T)
        for layer in range(self._layers):
            at, asking = f"transformer.layer.{layer}.", spans
            keys, values = self._linear(at + "attention.k_lin", x), self._linear(at + "attention.v_lin", x)
            if layer == self._layers - 1:  # Nothing reads the other tokens after this.
                x, asking = x[:, [span.start for span in spans]], [slice(n, n + 1) for n in range(len(spans))]
            queries = self._linear(at + "attention.q_lin", x)
            heard = [self._attend(queries[:, q], keys[:, k], values[:, k]) for q, k in zip(asking, spans, strict=True)]
            x = self._norm(at + "sa_layer_norm", x + self._linear(at + "attention.out_lin", np.hstack(heard)))
            wide = self._linear(at + "ffn.lin1", x)
            x = self._norm(at + "output_layer_norm", x + self._linear(at + "ffn.lin2", wide * ndtr(wide)))  # GELU
        return x.T.astype(np.float64)

    def _attend(self, *parts: Any) -> Any:
        from scipy.special import softmax

        queries, keys, values = (part.reshape(self._heads, -1, part.shape[1]) for part in parts)
        shares = softmax(keys.swapaxes(1, 2) @ queries * keys.shape[1] ** -0.5, axis=1)
        return (values @ shares).reshape(parts[0].shape)

    def _linear(self, name: str, x: Any) -> Any:
        return self._weights[f"{name}.weight"] @ x + self._weights[f"{name}.bias"][:, None]

    def _norm(self, name: str, x: Any) -> Any:
        scaled = (x - x.mean(0)) / (x.var(0) + 1e-12) ** 0.5
        return scaled * self._weights[f"{name}.weight"][:, None] + self._weights[f"{name}.bias"][:, None]


class _Encoder:
    def __init__(self, folder: Path) -> None:
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self._network = _Network(folder)
        self._vectors: dict[tuple[int, ...], Any] = {}
        self.embed([""])  # Missing weights show now, as a failure to load.

    def _ids(self, text: str) -> tuple[int, ...]:
        return tuple(self._tokenizer.encode(text.encode(errors="replace").decode()).ids)

    def embed(self, texts: Iterable[str]) -> None:
        """Remember the vectors of these texts. Short ones take a third of the time together."""
        if len(self._vectors) > _KEPT_VECTORS:
            self._vectors.clear()
        batches: list[list[tuple[int, ...]]] = []
        for ids in dict.fromkeys(map(self._ids, texts)):
            if len(ids) <= _MAX_TOKENS and ids not in self._vectors:
                if not batches or sum(map(len, batches[-1])) + len(ids) > _BATCH_TOKENS:
                    batches.append([])
                batches[-1].append(ids)
        for batch in batches:
            self._vectors.update(zip(batch, self._network([list(ids) for ids in batch]), strict=True))

    def cosine(self, *texts: str) -> float:
        pair = [self._ids(text) for text in texts]
        if any(len(ids) > _MAX_TOKENS for ids in pair):
            return 0.0
        self.embed(texts)
        found = _cosine(*(self._vectors[ids] for ids in pair))
        if any(abs(found - threshold) < _BATCH_NOISE for threshold in _THRESHOLDS):
            # One text at a time, so that a verdict never depends on what else was being graded.
            return _cosine(*(self._network([list(ids)])[0] for ids in pair))
        return found


def _cosine(a: Any, b: Any) -> float:
    return min(1.0, float(a @ b / ((a @ a) * (b @ b)) ** 0.5))


def main() -> None:
    answers = os.fdopen(os.dup(1), "w", encoding="utf-8", buffering=1)
    os.dup2(2, 1)  # whatever a library prints must not pass for an answer
    stage = "it is not in the cache and could not be downloaded"
    try:
        folder = download()
        stage = "it could not be loaded"
        encoder = _Encoder(folder)
    except Exception as error:
        # Only the type: the text may hold a path or a URL, and this reaches the site's visitors.
        print(json.dumps({"error": f"{stage}: {type(error).__name__}"}), file=answers)
        return
    print(json.dumps({"ready": True}), file=answers)
    for request in map(json.loads, sys.stdin.buffer):
        if isinstance(request, dict):
            encoder.embed(request["embed"])
            print(json.dumps({"ready": True}), file=answers)
        else:
            print(json.dumps({"cosine": encoder.cosine(*request)}), file=answers)


if __name__ == "__main__":
    main()
