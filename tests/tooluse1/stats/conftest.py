import pytest

from tooluse1 import suites


@pytest.fixture(params=["tooluse1", "acebench-en", "tooltalk"])
def suite(request):
    if request.param != "tooluse1":
        request.getfixturevalue("shared")
    return suites.load(request.param)
