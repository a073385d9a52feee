"""Tiny random-weight models, and the answers that `generate` gives with them."""

import random

import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers
from transformers import AutoConfig, AutoModelForCausalLM, GenerationConfig, PreTrainedTokenizerFast

from tooluse1.backends.transformers.engine.jobs import Job

END, OTHER_END = 256, 257
TEMPLATE = (
    "{% for m in messages %}{{ m.role }}: {{ m.content }}<end>{% endfor %}"
    "{% if add_generation_prompt %}assistant:{% endif %}"
)
LONG_ROPE = {"rope_type": "longrope", "rope_theta": 1e4, "short_factor": [1.0] * 4, "long_factor": [4.0] * 4}
SHAPE = {
    "vocab_size": 258,
    "hidden_size": 32,
    "intermediate_size": 48,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "max_position_embeddings": 4096,
    "bos_token_id": None,
    "pad_token_id": None,
    "eos_token_id": END,
    "tie_word_embeddings": False,
    # Wide enough that attention matters: at the default, an answer barely depends on its prompt.
    "initializer_range": 0.25,
}


def make_model(family="llama", **changes):
    torch.manual_seed(0)
    return AutoModelForCausalLM.from_config(AutoConfig.for_model(family, **(SHAPE | changes))).eval()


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


def make_jobs(count=12, seed=0, max_new_tokens=24):
    """Prompts with nested common prefixes, an exact repeat, and one that is the start of another."""
    rng = random.Random(seed)

    def tokens(length):
        return [rng.randrange(256) for _ in range(length)]

    system = tokens(70)
    prefixes = [system, system + tokens(30), system[:20] + tokens(40), []]
    prompts = [rng.choice(prefixes) + tokens(rng.randint(1, 20)) for _ in range(count - 2)]
    prompts += [prompts[0], system[:33]]
    return [Job(i, prompt, max_new_tokens) for i, prompt in enumerate(prompts)]


def generate(model, prompt, max_new_tokens, stop_tokens=(END,)):
    """The reference: one prompt at a time, with no padding and none of our code."""
    model.generation_config = GenerationConfig(do_sample=False, eos_token_id=list(stop_tokens), pad_token_id=END)
    ids = torch.tensor([prompt])
    output = model.generate(input_ids=ids, attention_mask=torch.ones_like(ids), max_new_tokens=max_new_tokens)
    return output[0, len(prompt) :].tolist()


def answer(backend, requests):
    for ticket, request in enumerate(requests):
        backend.submit(ticket, request)
    replies = {}
    while len(replies) < len(requests):
        replies.update(backend.collect())
    return [replies[ticket] for ticket in range(len(requests))]
