"""Writes a page that was made from results files, and never over one."""

from collections.abc import Iterable
from pathlib import Path

from tooluse1.core.errors import InputError
from tooluse1.core.files import write_atomically


def check_target(page: Path, flag: str, suffix: str, sources: Iterable[Path | None] = ()) -> None:
    """Refuse a folder, a data file, and any of the `sources` that the page is made from."""
    try:
        if page.is_dir():
            raise InputError("unwritable_output", f"{page} is a folder. Give {flag} a file, such as report{suffix}.")
        own = any(source is not None and source.resolve() == page.resolve() for source in sources)
        if own or (page.exists() and page.suffix in (".json", ".jsonl", ".gz", ".yaml", ".yml")):
            raise InputError(
                "unwritable_output", f"The page would overwrite {page}, which holds data. Give {flag} an {suffix} name."
            )
    except OSError as error:
        raise unwritable(page, error, flag) from None


def save_page(
    page: Path, content: bytes, flag: str = "--output", suffix: str = ".html", sources: Iterable[Path | None] = ()
) -> None:
    check_target(page, flag, suffix, sources)
    try:
        page.parent.mkdir(parents=True, exist_ok=True)
        if page.exists() and not page.is_file():
            page.write_bytes(content)  # A pipe or a device must not be replaced.
        else:
            write_atomically(page.resolve(), content)
    except OSError as error:
        raise unwritable(page, error, flag) from None


def unwritable(path: Path, error: OSError, flag: str = "--output") -> InputError:
    return InputError("unwritable_output", f"Cannot write {path}: {error.strerror}. Choose another {flag}.")
