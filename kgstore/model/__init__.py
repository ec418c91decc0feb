"""Taxonomies and their changes as plain values. Nothing here does I/O."""

from kgstore.model.records import CURATOR, Change, Concept, Delta, Edge, Key, Note, Record, Rejection, Removal, Text
from kgstore.model.revision import MAIN, Ref, Revision
from kgstore.model.snapshot import Snapshot
from kgstore.model.terms import Term
from kgstore.model.view import View

__all__ = [
    "CURATOR",
    "MAIN",
    "Change",
    "Concept",
    "Delta",
    "Edge",
    "Key",
    "Note",
    "Record",
    "Ref",
    "Rejection",
    "Removal",
    "Revision",
    "Snapshot",
    "Term",
    "Text",
    "View",
]
