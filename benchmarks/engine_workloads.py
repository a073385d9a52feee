"""What the engine benchmarks run: a real model on a suite, or random weights at a real model's shape."""

import json
import re
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import torch
from transformers import AutoConfig, AutoModelForCausalLM, PreTrainedModel

from benchmarks import tiny_models
from tooluse1 import suites
from tooluse1.backends.templates import ChatTemplate
from tooluse1.backends.transformers.engine.jobs import Job
from tooluse1.backends.transformers.loading import Checkpoint
from tooluse1.core.episodes import Episode

BATCH = 8
_ANSWERS = Path(__file__).parents[1] / "data/results/SmolLM2-360M-Instruct.tooluse1.json"
_PIECE = re.compile(r" ?[A-Za-z]{1,12}| ?[^\w\s]{1,3}|\s+|.")
"""Splits the prompts into about as many pieces as SmolLM2's tokenizer does."""
_SIZES = ("num_hidden_layers", "hidden_size", "intermediate_size", "num_attention_heads", "num_key_value_heads")
_Item = TypeVar("_Item")


def _shape(*sizes: int, **others: Any) -> dict[str, Any]:
    return dict(zip(_SIZES, sizes, strict=True)) | others


SHAPES = {
    "tiny": ("llama", tiny_models.SHAPE),
    "gemma-3-270m": ("gemma3_text", _shape(18, 640, 2048, 4, 1, vocab_size=262144, head_dim=256, sliding_window=512)),
    "lfm2-350m": ("lfm2", _shape(16, 1024, 6656, 16, 8, vocab_size=65536, full_attn_idxs=[2, 5, 8, 10, 12, 14])),
    "qwen3.5-0.8b": ("qwen3_5_text", _shape(24, 1024, 3584, 8, 2, vocab_size=248320, linear_num_value_heads=16)),
    "2b": ("qwen3", _shape(28, 2048, 6144, 16, 8, vocab_size=151936, head_dim=128)),
    "8b": ("llama", _shape(32, 4096, 14336, 32, 8, vocab_size=128256)),
}
_UNTIED = ("2b", "8b")


@dataclass(frozen=True, slots=True)
class Workload:
    model: PreTrainedModel
    stop_tokens: list[int]
    jobs: list[Job]
    next_turn: Callable[[Job, list[int]], Job | None] | None = None
    """Continues a finished job's episode. None with random weights, whose answers have set lengths."""


def sample(items: Sequence[_Item], count: int | None, run: int = BATCH) -> list[_Item]:
    """Evenly spaced runs of neighbours: those have similar lengths, which padding gains from in a real run."""
    if count is None or count >= len(items):
        return list(items)
    runs, wanted = len(items) // run, -(-count // run)
    starts = [run * int((i + 0.5) * runs / wanted) for i in range(wanted)]
    return [item for start in starts for item in items[start : start + run]][:count]


def real_workload(checkpoint: Checkpoint, suite_name: str, protocol: str | None, count: int | None) -> Workload:
    suite, template = suites.load(suite_name), ChatTemplate(checkpoint.tokenizer, thinking=False)
    units = [(case, each) for each in ([protocol] if protocol else suite.protocols) for case in suite.cases]
    episodes: list[Episode] = []

    def advance(episode: Episode, reply: str | None) -> Job | None:
        try:
            request = episode.send(reply)
        except StopIteration:
            return None
        prompt = template.encode(request.messages)
        if request.speaker != "model" or (room := checkpoint.room(prompt, request.max_new_tokens)) <= 0:
            return None
        episodes.append(episode)
        return Job(len(episodes) - 1, prompt, room)

    def next_turn(job: Job, tokens: list[int]) -> Job | None:
        return advance(episodes[job.ticket], checkpoint.tokenizer.decode(tokens, skip_special_tokens=True))

    chosen = sample(units, count, BATCH if suite_name == suites.DEFAULT else 1)
    jobs = [job for unit in chosen if (job := advance(suite.play(*unit), None))]
    return Workload(checkpoint.model, checkpoint.stop_tokens, jobs, next_turn)


def random_workload(
    shape: str, device: torch.device, dtype: torch.dtype, protocol: str | None, count: int | None
) -> Workload:
    """ToolUse.1's prompts, with no download. Random weights never stop, so answers are as long as SmolLM2-360M's."""
    family, sizes = SHAPES[shape]
    config = AutoConfig.for_model(family, **{"tie_word_embeddings": shape not in _UNTIED} | sizes)
    torch.manual_seed(0)
    with device:
        model = AutoModelForCausalLM.from_config(config, dtype=dtype).eval()
    suite, jobs = suites.load(), []
    records = [r for r in json.loads(_ANSWERS.read_bytes())["records"] if protocol in (None, r["protocol"])]
    for ticket, record in enumerate(sample(records, count)):
        messages = next(suite.play(record["case"], record["protocol"])).messages
        pieces = _PIECE.findall("".join(f"<{message['role']}>\n{message['content']}\n" for message in messages))
        prompt = [zlib.crc32(piece.encode()) % sizes["vocab_size"] for piece in pieces]
        jobs.append(Job(ticket, prompt, len(record["token_ids"][0])))
    return Workload(model, [], jobs)
