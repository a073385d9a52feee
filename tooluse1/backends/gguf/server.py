"""Starting and stopping a `llama-server` on loopback."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import httpx

from tooluse1.core.errors import InputError

_GUARD = Path(__file__).with_name("guard.py")
# The server's defaults, and those in a file, would steer decoding.
_PLAIN_DECODING = ("--repeat-penalty", "1", "--top-k", "0", "--top-p", "1", "--min-p", "0", "--no-context-shift")
# As variables, which a build that lacks these options ignores.
_DEFAULTS = {"LLAMA_ARG_KV_UNIFIED": "1", "LLAMA_ARG_CACHE_RAM": "1024"}


@dataclass(frozen=True, slots=True)
class Server:
    url: str
    key: str
    properties: dict[str, Any]
    """What its `/props` route says."""


@contextmanager
def serve(model: Path, name: str, slots: int, context: int, chat: bool = True) -> Iterator[Server]:
    """Yields once the model is loaded. The server's own `LLAMA_ARG_*` variables apply, such as those for a GPU.

    Without `chat` the file's template is not read, so one that llama.cpp cannot parse is no obstacle.
    """
    if (program := shutil.which("llama-server")) is None:
        raise InputError(
            "not_installed",
            "A GGUF file needs llama-server on PATH. Install llama.cpp, or give --base-url of a server.",
        )
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    flags = ["--model", model, "--alias", name, "--host", "127.0.0.1", "--port", port, "--jinja", *_PLAIN_DECODING]
    flags += [] if chat else ["--chat-template", "chatml"]
    command = [sys.executable, "-I", _GUARD, program, *flags, "--parallel", slots, "--ctx-size", context]
    url, key = f"http://127.0.0.1:{port}", secrets.token_hex(16)
    environment = {**_DEFAULTS, **os.environ, "LLAMA_API_KEY": key}
    with tempfile.TemporaryFile() as log:
        guard = subprocess.Popen([*map(str, command)], stdin=subprocess.PIPE, stdout=log, stderr=log, env=environment)
        try:
            yield Server(f"{url}/v1", key, _wait(guard, url, key, log))
        finally:
            guard.communicate()


def _wait(guard: subprocess.Popen[bytes], url: str, key: str, log: IO[bytes]) -> dict[str, Any]:
    with httpx.Client(headers={"Authorization": f"Bearer {key}"}, trust_env=False) as client:
        while guard.poll() is None:
            with suppress(httpx.TransportError):
                response = client.get(f"{url}/props")
                if response.status_code != 503:  # It is still loading.
                    return response.json() if response.is_success else {}
            time.sleep(0.1)
    log.seek(0)
    lines = log.read().decode(errors="replace").splitlines()
    said = [line for line in lines if "error" in line.lower() or "failed" in line.lower()][:3] or lines[-3:]
    raise InputError(
        "unsupported_model",
        f"llama-server stopped before it had loaded the model: {' '.join(' '.join(said).split())[:600]}. "
        "Check the file, update llama.cpp, or lower --context-size if memory ran out.",
    )
