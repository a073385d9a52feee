"""The files that `benchmarks.replay` replays: honest runs, and forgeries made from one."""

import json
import random
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import httpx

from tooluse1 import suites
from tooluse1.core.scoring import Unit
from tooluse1.parse import extract
from tooluse1.suites.tooluse1 import data
from tooluse1.suites.tooluse1.selftest import oracle

File = dict[str, Any]
Record = dict[str, Any]


def run(path: Path, model: str, records: int, flags: list[str]) -> File:
    """A run over cases of every category. One that is already at `path` is kept."""
    cases = ["--limit", str(records // 3)] if records >= 24 else ["--limit", str(records), "--protocol", "json"]
    if not finished(path):
        command = [sys.executable, "-m", "tooluse1", "run", "--model", model, "--resume", "-o", str(path)]
        subprocess.run([*command, *cases, *flags], check=True, stdout=subprocess.DEVNULL)
    return json.loads(path.read_bytes())


def finished(path: Path) -> bool:
    return path.exists() and not path.with_name(f"{path.name}.checkpoint").exists()


@contextmanager
def served(model: str) -> Iterator[str]:
    """`transformers serve` on loopback, and its base URL."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    flags = ["--host", "127.0.0.1", "--port", str(port), "--dtype", "float32"]
    command = [sys.executable, "-m", "transformers.cli.transformers", "serve", model, *flags]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None:
                with suppress(httpx.TransportError):
                    httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False)
                    break
                time.sleep(1)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def with_text(record: Record, text: str) -> Record:
    return {"case": record["case"], "protocol": record["protocol"], "outputs": [text]}


def text_only(records: list[Record]) -> list[Record]:
    return [with_text(record, record["outputs"][0]) for record in records]


def units(records: list[Record]) -> set[Unit]:
    return {Unit(record["case"], record["protocol"]) for record in records}


def some(records: list[Record], count: int, seed: int = 0) -> list[Record]:
    return random.Random(seed).sample(records, min(count, len(records)))


def right_answers(records: list[Record]) -> list[Record]:
    cases = {case.id: case for case in data.load().cases}
    return [with_text(record, oracle(cases[record["case"]], record["protocol"]) or "") for record in records]


def failures(records: list[Record]) -> list[Record]:
    return [record for record in records if not _passes(record)]


def one_argument_edited(records: list[Record]) -> list[Record]:
    """The smallest forgery: failures that pass once one value is replaced, with every other character kept."""
    expected = {case.id: case.expect.get("arguments", {}) for case in data.load().cases}
    found = []
    for record in failures(records):
        text = record["outputs"][0]
        given = next((call.arguments for call in extract(text).calls), {})
        edits = (
            with_text(record, text.replace(str(given[name]), str(value), 1))
            for name, value in expected[record["case"]].items()
            if name in given
        )
        found += [edit for edit in edits if _passes(edit)][:1]
    return found


def cut_after_first_call(records: list[Record]) -> list[Record]:
    """Outputs with several attempts at a call, ended where the first call ends."""
    found = []
    for record in records:
        text = record["outputs"][0]
        whole = extract(text)
        if whole.calls and len(whole.calls) + whole.malformed > 1:
            ends = (end for end in range(1, len(text)) if text[end - 1] in "}>" or text[end] == "\n")
            cuts = (text[:end] for end in ends if _is_only(text[:end], whole.calls[0]))
            found += [with_text(record, cut)] if (cut := next(cuts, None)) else []
    return found


def _is_only(text: str, call: object) -> bool:
    found = extract(text)
    return list(found.calls) == [call] and not found.malformed


def _passes(record: Record) -> bool:
    return suites.load().grade(record["case"], record["outputs"], record["protocol"]).passed
