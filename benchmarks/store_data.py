"""Results files and large stores for trials."""

import json
import random
import time
from functools import cache

import numpy as np

from submissions.intake import admission
from submissions.store import layout
from submissions.store.records import Event, Row
from submissions.store.table import Edit, StoreTable
from tooluse1 import suites
from tooluse1.core.paths import data_dir
from tooluse1.suites.tooluse1 import data

_TRUST = ["evaluated"] * 5 + ["replayed"] * 4 + ["self-reported"] * 10 + ["disputed"]
_LICENSES = ["apache-2.0", "apache-2.0", "mit", "llama3.1", "gemma", "cc-by-nc-4.0", None]


@cache
def _real_run() -> bytes:
    return max((data_dir() / "results").glob("*.tooluse1.json"), key=lambda path: path.stat().st_size).read_bytes()


def real_file(model: str) -> bytes:
    """A bundled run, token ids and all, under another name."""
    results = json.loads(_real_run())
    return json.dumps(results | {"model": results["model"] | {"id": model}}, ensure_ascii=False).encode()


def small_file(model: str, revision: str | None = None) -> bytes:
    """The cheapest file that the board takes: one protocol, and "No." to every case."""
    suite = suites.load()
    results = {
        "format": "tooluse1-results/1",
        "suite": {"name": suite.name, "digest": suite.digest},
        "model": {"id": model, "revision": revision},
        "settings": {"backend": "openai", "do_sample": False, "max_new_tokens": suite.standard_max_new_tokens},
        "records": [{"case": case.id, "protocol": "json", "outputs": ["No."]} for case in data.load().cases],
    }
    return json.dumps(results).encode()


def fill(table: StoreTable, count: int, seed: int = 0) -> list[Row]:
    """Add `count` made-up ToolUse.1 rows, of real size and varied in all that a board shows, in one commit.

    They have no raw files, so their case pages and `audit` fail. Upload a `real_file` for those.
    """
    suite, choose, draw = suites.load(), random.Random(seed), np.random.default_rng(seed)
    columns = admission.validate(_real_run(), admission.STORED_LIMITS).columns
    template = Row(**columns, trust="self-reported", submitter="", submitted_at=0)
    graded = template.reason_codes(suite)
    right = suite.reasons["pass"].char
    wrong = sorted({suite.reasons[code].char for code in graded.values() if not suite.reasons[code].passed})
    protocols = list(template.protocol_scores)
    # A case is about as hard for every model, in every protocol, as in real runs.
    hardness = np.tile(draw.normal(0, 1.5, template.total // len(protocols)), len(protocols))
    failures = np.frombuffer("".join(wrong).encode(), np.uint8)
    now, rows = time.time(), []
    for number in range(count):
        passed = draw.logistic(choose.gauss(0.5, 1.3), 1, template.total) > hardness
        score, at = float(passed.mean()), now - choose.uniform(1, 700) * 86_400
        margin, trust = 2.4 * (score * (1 - score) / template.total) ** 0.5, choose.choice(_TRUST)
        size = choose.choice([0.135, 0.36, 0.5, 1.5, 3, 7, 8, 14, 32, 70])
        replay = {"state": "done", "verdict": "match" if trust == "replayed" else "mismatch", "reason": "Made up."}
        row = template.replace(
            id=layout.id_of(f"{seed} {number}".encode()),
            model=f"org-{choose.randrange(max(1, count // 8))}/model-{number}-{size}B",
            revision=choose.randbytes(20).hex(),
            division=choose.choice(["standard"] * 4 + ["open"]),
            score=score,
            score_low=max(0.0, score - margin),
            score_high=min(1.0, score + margin),
            claimed_score=score,
            passed=int(passed.sum()),
            protocol_scores=dict(zip(protocols, passed.reshape(len(protocols), -1).mean(1).tolist(), strict=True)),
            reasons=np.where(passed, ord(right), draw.choice(failures, template.total)).astype("u1").tobytes().decode(),
            trust=trust,
            replay=replay if trust in ("replayed", "disputed") else {},
            submitter=f"user-{choose.randrange(max(1, count // 5))}",
            submitted_at=at,
            parameters=int(size * 1e9) if choose.random() < 0.9 else None,
            license=choose.choice(_LICENSES),
            history=[Event(at=at, kind="submitted", note="Uploaded, and re-graded.")],
        )
        rows.append(row)

    def change(edit: Edit) -> None:
        edit.records += rows
        edit.files[layout.corpus_path(suite.digest)] = data.load().raw

    table.update(f"Add {count} made-up rows", change)
    return rows
