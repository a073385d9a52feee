import pytest

from tests.support.results import make_results
from tooluse1.core.errors import InputError
from tooluse1.core.secrets import credential_fields, scrubbed
from tooluse1.results.credentials import refuse_credentials
from tooluse1.results.schema import Results

# Joined here, so that no scanner takes this file for a leak.
RANDOM = "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR"
HUB_TOKEN = "hf_" + RANDOM


@pytest.mark.parametrize(
    "value",
    [
        {"note": f"logged in with {HUB_TOKEN}."},
        {"note": "sk-proj-" + RANDOM},
        {"note": "ghp_" + RANDOM},
        {"note": "AKIA" + "ABCDEFGH12345678"},
        {"api_key": "hunter2"},
        {"openaiApiKey": "hunter2"},
        {"headers": {"X-Api-Key": "hunter2"}},
        {"headers": [["Authorization", "Basic dXNlcg=="]]},
        {"token": RANDOM},
        {"HF_TOKEN": "short"},
        {"url": "https://me:hunter2@example.invalid/v1"},
        {"url": "https://example.invalid/v1?api-key=hunter2"},
        {"argv": ["serve", "--api-key", "hunter2"]},
        {"command": "serve --api-key hunter2hunter2"},
        {HUB_TOKEN: 1},
    ],
)
def test_credentials_are_found(value):
    assert len(credential_fields(value)) == 1


def test_harmless_metadata_raises_no_alarm():
    harmless = {
        "max_new_tokens": 256,
        "eos_token": "<|im_end|>",
        "pad_token": "<|reserved_special_token_250|>",
        "stop_tokens": ["</s>"],
        "tokenizer": "org/hf_model_with_a_rather_long_name",
        "logprobs": [{"token": "Hello"}],
        "api_key": "EMPTY",
        "hf_token": "${HF_TOKEN}",
        "password": None,
        "secret": "[hidden]",
        "api_key_env": "OPENAI_API_KEY",
        "revision": "0123456789abcdef0123456789abcdef01234567",
        "cache_key": "0123456789abcdef0123",
        "id": "org/task-specific-instructiontuned-7b",
        "other": "org/sk-mistral-7b-instruct-v0.2-merged",
        "url": "https://example.invalid:8000/a@b",
        "note": "The bearer of this note",
    }
    assert credential_fields(harmless) == []


def results(record=None, **settings):
    records = [{"case": "a", "outputs": []} | (record or {})]
    return Results.model_validate(make_results(protocols=(), **settings) | {"records": records})


def test_the_message_names_the_fields_and_not_the_value():
    with pytest.raises(InputError, match=r"settings\.auth\.value, records\[0\]\.debug") as caught:
        refuse_credentials(results({"debug": HUB_TOKEN}, auth={"value": HUB_TOKEN}))
    assert HUB_TOKEN not in caught.value.message


def test_what_a_model_wrote_is_not_searched():
    refuse_credentials(results({name: [HUB_TOKEN] for name in ("outputs", "user_outputs", "reasoning")}))


def test_scrubbing_hides_keys_urls_and_paths_only():
    private = [HUB_TOKEN, "http://example.invalid/x", "/home/me/model", "C:\\models\\x", "~/x"]
    public = ["</s>", "org/model", "/no_think", 3]
    assert scrubbed({"a": private + public}) == {"a": ["[hidden]"] * 5 + public}
