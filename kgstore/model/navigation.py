"""Ways through a hierarchy that stay cheap on diamonds and end on cycles."""

from collections.abc import Callable, Iterator, Sequence

Step = Callable[[str], Sequence[str]]
"""The parents, or the children, of a concept."""


def distances(start: str, step: Step, depth: int | None = None) -> dict[str, int]:
    """The fewest steps to each concept in reach, nearest first, `start` included."""
    found, level, distance = {start: 0}, [start], 0
    while level and distance != depth:
        distance += 1
        level = list(dict.fromkeys(other for key in level for other in step(key) if other not in found))
        found.update(dict.fromkeys(level, distance))
    return found


def lowest_common_ancestors(ids: Sequence[str], parents: Step) -> list[str]:
    """A concept counts as its own ancestor. Nearest first."""
    reaches = [distances(key, parents) for key in ids]
    common = set(reaches[0]).intersection(*reaches)
    higher = {parent for key in common for parent in parents(key) if parent != key}
    by_distance = sorted(common, key=lambda key: (sum(reach[key] for reach in reaches), key))
    return [key for key in by_distance if key not in higher] or by_distance[:1]  # on a cycle, none is lowest


def paths_from_roots(start: str, parents: Step) -> Iterator[list[str]]:
    """Each way from a root down to the concept; a way that runs into a cycle starts where it would repeat itself.

    There can be exponentially many, so take only as many as you need.
    """
    path: dict[str, None] = {}
    pending = [(start, 0)]
    while pending:
        key, height = pending.pop()
        while len(path) > height:
            path.popitem()
        path[key] = None
        onward = [parent for parent in parents(key) if parent not in path]
        if not onward:
            yield list(reversed(path))
        pending += [(parent, height + 1) for parent in reversed(onward)]
