"""Answers for apps and pages, and suggestions for curators."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from kgstore.api.formats import FilePath
from kgstore.api.session import Session
from kgstore.errors import InputError, LimitError
from kgstore.model import Concept, Ref
from kgstore.model.names import check_name, tidy

if TYPE_CHECKING:
    from kgstore.corpus.stages import Corpus
    from kgstore.curation.catalog import Catalog
    from kgstore.curation.populate import Sources
    from kgstore.curation.suggestion import Populate, Suggestion

MAX_ASKED_TERMS = 200


def at(kg: Session, ref: str, *, hold: bool = True) -> "Catalog":
    """One revision to search and walk. The first call reads the taxonomy into memory; later ones, only what changed.

    `hold=False` is for a process with a few questions: a large taxonomy is then read whole only once for all of them.
    """
    from kgstore.curation import saved
    from kgstore.curation.catalog import Catalog

    stored = kg.store.resolve(ref)
    if hold or stored.place.concepts <= saved.SAVED_ABOVE or kg.shelf.related(stored):
        return Catalog(kg.shelf.get(stored))
    if found := saved.find_saved(kg.home, kg.store, stored):
        return Catalog(found)
    kg.progress(f"Indexing the names of {stored.revision.taxonomy}", 0, 0)
    saved.save(kg.home, held := kg.shelf.get(stored))
    return Catalog(held)


def corpus_of(kg: Session, ref: str) -> str | None:
    """The corpus from which the taxonomy was last induced."""
    from kgstore.store.corpora import Corpora

    taxonomy = Ref.parse(ref).taxonomy
    sources = [
        c for c in Corpora(kg.store.db).all() if c.induced_into and Ref.parse(c.induced_into).taxonomy == taxonomy
    ]
    return max(sources, key=lambda corpus: corpus.induced or "").name if sources else None


def held_corpus(kg: Session, name: str) -> "Corpus":
    """Like `corpus`, but kept in memory until it changes."""
    from kgstore.api.corpus import corpus
    from kgstore.store.corpora import Corpora

    version = [(stored.created, stored.modified) for stored in Corpora(kg.store.db).all(name)]
    if name not in kg.corpora or kg.corpora[name][0] != version:
        kg.corpora[name] = version, corpus(kg, name)
    return kg.corpora[name][1]


def suggest(
    kg: Session,
    ref: str,
    terms: str | Sequence[str],
    *,
    corpus: str | None = None,
    graph: FilePath | Ref | None = None,
    contact: str | None = None,
    limit: int = 5,
) -> "list[Suggestion]":
    """Parents for a term, or a type for several: the best `limit` each from the taxonomy, its corpus and `graph`."""
    names = _asked([terms] if isinstance(terms, str) else terms)
    if not names:
        raise InputError("Give at least one term.")
    return _sources(kg, ref, corpus, graph, contact).types(names, limit)


def populate(
    kg: Session,
    ref: str,
    concept: str | Concept,
    *,
    how: "Populate" = "seeds",
    seeds: Sequence[str] = (),
    corpus: str | None = None,
    terms: FilePath | Sequence[str] = (),
    graph: FilePath | Ref | None = None,
    graph_type: str = "",
    contact: str | None = None,
    limit: int = 10,
) -> "list[Suggestion]":
    """More children for a concept. Nothing is changed; `draft.place` accepts one. docs/web.md has the methods."""
    from kgstore.api.formats import read_terms

    if how not in ("seeds", "type", "distant"):
        raise InputError(f"how is 'seeds', 'type' or 'distant', not {how!r}.")
    names = _asked(seeds)
    listed = [term.name for term in read_terms(terms)] if isinstance(terms, str | os.PathLike) else terms
    sources = _sources(kg, ref, corpus, graph, contact)
    sources.terms = listed
    return sources.instances(concept, how, names, graph_type, limit)


def _asked(names: Sequence[str]) -> list[str]:
    if len(names) > MAX_ASKED_TERMS:
        raise LimitError(f"Give at most {MAX_ASKED_TERMS} terms at once.")
    for name in names:
        check_name(name)
    return list(dict.fromkeys(filter(None, map(tidy, names))))


def _sources(kg: Session, ref: str, corpus: str | None, graph: FilePath | Ref | None, contact: str | None) -> "Sources":
    from kgstore.api.corpus import knowledge_graph

    catalog, name = at(kg, ref, hold=False), corpus_of(kg, ref) if corpus is None else corpus

    from kgstore.curation.populate import Sources

    text = held_corpus(kg, name) if name else None
    return Sources(catalog, text, knowledge_graph(kg, graph, contact) if graph else None, kg.progress)
