"""BFCL against its reference data: every verdict, and what `grade` takes on a whole file as a process.

python -m benchmarks.bfcl [--reference FOLDER]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tooluse1.results.importing import Imported, find_run, import_run

REFERENCE = Path(__file__).resolve().parents[2] / "shared" / "suites" / "bfcl" / "reference"


def compare(run: Path, scratch: Path, stride: int = 1) -> tuple[Imported, list[str]]:
    """Import every `stride`-th output of a reference run, and list the cases whose verdict is not the official one.

    Some runs were made on v3, so their rows get v4's ids first. They test the grader, and give no score.
    """
    official = [json.loads(line) for line in (run / "verdicts.jsonl").read_bytes().splitlines()][::stride]
    ids = {verdict["source_id"]: verdict["id"] for verdict in official}
    rows = (json.loads(line) for path in sorted(run.glob("result/*")) for line in path.read_bytes().splitlines())
    for row in (row | {"id": ids[row["id"]]} for row in rows if row["id"] in ids):
        with (scratch / f"BFCL_v4_{row['id'].rpartition('_')[0]}_result.json").open("a", encoding="utf-8") as file:
            print(json.dumps(row), file=file)
    imported = import_run(find_run(scratch), run.name)
    passed = {unit.case: verdict.passed for unit, verdict in imported.graded.verdicts.items()}
    return imported, [verdict["id"] for verdict in official if passed.get(verdict["id"]) != verdict["valid"]]


def timed(file: Path) -> str:
    start = time.perf_counter()
    child = subprocess.Popen([sys.executable, "-m", "tooluse1", "grade", str(file)], stdout=subprocess.DEVNULL)
    _, child.returncode, used = os.wait4(child.pid, 0)
    seconds = time.perf_counter() - start
    return f"{seconds:.1f} s ({used.ru_utime + used.ru_stime:.1f} s of CPU), {used.ru_maxrss / 1024:.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reference", type=Path, default=REFERENCE)
    runs = sorted(path.parent for path in parser.parse_args().reference.glob("*/verdicts.jsonl"))
    if not runs:
        sys.exit("No reference runs were found. Name their folder with --reference.")
    differing = 0
    for run in runs:
        with tempfile.TemporaryDirectory() as scratch:
            imported, cases = compare(run, Path(scratch))
            (file := Path(scratch) / "results.json").write_bytes(imported.raw)
            print(
                f"{run.name}: {len(imported.graded.verdicts)} verdicts, {len(cases)} differ; grade {timed(file)}",
                *cases,
            )
            differing += len(cases)
    sys.exit(differing > 0)


if __name__ == "__main__":
    main()
