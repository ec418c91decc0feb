"""From documents to a taxonomy, and links to knowledge graphs."""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from kgstore.api.formats import FilePath
from kgstore.api.session import Session
from kgstore.corpus.results import Added, CorpusInfo, Linked
from kgstore.corpus.settings import MIN_SCORE, Approach, Settings, SponSettings, TypeModelSettings, check_range
from kgstore.errors import InputError, NotFoundError
from kgstore.model import Ref, Snapshot
from kgstore.model.revision import check_ref_name

if TYPE_CHECKING:
    from kgstore.corpus.knowledge import KnowledgeGraph
    from kgstore.corpus.stages import Corpus
    from kgstore.corpus.terminology import CorpusTerm
    from kgstore.induction.results import Induced
    from kgstore.store.corpora import Corpora


def corpus_add(kg: Session, name: str, paths: FilePath | Iterable[FilePath], *, text_field: str | None = None) -> Added:
    """Add files and folders to a corpus, which is created if it is new. A changed file replaces its old text."""
    from kgstore.corpus import adding

    check_ref_name(name, "corpus")
    listed = [paths] if isinstance(paths, str | os.PathLike) else paths
    reader = adding.Reader([Path(path).expanduser() for path in listed], text_field, kg.progress)
    return adding.add(_corpora(kg), name, reader)


def corpus_list(kg: Session) -> list[CorpusInfo]:
    """Every corpus, with its size, status and dates."""
    from kgstore.corpus.cache import cache

    corpora, found = _corpora(kg), []
    for each in corpora.all():
        documents = corpora.documents(each.name)
        annotated = len(cache(kg.home, each.name, "annotations").keys() & {document.id for document in documents})
        status: Literal["added", "partly annotated", "annotated", "induced"]
        if each.induced and each.induced >= each.modified:
            status = "induced"
        else:
            status = "annotated" if annotated == len(documents) else "partly annotated" if annotated else "added"
        size = sum(document.size for document in documents)
        dates = each.created, each.modified, each.induced
        found.append(CorpusInfo(each.name, status, len(documents), annotated, size, *dates, each.induced_into))
    return found


def corpus_remove(kg: Session, name: str) -> None:
    """Delete a corpus with its documents, sentences and caches. Taxonomies stay, with the quotes of their runs."""
    from kgstore.corpus.cache import cache_folder

    corpora = _corpora(kg)
    corpora.require(name)
    corpora.remove(name)
    shutil.rmtree(cache_folder(kg.home, name), ignore_errors=True)


def corpus(
    kg: Session, name: str, *, min_count: int | None = None, workers: int | None = None, scheduler: str | None = None
) -> "Corpus":
    """The corpus, to ask for its `terminology()` and `type_model()`."""
    from kgstore.corpus.stages import Corpus

    return Corpus(_corpora(kg), name, kg.home, kg.progress, min_count=min_count, workers=workers, scheduler=scheduler)


def corpus_terms(
    kg: Session,
    name: str,
    *,
    limit: int | None = None,
    min_count: int | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> "list[CorpusTerm]":
    """The terminology, best first."""
    check_range("The limit", limit, 1)
    return corpus(kg, name, min_count=min_count, workers=workers, scheduler=scheduler).terminology().terms[:limit]


def corpus_induce(
    kg: Session,
    name: str,
    *,
    into: str,
    approach: Approach = "all",
    root: str | None = None,
    link_to: FilePath | None = None,
    contact: str | None = None,
    similarity: float | None = None,
    spon: SponSettings | bool = False,
    type_model: TypeModelSettings | None = None,
    incremental: bool = False,
    min_count: int | None = None,
    min_pair_count: int = 1,
    min_score: float = MIN_SCORE,
    rebuild: bool = False,
    message: str | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> "Induced":
    """Build one deep taxonomy from a corpus, or save one approach's own pairs. docs/corpus.md has the options."""
    settings = Settings(
        approach,
        type_model or TypeModelSettings(),
        incremental,
        SponSettings() if spon is True else spon or None,
        similarity,
        min_pair_count,
        min_score,
    )
    if approach == "links" and not link_to:
        raise InputError("The approach links needs --link-to: wikidata, a Wikidata dump or a taxonomy.")
    if rebuild and approach != "all":
        raise InputError("--rebuild goes with the layer loop only. Save the approach into a new taxonomy instead.")
    kg.store.target(into)  # a ref that cannot be written fails now, not after the long work
    source = corpus(kg, name, min_count=min_count, workers=workers, scheduler=scheduler)
    graph = knowledge_graph(kg, link_to, contact) if link_to else None

    from kgstore.api.induction import induce
    from kgstore.corpus import approaches, saving

    findings = approaches.find(source, settings, graph, kg.progress)
    if not findings.pairs:
        raise InputError(
            f"Found no is-a pair among the {len(source.terminology()):,} terms of {name!r}. Add more English text, "
            "lower --min-count or --min-score, or give --link-to."
        )
    base = kg.store.target(into).base
    handover = saving.Handover(source, findings, root, base.snapshot() if base else Snapshot())
    request = handover.request
    if approach == "all":
        result = induce(
            kg,
            request.terms,
            into=into,
            roots=request.roots,
            open_roots=request.open_roots,
            rebuild=rebuild,
            message=message or f"Induce from the corpus {name}",
            fast=True,
            evidence=request.evidence,
            only_evidence=True,
            details=request.details,
            settings_note={"corpus": name, "corpus_settings": repr(settings)},
        )
    else:
        message = message or f"Save the pairs by {approach} from the corpus {name}"
        result = saving.FlatSaver(kg.store, request, approach, name).save(into, message)
    _corpora(kg).add_evidence(name, Ref.parse(into).taxonomy, handover.statements(result.ids))
    _corpora(kg).set_induced(name, into)
    return result


def link(
    kg: Session,
    ref: str,
    *,
    to: FilePath,
    contact: str | None = None,
    message: str | None = None,
    dry_run: bool = False,
) -> Linked:
    """Link a taxonomy's concepts to "wikidata" (the live service), a Wikidata JSON dump, or another taxonomy."""
    from kgstore.corpus.concept_links import link_taxonomy

    kg.store.resolve(ref)
    if not dry_run:
        kg.store.target(ref)
    graph = knowledge_graph(kg, to, contact)
    return link_taxonomy(kg.store, ref, graph, None if dry_run else message or f"Link to {Path(to).name}")


def _corpora(kg: Session) -> "Corpora":
    from kgstore.store.corpora import Corpora

    return Corpora(kg.store.db)


def knowledge_graph(kg: Session, source: FilePath | Ref, contact: str | None) -> "KnowledgeGraph":
    """Only the very word "wikidata" reaches the network. A `Ref` is always a taxonomy of the store."""
    from kgstore.corpus import knowledge

    if isinstance(source, Ref):
        return knowledge.stored_taxonomy(kg.store.resolve(source).snapshot(), source.taxonomy)
    if source == "wikidata":
        return knowledge.LiveWikidata(contact, kg.progress)
    if Path(source).expanduser().is_file():
        return knowledge.wikidata_dump(Path(source).expanduser(), kg.progress)
    try:
        return knowledge_graph(kg, Ref.parse(os.fspath(source)), contact)
    except (InputError, NotFoundError) as error:
        raise NotFoundError(f"{os.fspath(source)!r} is not 'wikidata', a file or a taxonomy. {error}") from error
