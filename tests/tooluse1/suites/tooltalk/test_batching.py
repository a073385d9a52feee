"""Reading a file's texts together, and the encoder that does it."""

import json
import sys

import pytest

from benchmarks import grading_files
from tests.tooluse1.suites.tooltalk.helpers import call, gold_turns, script
from tooluse1.core.errors import InputError, UnavailableError
from tooluse1.results.grading import grade_results
from tooluse1.results.reading import read_results
from tooluse1.suites.tooltalk import comparison, encoder
from tooluse1.suites.tooltalk.similarity import DistilBert
from tooluse1.suites.tooltalk.suite import ToolTalk

STAND_IN = """
import json, sys
print('{"ready": true}', flush=True)
for line in sys.stdin:
    with open(sys.argv[1], "a") as log:
        log.write(line)
    request = json.loads(line)
    print(json.dumps({"cosine": 0.7 + len(request[0]) % 4 / 10} if isinstance(request, list) else {}), flush=True)
"""


@pytest.fixture
def model(tmp_path):
    model = DistilBert([sys.executable, "-c", STAND_IN, str(tmp_path / "asked")])
    yield model
    model.close()


def results(raw):
    return read_results(raw).results


def test_a_file_is_read_in_a_few_batches_and_gets_the_same_verdicts(suite, model, tmp_path):
    reworded = results(grading_files.tooltalk(suite, ", please"))
    together = grade_results(reworded, ToolTalk(model))
    assert together.verdicts == grade_results(reworded, ToolTalk(lambda a, b: 0.7 + len(a) % 4 / 10)).verdicts
    assert 0 < together.summary.overall.passed < 78
    asked = [json.loads(line) for line in (tmp_path / "asked").read_text(encoding="utf-8").splitlines()]
    batches = [request["embed"] for request in asked if isinstance(request, dict)]
    assert 1 < len(batches) < 10
    assert {text for request in asked[len(batches) :] for text in request} <= {text for b in batches for text in b}


def test_no_model_starts_for_a_file_whose_texts_are_equal(suite, model):
    assert grade_results(results(grading_files.tooltalk(suite)), ToolTalk(model)).summary.overall.score == 1
    assert model._child is None


def test_a_files_faults_are_reported_as_without_batching(suite, model, tmp_path):
    file = json.loads(grading_files.tooltalk(suite, ", please"))
    with pytest.raises(UnavailableError, match="no score was given"):
        grade_results(results(json.dumps(file).encode()), ToolTalk(DistilBert([str(tmp_path / "absent")])))
    next(record for record in file["records"] if record["case"] == "SendMessage-easy")["outputs"].pop()
    with pytest.raises(InputError, match="SendMessage-easy"):
        grade_results(results(json.dumps(file).encode()), ToolTalk(model))


def test_the_audit_says_which_texts_were_not_compared(shared):
    suite, name = ToolTalk(lambda predicted, expected: 0.0), "SendMessage-easy"
    turns = gold_turns(suite, name)
    turns[-1][:0] = [call("SendMessage", receiver="x", message=f"{n} " * 1000) for n in range(5)]
    panels = suite.present(suite.unit(name), suite.transcript(suite.unit(name), script(turns)))
    assert sum("text not compared" in panel.title for panel in panels) == 3


def test_the_encoder_knows_every_threshold():
    assert {value for tool in comparison._THRESHOLDS.values() for value in tool.values()} == {*encoder._THRESHOLDS}


def test_the_encoder_computes_what_transformers_does(tmp_path, monkeypatch):
    import torch
    from transformers import DistilBertConfig, DistilBertForMaskedLM, DistilBertTokenizer

    vocabulary = {word: n for n, word in enumerate(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *"abcdef"])}
    tokenizer = DistilBertTokenizer(vocab=vocabulary)
    torch.manual_seed(0)
    network = DistilBertForMaskedLM(DistilBertConfig(vocab_size=11, dim=24, n_layers=2, n_heads=3, hidden_dim=40))
    with torch.no_grad():
        for weight in network.eval().parameters():
            weight.normal_(std=0.4)
        texts = ["", "a", "B a c", "f e " * 255, "é zebra", "c " * 300]
        wanted = [network.distilbert(torch.tensor([tokenizer.encode(t)])).last_hidden_state[0, 0] for t in texts]
    for part in (tokenizer, network):
        part.save_pretrained(tmp_path)

    ours = encoder._Encoder(tmp_path)
    ours.embed(texts)
    for text, vector in zip(texts, wanted, strict=True):
        assert ours._vectors[ours._ids(text)] == pytest.approx(vector.numpy(), abs=1e-5)
    cosine = float(torch.cosine_similarity(wanted[1], wanted[2], dim=0))
    assert ours.cosine("a", "B a c") == pytest.approx(cosine, abs=1e-5)
    assert ours.cosine("a " * 511, "a") == 0

    # At a threshold, the remembered vectors are set aside.
    ours._vectors[ours._ids("a")] = ours._vectors[ours._ids("B a c")]
    monkeypatch.setattr(encoder, "_THRESHOLDS", (1.0,))
    assert ours.cosine("a", "B a c") == pytest.approx(cosine, abs=1e-5) != 1
