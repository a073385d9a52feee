"""A second look at diverging records, in the 16-bit dtype that the file says it was made in.

Some models lose more to 16 bits than any tolerance allows for. The claim widens nothing: a record still has to be what
the named weights write, within the same tolerance.
"""

import time
from collections.abc import Callable
from dataclasses import replace

from tooluse1.backends.transformers.engine.logits import NON_FINITE
from tooluse1.backends.transformers.loading import Checkpoint
from tooluse1.core.errors import InputError
from tooluse1.results.grading import Graded
from tooluse1.verify.evidence import Evidence, Finding
from tooluse1.verify.replay import replay

_WORST = 4
"""The records that go first. If one of them clearly diverges again, the rest cannot change the verdict."""


def reconsider(
    graded: Graded, first: Evidence, load: Callable[[str], Checkpoint], memory_gb: float | None = None
) -> Evidence:
    """`load` gives the same weights in another dtype. Each record keeps the better of its two results."""
    dtype, started = graded.results.settings.dtype, time.perf_counter()
    suspects = [finding.unit for finding in first.divergences]
    if not suspects or dtype not in ("bfloat16", "float16") or dtype == first.dtype:
        return first
    checkpoint, doubt = load(dtype), first.doubt
    again: list[Finding] = []
    try:
        for units in (suspects[:_WORST], suspects[_WORST:]):
            if units and not any(finding.clear for finding in again):
                part = replace(graded, records={unit: graded.records[unit] for unit in units})
                again += replay(part, checkpoint, memory_gb=memory_gb, narrow=first.narrow).findings
    except InputError as error:
        if error.code != NON_FINITE:
            raise
        doubt = doubt or f"It was made in {dtype}, in which this model overflows."
    best: dict[object, Finding] = {}
    for finding in sorted((*first.findings, *again), key=lambda finding: (finding.clear, finding.excess)):
        best.setdefault(finding.unit, finding)
    seconds = first.seconds + time.perf_counter() - started
    remarks = (*first.remarks, f"Where {first.dtype} diverged, the file's own {dtype} was tried as well.")
    return replace(first, doubt=doubt, seconds=seconds, remarks=remarks).concluded(best.values())
