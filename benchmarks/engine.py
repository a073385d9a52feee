"""`--engine auto` beside padded `generate`, `generate_batch` and the arithmetic floor, on ToolUse.1.

Run `python -m benchmarks.engine` with nothing else running. Exits 1 if a target is missed.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import psutil
import torch

from benchmarks import engine_peers as peers
from tooluse1 import suites
from tooluse1.backends.templates import ChatTemplate
from tooluse1.backends.transformers.device import choose_device, choose_dtype, device_name, spare_memory
from tooluse1.backends.transformers.engine.jobs import Job
from tooluse1.backends.transformers.engine.scheduler import PackedEngine
from tooluse1.backends.transformers.engine.selection import select_engine
from tooluse1.backends.transformers.loading import Checkpoint, load_checkpoint
from tooluse1.backends.transformers.padded import PaddedEngine

SMALLEST = "HuggingFaceTB/SmolLM2-135M-Instruct"
BATCH = 8
LOADED_SECONDS = 60
NEAR_TIE = {torch.float32: 1e-3, torch.float16: 0.05, torch.bfloat16: 0.25}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=SMALLEST)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--dtype", default="auto")
    parser.add_argument("--one-protocol", action="store_true", help="time 188 evaluations, not 564: for slow machines")
    parser.add_argument("--padded", type=int, default=104, help="records for padded `generate`; 0 skips it")
    parser.add_argument("--continuous", type=int, default=64, help="records for `generate_batch`; 0 skips it")
    parser.add_argument("--speculation", type=int, default=0, help="records to time with and without drafts")
    parser.add_argument("--tune", action="store_true", help="try settings of `generate_batch` first, and use the best")
    parser.add_argument("--output", type=Path, help="keep the results file of the timed run")
    return parser.parse_args()


def run_process(arguments: list[str], pace: peers.Pace) -> tuple[float, int]:
    """The wall time and peak resident memory of one `tooluse1 run`, which is held still while the pace is measured."""
    start, peak = time.perf_counter() - pace.paused, 0
    process = psutil.Popen([sys.executable, "-m", "tooluse1", "run", *arguments], stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, process.memory_info().rss)
            # Not while it loads: the pauses are taken off the time that the results file records.
            if pace.due and time.perf_counter() - pace.paused - start > LOADED_SECONDS:
                process.suspend()
                try:
                    pace.measure()
                finally:
                    process.resume()
        time.sleep(0.1)
    if process.returncode:
        raise SystemExit("The run failed.")
    return time.perf_counter() - pace.paused - start, peak


def sample(jobs: list[Job], count: int) -> list[Job]:
    """Whole batches of the real run, evenly spaced: neighbours have similar lengths, which padding gains from."""
    batches, wanted = len(jobs) // BATCH, min(-(-count // BATCH), len(jobs) // BATCH)
    starts = [BATCH * int((i + 0.5) * batches / wanted) for i in range(wanted)]
    return [job for start in starts for job in jobs[start : start + BATCH]]


def report(label: str, figure: str, ok: bool | None = None) -> bool:
    print(f"{'' if ok is None else 'ok' if ok else 'MISS':<5}{label:<42}{figure}", flush=True)
    return ok is not False


def compare_outputs(checkpoint: Checkpoint, jobs: list[Job], ours: peers.Outputs, theirs: peers.Outputs) -> bool:
    gaps = [
        peers.gap_at_divergence(checkpoint, job.prompt, ours[job.ticket], theirs[job.ticket])
        for job in jobs
        if ours[job.ticket] != theirs[job.ticket]
    ]
    ok = len(gaps) <= len(jobs) / 100 and all(gap < NEAR_TIE[checkpoint.model.dtype] for gap in gaps)
    where = f"; logit gaps where they part: {', '.join(f'{gap:.1e}' for gap in gaps)}" if gaps else ""
    return report("outputs identical to generate", f"{len(jobs) - len(gaps)} of {len(jobs)}{where}", ok)


def time_continuous(checkpoint: Checkpoint, jobs: list[Job], tune: bool, pace: peers.Pace) -> float:
    options = peers.CPU_BATCHING if checkpoint.model.device.type == "cpu" else {}
    if tune:
        short = [replace(job, max_new_tokens=32) for job in jobs[:32]]
        options = min(peers.BATCHING_TRIALS, key=lambda trial: peers.time_generate_batch(checkpoint, short, trial)[0])
    report("generate_batch settings", str(options))
    pace.measure()
    seconds = peers.time_generate_batch(checkpoint, jobs, options)[0]
    pace.measure()
    return seconds


def compare_speculation(checkpoint: Checkpoint, jobs: list[Job]) -> bool:
    model = checkpoint.model
    budget, pace = spare_memory(model.device), peers.Pace(model.device, model.dtype)
    limits = select_engine(model, budget).limits
    plain, drafting = (
        peers.time_engine(PackedEngine(model, checkpoint.stop_tokens, chosen), jobs, pace)[0]
        for chosen in (replace(limits, draft_tokens=0), limits)
    )
    figure = f"{plain / drafting:.2f}x ({drafting:.0f} s against {plain:.0f} s on {len(jobs)} records)"
    return report("with drafts against without", figure, drafting < plain)


def main() -> int:
    arguments = parse_arguments()
    device = choose_device(arguments.device)
    dtype = choose_dtype(arguments.dtype, device)
    report(arguments.model, f"{device_name(device)}, {dtype}, {torch.get_num_threads()} threads")
    pace = peers.Pace(device, dtype)

    with tempfile.TemporaryDirectory() as folder:
        output = arguments.output or Path(folder) / "results.json"
        run = ["--model", arguments.model, "--device", arguments.device, "--dtype", arguments.dtype, "-o", str(output)]
        # One protocol as a whole process, then the other two on top of it: every evaluation is timed once.
        one_protocol, first_peak = run_process([*run, "--protocol", "json"], pace)
        start_up = one_protocol - json.loads(output.read_bytes())["timings"]["seconds"] + pace.paused
        peak = first_peak if arguments.one_protocol else max(first_peak, run_process([*run, "--resume"], pace)[1])
        results = json.loads(output.read_bytes())
    auto = results["timings"]["seconds"] - pace.paused
    pace.measure()

    checkpoint = load_checkpoint(arguments.model, None, device, dtype)
    suite, template = suites.load(), ChatTemplate(checkpoint.tokenizer, thinking=False)
    requests = [next(suite.play(record["case"], record["protocol"])) for record in results["records"]]
    jobs = [Job(i, template.encode(request.messages), request.max_new_tokens) for i, request in enumerate(requests)]
    ours = {i: record["token_ids"][0] for i, record in enumerate(results["records"])}

    flops = peers.unavoidable_flops(checkpoint, jobs, ours)
    report(f"auto, {len(jobs)} evaluations", f"{auto:.0f} s for {sum(map(len, ours.values()))} new tokens")
    report("auto, one protocol as a process", f"{one_protocol:.0f} s, of which {start_up:.0f} s start-up")
    met = [
        report("engine", results["settings"]["engine"], set(results["environment"]["engines"]) == {"packed"}),
        report("peak main memory", f"{peak / 1e9:.2f} GB", peak < 4e9 if arguments.model == SMALLEST else None),
    ]

    def against_floor(label: str, rate: float, judged: bool) -> bool:
        floor = flops / rate
        figure = f"{auto / floor:.2f}x ({floor:.0f} s at {rate / 1e9:.0f} GFLOPS)"
        return report(label, figure, auto < 2 * floor if judged else None)

    met.append(against_floor("against the floor", pace.rate, judged=True))
    against_floor(f"  at the best of {len(pace.rates)} rates", max(pace.rates), judged=False)

    def against(name: str, seconds: float, count: int, target: float, rate: float) -> bool:
        whole = seconds * len(jobs) / count
        figure = f"{whole / auto:.1f}x ({seconds:.0f} s for {count} records, so {whole:.0f} s; {rate / 1e9:.0f} GFLOPS)"
        return report(f"against {name}", figure, whole >= target * auto)

    if chosen := sample(jobs, arguments.padded):
        padded, during = PaddedEngine(checkpoint.model, checkpoint.stop_tokens, BATCH), peers.Pace(device, dtype)
        seconds, theirs = peers.time_engine(padded, chosen, during)
        met.append(against("padded generate", seconds, len(chosen), 10, during.rate))
        ratio = (start_up + seconds * len(suite.cases) / len(chosen)) / one_protocol
        met.append(report("  for one protocol as a process", f"{ratio:.1f}x", ratio >= 10))
        met.append(compare_outputs(checkpoint, chosen, ours, theirs))
    if chosen := sample(jobs, arguments.speculation):
        met.append(compare_speculation(checkpoint, chosen))
    if chosen := sample(jobs, arguments.continuous):
        seconds = time_continuous(checkpoint, chosen, arguments.tune, during := peers.Pace(device, dtype))
        met.append(against("generate_batch", seconds, len(chosen), 5, during.rate))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
