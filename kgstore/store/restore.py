"""Reading a backup into a store."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from kgstore.errors import InputError, StaleError
from kgstore.model import MAIN, Snapshot
from kgstore.progress import Progress
from kgstore.store import projection
from kgstore.store.appending import staging
from kgstore.store.archive import (
    CORPUS_TABLES,
    TAXONOMY_TABLES,
    Changes,
    Contents,
    Corpus,
    End,
    Entry,
    Table,
    Taxonomy,
    read_entries,
)
from kgstore.store.changes import batched, random_id
from kgstore.store.commits import needs_batches
from kgstore.store.corpora import Corpora
from kgstore.store.database import Row, Transaction
from kgstore.store.deletion import delete_taxonomy, finish_deleting
from kgstore.store.store import Store
from kgstore.store.views import RevisionView


def inspect(path: Path) -> Contents:
    """What a backup holds. A damaged one is refused here, before anything is written."""
    contents = Contents()
    for entry in read_entries(path):
        if isinstance(entry, Table) and entry.name not in TAXONOMY_TABLES + CORPUS_TABLES:
            raise InputError(f"{path} holds {entry.name!r}, which this kgstore does not know. Upgrade it.")
        contents.count(entry)
    return contents


def restore(store: Store, path: Path, contents: Contents, progress: Progress, *, replace: bool) -> None:
    """Each taxonomy appears whole or not at all."""
    clashes = {info.name for info in store.refs.taxonomies()}.intersection(contents.taxonomies)
    corpora = Corpora(store.db)
    corpus_clashes = {corpus.name for corpus in corpora.all()}.intersection(contents.corpora)
    if (clashes or corpus_clashes) and not replace:
        listed = ", ".join([*sorted(clashes), *(f"the corpus {name}" for name in sorted(corpus_clashes))])
        raise InputError(
            f"This store already has {listed}, so nothing was restored. Pass --replace to overwrite, history and all."
        )
    entries = read_entries(path)
    entry = next(entries)
    while not isinstance(entry, End):
        if isinstance(entry, Taxonomy):
            progress(f"Restoring {entry.name}", 0, 0)
            entry = _restore_taxonomy(store, entry, entries, replace=entry.name in clashes)
        elif isinstance(entry, Corpus):
            progress(f"Restoring the corpus {entry.name}", 0, 0)
            if entry.name in corpus_clashes:
                corpora.remove(entry.name)
            entry = _restore_tables(store, entries)
        else:
            raise InputError(f"{path} has entries out of order.")


def _restore_taxonomy(store: Store, taxonomy: Taxonomy, entries: Iterator[Entry], *, replace: bool) -> Entry:
    """Returns the first entry that is not this taxonomy's."""
    db, name = store.db, taxonomy.name
    # New lines, so that the changes stay apart from those of a taxonomy that this one replaces.
    lines = {revision["line"]: random_id() for revision in taxonomy.revisions}
    revisions = [_on_lines(revision, lines) for revision in taxonomy.revisions]
    head_id = next(ref.head for ref in taxonomy.refs if ref.name == MAIN)
    head = RevisionView(db, next(revision for revision in revisions if revision["id"] == head_id))

    def publish(transaction: Transaction) -> None:
        if not transaction.run("refs/create_taxonomy", taxonomy=name, properties=taxonomy.properties)[0]["created"]:
            raise StaleError(f"Someone created {name} during the restore. Run it again with --replace.")
        for batch in batched(revisions):
            transaction.run("revisions/create", revisions=batch)
        for ref in taxonomy.refs:
            transaction.run("refs/create", taxonomy=name, name=ref.name, head=ref.head, tag=ref.tag)
        transaction.run("changes/unstage", id=staging_id)
        if in_batches:
            transaction.run("live/set_busy", taxonomy=name, busy=True, shown=None, batches=0)
        else:
            projection.run_steps(transaction, name, steps)

    with staging(db, list(lines.values())) as staging_id:
        while isinstance(entry := next(entries), Changes):
            db.write("restore/changes", taxonomy=name, line=lines[entry.line], rows=entry.rows)
        delta = Snapshot().delta_to(head.snapshot())
        steps, in_batches = projection.plan(name, delta), needs_batches(len(delta), head.place.concepts)
        if replace:
            delete_taxonomy(db, name)
        finish_deleting(db, name)
        following = _restore_tables(store, chain([entry], entries))
        db.transact(publish)
    if in_batches:
        store.live.load(name, None, head_id, steps)
    for ref in taxonomy.refs:
        store.refs.settle(name, ref.name)
    return following


def _restore_tables(store: Store, entries: Iterator[Entry]) -> Entry:
    while isinstance(entry := next(entries), Table):
        store.db.write(f"restore/{entry.name}", rows=entry.rows)
    return entry


def _on_lines(revision: Row, lines: dict[str, str]) -> Row:
    moved = {key: [lines[line] for line in revision[key]] for key in ("lines", "merged_lines") if key in revision}
    return revision | moved | {"line": lines[revision["line"]]}
