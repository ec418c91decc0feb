"""Records as rows of the change log, and back."""

import secrets
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TypeVar

import msgspec

from kgstore.errors import ServerError
from kgstore.model import Concept, Key, Record
from kgstore.model.names import fold
from kgstore.store.database import Database, UnknownOutcomeError

T = TypeVar("T")
BATCH = 10_000
State = str | list[str]
"""A record's JSON, or the key of a record that was removed."""

decode = msgspec.json.Decoder(Record).decode
_encode = msgspec.json.Encoder().encode


def to_row(key: Key, record: Record | None) -> list[str | None]:
    name = record.name if isinstance(record, Concept) else None
    state = None if record is None else _encode(record).decode()
    return [key.kind, key.id, key.parent or None, name, name and fold(name), state]


def replay(states: Iterable[State], onto: dict[Key, Record] | None = None) -> dict[Key, Record]:
    """The records that remain after these changes, oldest first."""
    records = {} if onto is None else onto
    for state in states:
        if isinstance(state, str):
            record = decode(state)
            records[record.key] = record
        else:
            records.pop(Key(*state), None)
    return records


def batched(items: Sequence[T]) -> Iterator[Sequence[T]]:
    return (items[start : start + BATCH] for start in range(0, len(items), BATCH))


def random_id() -> str:
    return secrets.token_hex(8)


@contextmanager
def staging(db: Database, lines: list[str]) -> Iterator[str]:
    """Covers writing to new lines in many transactions. The one that publishes them must run `changes/unstage`."""
    staging_id = random_id()
    db.write("changes/stage", id=staging_id, lines=lines)
    try:
        yield staging_id
    except UnknownOutcomeError:
        raise  # the lines may have been published
    except BaseException as error:
        if isinstance(error, Exception):  # after Ctrl-C, too, the commit may be under way
            with suppress(ServerError):
                _discard_abandoned(db, staging_id)
        raise
    _discard_abandoned(db, staging_id)


def delete_lines(db: Database, lines: list[str]) -> None:
    while db.write("changes/delete_lines", lines=lines, limit=BATCH)[0]["deleted"]:
        pass


def _discard_abandoned(db: Database, staging_id: str) -> None:
    for row in db.write("changes/abandoned", id=staging_id):
        delete_lines(db, row["lines"])
        db.write("changes/unstage", id=row["id"])
