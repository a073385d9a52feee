"""The site's own routes and guard, without Gradio or a socket."""

import socket

from starlette.applications import Starlette
from starlette.testclient import TestClient

from leaderboard.auth.access import AccessPolicy
from leaderboard.settings import SiteSettings
from leaderboard.web.routes import app_arguments


def client_for(service, **site):
    settings = SiteSettings(**site)
    app = Starlette(**app_arguments(service, AccessPolicy(settings), checked_by_default=settings.on_space))
    return TestClient(app, base_url="http://127.0.0.1:7860", raise_server_exceptions=False)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def assert_error(response, status, code):
    assert (response.status_code, response.json()["error"]) == (status, code)
    assert set(response.json()) == {"error", "message"}
    assert response.json()["message"]


def form(page, name):
    """The frame that holds the "upload" or the "request" form."""
    return page.frame_locator(f"#{name}-frame")
