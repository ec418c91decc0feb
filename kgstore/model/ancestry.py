"""Which revisions lead to which, worked out from lines and merges alone.

A line is a run of revisions, each the first parent of the next, and a point is a line with a place on it. Reaching a
point means reaching all of its line before it, so a set of ancestors is just the furthest place on each line.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

Point = tuple[str, int]
Path = Sequence[Point]
"""A revision's first-parent history: the last point on each line, oldest first."""


class Ancestry:
    def __init__(self, paths: Iterable[Path], merges: Iterable[tuple[Point, Path]]) -> None:
        self._links: dict[str, set[tuple[int, Point]]] = defaultdict(set)
        merges = list(merges)
        for (line, seq), merged in merges:
            self._links[line].add((seq, merged[-1]))
        for path in [*paths, *(merged for _, merged in merges)]:
            for origin, (line, _) in pairwise(path):
                self._links[line].add((0, origin))

    def reach(self, points: Iterable[Point]) -> dict[str, int]:
        """The furthest place on each line among these points and their ancestors."""
        furthest: dict[str, int] = {}
        pending = list(points)
        while pending:
            line, seq = pending.pop()
            known = furthest.get(line, -1)
            if seq > known:
                furthest[line] = seq
                pending.extend(target for at, target in self._links[line] if known < at <= seq)
        return furthest

    def merge_bases(self, one: Point, other: Point) -> list[Point]:
        """The common ancestors that no other common ancestor descends from."""
        ours, theirs = self.reach([one]), self.reach([other])
        common = [(line, min(ours[line], theirs[line])) for line in sorted(ours.keys() & theirs.keys())]
        behind = self.reach(target for line, seq in common for at, target in self._links[line] if at <= seq)
        return [(line, seq) for line, seq in common if behind.get(line, -1) < seq]
