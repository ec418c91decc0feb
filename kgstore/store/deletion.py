"""Deleting a taxonomy with all its history."""

from kgstore.errors import NotFoundError
from kgstore.store.appending import delete_lines
from kgstore.store.changes import BATCH
from kgstore.store.database import Database, Transaction
from kgstore.store.projection import refuse_foreign_relationships


def delete_taxonomy(db: Database, taxonomy: str) -> None:
    """It is gone for kgstore after the first transaction; if the sweep is cut short, reusing the name ends it."""

    def mark(transaction: Transaction) -> None:
        if not transaction.run("delete/mark", taxonomy=taxonomy):
            raise NotFoundError(f"There is no taxonomy {taxonomy!r}.")
        ids = transaction.run("delete/concept_ids", taxonomy=taxonomy)[0]["ids"]
        refuse_foreign_relationships(transaction, taxonomy, ids)

    db.transact(mark)
    finish_deleting(db, taxonomy)


def finish_deleting(db: Database, taxonomy: str) -> None:
    for row in db.read("delete/pending", taxonomy=taxonomy):
        where = {"taxonomy": taxonomy, "mark": row["mark"], "limit": BATCH}
        delete_lines(db, row["lines"])
        for query in ("edges", "concepts", "candidates", "terms", "evidence", "history"):
            while db.write(f"delete/{query}", **where)[0]["deleted"]:
                pass
        db.write("delete/taxonomy", **where)
