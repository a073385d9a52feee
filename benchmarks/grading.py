"""How fast ToolUse.1 grades: a whole file warm, the `grade` command as a process, and hostile outputs as they grow.

Run `python -m benchmarks.grading`. Exits 1 if a target is missed. Times are CPU time, the best of several runs.
"""

import json
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.hostile_outputs import SHAPES, hostile
from tooluse1 import corpus, suites
from tooluse1.corpus import Case
from tooluse1.paths import data_dir
from tooluse1.prompts import PROTOCOLS, render_call
from tooluse1.results.grading import grade_results
from tooluse1.results.reading import read_results

REGRADE_TARGET = 0.050
PROCESS_TARGET = 1.0
SMALL, LARGE = 32 * 1024, 256 * 1024
GROWTH_LIMIT = 20
"""For eight times the text, linear time grows 8-fold and quadratic time 64-fold."""
NOISE_FLOOR = 0.002

RAMBLING = "Sure! To answer that (step by step), we first need to know what you mean: here is one way to see it.\n" * 9


def cpu_seconds(work: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def right_output(case: Case, protocol: str) -> str:
    expect = case.expect
    if expect["tool"]:
        return render_call(expect["tool"], expect["arguments"], protocol)
    return " ".join([*expect.get("answer_contains_all", ()), *expect.get("answer_contains_any", ())[:1]]) or "Hello."


def results_file(write: Callable[[Case, str], str]) -> bytes:
    shipped = corpus.load()
    return json.dumps(
        {
            "format": "tooluse1-results/1",
            "suite": {"name": "tooluse1", "digest": shipped.digest},
            "model": {"id": "local/scripted"},
            "settings": {"backend": "scripted", "do_sample": False, "max_new_tokens": 256},
            "records": [
                {"case": case.id, "protocol": protocol, "outputs": [write(case, protocol)]}
                for protocol in PROTOCOLS
                for case in shipped.cases
            ],
        }
    ).encode()


def files() -> dict[str, bytes]:
    """Two scripted models, and each real ToolUse.1 run that is shipped."""
    chance = random.Random(0)

    def weak_output(case: Case, protocol: str) -> str:
        right = right_output(case, protocol)
        return chance.choice([right, right[:-3], f"{right}\n{right}", RAMBLING, f"{RAMBLING}{right}"])

    found = {"every output right": results_file(right_output), "a weak, wordy model": results_file(weak_output)}
    for path in sorted((data_dir() / "results").glob("*.json")):
        if read_results(raw := path.read_bytes()).results.suite.name == "tooluse1":
            found[path.name] = raw
    return found


def process_seconds(raw: bytes) -> float:
    """Wall time, since that is what the user waits for."""
    times = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "results.json"
        path.write_bytes(raw)
        for _ in range(5):
            start = time.perf_counter()
            subprocess.run([sys.executable, "-m", "tooluse1", "grade", str(path)], check=True, capture_output=True)
            times.append(time.perf_counter() - start)
    return min(times)


def report(label: str, figure: str, ok: bool) -> bool:
    print(f"{'ok  ' if ok else 'MISS'} {label:<52} {figure}")
    return ok


def main() -> int:
    met = []
    samples = files()
    for name, raw in samples.items():
        seconds = cpu_seconds(partial(grade_results, read_results(raw).results), repeats=9)
        met.append(report(f"re-grade: {name}", f"{seconds * 1000:6.1f} ms", seconds < REGRADE_TARGET))
    seconds = process_seconds(samples["a weak, wordy model"])
    met.append(report("`tooluse1 grade` as a process", f"{seconds * 1000:6.0f} ms", seconds < PROCESS_TARGET))

    suite = suites.load("tooluse1")
    categories = ("calculator", "set_timer", "save_note", "clarification")
    case_ids = [suite.select([category], limit=1)[0] for category in categories]
    for shape in SHAPES:
        small, large = (
            max(cpu_seconds(partial(suite.grade, case_id, [hostile(shape, size)]), repeats=2) for case_id in case_ids)
            for size in (SMALL, LARGE)
        )
        growth = large / max(small, NOISE_FLOOR)
        figure = f"{large * 1000:6.1f} ms for 256 KB, {large / max(small, 1e-6):4.1f} times 32 KB"
        met.append(report(f"scaling: {shape}", figure, growth < GROWTH_LIMIT))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
