"""The process: settings, store, scheduler and site, until Ctrl-C or SIGTERM."""

import argparse
import contextlib
import ctypes
import gc
import logging
import os
import platform
import signal
import socket
import sys
import time

from leaderboard.settings import READ_TOKEN_VARIABLE, TOKEN_VARIABLE, SiteSettings
from leaderboard.web import startup_page
from tooluse1.core.errors import InputError, ToolUseError

_HELP = f"""Settings come from the environment:
  GRADIO_SERVER_NAME    the address to listen on (127.0.0.1)
  GRADIO_SERVER_PORT    the port (the first free one from 7860)
  {TOKEN_VARIABLE}  if set, every write needs it
  {READ_TOKEN_VARIABLE}   if set, every reader needs it, or the write token
  TOOLUSE1_STORE        a folder (one in the user's data directory), or hf://datasets/ORG/NAME
  TOOLUSE1_EXECUTOR     `none` serves the site without evaluating requests"""
_M_ARENA_MAX = -8  # from glibc's malloc.h


def main() -> int:
    """Serve the leaderboard, and return the exit status."""
    argparse.ArgumentParser(
        description="Serve the ToolUse.1 leaderboard.", epilog=_HELP, formatter_class=argparse.RawTextHelpFormatter
    ).parse_args()
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("submissions").setLevel(logging.INFO)
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    try:
        _serve(SiteSettings.from_env(os.environ))
    except ToolUseError as error:
        print(f"error: {error.message}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        pass
    return 0


def _serve(settings: SiteSettings) -> None:
    _check_address(settings)
    # glibc gives each thread a heap of its own, which would stay as large as the largest file that it ever read.
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
    # Nearly all that a start creates stays, so looking for garbage at the usual pace would find none.
    usual = gc.get_threshold()
    gc.set_threshold(200_000)
    # Imported in this order so that a bad setting or store is reported before Gradio takes seconds to load.
    with contextlib.ExitStack() as running:
        with startup_page.serve_while_waiting(settings) as tell:
            from submissions.service import Service

            service = Service.open_when_reachable(waiting=tell)
            running.callback(service.close)
            from leaderboard.auth.access import AccessPolicy
            from leaderboard.web.site import launch

        try:
            site = launch(service, settings)
        except Exception as error:  # Gradio raises plain exceptions, as when a proxy answers its own start-up check.
            raise InputError(
                "cannot_listen",
                f"The web server did not start: {error}\nCheck NO_PROXY and the GRADIO_* variables.",
            ) from error
        running.callback(site.close, verbose=False)
        gc.freeze()  # A full collection over Gradio and every row would stall all readers.
        gc.set_threshold(*usual)
        service.start()
        print(f"The leaderboard is at {site.local_url} (Ctrl-C stops it)", flush=True)
        refusal = AccessPolicy(settings, service.read_only).refusal({"host": "localhost"})
        if refusal and refusal.code != "sign_in_required":
            print(refusal.message, flush=True)
        while True:
            time.sleep(3600)


def _check_address(settings: SiteSettings) -> None:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        socket.create_server((settings.host, settings.port or 0), family=family).close()
    except (OSError, TypeError, ValueError) as error:
        where = settings.host + (f", port {settings.port}" if settings.port else "")
        cause = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
        raise InputError(
            "cannot_listen",
            f"Cannot listen on {where}: {cause}. Stop whatever is using it, "
            "or choose another with GRADIO_SERVER_NAME and GRADIO_SERVER_PORT.",
        ) from error
