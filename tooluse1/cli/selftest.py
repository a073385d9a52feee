from dataclasses import asdict
from typing import Annotated

import typer

from tooluse1 import suites
from tooluse1.cli.output import JsonFlag, print_json, print_table, say

SuiteOption = Annotated[
    str, typer.Option("--suite", metavar="NAME|PATH", help=f"{', '.join(suites.BUILT_IN)}, or your own file.")
]


def selftest(
    suite: SuiteOption = suites.DEFAULT,
    as_json: JsonFlag = False,
    seeds: Annotated[int, typer.Option(metavar="N", min=1, help="How many sets of fresh cases to check.")] = 3,
) -> None:
    """Check a suite's file, and the grader against scripted runners whose scores are known. Loads no chat model."""
    loaded = suites.load(suite)
    checks = loaded.selftest() + loaded.fresh_selftest(seeds)
    failed = sum(not check.ok for check in checks)
    if as_json:
        print_json({"suite": suite, "ok": not failed, "checks": [asdict(c) | {"ok": c.ok} for c in checks]})
    else:
        rows = [[c.name, f"{c.expected:.3f}", f"{c.actual:.3f}", "ok" if c.ok else "FAILED"] for c in checks]
        print_table(["Runner", "Expected", "Actual", ""], [rows])
        say()
        for check in checks:
            if check.note:
                say(f"{check.name}: {check.note}")
        say(f"{failed} of {len(checks)} checks failed." if failed else f"All {len(checks)} checks passed.")
    if failed:
        raise typer.Exit(1)
