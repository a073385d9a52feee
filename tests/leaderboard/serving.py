"""The site's own routes and guard on a loopback socket, without Gradio."""

import socket
import threading
from contextlib import contextmanager

import uvicorn
from starlette.applications import Starlette

from leaderboard.auth.access import AccessPolicy
from leaderboard.settings import SiteSettings
from leaderboard.web.routes import app_arguments


@contextmanager
def serving(service, **site):
    app = Starlette(**app_arguments(service, AccessPolicy(SiteSettings(**site))))
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, lifespan="off", ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listening:
        thread = threading.Thread(target=server.run, args=([listening],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{listening.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()
