"""Counting Neo4j's db hits for one API call."""

from collections.abc import Callable, Mapping
from typing import Any
from unittest.mock import patch

from kgstore.store.database import Row, Transaction, cypher


def db_hits(job: Callable[[], object]) -> int:
    """Run the job with every stored query profiled."""
    hits = 0

    def profiled(transaction: Transaction, query: str, /, **parameters: Any) -> list[Row]:
        nonlocal hits
        result = transaction.raw.run(f"PROFILE\n{cypher(query)}", parameters)
        rows = [dict(record) for record in result]
        hits += _total(result.consume().profile or {})
        return rows

    with patch.object(Transaction, "run", profiled):
        job()
    return hits


def _total(plan: Mapping[str, Any]) -> int:
    return int(plan.get("dbHits", 0) + sum(map(_total, plan.get("children", ()))))
