"""A loopback stand-in for the Hub, written from what `huggingface_hub` sends and expects."""

from tests.support.hub.repos import Pull, Repo
from tests.support.hub.routes import Hub
from tests.support.hub.server import Call, Reply, error

__all__ = ["Call", "Hub", "Pull", "Reply", "Repo", "error"]
