"""How values are spelled in a table's cells. Reading undoes writing."""

import re
from collections.abc import Iterable

STAMP_HEADER = "exported_from"
PROPERTY_PREFIX = "property:"
"""Marks a column as a property, whatever else its header could mean."""

_FORMULA = re.compile(r"'*(?!-\d+(\.\d+)?\Z)(\s*[=+\-@]|[\t\r])")
_ITEM = re.compile(r"(?:\\[\\|;]|[^|;])+")


def guard(cell: str) -> str:
    """Keep a spreadsheet from running a CSV cell as a formula."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def join(values: Iterable[str]) -> str:
    return " | ".join(re.sub(r"[\\|;]", r"\\\g<0>", value) for value in values)


def split(cell: str) -> list[str]:
    """The values in a cell, which `|` or `;` separates."""
    if "|" not in cell and ";" not in cell and "\\" not in cell:
        return [cell] if cell else []
    return [value for item in _ITEM.findall(cell) if (value := re.sub(r"\\([\\|;])", r"\1", item).strip())]
