"""Comparing revisions and making new ones."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from kgstore.api.browsing import at
from kgstore.api.session import Session
from kgstore.errors import NotFoundError
from kgstore.model import Ref

if TYPE_CHECKING:
    from kgstore.curation.committing import Edit, Outcome
    from kgstore.curation.review import ReviewItem
    from kgstore.model.diff import Diff

UNCERTAIN_BELOW = 0.7


@contextmanager
def edit(kg: Session, into: str, message: str | None = None, *, base: str | None = None) -> "Iterator[Edit]":
    """Make any number of edits as one revision: `with kg.edit("food") as draft: draft.add("pear", "fruit")`.

    They start from the head, or from the ref `base` that the curator was looking at. If the branch has moved on,
    the edits are merged into it, or `ConflictError` is raised.
    """
    from kgstore.curation.committing import Edit

    draft = Edit(kg.store, into, base)
    try:
        yield draft
    except NotFoundError:
        if not draft.summaries:
            kg.store.resolve(Ref.parse(into).taxonomy)  # a mistyped taxonomy is the better explanation
        raise
    draft.commit(message)


def diff(kg: Session, old: str, new: str) -> "Diff":
    """What changed from one ref to another, of one taxonomy or two."""
    from kgstore.curation.comparing import compare

    return compare(kg.store, old, new).diff


def diff_report(kg: Session, old: str, new: str, format: str) -> "tuple[Diff, str]":
    """The diff, and the diff written as `text`, `json`, `markdown`, `html` or `kgcl`."""
    from kgstore.curation.comparing import compare
    from kgstore.reports import render

    comparison = compare(kg.store, old, new)
    return comparison.diff, render(comparison, format)


def apply(
    kg: Session, patch: "Diff | str | Path", *, into: str, message: str | None = None, dry_run: bool = False
) -> "Outcome":
    """Commit a diff, or a file with its JSON. If any part no longer fits, `StaleError` refuses all of it."""
    from kgstore.api.formats import read_source
    from kgstore.curation import patching

    if isinstance(patch, str | Path):
        patch = patching.parse(read_source(patch).text, str(patch))
    return patching.apply(kg.store, patch, into, message, dry_run=dry_run)


def merge(
    kg: Session,
    ref: str,
    *,
    into: str,
    message: str | None = None,
    resolve: Mapping[str, str] | None = None,
    prefer: str | None = None,
    dry_run: bool = False,
) -> "Outcome":
    """Merge three ways. `ConflictError` lists the conflicts that `resolve` (id to side) and `prefer` leave open."""
    from kgstore.curation import merging

    return merging.merge(kg.store, ref, into, message, resolve=resolve, prefer=prefer, dry_run=dry_run)


def revert(
    kg: Session,
    ref: str,
    *,
    into: str | None = None,
    message: str | None = None,
    resolve: Mapping[str, str] | None = None,
    prefer: str | None = None,
    dry_run: bool = False,
) -> "Outcome":
    """Undo one revision with a new one: on `into`, else on the branch that the ref names, else on main."""
    from kgstore.curation import merging

    return merging.revert(kg.store, ref, into, message, resolve=resolve, prefer=prefer, dry_run=dry_run)


def review(
    kg: Session, ref: str, *, below: float = UNCERTAIN_BELOW, limit: int | None = None, to: str | Path | None = None
) -> "list[ReviewItem]":
    """The scored edges that nobody has decided, least certain first. `to` also writes them as a spreadsheet."""
    from kgstore.api.formats import write_rows
    from kgstore.curation import review

    items = at(kg, ref).uncertain(below, limit=limit).items
    if to is not None:
        write_rows(to, review.HEADER, map(review.to_row, items))
    return items


def decide(
    kg: Session,
    into: str,
    *,
    accept: Sequence[str] = (),
    reject: Sequence[str] = (),
    sheet: str | Path | None = None,
    message: str | None = None,
) -> "Outcome":
    """Accept and reject edges, named as `concept` or `parent > concept` or marked in a sheet, as one revision."""
    from kgstore.api.formats import read_rows
    from kgstore.curation import review
    from kgstore.curation.committing import Edit

    rows = [] if sheet is None else read_rows(sheet, review.REQUIRED)
    draft = Edit(kg.store, into)
    review.decide_rows(draft, rows)
    review.decide_named(draft, accept, reject)
    return draft.commit(message, several="Review {:,} edges")
