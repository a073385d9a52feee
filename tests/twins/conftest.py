from tests.harness.conftest import _no_real_account  # noqa: F401
