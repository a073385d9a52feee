"""Comparing rows: on the cases that a view has chosen, and with the same model in the other tool mode."""

from collections.abc import Mapping

from leaderboard.board import listing
from leaderboard.board.filters import CaseFilter
from submissions.service import Board, Service
from submissions.store.records import Row
from tooluse1.core.scoring import Unit
from tooluse1.core.suite import Suite
from tooluse1.stats.paired import Comparison, compare


def shared_view(service: Service, a: Row, b: Row) -> Suite:
    """The suite whose evaluations a comparison counts: the prompted ones, unless both rows are native."""
    return service.suite_at(a.suite, a.digest).in_mode(a.in_native_view and b.in_native_view)


def own_unit(row: Row, suite: Suite, unit: Unit) -> Unit:
    """The row's evaluation that a comparison pairs with `unit`."""
    return Unit(unit.case, row.view(suite).protocols[0]) if row.in_native_view else unit


def compare_on(service: Service, a: Row, b: Row, query: Mapping[str, str]) -> tuple[Comparison, CaseFilter]:
    """The paired comparison on the cases that the query chooses, and that choice."""
    whole, suite = service.compare(a, b), shared_view(service, a, b)
    if not (cases := CaseFilter.read(query, suite)):
        return whole, cases

    def chosen(row: Row) -> dict[Unit, bool]:
        wanted = {own_unit(row, suite, unit) for unit in cases.units(suite)}
        return {unit: passed for unit, passed in row.passes(suite).items() if unit in wanted}

    return compare(suite, chosen(a), chosen(b)), cases


def in_other_mode(board: Board, row: Row) -> Row | None:
    """The ranked row of the same model and commit in the other tool mode: the most alike, and checked."""

    def key(one: Row) -> tuple[object, ...]:
        return one.model.casefold(), listing.commit(one), one.digest, one.user_model, one.quantization

    wanted = key(row)
    found = (place.row for place in board.standing if place.row.tool_mode != row.tool_mode)
    return min(
        (other for other in found if key(other) == wanted),
        key=lambda other: (
            other.division != row.division,
            not other.checked,
            other.dtype != row.dtype,
            other.submitter != row.submitter,
        ),
        default=None,
    )
