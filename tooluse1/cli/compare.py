from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tooluse1.cli.gate import JunitFlag, report_failures
from tooluse1.cli.output import JsonFlag, print_json, print_table, say, say_line
from tooluse1.core.errors import InputError
from tooluse1.core.text import note, some

if TYPE_CHECKING:
    from tooluse1.api.results import Run
    from tooluse1.core.suite import Suite
    from tooluse1.results.gate import GateCheck
    from tooluse1.results.grading import Graded
    from tooluse1.stats.paired import Comparison

    Compared = list[tuple[Run, Comparison]]

_CASES_SHOWN = 20


def compare(
    first: Annotated[Path, typer.Argument(metavar="A", help="The results file to compare with.", readable=False)],
    others: Annotated[list[Path], typer.Argument(metavar="B...", help="Each is compared with A.", readable=False)],
    as_json: JsonFlag = False,
    fail_if_worse: Annotated[
        bool, typer.Option("--fail-if-worse", help="Exit 1 if any B is significantly worse than A.")
    ] = False,
    fail_if_part_worse: Annotated[
        bool, typer.Option("--fail-if-part-worse", help="Exit 1 if a tool, tag or other part is significantly worse.")
    ] = False,
    margin: Annotated[
        float | None,
        typer.Option(
            help="Exit 1 unless each B is shown to be at most this far below A, such as 0.05.", metavar="RATE"
        ),
    ] = None,
    junit: JunitFlag = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write a page with the runs' curve.", metavar="FILE")
    ] = None,
    details: Annotated[bool, typer.Option("--details", help="Print each comparison in full, not one table.")] = False,
) -> None:
    """Test whether runs of one suite really differ, case by case."""
    from tooluse1.api.comparison import as_run, comparisons_json, paired_test

    if margin is not None and not 0 <= margin <= 1:
        raise InputError("bad_flag", "--margin takes a rate from 0 to 1. For 5 points, write 0.05.")
    # Every file is checked before anything is printed.
    a, *runs = map(as_run, [first, *others])
    compared = [(b, paired_test(a, b)) for b in runs]
    rules = {"if_worse": fail_if_worse, "if_part_worse": fail_if_part_worse, "margin": margin}
    gated = fail_if_worse or fail_if_part_worse or margin is not None
    gates = _gates(a, compared, rules if gated else rules | {"if_worse": True}, junit) if gated or junit else []
    if output:
        _write_curve(a, compared, output)
    if as_json:
        document = comparisons_json(a, compared)
        for entry, checks in zip(document["comparisons"], gates, strict=False):
            entry["gate"] = [asdict(check) for check in checks]
        print_json(document)
    elif len(runs) > 1 and not details:
        _print_table(a, compared)
    else:
        for number, (path, (b, found)) in enumerate(zip(others, compared, strict=True)):
            if number:
                say()
            _print(first, a.graded, path, b.graded, found)
    if gated and report_failures(check for checks in gates for check in checks):
        raise typer.Exit(1)


def _gates(a: "Run", compared: "Compared", rules: dict[str, Any], junit: Path | None) -> list[list["GateCheck"]]:
    from tooluse1.api.comparison import can_show_worse, gate, unguarded_parts, worse_parts
    from tooluse1.report.junit import write_junit

    gates = [gate(a, b, found, **rules) for b, found in compared]
    for (b, found), checks in zip(compared, gates, strict=True):
        if rules["margin"] is None and not can_show_worse(a, b):
            warning = (
                f"This gate has too few cases to ever trip: {b.path} would pass even at 0%, since it shares only "
                f"{found.units} evaluations with {a.path}. Run more cases, or use --margin or --fail-under."
            )
            note(f"Warning: {warning}")
            checks[2] = replace(checks[2], message=warning)
        elif rules["if_part_worse"] and (small := unguarded_parts(a, b)):
            note(f"Warning: too few cases to ever trip this gate in {some(small, 8)}. Use --fail-under for those.")
        elif not rules["if_part_worse"] and found.verdict != "worse" and (parts := worse_parts(found)):
            note(f"Warning: {b.path} is significantly worse in {', '.join(parts)}. --fail-if-part-worse fails on that.")
    if junit:
        write_junit(junit, {f"{b.path} against {a.path}": own for (b, _), own in zip(compared, gates, strict=True)})
    return gates


def _write_curve(a: "Run", compared: "Compared", output: Path) -> None:
    from tooluse1.api.curve import points
    from tooluse1.report.curve import render_curve
    from tooluse1.report.saving import save_page

    runs = [a, *(b for b, _ in compared)]
    page = render_curve(a.graded.suite.title, *points(runs, [found for _, found in compared]))
    save_page(output.expanduser(), page.encode(), sources=[run.path for run in runs])
    note(f"Page: {output}")


def _print_table(a: "Run", compared: "Compared") -> None:
    from tooluse1.api import curve
    from tooluse1.stats.paired import p_text, points

    found, units = curve.points([a, *(b for b, _ in compared)], [found for _, found in compared])
    rows = []
    for point in found:
        row = [point.label.replace("\n", "\\n"), f"{point.score:.1%}", "{:.1%} to {:.1%}".format(*point.interval)]
        if test := point.against_first:
            verdict = test.verdict if test.significant else "none shown"
            row += [points(test.difference), " to ".join(map(points, test.interval)), p_text(test.p_value), verdict]
        rows.append(row + [""] * (7 - len(row)))
    print_table(["Run", "Score", "95% interval", "Against\nthe first", "95% interval", "", "Difference"], [rows])
    say()
    say(f"Scores are for the {units} evaluations that all files share. --details shows where each pair differs.")


def _print(first: Path, a: "Graded", path: Path, b: "Graded", found: "Comparison") -> None:
    from tooluse1.report.layers import diagnose
    from tooluse1.results.differences import differences
    from tooluse1.stats.paired import points

    for label, file, run, score in (("A", first, a, found.score_a), ("B", path, b, found.score_b)):
        departures = f", with {', '.join(run.departures)}" if run.departures else ""
        say_line(f"{label}  {score:6.1%}  {run.results.model.id} ({file}){departures}")
    if changes := differences(a, b):
        say_line(f"B differs in {'; '.join(changes)}.")
    suite = a.suite.in_mode(False) if found.native else a.suite
    if found.units < len(suite.units()) or found.only_b:
        say(
            f"A partial comparison: the files share {found.units} of the {len(suite.units())} evaluations of "
            f"{suite.title}, and every figure is for those. Left out: {found.only_a} of A, {found.only_b} of B."
        )
    say()
    say(found.sentence())
    say(f"The smallest difference that these cases would detect 4 times in 5 is {100 * found.detectable:.1f} points.")
    say()
    if deployment := diagnose(a, b):
        for line in deployment.lines():
            say_line(line)
        say()
    if not found.cases:
        say("No verdict differs.")
        return
    print_table(
        ["Breakdown", "A", "B", "B - A", "95% interval", "Of the\ndifference"],
        (
            [
                [
                    f"{axis}: {value}{' *' if part.significant else ''}",
                    f"{part.score_a:.1%}",
                    f"{part.score_b:.1%}",
                    points(part.difference),
                    " to ".join(map(points, part.interval)),
                    points(part.contribution),
                ]
                for value, part in parts.items()
            ]
            for axis, parts in found.breakdowns.items()
        ),
    )
    if any(part.significant for parts in found.breakdowns.values() for part in parts.values()):
        say("* Significant, allowing for the number of rows in this table.")
    _print_cases(suite, found)


def _print_cases(suite: "Suite", found: "Comparison") -> None:
    for label, b_passed in (("A", False), ("B", True)):
        protocols: dict[str, list[str]] = {case: [] for case in suite.cases}
        for differing in found.cases:
            if differing.b == b_passed:
                protocols[differing.case].append(differing.protocol)
        protocols = {case: names for case, names in protocols.items() if names}
        say()
        say(f"Passed only by {label}: {sum(map(len, protocols.values())) or 'none'}")
        for case, names in list(protocols.items())[:_CASES_SHOWN]:
            say(f"  {case} in {', '.join(names)}" if len(suite.protocols) > 1 else f"  {case}")
        if len(protocols) > _CASES_SHOWN:
            say(f"  and {len(protocols) - _CASES_SHOWN} more, which --json lists")
