"""Results files for tests, made from the corpus's own expectations."""

import json
import random

from tooluse1 import suites
from tooluse1.calls import Call, call_format
from tooluse1.core.paths import data_dir
from tooluse1.core.suite import STANDARD_PLAY
from tooluse1.results.schema import FORMAT


def render_call(name, arguments, protocol):
    return call_format(protocol, STANDARD_PLAY).render_call(Call(name, arguments))


def corpus_rows():
    text = (data_dir() / "tooluse1.jsonl").read_text(encoding="utf-8")
    return [json.loads(line) for line in text.split("\n") if line]


def right_output(row, protocol):
    expect = row["expect"]
    if expect["tool"]:
        return render_call(expect["tool"], expect["arguments"], protocol)
    return " ".join([*expect.get("answer_contains_all", []), *expect.get("answer_contains_any", [])[:1]]) or "Sure."


def wrong_output(row, protocol):
    """No call where one is due, and a spurious call elsewhere."""
    return "I would rather not." if row["expect"]["tool"] else render_call("web_search", {"query": "it"}, protocol)


def make_results(model="example/model", *, wrong=0.0, seed=0, protocols=("json", "xml", "plain"), **settings):
    """A complete results dict in which exactly round(wrong * total) records fail; `seed` picks which."""
    units = [(row, protocol) for protocol in protocols for row in corpus_rows()]
    failing = set(random.Random(seed).sample(range(len(units)), round(wrong * len(units))))
    return {
        "format": FORMAT,
        "suite": {"name": "tooluse1", "digest": suites.load("tooluse1").digest},
        "model": {"id": model},
        "settings": {"backend": "openai", "do_sample": False, "max_new_tokens": 256, **settings},
        "records": [
            {
                "case": row["id"],
                "protocol": protocol,
                "outputs": [(wrong_output if index in failing else right_output)(row, protocol)],
            }
            for index, (row, protocol) in enumerate(units)
        ],
    }


def results_bytes(*args, **kwargs):
    """`make_results` as a file's bytes."""
    return json.dumps(make_results(*args, **kwargs), ensure_ascii=False).encode()
