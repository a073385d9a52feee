"""A suite's metrics for many rows at once, as far as stored reason characters tell them."""

from collections.abc import Collection, Iterable

import numpy as np
from numpy.typing import NDArray

from tooluse1.core.scoring import Tally, Unit
from tooluse1.core.suite import Suite
from tooluse1.stats.formulas import Floats
from tooluse1.stats.scores import Scale, having


def metrics(
    suite: Suite, chars: NDArray[np.uint8], units: Iterable[Unit] | None = None, keys: Collection[str] | None = None
) -> dict[str, Floats | None]:
    """Each of `suite.tallies()`, or those in `keys`, over these units. None where no unit counts towards it."""
    every = suite.units()
    chosen = set(every if units is None else units)

    def count(tally: Tally) -> Floats | None:
        columns = [column for column, unit in enumerate(every) if unit.case in tally.cases and unit in chosen]
        if not columns:
            return None
        hits = having(suite, chars, tally.reasons)
        if tally.pooled:
            return np.asarray(hits.take(columns, axis=1).mean(axis=1))
        return Scale(suite, (every[column] for column in columns)).score(hits)

    wanted = {key: parts for key, parts in suite.tallies().items() if keys is None or key in keys}
    counts = {tally: count(tally) for tally in {tally for parts in wanted.values() for tally in parts}}
    found: dict[str, Floats | None] = {}
    for key, parts in wanted.items():
        counted = [rates for tally in parts if (rates := counts[tally]) is not None]
        found[key] = np.mean(counted, axis=0) if len(counted) == len(parts) else None
    return found
