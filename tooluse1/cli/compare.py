from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tooluse1.cli.output import JsonFlag, print_json, print_table, say, say_line
from tooluse1.core.text import note

if TYPE_CHECKING:
    from tooluse1.core.suite import Suite
    from tooluse1.results.grading import Graded
    from tooluse1.stats.paired import Comparison

_CASES_SHOWN = 20


def compare(
    first: Annotated[Path, typer.Argument(metavar="A", help="The results file to compare with.", readable=False)],
    others: Annotated[list[Path], typer.Argument(metavar="B...", help="Each is compared with A.", readable=False)],
    as_json: JsonFlag = False,
    fail_if_worse: Annotated[
        bool, typer.Option("--fail-if-worse", help="Exit 1 if any B is significantly worse than A.")
    ] = False,
) -> None:
    """Test whether runs of one suite really differ, case by case."""
    from tooluse1.api.comparison import as_run, comparisons_json, paired_test

    # Every file is checked before anything is printed.
    a, *runs = map(as_run, [first, *others])
    compared = [(b, paired_test(a, b)) for b in runs]
    if as_json:
        print_json(comparisons_json(a, compared))
    else:
        for number, (path, (b, found)) in enumerate(zip(others, compared, strict=True)):
            if number:
                say()
            _print(first, a.graded, path, b.graded, found)
    if fail_if_worse and (worse := [str(b.path) for b, found in compared if found.verdict == "worse"]):
        note(f"Significantly worse than {first}: {', '.join(worse)}.")
        raise typer.Exit(1)


def _print(first: Path, a: "Graded", path: Path, b: "Graded", found: "Comparison") -> None:
    from tooluse1.stats.paired import points

    for label, file, run, score in (("A", first, a, found.score_a), ("B", path, b, found.score_b)):
        departures = f", with {', '.join(run.departures)}" if run.departures else ""
        say_line(f"{label}  {score:6.1%}  {run.results.model.id} ({file}){departures}")
    suite = b.suite if found.native == "a" else a.suite
    if found.units < len(suite.units()):
        say(
            f"A partial comparison: the files share {found.units} of the {len(suite.units())} evaluations of "
            f"{suite.title}, and every figure is for those. Left out: {found.only_a} of A, {found.only_b} of B."
        )
    say()
    say(found.sentence())
    say(f"The smallest difference that these cases would detect 4 times in 5 is {100 * found.detectable:.1f} points.")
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
