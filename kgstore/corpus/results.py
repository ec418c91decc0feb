"""What the corpus verbs return."""

from typing import Literal

from msgspec import Struct

from kgstore.model import Revision


class Skipped(Struct, frozen=True):
    path: str
    reason: str


class Added(Struct, frozen=True):
    corpus: str
    added: int
    already_there: int
    """Documents with the same title and text as one that the corpus has."""
    replaced: int
    """Earlier versions of a file, or of a record with an id, that have left the corpus."""
    documents: int
    """In all."""
    skipped: list[Skipped]


class CorpusInfo(Struct, frozen=True):
    name: str
    status: Literal["added", "partly annotated", "annotated", "induced"]
    documents: int
    annotated: int
    """Documents in this machine's cache."""
    bytes: int
    created: str
    modified: str
    induced: str | None
    induced_into: str | None


class Link(Struct, frozen=True):
    id: str
    name: str
    iri: str


class Linked(Struct, frozen=True):
    revision: Revision | None
    """`None` if nothing changed, and in a dry run."""
    links: list[Link]
    """The new ones."""
    ambiguous: list[str]
    """The names of the concepts that fit several entities equally well, and got no link."""
    concepts: int
