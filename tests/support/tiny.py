"""Tiny random-weight models, and the answers that `generate` gives with them."""

import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers
from transformers import GenerationConfig, PreTrainedTokenizerFast

from benchmarks.tiny_models import END, make_model
from benchmarks.tiny_models import SHAPE as SHAPE
from benchmarks.tiny_models import make_jobs as make_jobs

OTHER_END = 257
TEMPLATE = (
    "{% for m in messages %}{{ m.role }}: {{ m.content }}<end>{% endfor %}"
    "{% if add_generation_prompt %}assistant:{% endif %}"
)
LONG_ROPE = {"rope_type": "longrope", "rope_theta": 1e4, "short_factor": [1.0] * 4, "long_factor": [4.0] * 4}


def make_tokenizer(template=TEMPLATE):
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    core = Tokenizer(models.BPE({char: i for i, char in enumerate(alphabet)}, []))
    core.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    core.decoder = decoders.ByteLevel()
    core.add_special_tokens(["<end>", "<other>"])
    return PreTrainedTokenizerFast(tokenizer_object=core, eos_token="<end>", chat_template=template)


def save(folder, model=None, template=TEMPLATE):
    (model or make_model()).save_pretrained(folder)
    make_tokenizer(template).save_pretrained(folder)
    return str(folder)


def generate(model, prompt, max_new_tokens, stop_tokens=(END,)):
    """The reference: one prompt at a time, with no padding and none of our code."""
    model.generation_config = GenerationConfig(do_sample=False, eos_token_id=list(stop_tokens), pad_token_id=END)
    ids = torch.tensor([prompt])
    output = model.generate(input_ids=ids, attention_mask=torch.ones_like(ids), max_new_tokens=max_new_tokens)
    return output[0, len(prompt) :].tolist()


def run(engine, jobs):
    for job in jobs:
        engine.add(job)
    outputs = {}
    while engine.busy:
        for job, tokens in engine.step():
            assert job.ticket not in outputs
            outputs[job.ticket] = tokens
    return [outputs[job.ticket] for job in jobs]


def answer(backend, requests):
    for ticket, request in enumerate(requests):
        backend.submit(ticket, request)
    replies = {}
    while len(replies) < len(requests):
        replies.update(backend.collect())
    return [replies[ticket] for ticket in range(len(requests))]


TOOLS_TEMPLATE = (
    "{% for tool in tools or () %}{{ tool.function.name }} {% endfor %}"
    "{% for m in messages %}{{ m.role }}: {{ m.content }}"
    "{% for call in m.tool_calls or () %}<call>{{ call.function | tojson }}</call>{% endfor %}<end>{% endfor %}"
    "{% if add_generation_prompt %}assistant:{% endif %}"
)
"""It names the tools without their schemas, so that prompts stay short."""
