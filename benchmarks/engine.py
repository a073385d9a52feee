"""`--engine auto` beside padded `generate`, OpenVINO GenAI, `generate_batch` and the arithmetic floor.

Run `python -m benchmarks.engine`, on a busy machine with `--cpu-time`. Exits 1 if a target is missed.
"""

import argparse
import sys
import time
from collections import Counter
from dataclasses import replace

import torch

from benchmarks import engine_peers as peers
from benchmarks.engine_workloads import SHAPES, Workload, random_workload, real_workload, sample
from tooluse1 import suites
from tooluse1.backends.transformers.device import choose_device, choose_dtype, device_name, memory_budget
from tooluse1.backends.transformers.engine.selection import ENGINES, select_engine
from tooluse1.backends.transformers.loading import load_checkpoint

SMALLEST = "HuggingFaceTB/SmolLM2-135M-Instruct"
_PROFILED_EVERY = 8


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=SMALLEST, help=f"or random weights at a shape: {', '.join(SHAPES)}")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--dtype", default="auto")
    parser.add_argument("--memory-gb", type=float)
    parser.add_argument("--suite", default=suites.DEFAULT)
    parser.add_argument("--protocol", help="only this one")
    parser.add_argument("--records", type=int, help="only so many, evenly spaced")
    parser.add_argument("--padded", type=int, default=16, help="records for padded `generate`; 0 skips it")
    parser.add_argument("--continuous", type=int, default=0, help="records for `generate_batch`")
    parser.add_argument("--openvino", nargs=2, metavar=("PYTHON", "MODEL"), help="its interpreter and exported model")
    parser.add_argument("--speculation", action="store_true", help="time the engine without drafts too")
    parser.add_argument("--cpu-time", action="store_true", help="one thread, timed in the process's CPU time")
    parser.add_argument("--profile", action="store_true", help="print the operators' shares of the time, and no more")
    arguments = parser.parse_args()
    if arguments.model in SHAPES and (arguments.openvino or arguments.continuous or arguments.suite != suites.DEFAULT):
        parser.error("--openvino, --continuous and --suite need a real model")
    return arguments


def report(label: str, figure: str, ok: bool | None = None) -> bool:
    print(f"{'' if ok is None else 'ok' if ok else 'MISS':<5}{label:<42}{figure}", flush=True)
    return ok is not False


def enter(workload: Workload, clock: peers.Clock, memory_gb: float | None, drafts: bool = True) -> peers.Contender:
    """The engine that `--engine auto` picks. Random weights repeat themselves, so they get no drafts."""
    model = workload.model
    selection = select_engine(model, memory_budget(model, memory_gb))
    limits = selection.limits if drafts and workload.next_turn else replace(selection.limits, draft_tokens=0)
    engine = ENGINES[selection.name](model, workload.stop_tokens, limits)
    return peers.Contender(engine, workload.jobs, clock, workload.next_turn if drafts else None)


def same_tokens(workload: Workload, name: str, ours: peers.Contender, theirs: peers.Contender) -> bool:
    gaps = peers.gaps_at_divergence(workload.model, theirs.jobs, ours.outputs, theirs.outputs)
    where = f"; the widest logit gap where they part is {max(gaps):.1e}" if gaps else ""
    figure = f"{len(theirs.jobs) - len(gaps)} of {len(theirs.jobs)}{where}"
    return report(f"outputs identical to {name}", figure, peers.near_ties(gaps, workload.model.dtype))


def against(name: str, ours: peers.Contender, seconds: float, target: float | None) -> bool:
    ratio = seconds / ours.seconds
    return report(f"against {name}", f"{ratio:.2f}x ({seconds:.1f} s)", None if target is None else ratio >= target)


def profile(ours: peers.Contender) -> None:
    times: Counter[str] = Counter()
    while ours.engine.busy:
        with torch.profiler.profile() as profiler:
            ours.step()
        times.update({event.key: event.self_cpu_time_total for event in profiler.key_averages()})
        for _ in range(_PROFILED_EVERY - 1):
            if ours.engine.busy:
                ours.step()
    for name, spent in times.most_common(12):
        report(name[-40:], f"{spent / times.total():.1%}")


def main() -> int:
    arguments = parse_arguments()
    clock = time.process_time if arguments.cpu_time else time.perf_counter
    if arguments.cpu_time:
        torch.set_num_threads(1)
    device = choose_device(arguments.device)
    dtype = choose_dtype(arguments.dtype, device)
    report(arguments.model, f"{device_name(device)}, {dtype}, {torch.get_num_threads()} threads")
    if arguments.model in SHAPES:
        workload = random_workload(arguments.model, device, dtype, arguments.protocol, arguments.records)
    else:
        checkpoint = load_checkpoint(arguments.model, None, device, dtype)
        workload = real_workload(checkpoint, arguments.suite, arguments.protocol, arguments.records)
    start = clock()
    ours = enter(workload, clock, arguments.memory_gb)
    report("start-up, which counts as loading", f"{clock() - start:.1f} s for the trial and the copy of the weights")
    if arguments.profile:
        profile(ours)
        return 0

    others = {}
    if arguments.padded:
        padded = peers.Padded(workload, clock)
        others["generate"] = peers.Contender(padded, sample(workload.jobs, arguments.padded), clock)
    if arguments.continuous:
        chosen = sample(workload.jobs, arguments.continuous)
        others["generate_batch"] = peers.Contender(peers.GenerateBatch(workload), chosen, clock)
    if arguments.speculation:
        others["no drafts"] = enter(workload, clock, arguments.memory_gb, drafts=False)
    if arguments.openvino:
        openvino = peers.OpenVino(arguments.openvino[0], arguments.openvino[1], workload, clock)
        others["OpenVINO GenAI"] = peers.Contender(openvino, workload.jobs, openvino.clock)
    rate = peers.race([ours, *others.values()], workload.model, clock)
    if arguments.openvino:
        openvino.close()

    new_tokens = sum(map(len, ours.outputs.values()))
    report(type(ours.engine).__name__, f"{ours.seconds:.1f} s for {len(ours.jobs)} requests, {new_tokens} new tokens")
    report("  counters", ", ".join(f"{name} {count}" for name, count in ours.engine.counters.items()))
    floor = peers.unavoidable_flops(workload.model, ours.jobs, ours.outputs) / rate
    figure = f"{ours.seconds / floor:.2f}x ({floor:.1f} s at {rate / 1e9:.0f} GFLOPS)"
    met = [report("over the floor", figure, ours.seconds < 2 * floor)]
    targets = {"generate": 10 if arguments.model == SMALLEST else 5, "generate_batch": 5, "OpenVINO GenAI": 1.25}
    for name, other in others.items():
        seconds = other.seconds * len(ours.jobs) / len(other.jobs)
        if name == "generate":
            seconds = padded.extrapolate(ours.jobs, ours.outputs)
        met += [against(name, ours, seconds, targets.get(name, 1)), same_tokens(workload, name, ours, other)]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
