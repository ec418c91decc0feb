"""The server, and moving a store between servers."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from kgstore.api.session import Session
from kgstore.errors import InputError

if TYPE_CHECKING:
    from kgstore.server.control import PrivateServer
    from kgstore.store.archive import Contents
    from kgstore.store.verify import Verification


class ServerStatus(Struct, frozen=True, omit_defaults=True):
    running: bool
    private: bool
    uri: str | None = None
    version: str | None = None
    home: str | None = None
    pid: int | None = None
    stops_when_idle: bool | None = None
    user: str | None = None
    credentials_file: str | None = None
    """Holds the port and the password."""


def db_status(kg: Session) -> ServerStatus:
    """Where the server is and whether it runs. This never starts it."""
    if kg.uri:
        return ServerStatus(running=True, private=False, uri=kg.uri, version=_version(kg))
    server = _private(kg)
    process = server.running()
    if process is None:
        return ServerStatus(running=False, private=True, home=str(kg.home))
    return ServerStatus(
        running=True,
        private=True,
        uri=server.files.read_credentials().uri,
        version=_version(kg),
        home=str(kg.home),
        pid=process.pid,
        stops_when_idle=not server.files.keep.exists(),
        user="neo4j",
        credentials_file=str(server.files.credentials),
    )


def db_start(kg: Session) -> ServerStatus:
    """Start the private server and keep it up until `db_stop`."""
    _private(kg).start(keep=True)
    return db_status(kg)


def db_stop(kg: Session) -> bool:
    """Stop the private server, and say whether it was running."""
    kg.close()
    return _private(kg).stop()


def db_password(kg: Session) -> str:
    """The private server's password."""
    return _private(kg).start().password


def db_backup(kg: Session, path: str | Path, taxonomies: str | Sequence[str] = ()) -> "Contents":
    """Write the whole store, or just these taxonomies, to one file."""
    from kgstore.api.formats import write_atomically
    from kgstore.store.backup import back_up

    with write_atomically(path) as file:
        return back_up(kg.store, file, [taxonomies] if isinstance(taxonomies, str) else taxonomies, kg.progress)


def db_restore(kg: Session, path: str | Path, *, replace: bool = False) -> "Contents":
    """Add a backup's taxonomies and corpora to this store. Any of the same name stop it, unless `replace`."""
    from kgstore.store.restore import inspect, restore

    backup = inspect(Path(path))
    restore(kg.store, backup, kg.progress, replace=replace)
    return backup.contents


def db_verify(
    kg: Session,
    taxonomy: str | None = None,
    *,
    record: bool = False,
    undo: bool = False,
    claim: bool = False,
    message: str | None = None,
) -> "Verification":
    """Check the history of every taxonomy, or of one, and find edits that were made directly in Neo4j.

    `record` commits those edits, and `undo` takes them out of the graph. Both leave Concept nodes without kgstore's
    label alone, unless `claim`.
    """
    from kgstore.store.verify import Remedy, verify

    if record and undo:
        raise InputError("Pass --record or --undo, not both.")
    if claim and not (record or undo):
        raise InputError("--claim goes with --record or --undo.")
    remedy: Remedy | None = "record" if record else "undo" if undo else None
    return verify(kg.store, taxonomy, kg.progress, remedy=remedy, claim=claim, message=message)


def _version(kg: Session) -> str:
    row = kg.store.db.read("store/version")[0]
    return f"{row['version']} {row['edition']}"


def _private(kg: Session) -> "PrivateServer":
    from kgstore.server.control import PrivateServer

    if kg.uri:
        raise InputError("That is for the private server, but --uri or KGSTORE_URI names one of your own.")
    return PrivateServer(kg.home, kg.progress)
