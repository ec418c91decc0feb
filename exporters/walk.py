"""The hierarchy in reading order, whatever cycles and second parents it has."""

from collections.abc import Iterator
from typing import NamedTuple

from kgstore.errors import LimitError
from kgstore.model import Concept, Snapshot
from kgstore.model.files import MAX_EXPORT_ROWS, MAX_NESTING


class Visit(NamedTuple):
    concept: Concept
    ancestors: list[Concept]
    """From the top down. The walk reuses the list."""
    first: bool
    """Whether this is the first time that the walk reaches the concept."""


def walk(snapshot: Snapshot, root: str = "", *, every_path: bool = False) -> Iterator[Visit]:
    """Visit each concept under each of its parents, by name. Its children come once, or with `every_path` each time."""
    concepts = snapshot.concepts

    def by_name(identifier: str) -> tuple[str, str]:
        return concepts[identifier].name.casefold(), identifier

    children = {parent: sorted(ids, key=by_name) for parent, ids in snapshot.children.items()}
    if every_path:
        _check_path_count(snapshot)
    seen: set[str] = set()
    visits = 0
    # What is left after the roots lies on or under a cycle.
    for start in [*([root] if root else []), *sorted(snapshot.roots, key=by_name), *sorted(children, key=by_name)]:
        if start in seen:
            continue
        path: list[Concept] = []
        on_path: set[str] = set()
        pending = [iter([start])]
        while pending:
            identifier = next(pending[-1], None)
            if identifier is None:
                pending.pop()
                if path:
                    on_path.remove(path.pop().id)
                continue
            first = identifier not in seen
            seen.add(identifier)
            check_rows(visits := visits + every_path)
            yield Visit(concepts[identifier], path, first)
            if identifier in children and (first or (every_path and identifier not in on_path)):
                path.append(concepts[identifier])
                on_path.add(identifier)
                pending.append(iter(children[identifier]))


def nested_walk(
    snapshot: Snapshot, root: str, *, every_path: bool = False, limit: int = MAX_NESTING
) -> Iterator[Visit]:
    """`walk`, for a layout that grows with depth."""
    for visit in walk(snapshot, root, every_path=every_path):
        if len(visit.ancestors) >= limit:
            raise LimitError(f"The hierarchy is more than {limit} deep, the limit for this format. Export CSV or RDF.")
        yield visit


def check_rows(count: int) -> None:
    if count > MAX_EXPORT_ROWS:
        raise LimitError(
            f"This format would need more than {MAX_EXPORT_ROWS:,} rows, the limit. Export a subtree, or CSV or RDF."
        )


def _check_path_count(snapshot: Snapshot) -> None:
    """Refuse at once what would take too many paths. Paths through a cycle are counted as they are walked."""
    waiting = {child: len(parents) for child, parents in snapshot.parents.items()}
    paths = dict.fromkeys(snapshot.roots, 1)
    ready, total = list(paths), 0
    for identifier in ready:
        check_rows(total := total + paths[identifier])
        for child in snapshot.children.get(identifier, ()):
            paths[child] = paths.get(child, 0) + paths[identifier]
            waiting[child] -= 1
            if not waiting[child]:
                ready.append(child)
