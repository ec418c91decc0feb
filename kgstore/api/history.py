"""Revisions, branches and tags."""

from typing import TYPE_CHECKING

from kgstore.api.session import Session
from kgstore.errors import InputError
from kgstore.model import MAIN, Concept, Ref, Revision, Snapshot
from kgstore.model.revision import check_ref_name

if TYPE_CHECKING:
    from kgstore.curation.blame import Blame


def revision(kg: Session, ref: str) -> Revision:
    """The revision that a ref names now."""
    return kg.store.resolve(ref).revision


def log(kg: Session, ref: str, *, limit: int | None = None, first_parent: bool = False) -> list[Revision]:
    """The revisions that led to a ref, newest first; with `first_parent`, without those that merges brought in."""
    return kg.store.lineage.log(kg.store.resolve(ref), limit=limit, first_parent=first_parent)


def merge_base(kg: Session, one: str, other: str) -> Revision:
    """The last revision that two refs of a taxonomy have in common; of several, the first."""
    return kg.store.lineage.merge_bases(kg.store.resolve(one), kg.store.resolve(other))[0].revision


def blame(kg: Session, ref: str, concept: str | Concept) -> "list[Blame]":
    """For each fact about a concept, the revision that last set it."""
    from kgstore.curation.blame import blame

    return blame(kg.store, kg.store.resolve(ref), concept)


def tag(kg: Session, ref: str, name: str) -> Revision:
    """Name a revision for good."""
    view = kg.store.resolve(ref)
    kg.store.refs.create(view, name, tag=True)
    return view.revision


def branch(kg: Session, ref: str, name: str) -> Revision:
    """Start a branch at a ref."""
    view = kg.store.resolve(ref)
    kg.store.target(view.revision.taxonomy)  # refuses a read-only checkout
    kg.store.refs.create(view, name, tag=False)
    return view.revision


def checkout(kg: Session, ref: str, name: str) -> Revision:
    """Copy a revision into a read-only taxonomy of its own, which any Neo4j client can read."""
    from kgstore.store import Commit, Target

    check_ref_name(name, "taxonomy")
    view = kg.store.resolve(ref)
    if any(info.name == name for info in kg.store.refs.taxonomies()):
        raise InputError(f"There is already a taxonomy {name!r}. Choose another name, or `kgstore delete {name}`.")
    source = view.revision.ref
    commit = Commit(Snapshot().delta_to(view.snapshot()), f"Check out {source}")
    revision = kg.store.commit(Target(Ref(name), None), commit, copy_of=source)
    assert revision is not None
    return revision


def delete(kg: Session, ref: str) -> Revision | None:
    """Delete `NAME@BRANCH` and return its head, which stays readable by id; or delete `NAME` with all its history."""
    from kgstore.curation.saved import forget
    from kgstore.store.deletion import delete_taxonomy

    parsed = Ref.parse(ref)
    if "@" in ref or parsed != Ref(parsed.taxonomy, MAIN):
        return kg.store.refs.delete_branch(parsed)
    delete_taxonomy(kg.store.db, parsed.taxonomy)
    forget(kg.home, parsed.taxonomy)
    return None
