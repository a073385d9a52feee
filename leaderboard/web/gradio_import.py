"""Importing Gradio without its type stubs being rewritten.

For each component class, the import parses the source file twice and writes a `.pyi` beside it. That is half of the
import's time, and serves only editors. Gradio has no switch for it.
"""

import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType


class _WithoutStubs(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        vars(module)["create_or_modify_pyi"] = lambda *_, **__: None


class _Finder:
    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name == "gradio.component_meta" else None
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _WithoutStubs(name, spec.loader.path)
        return spec


def import_gradio() -> None:
    """If a later Gradio moves that function, the import is merely as slow as before."""
    sys.meta_path.insert(0, finder := _Finder())
    try:
        import gradio  # noqa: F401
    finally:
        sys.meta_path.remove(finder)
