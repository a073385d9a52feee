"""A whole run that gives the gold answers and a passing path for every agent task."""

from tooluse1.results.schema import FORMAT


def records(reference, lang):
    found = {
        row["id"]: {"case": row["id"], "outputs": [row["output"]]}
        for row in reference("verdicts", lang)
        if row["kind"] == "gold"
    }
    for row in reference("rollouts", lang):
        if row["valid"] and row["kind"] in ("gold", "solution"):
            agent, user = ([m["text"] for m in row["messages"] if m["from"] == party] for party in ("agent", "user"))
            found[row["id"]] = {"case": row["id"], "outputs": agent, "user_outputs": user}
    return found


def results(suite, records):
    return {
        "format": FORMAT,
        "suite": {"name": suite.name, "digest": suite.digest},
        "model": {"id": "org/scripted"},
        "settings": {"backend": "openai", "do_sample": False, "max_new_tokens": 1200, "user_model": "scripted-user"},
        "records": list(records.values()),
    }
