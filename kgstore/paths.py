"""Where kgstore keeps its files."""

import os
from pathlib import Path

import platformdirs


def home() -> Path:
    """The folder of this store: the private server's data, and caches that belong with it."""
    return _from_environment("KGSTORE_HOME") or platformdirs.user_data_path("kgstore", appauthor=False)


def cache() -> Path:
    """The folder of downloads, which all of a user's stores share."""
    return _from_environment("KGSTORE_CACHE") or platformdirs.user_cache_path("kgstore", appauthor=False)


def _from_environment(variable: str) -> Path | None:
    value = os.environ.get(variable)
    return Path(value).expanduser().resolve() if value else None
