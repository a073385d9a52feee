"""How fast the suites grade: a whole file warm, the `grade` command as a process, and hostile outputs as they grow.

Run `python -m benchmarks.grading [tooluse1] [acebench] [tooltalk]`. Exits 1 if a target is missed. Times are CPU time,
the best of several runs where a repeat does the same work.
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

import psutil

from benchmarks import grading_files
from benchmarks.hostile_outputs import SHAPES, hostile
from tooluse1 import suites
from tooluse1.core.paths import data_dir
from tooluse1.results.grading import grade_results
from tooluse1.results.reading import read_results
from tooluse1.suites.tooltalk.similarity import DistilBert
from tooluse1.suites.tooltalk.suite import ToolTalk
from tooluse1.suites.tooluse1 import data as corpus
from tooluse1.suites.tooluse1.data import Case
from tooluse1.suites.tooluse1.prompts import PROTOCOLS, render_call

REGRADE_TARGET = 0.050
PROCESS_TARGET = 1.0
ACEBENCH_PROCESS_TARGET = 2.0
TOOLTALK_TARGET = 1.0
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
    loaded = corpus.load()
    return json.dumps(
        {
            "format": "tooluse1-results/1",
            "suite": {"name": "tooluse1", "digest": loaded.digest},
            "model": {"id": "local/scripted"},
            "settings": {"backend": "scripted", "do_sample": False, "max_new_tokens": 256},
            "records": [
                {"case": case.id, "protocol": protocol, "outputs": [write(case, protocol)]}
                for protocol in PROTOCOLS
                for case in loaded.cases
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
    return found | shipped("tooluse1")


def shipped(suite: str) -> dict[str, bytes]:
    found = {path.name: path.read_bytes() for path in sorted((data_dir() / "results").glob("*.json"))}
    return {name: raw for name, raw in found.items() if read_results(raw).results.suite.name == suite}


def family_seconds(work: Callable[[], object]) -> float:
    """The CPU time of this process and its children, living or ended."""

    def spent() -> float:
        own = psutil.Process()
        return sum(sum(process.cpu_times()[:4]) for process in (own, *own.children()))

    start = spent()
    work()
    return spent() - start


def process_seconds(raw: bytes) -> float:
    """Wall time, since that is what the user waits for."""
    return min(wall for wall, _ in process_times(raw))


def process_times(raw: bytes) -> list[tuple[float, float]]:
    """The wall time and the CPU time of each of five `grade` commands."""
    times = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "results.json"
        path.write_bytes(raw)
        for _ in range(5):
            start, command = time.perf_counter(), [sys.executable, "-m", "tooluse1", "grade", str(path)]
            cpu = family_seconds(partial(subprocess.run, command, check=True, capture_output=True))
            times.append((time.perf_counter() - start, cpu))
    return times


def report(label: str, figure: str, ok: bool) -> bool:
    print(f"{'ok  ' if ok else 'MISS'} {label:<52} {figure}")
    return ok


def time_acebench() -> list[bool]:
    met = []
    for lang in ("en", "zh"):
        wall, cpu = map(min, zip(*process_times(grading_files.acebench(lang)), strict=True))
        figure = f"{wall * 1000:6.0f} ms, {cpu * 1000:.0f} ms of CPU"
        met.append(report(f"`tooluse1 grade` as a process: acebench-{lang}", figure, wall < ACEBENCH_PROCESS_TARGET))
    return met


def time_tooltalk() -> list[bool]:
    """Each file meets a model that has just been loaded, and so has seen none of its texts."""
    data, met = ToolTalk(), []
    samples = {
        "no text differs": grading_files.tooltalk(data),
        "one text in ten reworded": grading_files.tooltalk(data, ", please", one_in=10),
        "every text reworded": grading_files.tooltalk(data, ", please"),
    }
    for name, raw in (samples | shipped("tooltalk")).items():
        model = DistilBert()
        grade = partial(grade_results, read_results(raw).results, ToolTalk(model))
        try:
            load = family_seconds(partial(model, "a", "b"))
            first, again = family_seconds(grade), family_seconds(grade)
        finally:
            model.close()
        figure = f"{first * 1000:6.0f} ms, then {again * 1000:.0f} ms again, after {load:.1f} s to load"
        met.append(report(f"tooltalk: {name}", figure, first < TOOLTALK_TARGET))
    return met


def time_tooluse1() -> list[bool]:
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
    return met


def main() -> int:
    parts = {"tooluse1": time_tooluse1, "acebench": time_acebench, "tooltalk": time_tooltalk}
    if unknown := [name for name in sys.argv[1:] if name not in parts]:
        sys.exit(f"There is no part {unknown[0]!r}. Choose from: {', '.join(parts)}.")
    met = [ok for name in sys.argv[1:] or parts for ok in parts[name]()]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
