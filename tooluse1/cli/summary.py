"""A graded file, for people."""

import shutil
import sys
import textwrap

from tooluse1.cli.output import print_table, say, say_line
from tooluse1.report.commands import native_note
from tooluse1.results.grading import Graded


def _percent(rate: float | None) -> str:
    return "-" if rate is None else f"{rate:.1%}"


def print_summary(graded: Graded) -> None:
    suite, overall = graded.suite, graded.summary.overall
    low, high = overall.interval
    fresh = f", the fresh cases of seed {suite.fresh_set.seed}" if suite.fresh_set else ""
    mode = ", with native tool calling" if graded.results.native else ""
    say_line(f"{graded.results.model.id} on {suite.title} {suite.version}{fresh}{mode}")
    score = f"{suite.score_label} {overall.score:.1%}"
    say(f"{score} (95% interval {low:.1%} to {high:.1%}); {overall.passed} of {overall.total} passed")
    low, high = graded.clustered_interval
    say(f"Clustered by case, the 95% interval is {low:.1%} to {high:.1%}. Quote this one.")
    say()
    metrics = [[metric.label, _percent(overall.metrics.get(metric.key))] for metric in suite.metrics]
    if graded.truncated_rate is not None:
        metrics.append(["Outputs cut at the token limit", _percent(graded.truncated_rate)])
    if metrics:
        print_table(["Metric", "Value"], [metrics])
        say()
    if graded.summary.breakdowns:
        _print_breakdowns(graded)
        say()
    if graded.reliability:
        for line in graded.reliability.lines():
            say_line(line)
        say()
    for caveat in graded.caveats:
        say_line(caveat)
    if note := native_note(graded):
        say_line(note)
    if graded.unranked_reason:
        say(f"Not ranked. {graded.unranked_reason}")
    else:
        because = f", because of {', '.join(graded.departures)}" if graded.departures else ""
        say_line(f"Complete. Ranks in the {graded.division} division{because}.")
    claimed = graded.claimed_score
    if claimed is not None and abs(claimed - overall.score) > 5e-5:
        say(f"The file claims a score of {claimed:g}, but its outputs give {overall.score:.4f}.")


def _print_breakdowns(graded: Graded) -> None:
    breakdowns = graded.summary.breakdowns
    counted = {
        key for axis in breakdowns.values() for row in axis.values() for key, v in row.metrics.items() if v is not None
    }
    columns = max(shutil.get_terminal_size().columns - 46, 0) // 14 if sys.stdout.isatty() else 4
    wanted = graded.suite.breakdown_metrics or [metric.key for metric in graded.suite.metrics if metric.headline]
    shown = [metric for metric in graded.suite.metrics if metric.key in wanted and metric.key in counted][:columns]
    print_table(
        ["Breakdown", "Score", "Passed", *(textwrap.fill(m.label, 12, break_long_words=False) for m in shown)],
        (
            [
                [
                    f"{axis}: {value}",
                    _percent(row.score),
                    f"{row.passed}/{row.total}",
                    *(_percent(row.metrics.get(metric.key)) for metric in shown),
                ]
                for value, row in rows.items()
            ]
            for axis, rows in breakdowns.items()
        ),
    )
