import json

from tooluse1.grade import arguments_match
from tooluse1.parse import extract


def rows(path):
    found = [json.loads(line) for line in path.read_bytes().splitlines()]
    assert len(found) > 100
    return found


def test_every_extraction_case(shared):
    def outcome(row):
        found = extract(row["output"])
        return [{"name": call.name, "arguments": call.arguments} for call in found.calls], found.malformed

    cases = rows(shared / "cases" / "extraction.jsonl")
    assert {row["id"]: outcome(row) for row in cases} == {row["id"]: (row["calls"], row["malformed"]) for row in cases}


def test_every_comparison_case(shared):
    cases = rows(shared / "cases" / "comparison.jsonl")
    verdicts = {row["id"]: arguments_match(row["tool"], row["expected"], row["actual"]) for row in cases}
    assert verdicts == {row["id"]: row["equal"] for row in cases}
