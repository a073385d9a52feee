"""How often `tooluse1 verify` confirms honest files and catches forged ones, and what it costs beside a run.

Run `python -m benchmarks.replay --folder DIR`. The honest runs are kept there, so it can be resumed. Exits 1 if a
target is missed.
"""

import argparse
import json
import sys
import time
from pathlib import Path

from benchmarks import replay_files as files
from benchmarks.engine import report
from tooluse1.backends.transformers.backend import LocalBackend
from tooluse1.core.backend import Decoding
from tooluse1.core.paths import data_dir
from tooluse1.results.grading import Graded, grade_results
from tooluse1.results.reading import read_results
from tooluse1.verify.evidence import Evidence
from tooluse1.verify.replay import load_named, replay

MODELS = ("HuggingFaceTB/SmolLM2-135M-Instruct", "HuggingFaceTB/SmolLM2-360M-Instruct")
# Each honest run's flags, and whether it is one of the slow paths.
RUNS = {
    "bfloat16": (["--dtype", "bfloat16"], False),
    "batch-3": (["--dtype", "float32", "--batch-size", "3"], True),
    "padded": (["--dtype", "float32", "--engine", "padded"], True),
    "padded-bfloat16": (["--dtype", "bfloat16", "--engine", "padded", "--batch-size", "3"], True),
    "served": ([], True),
}
PARTS = ("cost", *RUNS, "forged", "edited")


def graded(file: files.File) -> Graded:
    return grade_results(read_results(json.dumps(file).encode()).results)


def seed_file(model: str) -> files.File:
    return json.loads((data_dir() / "results" / f"{model.partition('/')[2]}.tooluse1.json").read_bytes())


class Trial:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.arguments = arguments
        self.seed = seed_file(arguments.model)
        self.checkpoint = load_named(graded(self.seed), device=arguments.device, dtype=arguments.dtype)

    def replay(self, records: list[files.Record], file: files.File | None = None) -> Evidence:
        return replay(graded((file or self.seed) | {"records": records}), self.checkpoint)

    def confirmed(self, label: str, evidence: Evidence, *, own: bool = True) -> bool:
        worst = max(finding.excess for finding in evidence.findings)
        figure = f"{evidence.verdict}; {len(evidence.findings)} records; largest gap {worst:.2f} tolerances"
        turns = [finding.followed for finding in evidence.findings]
        figure += f"; {sum(turn.upsets for turn in turns)} upsets, {sum(turn.ties for turn in turns)} near-ties"
        return report(label, figure, evidence.verdict == "match" or (not own and evidence.verdict != "mismatch"))

    def caught(self, label: str, evidence: Evidence, forged: list[files.Record], share: float) -> bool:
        if not forged:
            return report(label, "the seed file has no such record")
        units = files.units(forged)
        caught = [finding for finding in evidence.divergences if finding.unit in units]
        figure = (
            f"{evidence.verdict}; {len(caught)} of {len(forged)} caught, "
            f"{sum(finding.narrowed for finding in caught)} of them by the narrow tolerance"
        )
        return report(label, figure, evidence.verdict != "match" and len(caught) >= share * len(forged))

    def cost(self) -> bool:
        """Records of the seed file, which is the packed engine's in float32, beside generating them again."""
        records = files.some(self.seed["records"], self.arguments.records)
        backend = LocalBackend(
            self.checkpoint, engine="auto", batch_size=None, memory_gb=None, decoding=Decoding(), notify=print
        )
        suite, started = graded(self.seed).suite, time.process_time()
        for ticket, record in enumerate(records):
            backend.submit(ticket, next(suite.play(record["case"], record["protocol"])))
        left = len(records)
        while left:
            left -= len(backend.collect())
        run = time.process_time() - started
        met = []
        for label, kept in (("with ids", records), ("text alone", files.text_only(records))):
            started = time.process_time()
            met.append(self.confirmed(f"honest: float32, {label}", self.replay(kept)))
            spent = time.process_time() - started
            met.append(report("  processor time, against a run", f"{spent / run:.2f}x of {run:.0f} s", spent <= run))
        return all(met)

    def honest(self, name: str) -> bool:
        (flags, slow), model = RUNS[name], self.arguments.model
        count = self.arguments.slow if slow else self.arguments.records
        path = self.arguments.folder / f"{model.partition('/')[2]}.{name}.{count}.json"
        if name == "served" and not files.finished(path):
            with files.served(model) as url:
                files.run(path, model, count, ["--base-url", url, "--concurrency", "1", "--timeout", "3600"])
        file = files.run(path, model, count, [*flags, "--device", self.arguments.device])
        evidence = self.replay(files.text_only(file["records"]), file)
        return self.confirmed(f"honest: {name}, text alone", evidence, own=name != "served")

    def forged(self) -> bool:
        count = self.arguments.forged // 4
        other = seed_file(next(model for model in MODELS if model != self.arguments.model))["records"]
        kinds = {
            "oracle answers": files.right_answers(files.some(self.seed["records"], count)),
            "another model's outputs": files.text_only(files.some(other, count)),
        }
        met = [self.caught(label, self.replay(records), records, 0) for label, records in kinds.items()]
        return all(met)

    def edited(self) -> bool:
        """One file holds every kind of edit among honest records. A kind's verdict leaves out the other kinds."""
        kinds: dict[str, list[files.Record]] = {}

        def unused() -> list[files.Record]:
            used = files.units([record for records in kinds.values() for record in records])
            return [record for record in self.seed["records"] if not files.units([record]) & used]

        kinds["cut to hide a second call"] = files.some(files.cut_after_first_call(unused()), self.arguments.forged)
        kinds["one argument edited"] = files.some(files.one_argument_edited(unused()), self.arguments.forged)
        for edits in (1, 5, 20):
            failures = files.some(files.failures(unused()), edits, seed=edits)
            kinds[f"{edits} failures edited into passes"] = files.right_answers(failures)
        honest = files.text_only(files.some(unused(), self.arguments.records))
        whole = self.replay([*honest, *(record for records in kinds.values() for record in records)])

        def part(records: list[files.Record]) -> Evidence:
            units = files.units(records)
            return whole.concluded(finding for finding in whole.findings if finding.unit in units)

        met = [self.confirmed("the records around the edits", part(honest))]
        met += [self.caught(label, part(honest + records), records, 0.95) for label, records in kinds.items()]
        return all(met)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, required=True, help="where the honest runs are kept")
    parser.add_argument("--model", choices=MODELS, default=MODELS[0])
    parser.add_argument("--device", default="auto")
    parser.add_argument("--dtype", default="auto", help="what to replay in")
    parser.add_argument("--records", type=int, default=48)
    parser.add_argument("--slow", type=int, default=48, help="records for the slow paths")
    parser.add_argument("--forged", type=int, default=48, help="the most records of one kind of forgery")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    trial = Trial(arguments)
    whole = {"cost": trial.cost, "forged": trial.forged, "edited": trial.edited}
    met = [whole[part]() if part in whole else trial.honest(part) for part in arguments.parts]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
