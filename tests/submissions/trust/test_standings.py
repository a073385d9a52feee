import random

from submissions.store.records import Row
from submissions.store.table import StoreSnapshot
from submissions.trust.standings import BoardCache, build_board
from tests.submissions.store.hub.helpers import candidate


def test_a_board_that_grows_row_by_row_is_the_board_built_whole():
    choose, rows = random.Random(0), {}
    template = Row(**candidate("org/a").columns, trust="self-reported", submitter="", submitted_at=0)

    class Growing:
        def latest(self):
            return StoreSnapshot(rows=rows)

    boards = BoardCache(Growing())
    for number in range(150):
        row = template.replace(
            id=f"{choose.getrandbits(64):016x}",
            model=f"org/{choose.randrange(20)}",
            score=choose.randrange(12) / 12,
            division=choose.choice(["standard"] * 5 + ["open"] * 3 + [None]),
            trust=choose.choice(["self-reported"] * 12 + ["replayed", "evaluated", "disputed"]),
            submitter=choose.choice("abc"),
            submitted_at=number // 2,
            **choose.choice([{}, {"tool_mode": "native", "protocol_scores": {"native": 0.0}}]),
        )
        rows = rows | {row.id: row}
        grown, whole = boards.get("tooluse1"), build_board(rows.values(), row.digest)
        assert grown == whole
        assert grown.attempts(row) == whole.attempts(row)
    for native in (False, True):
        places = whole.ranked(native=native)
        assert places[0].rank == 1 and {place.row.in_native_view for place in places} == {native}
