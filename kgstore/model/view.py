"""Reading one state of a taxonomy without loading all of it."""

from collections.abc import Collection
from typing import Protocol

from kgstore.model.records import Concept, Edge, Record


class View(Protocol):
    """One unchanging state. Each method takes many ids, because a call may be a trip to the server."""

    def records(self, ids: Collection[str]) -> list[Record]:
        """Every record whose key has one of these ids: the concept, the edges to its parents, decisions, notes."""

    def child_edges(self, ids: Collection[str]) -> list[Edge]:
        """The edges from the children of these concepts."""

    def named(self, names: Collection[str]) -> list[Concept]:
        """The concepts with one of these names, whatever the case and spacing."""

    def used(self, ids: Collection[str]) -> set[str]:
        """Those of the ids that a concept has, or ever had in the history that led here."""
