"""Which chat templates in a folder have a call syntax that survives awkward calls.

python -m benchmarks.templates [FOLDER]

Without a folder, it reads the templates that `trl` ships.
"""

import argparse
import sys
from dataclasses import dataclass
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.table import Table
from tokenizers import Tokenizer, models
from transformers import PreTrainedTokenizerFast

from tooluse1.calls.syntax.discovery import NoNativeToolsError, tool_support

TARGET = 0.9
_REFUSALS = {"tools": "ignores tools", "call": "renders no call", "round trip": "fails the round trip"}


@dataclass(frozen=True, slots=True)
class Row:
    """One template. `outcome` is where its syntax came from, or why it has none."""

    name: str
    outcome: str
    shape: str = ""


def trl_folder() -> Path:
    return Path(str(distribution("trl").locate_file("trl/chat_templates")))


def tokenizer_with(template: str) -> Any:
    """A tokenizer that can only render this template."""
    empty = Tokenizer(models.BPE())
    return PreTrainedTokenizerFast(tokenizer_object=empty, chat_template=template, bos_token="<s>", eos_token="</s>")


def survey(folder: Path) -> list[Row]:
    rows = []
    for path in sorted(folder.glob("*.jinja")):
        if "training" in path.stem:  # trl's copies of the others, with marks for a loss mask
            continue
        try:
            support = tool_support(tokenizer_with(path.read_text(encoding="utf-8")))
            rows.append(Row(path.stem, support.source, support.syntax.shape))
        except NoNativeToolsError as error:
            rows.append(Row(path.stem, _REFUSALS[error.stage]))
    return rows


def round_trips(rows: list[Row]) -> tuple[int, int]:
    """How many templates round-trip, of those that show tools and render a call."""
    passed = sum(row.outcome == "chat template" for row in rows)
    return passed, passed + sum(row.outcome == _REFUSALS["round trip"] for row in rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="holds *.jinja files")
    rows = survey(parser.parse_args().folder or trl_folder())
    table = Table("Template", "Syntax from", "Shape")
    for row in rows:
        table.add_row(row.name, row.outcome, row.shape)
    Console(markup=False).print(table)
    passed, total = round_trips(rows)
    if not total:
        sys.exit("No template here shows tools and renders a call. Name a folder of *.jinja files.")
    print(f"{passed} of {total} that show tools and render a call round-trip: {passed / total:.0%}, aim {TARGET:.0%}.")
    sys.exit(passed < TARGET * total)


if __name__ == "__main__":
    main()
