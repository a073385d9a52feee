"""Everything that the shared templates show about one graded file."""

from dataclasses import dataclass
from functools import cached_property

from tooluse1.core.scoring import Unit
from tooluse1.core.suite import Panel
from tooluse1.report import panels, slices
from tooluse1.report.findings import Finding, findings
from tooluse1.results.grading import Graded
from tooluse1.stats.scores import clustered_interval


@dataclass(frozen=True)
class Overview:
    """Each part is computed when a page first asks for it."""

    graded: Graded

    @cached_property
    def findings(self) -> list[Finding]:
        return findings(self.graded)

    @cached_property
    def heat_map(self) -> slices.HeatMap:
        return slices.heat_map(self.graded)

    @cached_property
    def facets(self) -> dict[str, dict[str, list[Unit]]]:
        return slices.facets(self.graded.suite, self.graded.verdicts)

    @cached_property
    def intervals(self) -> dict[tuple[str, str], tuple[float, float]]:
        """Clustered by case, for each value of each facet."""
        suite, verdicts = self.graded.suite, self.graded.verdicts
        return {
            (facet, value): clustered_interval(suite, {unit: verdicts[unit].passed for unit in units})
            for facet, values in self.facets.items()
            for value, units in values.items()
            if units
        }

    def reasons(self, *, passed: bool) -> list[tuple[str, int]]:
        """The commonest first."""
        return slices.reason_counts(self.graded, self.graded.verdicts, passed=passed).most_common()

    def panels(self, unit: Unit) -> list[Panel]:
        results, record, shown = self.graded.results, self.graded.records[unit], self.graded.panels(unit)
        if results.native:
            played = self.graded.suite.transcript(
                unit, record.outputs, record.user_outputs, results.settings.play_options
            )
            shown = panels.with_native(shown, played, results)
        return [*shown, *panels.recorded(record)]
