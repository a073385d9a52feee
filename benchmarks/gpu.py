"""Checks and times the engines on a GPU, with random weights: it downloads nothing.

Run `python -m benchmarks.gpu`, or with `--small` on a processor. Exits 1 if a check fails or a target is missed.
"""

import argparse
import gc
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import torch
from transformers import PreTrainedModel

from benchmarks import engine_peers as peers
from benchmarks.engine import against, enter, report, same_tokens
from benchmarks.engine_workloads import BATCH, Workload, random_workload, sample
from benchmarks.tiny_models import FAMILIES, make_jobs, make_model
from tooluse1.backends.transformers.device import choose_device, choose_dtype, device_name, spare_memory
from tooluse1.backends.transformers.engine.attention import UnsupportedModelError
from tooluse1.backends.transformers.engine.jobs import Engine, Job
from tooluse1.backends.transformers.engine.selection import ENGINES, select_engine
from tooluse1.backends.transformers.padded import PaddedEngine
from tooluse1.verify.scoring import Question, Scorer

_BUDGET = 1 << 28
_PARAMETERS = {"2b": 2.1e9, "8b": 8.1e9}
_H100_SECONDS = {"2b": 15}
_CRAMPED_ROWS = 3


def finish(engine: Engine, jobs: list[Job]) -> peers.Outputs:
    contender = peers.Contender(engine, jobs, time.perf_counter)
    while engine.busy:
        contender.step()
    return contender.outputs


def replays(model: PreTrainedModel, jobs: list[Job], outputs: peers.Outputs) -> bool:
    """Replay finds every token within its tolerance, and finds a forged one beyond it."""
    scorer = Scorer(model, _BUDGET)
    for job in jobs:
        scorer.add(Question(job.ticket, job.prompt + outputs[job.ticket], len(job.prompt)))
    with torch.inference_mode():
        least_likely = model(torch.tensor([jobs[0].prompt], device=model.device)).logits[0, -1].argmin().item()
    scorer.add(Question(-1, [*jobs[0].prompt, least_likely], len(jobs[0].prompt)))
    return [q.ticket for q in scorer.answers() if any(choice.gap > choice.tolerance for choice in q.choices)] == [-1]


def check_family(kind: str, device: torch.device, dtype: torch.dtype, jobs: list[Job]) -> bool:
    family, changes, expected = FAMILIES[kind]
    label = f"{kind}, {str(dtype).removeprefix('torch.')}"
    model = make_model(family, **changes).to(device, dtype)
    try:
        selection = select_engine(model, _BUDGET)
    except UnsupportedModelError as error:
        return report(label, f"padded, because of {error}: {error.__cause__}", False)
    # So few rows would never earn a shared tile on a GPU, and that code is what needs checking.
    limits = replace(selection.limits, step_cost=24, tiling=replace(selection.limits.tiling, gather=64))
    ours = finish(ENGINES[selection.name](model, (), limits), jobs)
    gaps = peers.gaps_at_divergence(model, jobs, ours, finish(PaddedEngine(model, (), BATCH), jobs))
    ok = selection.name == expected and peers.near_ties(gaps, dtype)
    figure = f"{selection.name}, {len(jobs) - len(gaps)} of {len(jobs)} identical"
    figure += f", parting at gaps up to {max(gaps):.1e}" if gaps else ""
    if dtype == torch.float32:  # as `verify` does
        replayed = replays(model, jobs, ours)
        ok, figure = ok and replayed, f"{figure}, replay {'agrees' if replayed else 'DISAGREES'}"
    return report(label, figure, ok)


@contextmanager
def cramped(model: PreTrainedModel) -> Iterator[None]:
    """A step that scores more than a few tokens asks the device's own allocator for more than any machine has."""

    def allocate(module: torch.nn.Module, inputs: Any, logits: torch.Tensor) -> None:
        if logits.shape[:-1].numel() > _CRAMPED_ROWS:
            torch.empty(1 << 60, dtype=torch.uint8, device=model.device)

    with model.get_output_embeddings().register_forward_hook(allocate):
        yield


def check_recovery(kind: str, device: torch.device, jobs: list[Job]) -> bool:
    family, changes, _ = FAMILIES[kind]
    model = make_model(family, **changes).to(device)
    selection = select_engine(model, _BUDGET)
    roomy, engine = (ENGINES[selection.name](model, (), selection.limits) for _ in range(2))
    with cramped(model):
        outputs = finish(engine, jobs)
    shortages = engine.counters["out_of_memory"]
    ok = shortages > 0 and outputs == finish(roomy, jobs)
    return report(f"out of memory, {selection.name}", f"{shortages} times, down to {engine.limits.rows} rows", ok)


def time_shape(shape: str, workload: Workload, padded_records: int) -> bool:
    model, clock = workload.model, time.perf_counter
    padded = peers.Padded(workload, clock)
    # The first calls load kernels, which neither engine should pay for.
    finish(PaddedEngine(model, (), BATCH), [replace(job, max_new_tokens=2) for job in workload.jobs[:2]])
    theirs = peers.Contender(padded, sample(workload.jobs, padded_records), clock)
    ours = enter(workload, clock, None)
    peers.race([ours, theirs], model, clock)
    limit = _H100_SECONDS.get(shape) if "H100" in device_name(model.device) else None
    figure = f"{ours.seconds:.1f} s, {ours.engine.counters['out_of_memory']} times out of memory"
    fast = report(f"{shape}, {len(ours.jobs)} evaluations", figure, None if limit is None else ours.seconds < limit)
    against("padded generate", ours, padded.extrapolate(ours.jobs, ours.outputs), None)
    return same_tokens(workload, "generate", ours, theirs) and fast


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--small", action="store_true", help="few rows and a tiny shape: enough to run every check")
    arguments = parser.parse_args(argv)
    device, small = choose_device(arguments.device), arguments.small
    if device.type == "cpu" and not small:
        parser.error("there is no GPU here, and the full sizes would take days. Add --small")
    started = time.perf_counter()
    report(device_name(device), f"{device.type}, torch {torch.__version__}")

    best = choose_dtype("auto", device)
    dtypes = [torch.float32, torch.float16, *([torch.bfloat16] if best != torch.float16 else [])]
    jobs = make_jobs(5, max_new_tokens=4) if small else make_jobs(16)
    one_of_each = ["sliding window", "linear attention"]
    kinds = one_of_each if small else list(FAMILIES)
    met = [check_family(kind, device, dtype, jobs) for kind in kinds for dtype in dtypes]
    met += [check_recovery(kind, device, jobs) for kind in one_of_each]
    for shape in ["tiny"] if small else _PARAMETERS:
        gc.collect()
        torch.cuda.empty_cache()
        if (needed := 1.25 * _PARAMETERS.get(shape, 0) * best.itemsize) > spare_memory(device):
            report(shape, f"skipped: it needs {needed / 1e9:.0f} GB")
            continue
        records, padded_records = (BATCH, BATCH) if small else (None, 6 * BATCH)
        met.append(time_shape(shape, random_workload(shape, device, best, None, records), padded_records))
    report("in all", f"{time.perf_counter() - started:.0f} s")
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
