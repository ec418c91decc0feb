"""Revisions held in memory. One is read whole; its neighbours in history are kept as changes laid over it."""

import threading
from collections import OrderedDict, defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property

from kgstore.model import Edge, Record, Snapshot, View
from kgstore.model.lookup import concepts
from kgstore.model.overlay import Overlay
from kgstore.model.search import Layer, NameIndex
from kgstore.store import RevisionView

_MAX_REVISIONS = 64
_MAX_CONCEPTS = 1_500_000
_MAX_CHANGED = 5_000
TOP = ""
"""Stands for the parent of the roots."""


class Held:
    """One revision, read whole."""

    def __init__(self, stored: RevisionView) -> None:
        self.stored = stored
        self.whole: Held = self
        self.changed: Mapping[str, list[Record]] = {}
        """The records of each id that may differ from `whole`."""
        self.view: View = stored.snapshot()
        self._children: dict[str, list[str]] = {}

    def parents(self, identifier: str) -> Sequence[str]:
        return self.stored.snapshot().parents.get(identifier, ())

    def child_count(self, identifier: str) -> int:
        return len(self.stored.snapshot().children.get(identifier, ()))

    def children(self, identifier: str) -> Sequence[str]:
        """In the order of their names, deprecated ones last."""
        if identifier not in self._children:
            ids = self._unsorted_children(identifier)
            if not ids:
                return ()
            found = concepts(self.view, ids).values()
            ordered = sorted(found, key=lambda concept: (concept.deprecated, concept.name.casefold(), concept.id))
            self._children[identifier] = [concept.id for concept in ordered]
        return self._children[identifier]

    @cached_property
    def layers(self) -> list[Layer]:
        return [(NameIndex(self.stored.snapshot().concepts.values()), ())]

    @cached_property
    def undecided(self) -> list[Edge]:
        """The scored edges that nobody has accepted, lowest score first."""
        return _undecided(list(self.stored.snapshot().edges.values()))

    def _unsorted_children(self, identifier: str) -> Sequence[str]:
        snapshot = self.stored.snapshot()
        return snapshot.roots if identifier == TOP else snapshot.children.get(identifier, ())


class _Derived(Held):
    def __init__(self, stored: RevisionView, whole: Held, changed: Mapping[str, list[Record]]) -> None:
        self.stored, self.whole, self.changed, self._children = stored, whole, changed, {}
        self._new = Snapshot(record for records in changed.values() for record in records)
        self.view = overlay = Overlay(whole.view)
        for record in whole.view.records(changed):
            overlay.drop(record.key)
        for record in self._new:
            overlay.put(record)
        self._reordered = {parent for key in changed for side in (self, whole) for parent in side.parents(key) or [TOP]}

    def parents(self, identifier: str) -> Sequence[str]:
        return self._new.parents.get(identifier, ()) if identifier in self.changed else self.whole.parents(identifier)

    def child_count(self, identifier: str) -> int:
        return len(self.children(identifier)) if identifier in self._reordered else self.whole.child_count(identifier)

    def children(self, identifier: str) -> Sequence[str]:
        return super().children(identifier) if identifier in self._reordered else self.whole.children(identifier)

    @cached_property
    def layers(self) -> list[Layer]:
        return [(self.whole.layers[0][0], self.changed), (NameIndex(self._new.concepts.values()), ())]

    @cached_property
    def undecided(self) -> list[Edge]:
        kept = [edge for edge in self.whole.undecided if edge.child not in self.changed]
        return _undecided(kept + list(self._new.edges.values()))

    def _unsorted_children(self, identifier: str) -> Sequence[str]:
        kept = [key for key in self.whole.children(identifier) if key not in self.changed]
        return kept + (self._new.roots if identifier == TOP else self._new.children.get(identifier, []))


class Shelf:
    """The revisions that were asked for most recently. Safe to share between threads."""

    def __init__(self) -> None:
        self._held: OrderedDict[tuple[str, int], Held] = OrderedDict()
        self._guard = threading.Lock()
        self._loading: dict[str, threading.Lock] = defaultdict(threading.Lock)

    def get(self, stored: RevisionView) -> Held:
        key = stored.place.line, stored.place.seq
        with self._guard:
            if key in self._held:
                self._held.move_to_end(key)
                return self._held[key]
            loading = self._loading[stored.revision.taxonomy]
        with loading:
            held = self._held.get(key) or self._load(stored)
            with self._guard:
                self._held[key] = held
                while len(self._held) > _MAX_REVISIONS or (len(self._held) > 1 and self._size() > _MAX_CONCEPTS):
                    self._held.popitem(last=False)
        return held

    def _load(self, stored: RevisionView) -> Held:
        with self._guard:
            related = [held for held in self._held.values() if held.stored.place.lines[0] == stored.place.lines[0]]
        if related:
            nearest = min(related, key=lambda held: _revisions_apart(held.stored, stored))
            ids = stored.touched_since(nearest.stored)
            if len(nearest.changed.keys() | ids) <= _MAX_CHANGED:
                changed: dict[str, list[Record]] = {**nearest.changed, **{identifier: [] for identifier in ids}}
                for record in stored.records(ids):
                    changed[record.key.id].append(record)
                return _Derived(stored, nearest.whole, changed)
        return Held(stored)

    def _size(self) -> int:
        return sum(whole.stored.place.concepts for whole in {held.whole for held in self._held.values()})


def _revisions_apart(one: RevisionView, other: RevisionView) -> int:
    ours, theirs = one.place.tip_by_line, other.place.tip_by_line
    return sum(abs(ours.get(line, 0) - theirs.get(line, 0)) for line in ours.keys() | theirs.keys())


def _undecided(edges: list[Edge]) -> list[Edge]:
    scored = (edge for edge in edges if edge.score is not None and not edge.accepted)
    return sorted(scored, key=lambda edge: (edge.score, edge.child, edge.parent))
