"""Where kgstore keeps its files, and how it writes them."""

import os
import tempfile
from pathlib import Path

import platformdirs


def home() -> Path:
    """The folder of this store: the private server's data, and caches that belong with it."""
    return _from_environment("KGSTORE_HOME") or platformdirs.user_data_path("kgstore", appauthor=False)


def cache() -> Path:
    """The folder of downloads, which all of a user's stores share."""
    return _from_environment("KGSTORE_CACHE") or platformdirs.user_cache_path("kgstore", appauthor=False)


def write_whole(path: Path, content: bytes) -> None:
    """Replace a file in one step, readable by its owner alone. A write that fails leaves nothing behind."""
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, draft = tempfile.mkstemp(dir=path.parent, suffix=".part")
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(descriptor)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)


def _from_environment(variable: str) -> Path | None:
    value = os.environ.get(variable)
    return Path(value).expanduser().resolve() if value else None
