from tests.harness.conftest import _no_real_account, cli, server  # noqa: F401
