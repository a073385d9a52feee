"""Formatting numbers, dates and untrusted text for the pages. Most of it is shared with the one-file report."""

from tooluse1.report.formatting import day, minute, percent, points, printable, shorten

__all__ = ["count", "day", "duration", "minute", "percent", "points", "printable", "shorten", "size"]


def count(number: float | None) -> str:
    return "–" if number is None else f"{number:,.0f}"


def size(parameters: float | None) -> str:
    """A parameter count as model names write it.

    >>> size(135e6), size(1.71e9)
    ('135M', '1.7B')
    """
    if parameters is None:
        return "–"
    for unit, scale in (("T", 1e12), ("B", 1e9), ("M", 1e6), ("K", 1e3)):
        if (value := parameters / scale) >= 0.9995:
            return f"{value:.1f}{unit}" if value < 9.95 else f"{value:.0f}{unit}"
    return f"{parameters:.0f}"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return "–"
    for unit, scale in (("days", 86_400), ("h", 3600), ("min", 60)):
        if seconds >= 1.5 * scale:
            return f"{seconds / scale:.0f} {unit}"
    return f"{seconds:.0f} s"
