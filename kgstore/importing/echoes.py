"""Recognising, in a file, what an export of this taxonomy would have put there."""

from msgspec.structs import replace

from kgstore.model import Record, Snapshot
from kgstore.model.files import SET_FIELDS
from kgstore.model.merge import three_way


def without_echoes(file: Snapshot, echo: Snapshot, ours: Snapshot) -> Snapshot:
    """The file, in the taxonomy's own form wherever it agrees with `echo`, the taxonomy exported and read back.

    An export spells out what a local edit leaves implicit. Read back, that spelling must not count as a change.
    """
    records: list[Record] = []
    for key, concept in file.concepts.items():
        if key in echo.concepts and key in ours.concepts:
            echoed, own = echo.concepts[key], ours.concepts[key]
            same = (field for field in SET_FIELDS if getattr(concept, field) == getattr(echoed, field))
            concept = replace(concept, **{field: getattr(own, field) for field in same if getattr(echoed, field)})
        records.append(concept)
    for pair, edge in file.edges.items():
        echoes = pair in ours.edges and echo.edges.get(pair) == edge
        records.append(replace(edge, via=ours.edges[pair].via) if echoes else edge)
    for key in file.notes.keys() | ours.notes.keys():
        note = (ours if file.notes.get(key) == echo.notes.get(key) else file).notes.get(key)
        records += [note] if note else []
    return Snapshot(records)


def without_local_edits(release: Snapshot, base: Snapshot, ours: Snapshot) -> Snapshot:
    """The release, less the local edits since `base` that it repeats.

    It may be an edited export. Were they taken for the publisher's, the next real release would undo them.
    """
    edited = {key.id for key in base.delta_to(ours)} if base is not ours else set()
    if not edited or edited.isdisjoint(key.id for key in base.delta_to(release)):
        return release
    return base.with_delta(three_way(ours, base, release, {key.id for key in ours.delta_to(release)}, prefer="theirs"))
