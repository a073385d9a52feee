"""The report as one HTML file, which asks no host for anything."""

import base64
import hashlib
from urllib.parse import urlencode

from markupsafe import Markup

from tooluse1 import __version__
from tooluse1.report import rendering, slices
from tooluse1.report.commands import native_note, run_command
from tooluse1.report.overview import Overview
from tooluse1.results.grading import Graded


def render_report(graded: Graded) -> str:
    overview = Overview(graded)
    answers_to = {
        unit: [*slices.filters_of(graded.suite, unit), *(("reason", r) for r in slices.outcomes(graded, unit))]
        for unit in graded.verdicts
    }
    for finding in overview.findings:
        for unit in finding.units:
            answers_to[unit].append(("finding", finding.key))
    script = rendering.static("report.js")
    template = rendering.environment().get_template("report/page.html")
    return template.render(
        overview=overview,
        graded=graded,
        suite=graded.suite,
        to=lambda filters: "#" + urlencode(filters or {"all": ""}),
        filters={unit: urlencode(pairs) for unit, pairs in answers_to.items()},
        command=run_command(graded),
        native_note=native_note(graded),
        version=__version__,
        stylesheet=Markup(rendering.stylesheet() + rendering.static("report.css")),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
