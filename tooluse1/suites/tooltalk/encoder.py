"""The similarity subprocess: reads two texts a line, and writes the cosine of their [CLS] vectors.

It is run as a script, imports nothing of the package, and ends when its input does.
"""

import json
import os
import sys
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

MODEL = "distilbert/distilbert-base-uncased"
REVISION = "12040accade4e8a0f71eabdb258fecc2e7e948be"
FILES = ("config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json", "vocab.txt")
_MAX_TOKENS = 512


def download(**where: Any) -> Path:
    from huggingface_hub import hf_hub_download

    # With a full commit hash, a cached file is used without asking the Hub.
    paths = [hf_hub_download(MODEL, name, revision=REVISION, token=False, **where) for name in FILES]
    return Path(paths[0]).parent


def _load(folder: Path) -> Callable[[str, str], float]:
    import torch
    from transformers import AutoTokenizer, DistilBertModel

    tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
    model, report = DistilBertModel.from_pretrained(
        folder, dtype=torch.float32, use_safetensors=True, output_loading_info=True
    )
    if report["missing_keys"]:
        raise ValueError("weights are missing")
    model.eval()

    # One text at a time, so that a vector never depends on what else was being graded.
    @lru_cache(maxsize=4096)
    def embed(text: str) -> Any:
        ids = tokenizer(text.encode(errors="replace").decode(), return_tensors="pt", verbose=False)["input_ids"]
        if ids.shape[1] > _MAX_TOKENS:
            return None
        with torch.inference_mode():
            return model(input_ids=ids).last_hidden_state[0, 0].double()

    def cosine(a: str, b: str) -> float:
        first, second = embed(a), embed(b)
        return 0.0 if first is None or second is None else float(torch.cosine_similarity(first, second, dim=0))

    return cosine


def main() -> None:
    answers = os.fdopen(os.dup(1), "w", encoding="utf-8", buffering=1)
    os.dup2(2, 1)  # whatever a library prints must not pass for an answer
    stage = "it is not in the cache and could not be downloaded"
    try:
        folder = download()
        stage = "it could not be loaded"
        cosine = _load(folder)
    except Exception as error:
        # Only the type: the text may hold a path or a URL, and this reaches the site's visitors.
        print(json.dumps({"error": f"{stage}: {type(error).__name__}"}), file=answers)
        return
    print(json.dumps({"ready": True}), file=answers)
    for line in sys.stdin.buffer:
        print(json.dumps({"cosine": cosine(*json.loads(line))}), file=answers)


if __name__ == "__main__":
    main()
