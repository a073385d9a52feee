import pytest

from tooluse1 import suites


@pytest.fixture(scope="session")
def bfcl(offline_packs):
    return suites.load("bfcl")


@pytest.fixture(scope="session")
def reference(shared):
    return shared / "suites" / "bfcl" / "reference"
