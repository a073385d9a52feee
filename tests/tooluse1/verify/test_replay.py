"""Whole files, written by a tiny model that a stand-in for the Hub's cache knows by name and commit."""

import copy
import json
from dataclasses import replace

import pytest
import torch

from tests.support.tiny import END, make_model, save
from tooluse1 import suites
from tooluse1.backends.templates import ChatTemplate
from tooluse1.backends.transformers import loading
from tooluse1.cli import main
from tooluse1.results.schema import Results
from tooluse1.verify.claims import benefit_of_doubt
from tooluse1.verify.following import NARROW

NAME, COMMIT = "org/tiny", "c0ffee" + "0" * 34


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    torch.set_num_threads(1)
    # With so many stop tokens, some outputs end before their limit.
    model = make_model(max_position_embeddings=16384, eos_token_id=[END, *range(200, 210)])
    return save(tmp_path_factory.mktemp("models") / "tiny", model)


@pytest.fixture(autouse=True)
def on_the_hub(monkeypatch, folder):
    locate = loading.locate
    pinned = replace(locate(folder, None), name=NAME, commit=COMMIT)
    monkeypatch.setattr(loading, "locate", lambda name, revision: pinned if name == NAME else locate(name, revision))


@pytest.fixture(scope="module", autouse=True)
def on_the_processor():
    """Elsewhere `auto` means 16 bits, and these tests are about what float32 shows."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(loading, "choose_device", lambda *_: torch.device("cpu"))
        yield


@pytest.fixture(scope="module")
def written(folder, tmp_path_factory):
    path = tmp_path_factory.mktemp("runs") / "run.json"
    with pytest.raises(SystemExit):
        main(
            ["run", "--model", folder, "--protocol", "json", "--limit", "8", "--max-new-tokens", "24", "-o", str(path)]
        )
    return json.loads(path.read_bytes())


@pytest.fixture
def honest(written):
    return copy.deepcopy(written) | {"model": {"id": NAME, "revision": COMMIT}}


@pytest.fixture
def verify(cli, tmp_path):
    def call(file, *flags):
        (tmp_path / "file.json").write_text(json.dumps(file), encoding="utf-8")
        return cli("verify", "file.json", *flags)

    return call


def forge(file, index=0):
    file["records"][index]["outputs"] = ['{"name": "get_time"}']
    return file


def test_an_honest_partial_file_matches_with_its_ids_and_without(verify, honest):
    assert {record["finish_reasons"][0] for record in honest["records"]} == {"stop", "length"}
    assert any("\ufffd" in record["outputs"][0] for record in honest["records"])
    bare = honest | {"records": [{k: r[k] for k in ("case", "protocol", "outputs")} for r in honest["records"]]}
    for file in (honest, bare):
        finished = verify(file, "--json")
        assert (finished.status, finished.json["verdict"], finished.json["records"]) == (0, "match", 8)
        assert finished.json["largest_gap"] < 0.01


def test_one_edited_record_is_a_mismatch_and_is_named(verify, honest, tmp_path):
    finished = verify(forge(honest, 3), "--output", "evidence.json", "--status-file", "status.json")
    evidence = json.loads((tmp_path / "evidence.json").read_bytes())
    assert (finished.status, evidence["verdict"], evidence["diverging"]) == (1, "mismatch", 1)
    assert evidence["divergences"][0]["case"] == honest["records"][3]["case"]
    assert evidence["largest_gap"] > 2 * evidence["tolerance"]
    assert honest["records"][3]["case"] in finished.out
    assert json.loads((tmp_path / "status.json").read_bytes()) == {"done": 8, "total": 8, "error": None}


def test_a_file_from_before_the_templates_end_of_turn_was_a_stop_is_not_disputed(verify, honest, monkeypatch):
    tokens = next(r["token_ids"][0] for r in honest["records"] if r["finish_reasons"] == ["length"])
    monkeypatch.setattr(loading, "turn_end", lambda *_: tokens[1])
    evidence = verify(honest, "--json").json
    assert evidence["verdict"] == "inconclusive" and "end of turn" in evidence["reason"]


def test_no_claim_widens_the_tolerance_or_moves_the_stop(verify, honest):
    record = next(r for r in honest["records"] if r["finish_reasons"] == ["length"])
    record |= {"outputs": [""], "token_ids": [record["token_ids"][0][:1]]}
    before = verify(honest, "--json").json
    honest["settings"] |= {"dtype": "int4", "tolerance": 99, "stop_token_ids": record["token_ids"][0]}
    after = verify(honest, "--json").json
    assert before["divergences"][0]["cause"] == "stop"
    assert (after["verdict"], after["divergences"]) == (before["verdict"], before["divergences"])


@pytest.mark.parametrize(
    ("part", "change", "why"),
    [
        ("settings", {"backend": "openai"}, "backend"),
        ("settings", {"chat_template_hash": "sha256:00"}, "template"),
        ("settings", {"chat_template_hash": None}, "template"),
        ("model", {"revision": None}, "no commit"),
        ("model", {"revision": "main"}, "no commit"),
        ("model", {"revision": "1" * 40}, "another commit"),
    ],
)
def test_a_divergence_with_an_honest_explanation_is_inconclusive(verify, honest, part, change, why):
    honest[part] |= change
    finished = verify(forge(honest), "--json")
    assert (finished.status, finished.json["verdict"], finished.json["diverging"]) == (1, "inconclusive", 1)
    assert why in finished.json["reason"]
    assert finished.json["largest_gap"] > 1


def test_a_null_output_needs_a_full_context(verify, honest):
    honest["records"][0]["outputs"] = [None]
    found = verify(honest, "--json").json
    assert (found["verdict"], found["divergences"][0]["cause"]) == ("mismatch", "context")


def test_a_run_with_a_higher_limit_cannot_claim_a_lower_one(verify, honest):
    honest["settings"]["max_new_tokens"] = 12
    finished = verify(honest)
    assert finished.out.startswith("mismatch")
    assert "The token limit ends it" in finished.out


@pytest.mark.parametrize("change", [{"do_sample": True}, {"decoding_overrides": ["repetition_penalty"]}])
def test_what_is_not_greedy_is_not_loaded(verify, honest, change):
    honest["settings"] |= change
    honest["model"]["id"] = "no such model"
    assert verify(honest, "--json").json["verdict"] == "inconclusive"


def test_a_file_never_names_a_folder(verify, written, folder, tmp_path):
    (tmp_path / "org" / "here").mkdir(parents=True)
    for name in (written["model"]["id"], folder, "../tiny", "org/here"):
        finished = verify(written | {"model": {"id": name}}, "--json")
        assert (finished.status, finished.json["error"]) == (2, "model_not_found")
        assert "--model" in finished.json["message"]
    assert verify(written, "--model", folder).status == 0


def test_the_evidence_never_replaces_the_file(verify, honest):
    assert verify(honest, "--output", "file.json").status == 2


@pytest.mark.parametrize(
    "flags",
    [
        ["--variant-seed", 3, "--limit", 2, "--protocol", "xml", "--engine", "padded"],
        ["--limit", 4, "--protocol", "plain", "--dtype", "bfloat16"],
        ["--suite", "tooltalk", "--subset", "easy", "--limit", 1],
        ["--suite", "acebench-en", "--subset", "agent_multi_turn", "--limit", 1, "--max-dialog-turns", 3],
    ],
)
def test_other_runs_match(cli, shared, flags):
    simulator = ["--user-model", NAME] if "acebench-en" in flags else []
    assert cli("run", "--model", NAME, "--max-new-tokens", 8, "-o", "run.json", *flags, *simulator).status == 0
    found = cli("verify", "run.json", "--json").json
    assert (found["verdict"], found["uploaded_user_turns"]) == ("match", bool(simulator))


@pytest.mark.parametrize("revision", ["../../x", "a\x00b", "/etc", "x" * 5000, "\ud800"])
def test_a_revision_that_is_no_name_is_refused_before_it_is_used(verify, honest, revision):
    honest["model"]["revision"] = revision
    finished = verify(honest, "--json")
    assert (finished.status, finished.json["error"]) == (2, "model_not_found")
    assert "--revision" in finished.json["message"]


def test_a_match_with_other_weights_than_the_named_ones_says_so(verify, honest, folder):
    assert "not the weights that the file names" in verify(honest, "--model", folder).out
    assert "not the weights" not in verify(honest).out


def test_an_adapter_is_not_accused_when_its_base_has_moved_on(honest):
    honest["model"]["base"] = {"id": "org/base", "revision": "a" * 40}
    results, template = Results.model_validate(honest), honest["settings"]["chat_template_hash"]
    assert benefit_of_doubt(results, COMMIT, template, "a" * 40) is None
    assert "base model" in benefit_of_doubt(results, COMMIT, template, "b" * 40)


def alter(monkeypatch, change):
    """`change(logits, dtype)` stands for weights that behave in some way."""
    load = loading.load_checkpoint

    def altered(*arguments):
        checkpoint = load(*arguments)
        model = checkpoint.model
        model.lm_head.register_forward_hook(lambda _, inputs, logits: change(logits, model.dtype))
        return checkpoint

    monkeypatch.setattr(loading, "load_checkpoint", altered)


@pytest.mark.parametrize("change", [lambda logits, _: logits + 2000, lambda logits, _: logits * 0])
def test_weights_that_rule_nothing_out_confirm_no_forgery(verify, honest, monkeypatch, change):
    alter(monkeypatch, change)
    found = verify(forge(honest), "--json").json
    assert (found["verdict"], found["diverging"]) == ("inconclusive", 0)


def test_a_constant_in_the_logits_costs_an_exact_file_nothing(verify, honest, monkeypatch):
    alter(monkeypatch, lambda logits, _: logits + 500)
    assert verify(honest, "--json").json["verdict"] == "match"


def test_a_model_that_16_bits_change_is_tried_in_them_too(verify, honest, monkeypatch):
    alter(monkeypatch, lambda logits, dtype: logits if dtype == torch.float16 else -logits)
    assert verify(honest, "--json").json["verdict"] == "mismatch"
    honest["settings"]["dtype"] = "float16"
    assert verify(honest, "--json").json["verdict"] == "match"
    found = verify(forge(honest, 3), "--json").json
    assert found["verdict"] == "mismatch"
    assert honest["records"][3]["case"] in [one["case"] for one in found["divergences"]]


def test_a_run_that_overflowed_is_not_accused(verify, honest, monkeypatch):
    alter(monkeypatch, lambda logits, dtype: logits * torch.nan if dtype == torch.float16 else logits)
    honest["settings"]["dtype"] = "float16"
    found = verify(forge(honest), "--json").json
    assert (found["verdict"], "overflows" in found["reason"]) == ("inconclusive", True)


def test_positions_that_are_rescaled_by_the_batch_accuse_nobody(verify, honest, monkeypatch):
    load = loading.load_checkpoint

    def rescaling(*arguments):
        checkpoint = load(*arguments)
        checkpoint.model.config.rope_parameters |= {"rope_type": "longrope", "original_max_position_embeddings": 64}
        return checkpoint

    monkeypatch.setattr(loading, "load_checkpoint", rescaling)
    found = verify(forge(honest | {"records": honest["records"][:1]}), "--json").json
    assert (found["verdict"], "Beyond 64 tokens" in found["reason"]) == ("inconclusive", True)


def run_level(cli, monkeypatch, tmp_path, dtype):
    """A run of weights whose logits stand high above zero, so that the tolerance takes in many second choices."""
    alter(monkeypatch, lambda logits, _: logits + 16)
    flags = ["--protocol", "json", "--limit", 24, "--max-new-tokens", 32, "--dtype", dtype]
    assert cli("run", "--model", NAME, "-o", "run.json", *flags).status == 0
    return json.loads((tmp_path / "run.json").read_bytes())


def with_a_second_choice(file, folder):
    """The first output that can stop at a token which trails the best by less than the tolerance, but clearly."""
    checkpoint = loading.load_checkpoint(folder, None, torch.device("cpu"), torch.float32)
    template = ChatTemplate(checkpoint.tokenizer, thinking=False)
    for record in file["records"]:
        prompt = template.encode(next(suites.load().play(record["case"], "json")).messages)
        ids = record["token_ids"][0]
        with torch.inference_mode():
            logits = checkpoint.model(torch.tensor([prompt + ids[:-1]])).logits[0, len(prompt) - 1 :]
        shares = 32 * (1 - logits[:, checkpoint.stop_tokens].amax(-1) / logits.amax(-1))
        for at in ((shares > 0.4) & (shares < 0.9)).nonzero()[:1, 0].tolist():
            record |= {"outputs": [checkpoint.tokenizer.decode(ids[:at])], "token_ids": None}
            return record
    raise AssertionError("No output has such a place.")


def test_an_edit_within_rounding_is_caught_in_a_file_that_shows_none(verify, cli, monkeypatch, tmp_path, folder):
    file = run_level(cli, monkeypatch, tmp_path, "float32")
    assert verify(file, "--json").json["verdict"] == "match"
    edited = with_a_second_choice(file, folder)
    assert verify(file | {"records": [edited]}, "--json").json["verdict"] == "match"
    for claimed in ("float32", "bfloat16"):
        file["settings"]["dtype"] = claimed
        found = verify(file, "--json").json
        assert (found["verdict"], "other records show none" in found["reason"]) == ("inconclusive", True)
        assert [(one["case"], one["narrowed"]) for one in found["divergences"]] == [(edited["case"], True)]


def test_a_file_that_was_rounded_keeps_the_whole_tolerance_whatever_it_claims(verify, cli, monkeypatch, tmp_path):
    file = run_level(cli, monkeypatch, tmp_path, "bfloat16")
    file["settings"]["dtype"] = "float32"
    found = verify(file, "--json").json
    assert found["verdict"] == "match"
    assert found["largest_gap"] > NARROW * found["tolerance"]


def test_a_float16_file_with_near_ties_matches(verify, cli, monkeypatch, tmp_path):
    assert verify(run_level(cli, monkeypatch, tmp_path, "float16"), "--json").json["verdict"] == "match"
