import pytest

from tooluse1.backends.openai.backend import OpenAIBackend, RetryPolicy


@pytest.fixture
def connect(server):
    opened = []

    def open_backend(url=server.url, timeout=60, **options):
        opened.append(OpenAIBackend("m", url, patience=RetryPolicy(timeout, 3, 5, first_wait=0.001), **options))
        return opened[-1]

    yield open_backend
    for backend in opened:
        backend.close()
