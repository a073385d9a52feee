"""What a replay found, and the verdict that follows."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

from tooluse1.core.scoring import Unit
from tooluse1.verify.following import NARROW, Followed

CLEAR = 2.0
"""A gap of this many tolerances is needed for `mismatch`. Smaller ones deny `match`, but accuse nobody."""

Verdict = Literal["match", "mismatch", "inconclusive"]


@dataclass(frozen=True, slots=True)
class Finding:
    unit: Unit
    turn: int
    """The index into the record's `outputs`."""
    followed: Followed
    narrowed: bool = False
    """Whether it was held to the narrow tolerance, on the evidence of the other records. That accuses nobody."""

    @property
    def excess(self) -> float:
        return self.followed.worst.excess

    @property
    def clear(self) -> bool:
        return self.excess > CLEAR and self.followed.exhaustive and not self.narrowed

    def narrow(self) -> "Finding":
        worst = replace(self.followed.worst, tolerance=NARROW * (self.followed.worst.tolerance or 0.0))
        return replace(self, followed=replace(self.followed, worst=worst), narrowed=True)

    def to_json(self) -> dict[str, Any]:
        facts = {**asdict(self.followed.worst), "narrowed": self.narrowed}
        return {"case": self.unit.case, "protocol": self.unit.protocol, "turn": self.turn, **_rounded(facts)}


@dataclass(frozen=True, slots=True)
class Evidence:
    verdict: Verdict
    reason: str
    model: str
    revision: str | None = None
    dtype: str | None = None
    findings: tuple[Finding, ...] = ()
    """The worst turn of each record, worst first."""
    uploaded_user_turns: bool = False
    seconds: float = 0.0
    doubt: str | None = None
    """An honest reason why the outputs could differ, if there is one."""
    remarks: tuple[str, ...] = ()
    """What the verdict does not cover."""
    narrow: bool = False
    """Whether the file shows so little rounding that the narrow tolerance applies."""
    misread: str | None = None
    """How the file's call syntax reads its outputs otherwise than the repo's does, which rules out a match."""

    @classmethod
    def of(cls, findings: Iterable[Finding], **facts: Any) -> "Evidence":
        return cls("inconclusive", "", **facts).concluded(findings)

    def concluded(self, findings: Iterable[Finding]) -> "Evidence":
        worst = worst_of_each(findings)
        verdict, reason = conclude(worst, self.doubt)
        if verdict == "match" and self.misread:
            verdict, reason = "inconclusive", self.misread
        return replace(self, verdict=verdict, reason=" ".join((reason, *self.remarks)), findings=worst)

    @property
    def divergences(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.excess > 1]

    def to_json(self) -> dict[str, Any]:
        measured = (finding.followed.worst for finding in self.findings if finding.followed.worst.gap is not None)
        largest = next(measured, None)
        return _rounded(
            {
                "verdict": self.verdict,
                "reason": self.reason,
                "model": self.model,
                "revision": self.revision,
                "dtype": self.dtype,
                "records": len(self.findings),
                "diverging": len(self.divergences),
                "largest_gap": largest and largest.gap,
                "tolerance": largest and largest.tolerance,
                "uploaded_user_turns": self.uploaded_user_turns,
                "seconds": self.seconds,
                "divergences": [finding.to_json() for finding in self.divergences],
            }
        )


def worst_of_each(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """A record is judged by its largest gap, since an average would hide one edited argument."""
    worst: dict[Unit, Finding] = {}
    for finding in sorted(findings, key=lambda f: (not f.clear, -f.excess, f.unit, f.turn)):
        worst.setdefault(finding.unit, finding)
    return tuple(worst.values())


def conclude(findings: tuple[Finding, ...], doubt: str | None) -> tuple[Verdict, str]:
    """`doubt` is an honest reason why the outputs could differ, if the file leaves one."""
    total, diverging = len(findings), sum(finding.excess > 1 for finding in findings)
    if not total:
        return "inconclusive", "The file holds no output of the model."
    if not diverging and _too_close_to_tell(findings):
        return "inconclusive", (
            "The outputs are not always the model's first choice, and its logits are so close together that rounding "
            "would explain almost any text."
        )
    if not diverging:
        return (
            "match",
            f"The weights produce the outputs of {'the one record' if total == 1 else f'all {total} records'}.",
        )
    found = f"The weights do not produce {diverging} of the file's {total} record{'s' * (total > 1)}."
    if doubt:
        return "inconclusive", f"{found} {doubt}"
    if all(finding.narrowed for finding in findings if finding.excess > 1):
        return "inconclusive", f"{found} The gaps are as small as 16-bit rounding, but the other records show none."
    if not any(finding.clear for finding in findings):
        return "inconclusive", f"{found} No gap is clear enough to rule out rounding or another tokenisation."
    return "mismatch", f"{found} It claims this harness, commit and chat template, which would have."


def _too_close_to_tell(findings: tuple[Finding, ...]) -> bool:
    """Weights with flat logits, or with a large constant added to them, would otherwise match every file."""
    turns = [finding.followed for finding in findings]
    mostly = 2 * sum(turn.crowded for turn in turns) > sum(turn.tokens for turn in turns)
    return mostly and any(turn.upsets for turn in turns)


def _rounded(facts: dict[str, Any]) -> dict[str, Any]:
    return {name: round(value, 3) if isinstance(value, float) else value for name, value in facts.items()}
