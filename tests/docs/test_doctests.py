"""The examples in docstrings, and the page that says what is public."""

import doctest
from importlib import import_module

import pytest

import tooluse1
from tests.support.paths import ROOT

MODULES = [
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    for path in sorted((ROOT / "tooluse1").rglob("*.py"))
    if ">>> " in path.read_text(encoding="utf-8")
]


@pytest.mark.parametrize("module", MODULES)
def test_the_examples_run(module, monkeypatch):
    monkeypatch.chdir(ROOT)
    failed, tried = doctest.testmod(import_module(module))
    assert tried and not failed


def test_the_python_page_names_all_that_is_public():
    page = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")
    for module in (tooluse1, tooluse1.calls, tooluse1.suites, tooluse1.backends):
        assert [name for name in module.__all__ if name not in page or not hasattr(module, name)] == []
