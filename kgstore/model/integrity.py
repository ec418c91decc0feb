"""What every stored state satisfies."""

from kgstore.errors import InputError
from kgstore.model.names import check_id, check_name
from kgstore.model.records import Change, Concept, Delta, Edge, Key
from kgstore.model.view import View


def checked(delta: Delta, base: View) -> Delta:
    """The delta with its true `before`s and no idle changes; refused if it would leave an edge without a concept."""
    ends = {end for _, after in delta.values() if isinstance(after, Edge) for end in (after.child, after.parent)}
    old = {record.key: record for record in base.records(ends.union(key.id for key in delta))}
    real = {
        key: change if change.before is before else Change(before, change.after)
        for key, change in delta.items()
        if (before := old.get(key)) != change.after
    }

    def exists(key: Key) -> bool:
        return real[key].after is not None if key in real else key in old

    for key, (_, after) in real.items():
        check_id(key.id)
        if isinstance(after, Concept):
            check_name(after.name)
    for end in ends:
        if not exists(Key("concept", end)):
            raise InputError(f"An edge refers to the concept {end!r}, which does not exist.")
    removed = {key.id for key, change in real.items() if key.kind == "concept" and change.after is None}
    if removed:
        for edge in [*base.child_edges(removed), *base.records(removed)]:
            if isinstance(edge, Edge) and (edge.key not in real or real[edge.key].after is not None):
                raise InputError(f"The edge from {edge.child!r} to {edge.parent!r} would outlive one of its concepts.")
    return real
