"""Parents that a file refers to and does not define."""

from collections.abc import Collection

from msgspec.structs import replace

from kgstore.model import Concept, Edge, Record, Snapshot
from kgstore.model.files import UNLABELLED, Loaded, Source, some


def with_missing_parents(source: Source, loaded: Loaded, known: Collection[str], *, lenient: bool) -> Loaded:
    """Add the edges to parents that are `known` from the taxonomy. Any other is refused, or made if `lenient`."""
    if not loaded.missing:
        return loaded
    unknown: dict[str, int] = {}
    for (_, parent), line in loaded.missing.items():
        if parent not in known:
            unknown.setdefault(parent, line)
    if unknown and not lenient:
        parent, line = next(iter(unknown.items()))
        ids = loaded.snapshot.concepts
        twin = next((identifier for identifier in ids if identifier.lstrip("0") == parent.lstrip("0")), None)
        remedy = f"Did {twin!r} lose its leading zeros? " if twin else ""
        others = f" {len(unknown) - 1:,} more are missing too." if len(unknown) > 1 else ""
        raise source.error(
            f"the parent {parent!r} is missing: no concept has that id or name.{others} {remedy}"
            "Add it or correct the reference, or pass --lenient to create it.",
            line,
        )
    added: list[Record] = [Concept(parent, parent, properties=((UNLABELLED, parent),)) for parent in unknown]
    added += (Edge(child, parent) for child, parent in loaded.missing)
    messages = [f"Created the missing parents {some(map(repr, unknown))}."] if unknown else []
    return replace(
        loaded, snapshot=Snapshot([*loaded.snapshot, *added]), missing={}, messages=loaded.messages + messages
    )
