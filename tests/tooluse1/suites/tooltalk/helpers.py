import json


def call(tool, /, **arguments):
    return json.dumps({"name": tool, "arguments": arguments})


def script(turns):
    """Outputs for a list of turns, each a list of calls, with the prose that ends it."""
    return [text for calls in turns for text in (*calls, "Done.")]


def gold_turns(suite, name):
    return [[call(step.tool, **step.arguments) for step in turn.gold] for turn in suite.data.conversations[name].turns]


def row_outputs(row):
    return script(
        [[json.dumps({"name": c["tool"], "arguments": c["arguments"]}) for c in turn] for turn in row["turns"]]
    )


def no_model(predicted, expected):
    raise AssertionError(f"similarity was asked about {predicted!r} and {expected!r}")
