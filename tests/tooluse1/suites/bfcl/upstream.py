"""Prints what the unpacked wheel in argv[1] sends to an OpenAI-style server, for the scripted runs on stdin."""

import copy
import json
import os
import sys
from contextlib import redirect_stdout
from types import SimpleNamespace
from unittest.mock import MagicMock

os.environ["BFCL_PROJECT_ROOT"] = sys.argv[1]
sys.path.insert(0, sys.argv[1])
for absent in ("openai", "tenacity", "tree_sitter", "tree_sitter_java", "tree_sitter_javascript"):
    sys.modules[absent] = MagicMock()
sys.modules["overrides"] = SimpleNamespace(final=lambda method: method, override=lambda method: method)

from bfcl_eval.model_handler.api_inference.openai_completion import OpenAICompletionsHandler  # noqa: E402
from bfcl_eval.utils import load_dataset_entry  # noqa: E402


def requests(entry, native, replies):
    handler, sent = OpenAICompletionsHandler("model", 0, "model", native), []

    def answer(**body):
        messages = [getattr(message, "recorded", message) for message in body["messages"]]
        sent.append(copy.deepcopy({"messages": messages, "tools": body.get("tools", [])}))
        reply = replies.pop(0)
        calls = [
            SimpleNamespace(id=c["id"], function=SimpleNamespace(**c["function"])) for c in reply.get("tool_calls", ())
        ]
        message = SimpleNamespace(content=reply["content"], tool_calls=calls or None, recorded=reply)
        usage = SimpleNamespace(prompt_tokens=0, completion_tokens=0)
        return SimpleNamespace(choices=[SimpleNamespace(message=message)], usage=usage), 0

    handler.generate_with_backoff = answer
    handler.model_name_underline_replaced = f"model_{native}"  # Upstream keeps its simulators under this name.
    with redirect_stdout(sys.stderr):
        handler.inference(copy.deepcopy(entry), False, True)
    return sent


runs = json.load(sys.stdin)
categories = {case.rpartition("_")[0] for case, _, _ in runs}
entries = {entry["id"]: entry for category in categories for entry in load_dataset_entry(category)}
json.dump([requests(entries[case], native, replies) for case, native, replies in runs], sys.stdout)
