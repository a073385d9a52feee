"""How a user's suite scales: each stage at 1,000 cases and at 10,000, side by side.

Run `python -m benchmarks.own_suite [--cases N]`. Exits 1 if ten times the cases take more than 15 times the CPU time
or the memory. Each size runs in a process of its own, with a scripted model.
"""

import argparse
import json
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle, islice
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import yaml

import tooluse1
from tooluse1 import suites
from tooluse1.calls import Call, NativeFormat

EXAMPLE = Path(__file__).resolve().parents[1] / "examples" / "shop" / "suite.yaml"
GROWTH_LIMIT = 15


class Tracker(tooluse1.SequentialBackend):
    """Tracks order 5120 whatever it is asked, and then replies."""

    def reply(self, request: tooluse1.ChatRequest) -> tooluse1.Reply:
        call = NativeFormat().render_call(Call("track_order", {"order_id": 5120}))
        return tooluse1.Reply("Done." if request.messages[-1]["role"] == "tool" else call, "stop")


def write_suite(folder: Path, count: int) -> Path:
    """The example's cases over and over, in one YAML file."""
    example = suites.load(EXAMPLE).definition or {}
    cases = [case | {"id": f"case-{n}"} for n, case in enumerate(islice(cycle(example["cases"]), count))]
    unshared = json.loads(json.dumps(example | {"cases": cases}))
    path = folder / "suite.yaml"
    path.write_text(yaml.dump(unshared, Dumper=getattr(yaml, "CSafeDumper", yaml.SafeDumper)), encoding="utf-8")
    return path


def stages(file: Path) -> dict[str, Callable[[], Any]]:
    results = file.with_name("results.json")
    return {
        "load and check": lambda: suites.load(file),
        "load and selftest": lambda: suites.load(file).selftest(),
        "load and run": lambda: tooluse1.evaluate(Tracker("example/tracker"), file, progress=False).save(results),
        "grade": lambda: tooluse1.load_results(results),
        "grade and report": lambda: tooluse1.load_results(results).report(file.with_name("report.html")),
    }


def measure(count: int) -> dict[str, tuple[float, float]]:
    """Each stage's CPU seconds, and the peak of Python's own allocations in MB."""
    found = {}
    with tempfile.TemporaryDirectory() as folder:
        for work in stages(write_suite(Path(folder), 40)).values():
            work()  # Imports and templates are not the suite's cost.
        for name, work in stages(write_suite(Path(folder), count)).items():
            start = time.process_time()
            work()
            seconds = time.process_time() - start
            tracemalloc.start()  # On a second pass, since tracing is slow.
            work()
            found[name] = seconds, tracemalloc.get_traced_memory()[1] / 2**20
            tracemalloc.stop()
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=1000, help="the smaller size")
    count = parser.parse_args().cases
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        small, large = pool.map(measure, [count, 10 * count])
    print(f"{'':20}{f'{count:,} cases':>20}{f'{10 * count:,} cases':>20}{'growth':>20}")
    worst = 0.0
    for name in small:
        growth = [after / before for before, after in zip(small[name], large[name], strict=True)]
        cells = [f"{seconds:.2f} s, {peak:.0f} MB" for seconds, peak in (small[name], large[name])]
        print(f"{name:20}{cells[0]:>20}{cells[1]:>20}{f'{growth[0]:.1f}x, {growth[1]:.1f}x':>20}")
        worst = max(worst, *growth)
    return int(worst > GROWTH_LIMIT)


if __name__ == "__main__":
    sys.exit(main())
