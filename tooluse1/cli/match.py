from collections import Counter
from pathlib import Path
from typing import Annotated, Literal

import typer

from tooluse1.cli.output import JsonFlag, print_json, say
from tooluse1.core.text import note


def match(
    pred: Annotated[
        Path, typer.Argument(help="The calls made: JSON or JSON Lines, as calls or chat messages.", readable=False)
    ],
    gold: Annotated[Path, typer.Argument(help="The calls expected, in any of the same forms.", readable=False)],
    level: Annotated[
        Literal["call", "arg"], typer.Option(help="Count whole calls, or give credit for each right argument.")
    ] = "call",
    weights: Annotated[
        Path | None, typer.Option(help='A JSON file with "tool_weights" and "arg_weights".', readable=False)
    ] = None,
    ordered: Annotated[bool, typer.Option("--ordered", help="Calls must come in the gold file's order.")] = False,
    exact_strings: Annotated[
        bool, typer.Option("--exact-strings", help="Compare strings as written: case, spacing and Unicode form count.")
    ] = False,
    diff: Annotated[bool, typer.Option("--diff", help="Show each imperfect case argument by argument.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Score your own agent's calls against gold calls: precision, recall and micro-F1."""
    from tooluse1.core.text import quoted, some
    from tooluse1.matching import figures, logs, match_calls, score_corpus

    tool_weights, arg_weights = logs.read_weights(weights) if weights else ({}, {})
    cases, warnings = logs.align(logs.read_log(pred), logs.read_log(gold))
    warnings += logs.remarks(cases)
    seen = {call.name for _, made, wanted in cases for call in made + wanted}
    if unused := [quoted(tool) for tool in tool_weights | arg_weights if tool not in seen]:
        warnings.append(f"Neither file calls these weighted tools: {some(unused)}.")
    spellings = Counter(name.strip().casefold() for name in seen)
    if alike := [quoted(name) for name in sorted(seen) if spellings[name.strip().casefold()] > 1]:
        warnings.append(f"Names are compared exactly, so these are different tools: {some(alike)}.")
    if not seen:
        warnings.append("Neither file holds a call.")
    elif not any(made for _, made, _ in cases):
        warnings.append(f"No call was found in {pred}. If the agent made some, see the shapes in docs/matching.md.")
    for warning in warnings:
        note(f"Warning: {warning}")

    steps: list[str] | None = [] if exact_strings else None
    sides = [(made, wanted) for _, made, wanted in cases]
    score = score_corpus(sides, level, steps, tool_weights, arg_weights, ordered=ordered)
    predicted, expected = sum(len(made) for _, made, _ in cases), sum(len(wanted) for _, _, wanted in cases)
    diffs = []
    for name, made, wanted in cases if diff else ():
        matching = match_calls(made, wanted, steps, arg_weights, ordered=ordered, tool_weights=tool_weights)
        if matching.unmatched_pred or matching.unmatched_gold or not all(pair.exact for pair in matching.pairs):
            diffs.append((name, figures.diff_lines(matching)))
    if as_json:
        counts = {"level": level, "cases": len(cases), "pred_calls": predicted, "gold_calls": expected}
        print_json(counts | score.to_json() | ({"diff": dict(diffs)} if diff else {}))
        return
    for name, lines in diffs:
        say("\n".join([f"Case {name}", *lines, ""]))
    say(f"Cases: {len(cases)}. Predicted calls: {predicted}. Gold calls: {expected}. Level: {level}.")
    say(f"F1 {score.f1:.3f}   precision {score.precision:.3f}   recall {score.recall:.3f}")
    say(f"TP {score.tp:.10g}   FP {score.fp:.10g}   FN {score.fn:.10g}")
