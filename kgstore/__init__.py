"""Git for taxonomies, on Neo4j, that also builds them. `kgstore.connect()` is the way in."""

from importlib import import_module

TYPE_CHECKING = False  # importing typing would slow every `--help`
if TYPE_CHECKING:
    from kgstore.api import KGStore, connect
    from kgstore.errors import KGStoreError
    from kgstore.model import Term
    from kgstore.model.conflicts import ConflictError

__all__ = ["ConflictError", "KGStore", "KGStoreError", "Term", "connect"]

_HOMES = {
    "ConflictError": "kgstore.model.conflicts",
    "KGStore": "kgstore.api",
    "KGStoreError": "kgstore.errors",
    "Term": "kgstore.model",
    "connect": "kgstore.api",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'kgstore' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
