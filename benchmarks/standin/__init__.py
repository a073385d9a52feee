"""A loopback stand-in for the Hub, written from what `huggingface_hub` sends and expects. Tests use it too."""

from benchmarks.standin.repos import Pull, Repo
from benchmarks.standin.routes import Hub
from benchmarks.standin.server import Call, Reply, error

__all__ = ["Call", "Hub", "Pull", "Reply", "Repo", "error"]
