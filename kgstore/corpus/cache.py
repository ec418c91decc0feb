"""Where a corpus's stages are cached. All of it can be rebuilt from the documents in Neo4j."""

from pathlib import Path

from kgstore.providers.keyed_cache import KeyedCache
from kgstore.store.corpora import digest

# Raise it with any change to what a stage computes.
_VERSION = 2


def cache_folder(home: Path, corpus: str) -> Path:
    return home / "corpora" / digest(corpus)


def cache(home: Path, corpus: str, name: str) -> KeyedCache:
    return KeyedCache(cache_file(home, corpus, f"{name}.sqlite"))


def cache_file(home: Path, corpus: str, name: str) -> Path:
    return cache_folder(home, corpus) / f"v{_VERSION}" / name
