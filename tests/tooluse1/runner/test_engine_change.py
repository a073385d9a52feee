"""Which engine `auto` picks is the release's choice, so a run resumes across a change of it."""

import json

import pytest

from tests.support.tiny import make_model, save
from tooluse1 import evaluate
from tooluse1.core.errors import InputError

FELL_BACK = {"engine": "padded", "batch_size": 8, "engine_note": "the packed engine cannot serve conv layers"}


@pytest.mark.parametrize(
    ("recorded", "resumes"),
    [
        (FELL_BACK, True),
        ({"engine": "packed up to 512 tokens, padded beyond", "batch_size": "auto"}, True),
        ({"engine": "padded", "batch_size": 8}, False),
        (FELL_BACK | {"batch_size": 3}, False),
    ],
)
def test_only_what_the_user_chose_must_stay(tmp_path, recorded, resumes):
    folder = save(tmp_path / "model", make_model("lfm2", layer_types=["conv", "full_attention"]))
    output = tmp_path / "results.json"
    options = {"output": output, "limit": 1, "max_new_tokens": 2}
    evaluate(folder, protocol="json", **options)
    data = json.loads(output.read_bytes())
    del data["settings"]["engine_note"]
    data["settings"] |= recorded
    output.write_text(json.dumps(data), encoding="utf-8")
    if resumes:
        evaluate(folder, resume=True, **options)
        assert len(json.loads(output.read_bytes())["records"]) == 3
    else:
        with pytest.raises(InputError, match="batch_size"):
            evaluate(folder, resume=True, **options)
