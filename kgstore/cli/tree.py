"""A hierarchy in the terminal."""

from collections.abc import Iterator, Sequence

import click

from kgstore.cli.output import print_lines, printable
from kgstore.model import Snapshot
from kgstore.model.outline import Line, outline

_DEEPEST_INDENT = 40


def print_tree(
    snapshot: Snapshot, *, tops: Sequence[str] | None = None, depth: int | None = None, ids: bool = False
) -> None:
    print_lines(_lines(snapshot, outline(snapshot, tops, depth), ids))


def _lines(snapshot: Snapshot, lines: Iterator[Line], ids: bool) -> Iterator[str]:
    rails: list[str] = []
    for line in lines:
        del rails[max(0, line.depth - 1) :]
        prefix = "".join(rails[:_DEEPEST_INDENT]) + ("" if not line.depth else "└── " if line.last else "├── ")
        if line.depth:
            rails.append("    " if line.last else "│   ")
        concept = snapshot.concepts[line.id]
        edge = snapshot.edges.get((line.id, line.parent))
        remarks = [
            f"[{printable(concept.id)}]" if ids else "",
            f"{edge.score:.2f}" if edge and edge.score is not None and not edge.accepted else "",
            "(deprecated)" if concept.deprecated else "",
            f"(level {line.depth})" if line.depth > _DEEPEST_INDENT else "",
            "(see above)" if line.repeated else f"(+{line.hidden:,})" if line.hidden else "",
        ]
        remark = " ".join(filter(None, remarks))
        yield prefix + printable(concept.name) + (click.style(f"  {remark}", dim=True) if remark else "")
