"""The paths inside a store, and the parsing of shards: the JSON Lines files that hold rows and requests."""

import hashlib
import re
from dataclasses import dataclass
from typing import Self

from submissions.store.records import Request, Row

FORMAT = 1
MARKER = "store.json"
CARD = "README.md"
SEEDING = ".seeding"
"""Present from a store's creation until its bundled results are in."""

_YEAR_9000 = 2.2e11
_USAGE = ("tokens_per_case", "seconds_per_case")


def id_of(data: bytes) -> str:
    """The content-addressed id of some bytes, such as a submission's."""
    return hashlib.sha256(data).hexdigest()[:16]


def digest_of(data: bytes) -> str:
    """The digest of a suite whose snapshot is `data`."""
    return f"sha256:{hashlib.sha256(data).hexdigest()}"


def is_shard(path: str) -> bool:
    return re.fullmatch(r"(results/[^/]+|requests)/[^/]*\.jsonl", path) is not None


def is_state(path: str) -> bool:
    """Whether this is one of the small files under `state/`, which every process keeps in memory."""
    return re.fullmatch(r"state/[^/]*\.json", path) is not None


def raw_path(row: Row) -> str:
    return f"raw/{row.suite}/{row.id[:2]}/{row.id}.json"


def corpus_path(digest: str) -> str:
    """Where the snapshot of a suite's version is kept."""
    return f"corpora/{digest.removeprefix('sha256:')}.jsonl"


def shard_path(record: Row | Request) -> str:
    folder = f"results/{record.suite}" if isinstance(record, Row) else "requests"
    return f"{folder}/{record.id[0]}.jsonl"


@dataclass(frozen=True, slots=True)
class Shard:
    """One parsed shard, with a sentence in `problems` for each corrupt line."""

    version: str
    lines: tuple[tuple[bytes, Row | Request | None], ...]
    """A corrupt line has no record, and is written back as it was found."""
    problems: tuple[str, ...]

    @classmethod
    def parse(cls, path: str, version: str, data: bytes, earlier: "Shard | None") -> Self:
        """Lines that are unchanged since `earlier` keep their records, and are not parsed again."""
        known = dict(earlier.lines) if earlier else {}
        kind = Row if path.startswith("results/") else Request
        lines: list[tuple[bytes, Row | Request | None]] = []
        problems, seen = [], set()
        for number, line in enumerate(data.split(b"\n"), 1):
            if not line.strip():
                continue
            try:
                record = known.get(line) or _checked(kind.from_line(line))
            except (ValueError, TypeError, RecursionError):
                fault = "is not a valid record"
            else:
                if record.id not in seen and shard_path(record) == path:
                    seen.add(record.id)
                    lines.append((line, record))
                    continue
                fault = f"repeats {record.id}" if record.id in seen else f"holds {record.id}, which belongs elsewhere"
            lines.append((line, None))
            problems.append(f"{path} line {number} {fault}. It is left out; restore the line or delete it.")
        return cls(version, tuple(lines), tuple(problems))

    def with_records(self, records: list[Row | Request]) -> bytes:
        """The shard's bytes with these records replaced by id, or appended."""
        new = {record.id: record.to_line() for record in records}
        kept = [new.pop(record.id, line) if record else line for line, record in self.lines]
        return b"".join(line + b"\n" for line in (*kept, *new.values()))


NO_SHARD = Shard("", (), ())


def _checked(record: Row | Request) -> Row | Request:
    """Refuse values that would break a whole list when it is shown."""
    if not all(0 <= at < _YEAR_9000 for at in (record.submitted_at, *(event.at for event in record.history))):
        raise ValueError("not a time")
    usage = record.extra.get("usage", {}) if isinstance(record, Row) else {}
    if not isinstance(usage, dict) or not all(isinstance(usage.get(key), int | float | None) for key in _USAGE):
        raise ValueError("not a usage")
    return record
