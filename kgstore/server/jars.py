"""Fetching Neo4j's jars, each checked against the SHA-256 pinned in jars.txt."""

import logging
import os
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files
from pathlib import Path
from urllib.parse import urlsplit

import pooch
from filelock import FileLock
from jgo.constants import MAVEN_CENTRAL_URL

from kgstore import paths
from kgstore.errors import ServerError
from kgstore.progress import Progress

NEO4J_VERSION = "5.26.30"
_PARALLEL_DOWNLOADS = 8


def fetch_neo4j(progress: Progress) -> Path:
    """The folder of verified jars."""
    pins = files("kgstore.server").joinpath("jars.txt").read_text().splitlines()
    folder = paths.cache() / f"neo4j-{NEO4J_VERSION}"
    repository = os.environ.get("KGSTORE_MAVEN_MIRROR") or MAVEN_CENTRAL_URL
    fetch({path: digest for digest, path in map(str.split, pins)}, repository, folder, progress)
    return folder


def fetch(digests: dict[str, str], repository: str, folder: Path, progress: Progress) -> None:
    """Download what is missing or damaged. A file gets its name only once verified, so an interruption is harmless."""
    pooch.get_logger().setLevel(logging.WARNING)
    folder.mkdir(parents=True, exist_ok=True)

    def local(path: str) -> Path:
        return folder / path.rpartition("/")[2]

    def download(path: str) -> None:
        try:
            pooch.retrieve(f"{repository.rstrip('/')}/{path}", digests[path], local(path).name, folder)
        except ValueError as error:
            raise ServerError(
                f"The download of {local(path).name} does not match its pinned SHA-256, so it was discarded. "
                "Try again, or check KGSTORE_MAVEN_MIRROR."
            ) from error
        except OSError as error:
            raise ServerError(
                f"Cannot download {local(path).name} from {urlsplit(repository).hostname} ({type(error).__name__}). "
                "Run the command again to continue, set KGSTORE_MAVEN_MIRROR to a Maven mirror, "
                "or pass --uri to use a Neo4j of your own."
            ) from error

    with FileLock(folder / "download.lock"):
        for partial in folder.glob("tmp*"):
            partial.unlink()
        wanted = [p for p, digest in digests.items() if not local(p).exists() or pooch.file_hash(local(p)) != digest]
        with ThreadPoolExecutor(_PARALLEL_DOWNLOADS) as pool:
            for done, _ in enumerate(pool.map(download, wanted), 1):
                progress(f"Downloading Neo4j {NEO4J_VERSION}", done, len(wanted))
