"""A graded run, as Python code and notebooks use it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

from tooluse1.core.extras import explain_missing_extras
from tooluse1.core.scoring import Figures
from tooluse1.report.saving import save_page, unwritable
from tooluse1.results import gate
from tooluse1.results.carried import carried_suite, read_own_file
from tooluse1.results.gate import GateCheck
from tooluse1.results.grading import Graded, grade_results
from tooluse1.results.reading import Limits, read_results
from tooluse1.results.trimming import trim
from tooluse1.results.writing import write_file
from tooluse1.suites.repeated import Reliability

StrPath = str | PathLike[str]


@dataclass(frozen=True, slots=True)
class CaseResult:
    """One evaluation's verdict, with the raw outputs that it was derived from."""

    case: str
    protocol: str
    passed: bool
    reason: str
    explanation: str
    outputs: list[str | None]
    title: str
    """What the case asks."""
    tags: dict[str, str]
    details: dict[str, Any] = field(repr=False)


class Run:
    """A model's results on a suite. Every figure is derived from the raw outputs, and rates run from 0 to 1."""

    def __init__(self, graded: Graded, data: bytes, path: Path | None = None) -> None:
        self.graded, self.path, self._data = graded, path, data

    def __repr__(self) -> str:
        overall = self.graded.summary.overall
        return (
            f"<Run of {self.model!r} on {self.graded.suite.name}: {self.score:.1%}, "
            f"{overall.passed} of {overall.total} passed{'' if self.complete else ', incomplete'}>"
        )

    @property
    def model(self) -> str:
        return self.graded.results.model.id

    @property
    def score(self) -> float:
        return self.graded.summary.overall.score

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval, as `grade --json` has it."""
        return self.graded.summary.overall.interval

    @property
    def clustered_interval(self) -> tuple[float, float]:
        """The 95% interval that takes a case's protocols for one draw. Quote this one."""
        return self.graded.clustered_interval

    @property
    def metrics(self) -> dict[str, float | None]:
        return dict(self.graded.summary.overall.metrics)

    @property
    def breakdowns(self) -> dict[str, dict[str, Figures]]:
        """Axis, then value: `run.breakdowns["lang"]["ru"].score`."""
        return self.graded.summary.breakdowns

    @property
    def reliability(self) -> Reliability | None:
        """For a run with `repeats`: `pass_k`, its `interval`, and the `flaky` cases."""
        return self.graded.reliability

    @property
    def complete(self) -> bool:
        """Whether it has every case of the suite, in each protocol that it uses."""
        return self.graded.complete

    @cached_property
    def cases(self) -> list[CaseResult]:
        """Every evaluation, in the suite's order."""
        found = []
        for unit, verdict in self.graded.verdicts.items():
            outputs, case = list(self.graded.records[unit].outputs), self.graded.suite.cases[unit.case]
            judged = verdict.passed, verdict.reason, verdict.explanation
            found.append(
                CaseResult(unit.case, unit.protocol, *judged, outputs, case.title, dict(case.tags), verdict.details)
            )
        return found

    def to_json(self) -> dict[str, Any]:
        """What `grade --json` prints."""
        return self.graded.to_json()

    def to_pandas(self) -> Any:
        """A data frame with a row for each of `cases`, and a column for each tag."""
        with explain_missing_extras():
            import pandas as pd

        columns = ("case", "protocol", "passed", "reason", "explanation", "outputs", "title")
        rows = ({name: getattr(case, name) for name in columns} for case in self.cases)
        return pd.DataFrame([row | case.tags | row for row, case in zip(rows, self.cases, strict=True)])

    def save(self, path: StrPath) -> Path:
        """Write the results file, gzipped if `path` ends in `.gz`, and return its path."""
        target = Path(path).expanduser()
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            write_file(target, self._data)
        except OSError as error:
            raise unwritable(target, error) from None
        return target

    def gate(self, fail_under: Iterable[str | float] = (), junit: StrPath | None = None) -> list[GateCheck]:
        """Check that the run finished and reached these scores. Each check has `name`, `passed` and `message`.

        Args:
            fail_under: As `--fail-under` takes them, such as `[0.8, "tool:refund=0.95"]`.
            junit: Where to write the checks and every evaluation as JUnit XML.

        >>> run = load_results("data/results/SmolLM2-1.7B-Instruct.tooluse1.json")
        >>> [check.name for check in run.gate([0.1, "lang:ru=0.9"]) if not check.passed]
        ['lang: ru']
        """
        graded = self.graded
        checks = gate.check(graded, gate.thresholds(fail_under, graded.suite, gate.selected_units(graded)))
        if junit:
            from tooluse1.report.junit import write_junit

            write_junit(Path(junit).expanduser(), {"gate": checks}, graded)
        return checks

    def trimmed(self, max_file_mb: int = 64, max_output_kb: int = 256) -> "Run":
        """This run with its long thoughts cut until the file fits a board, or itself if it does. No verdict changes."""
        limits = Limits(max_file_mb * 2**20, max_output_kb * 2**10)
        data = trim(self._data, self.graded, limits)
        if data is self._data:
            return self
        return Run(grade_results(read_results(data, limits).results, self.graded.suite), data)

    def report(self, path: StrPath) -> Path:
        """Write one HTML page with the findings, the heat map and every case, and return its path."""
        from tooluse1.report.page import render_report

        page = Path(path).expanduser()
        save_page(page, render_report(self.graded).encode(), sources=[self.path])
        return page


def load_results(path: StrPath) -> Run:
    """Read a results file and grade it from its raw outputs, as `tooluse1 grade` does.

    Args:
        path: A results file, complete or not: JSON, or gzipped JSON.

    >>> run = load_results("data/results/SmolLM2-1.7B-Instruct.tooluse1.json")
    >>> run.complete, len(run.cases)
    (True, 564)
    """
    file = Path(path).expanduser()
    loaded = read_own_file(file)
    return Run(grade_results(loaded.results, carried_suite(loaded.results)), loaded.raw, file)
