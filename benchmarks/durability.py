"""Whether the store keeps its promises under kills, a failing Hub, a full disk and damaged files.

Run `python -m benchmarks.durability` on Linux or macOS. Exits 1 if a promise is broken.
"""

import argparse
import sys
from collections import Counter
from contextlib import ExitStack
from multiprocessing.connection import Connection
from pathlib import Path

import httpx

from benchmarks.durability_kills import kills
from benchmarks.store_data import small_file
from benchmarks.store_rig import REPO, STORES, Child, open_table, report, serve, stage, unmet
from submissions.intake import admission
from submissions.settings import ServiceSettings
from submissions.store import layout
from submissions.store.records import LOCAL
from submissions.trust.audit import audit
from tooluse1.core.errors import UnavailableError

WRITERS, FAULT_RATE = 4, 0.2


def writers(uploads: int = 400, seed: int = 0) -> tuple[dict[str, object], list[str]]:
    """The writers also race to create the store, with the Hub already failing."""
    with stage("hub") as (settings, hub), ExitStack() as running:
        hub.flaky(FAULT_RATE, seed)
        shares = [range(first, uploads, WRITERS) for first in range(WRITERS)]
        children = [running.enter_context(Child(_write, settings, share)) for share in shares]
        answers = [child.hear() for child in children]
        if None in answers:
            return {}, ["A writer crashed."]
        found: dict[str, object] = {"calls": len(hub.calls), "faults": dict(Counter(hub.injected))}
        hub.flaky(0)
        shards = [data for path, data in hub.repo(REPO).files().items() if path.startswith("results/")]
        lines, table = sum(data.count(b"\n") for data in shards), open_table(settings)
        created, refused = map(sum, zip(*answers, strict=True))
        faults = audit(table).problems
        if lines != uploads or table.latest().rows.keys() != {layout.id_of(_file(n)) for n in range(uploads)}:
            faults.append(f"{uploads} uploads left {lines} lines and {len(table.latest().rows)} rows.")
        if not uploads - refused <= created <= uploads:
            faults.append(f"{created} uploads were answered as new.")
        return {"rows": lines, "answered as new": created, "refused and sent again": refused} | found, faults


def _file(number: int) -> bytes:
    return small_file(f"org/{number}")


def _write(pipe: Connection, settings: ServiceSettings, numbers: range) -> None:
    table, created, refused = open_table(settings), 0, 0
    for number in numbers:
        while True:
            try:
                created += admission.upload(table, settings, _file(number), LOCAL).created
                break
            except UnavailableError:
                refused += 1
    pipe.send((created, refused))


def full_disk() -> tuple[str, list[str]]:
    """A limit on file size makes the kernel fail a write part way, as a full disk does."""
    with stage("folder") as (settings, _):
        admission.upload(open_table(settings), settings, _file(0), LOCAL)
        before = _contents(Path(settings.store))
        with Child(serve, settings, 0, 4096) as app, httpx.Client(base_url=app.hear(), trust_env=False) as client:
            reply = client.post("/api/v1/submissions", content=_file(1), timeout=120)
            served = client.get(f"/api/v1/submissions/{layout.id_of(_file(0))}/raw", timeout=120)
        return reply.text, unmet(
            {
                "503 with Retry-After": reply.status_code == 503 and "retry-after" in reply.headers,
                "an error that names the disk": "disk" in reply.text,
                "the rest served": served.content == _file(0),
                "nothing changed": _contents(Path(settings.store)) == before,
                "taken once there is room": admission.upload(open_table(settings), settings, _file(1), LOCAL).created,
            }
        )


def damage(kind: str) -> tuple[str, list[str]]:
    """One row is cut in half and another's raw file overwritten, and then both files are uploaded again."""
    with stage(kind) as (settings, _):
        table = open_table(settings)
        torn, spoilt, sound = (admission.upload(table, settings, _file(n), LOCAL).row for n in range(3))
        shard, half = layout.shard_path(torn), torn.to_line()[:500]
        damaged = {shard: (table.store.read(shard) or b"").replace(torn.to_line(), half), layout.raw_path(spoilt): b"?"}
        table.store.commit(damaged, table.store.head().revision, "Damage two files")
        with Child(serve, settings) as app, httpx.Client(base_url=app.hear(), timeout=120, trust_env=False) as client:
            health, bad = client.get("/healthz"), client.get(f"/api/v1/submissions/{spoilt.id}/raw")
            good = client.get(f"/api/v1/submissions/{sound.id}/raw")
            board = client.get("/api/v1/boards/tooluse1")
            again = [client.post("/api/v1/submissions", content=_file(n)).status_code for n in range(2)]
        problems = audit(open_table(settings)).problems
        return f"audit found {len(problems)} problems", unmet(
            {
                "/healthz names the line": shard in health.text,
                "503 that names the raw file": bad.status_code == 503 and spoilt.id in bad.text,
                "the rest served": board.is_success and good.content == _file(2),
                "the lost row taken again, and the damaged file refused": again == [201, 503],
                "the torn line kept": half + b"\n" in (table.store.read(shard) or b""),
                "the raw file not overwritten": table.store.read(layout.raw_path(spoilt)) == b"?",
                "audit names both": all(any(name in line for line in problems) for name in (shard, spoilt.id)),
            }
        )


def _contents(root: Path) -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200, help="on each store")
    parser.add_argument("--uploads", type=int, default=400)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    held = [report("full disk", *full_disk())]
    held += [report(f"damaged files, {kind}", *damage(kind)) for kind in STORES]
    held += [report(f"{options.kills} kills, {kind}", *kills(kind, options.kills, options.seed)) for kind in STORES]
    held.append(report(f"{WRITERS} writers, {FAULT_RATE:.0%} faults", *writers(options.uploads, options.seed)))
    return 0 if all(held) else 1


if __name__ == "__main__":
    sys.exit(main())
