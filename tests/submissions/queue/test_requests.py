import json

import pytest

from submissions.queue.vetting import parse_model
from tests.support.hub.models import fake_model_files
from tooluse1.core.errors import InputError, UnavailableError

FILES = fake_model_files()
INDEX = json.dumps({"weight_map": {"a": "m-1.safetensors", "b": "m-2.safetensors"}}).encode()


def files(changes):
    return {name: data for name, data in (FILES | changes).items() if data is not None}


def refusal(service, *arguments, **options):
    with pytest.raises(InputError) as caught:
        service.request(*arguments, **options)
    assert service.requests() == []
    return caught.value.code


@pytest.mark.parametrize(
    ("text", "parsed"),
    [
        (" Org/Name-1.5B\n", ("Org/Name-1.5B", None)),
        ("https://huggingface.co/org/name/?library=transformers#top", ("org/name", None)),
        ("hf.co/org/name/tree/v1.0", ("org/name", "v1.0")),
        ("https://huggingface.co/org/name/blob/main/config.json", ("org/name", "main")),
        ("org/name/", ("org/name", None)),
        ("https://huggingface.co/org/name/tree/feature/x/", ("org/name", "feature/x")),
    ],
)
def test_ids_and_pasted_addresses(text, parsed):
    assert parse_model(text, "") == parsed


@pytest.mark.parametrize(
    "text",
    [
        *(
            "",
            "/etc/model",
            "../a",
            "./a",
            "~/a",
            "a/b/c",
            "C:\\a",
            "--help",
            "a/b c",
            "a/\ud800",
            "a--b/c",
            "<b>x</b>",
        ),
        *("https://example.invalid/org/name", "https://huggingface.co/datasets/org", "hf.co/a/b/tree/refs%2Fpr%2F1"),
    ],
)
def test_anything_else_is_no_model_id(text):
    with pytest.raises(InputError):
        parse_model(text, None)


def test_a_request_is_pinned_and_deduplicated_without_the_refs_route(service, hub):
    extras = {"pytorch_model.bin": b"", "onnx/config.json": b"", "consolidated.safetensors": b"", "code.py": b""}
    about = {"safetensors": {"total": 1000, "parameters": {"F32": 1000}}, "cardData": {"license": "mit"}}
    sha = hub.add("Org/Model", files(extras), **about)
    hub.faults = {"/refs": 403, "/commits": 403}
    first = service.request("org/model")
    request = first.request
    assert (first.created, first.position, request.state) == (True, 1, "pending")
    assert (request.model, request.revision, request.parameters, request.license) == ("Org/Model", sha, 1000, "mit")
    assert set(request.files) == set(FILES)
    for revision in (None, "main", sha, sha[:8]):
        again = service.request("https://huggingface.co/Org/Model", revision)
        assert (again.created, again.request) == (False, request)
    assert service.request("org/model", dtype="bfloat16").position == 2


def test_an_address_may_hold_a_branch_with_a_slash_and_then_a_folder(service, hub):
    main, feature = hub.add("org/model", FILES), hub.add("org/model", FILES, "refs/heads/feature/x")
    paths = {"tree/feature/x": feature, "blob/feature/x/onnx/a b.json": feature, "tree/main/onnx": main}
    assert {path: service.request(f"hf.co/org/model/{path}").request.revision for path in paths} == paths
    with pytest.raises(InputError, match="no revision 'feature/y'"):
        service.request("hf.co/org/model/tree/feature/y")


def test_only_the_repos_own_commits_are_taken(service, hub):
    oldest, *_ = [hub.add("org/model", FILES) for _ in range(3)]
    tagged, foreign = hub.add("org/model", FILES, "refs/tags/v1"), hub.add("org/model", FILES, "refs/pr/1")
    for revision in ("refs/pr/1", "pr/1", foreign, foreign[:8], "../x"):
        assert refusal(service, "org/model", revision) == "invalid_revision"
    assert refusal(service, "org/model", "nope") == "revision_not_found"
    assert [service.request("org/model", name).request.revision for name in ("v1", oldest)] == [tagged, oldest]
    hub.faults = {"/refs": 403}
    with pytest.raises(UnavailableError):
        service.request("org/model", foreign)


@pytest.mark.parametrize(
    ("changes", "info", "code"),
    [
        ({"model.safetensors": None, "pytorch_model.bin": b""}, {}, "no_safetensors"),
        ({"model.safetensors": None, "model.safetensors.index.json": INDEX}, {}, "no_safetensors"),
        ({"tokenizer_config.json": b"{}"}, {}, "no_chat_template"),
        ({"config.json": b'{"auto_map": {"AutoModel": "m.M"}}'}, {}, "remote_code"),
        ({"config.json": b"[1"}, {}, "unsupported_model"),
        ({"adapter_config.json": b"{}", "model.safetensors": None}, {}, "unsupported_model"),
        ({}, {"gated": "manual"}, "gated"),
        ({}, {"private": True}, "model_not_found"),
        ({}, {"safetensors": {"total": 10**9, "parameters": {"BF16": 10**9}}}, "model_too_large"),
        ({"model.safetensors": b"x" * 20_000}, {}, "model_too_large"),
    ],
)
def test_what_metadata_shows_is_refused_at_once(open_service, hub, changes, info, code):
    hub.add("org/model", files(changes), **info)
    assert refusal(open_service(worker_memory_gb=1e-5), "org/model", submitter="ann") == code


def test_shards_a_template_file_and_an_open_gate_are_accepted(service, hub):
    sharded = {"model.safetensors.index.json": INDEX, "m-1.safetensors": b"1", "m-2.safetensors": b"2"}
    repo = files(sharded | {"model.safetensors": None, "tokenizer_config.json": b"{}", "chat_template.jinja": b"x"})
    hub.add("org/model", repo, gated="auto")
    assert set(service.request("org/model").request.files) == set(repo)


def test_unknown_names(service):
    assert refusal(service, "org/absent") == "model_not_found"
    assert refusal(service, "org/absent", dtype="int4") == "invalid_dtype"
    assert refusal(service, "org/absent", suite="nope") == "unknown_suite"


@pytest.mark.parametrize(
    ("route", "fault"),
    [
        *(("/api/", fault) for fault in (500, 429, 403, 404, "hang", b"<html>", b"{}", b"[]")),
        *(("/resolve/", fault) for fault in (503, "hang")),
    ],
)
def test_hub_trouble_is_never_not_found(open_service, hub, route, fault):
    hub.add("org/model", FILES)
    hub.faults = {route: fault}
    with pytest.raises(UnavailableError):
        open_service(hub_timeout_seconds=0.3).request("org/model")


def test_the_daily_quota(open_service, hub):
    service = open_service(requests_per_day=1)
    hub.add("org/model", FILES)
    assert service.request("org/model", submitter="ann").created
    with pytest.raises(InputError, match="limit of 1 requests"):
        service.request("org/model", dtype="float16", submitter="ann")
