"""Phrases that messages, commands and pages share."""

from collections.abc import Iterable
from datetime import datetime


def some(items: Iterable[str], most: int = 3) -> str:
    """The first few items, and how many more there are."""
    listed = list(items)
    return ", ".join(listed[:most]) + (f" and {len(listed) - most:,} more" if len(listed) > most else "")


def count(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def local_time(time: str) -> str:
    """An ISO 8601 time, to the minute and in this machine's zone."""
    return datetime.fromisoformat(time).astimezone().strftime("%Y-%m-%d %H:%M")
