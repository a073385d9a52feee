"""What to say when something needs a library that the light distribution, `tooluse1-lite`, leaves out."""

from collections.abc import Iterator
from contextlib import contextmanager

from tooluse1.core.errors import InputError

_FULL_ONLY = ("torch", "transformers", "accelerate", "psutil", "gradio", "datasets", "pandas", "mcp")


@contextmanager
def explain_missing_extras() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        if (library := (error.name or "").partition(".")[0]) not in _FULL_ONLY:
            raise
        alone = {"pandas": "`pip install pandas`", "mcp": '`pip install "mcp<2"`'}
        remedy = alone.get(library, "the full package: `pip install .` in a clone")
        raise InputError(
            "not_installed", f"This needs {library}, which the light install leaves out. Install {remedy}."
        ) from error
