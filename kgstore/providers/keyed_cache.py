"""Bytes by key in one SQLite file. Each write is atomic, so a killed process leaves a usable cache."""

import math
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from kgstore.errors import ProviderError

_LOCK_SECONDS = 60


class KeyedCache:
    def __init__(self, path: Path, *, max_age_seconds: float = math.inf) -> None:
        self._path = path
        self._max_age = max_age_seconds

    def keys(self) -> set[str]:
        with self._connect() as connection:
            return {key for (key,) in connection.execute("SELECT key FROM entries WHERE time >= ?", [self._oldest()])}

    def read(self, keys: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        """The entries that exist, one at a time and in the order asked for."""
        with self._connect() as connection:
            query, oldest = "SELECT key, value FROM entries WHERE key = ? AND time >= ?", self._oldest()
            for key in keys:
                yield from connection.execute(query, [key, oldest]).fetchall()

    def write(self, entries: Iterable[tuple[str, bytes]]) -> None:
        with self._connect() as connection, connection:
            rows = ((key, time.time(), value) for key, value in entries)
            connection.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)", rows)

    def _oldest(self) -> float:
        return time.time() - self._max_age

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with closing(sqlite3.connect(self._path, timeout=_LOCK_SECONDS)) as connection:
                connection.execute("CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, time REAL, value BLOB)")
                yield connection
        except sqlite3.Error as error:
            raise ProviderError(f"Cannot use the cache {self._path}: {error}. It is safe to delete.") from error
