"""spaCy's small English pipeline, fetched on first need from conda-forge, since PyPI does not carry it."""

import asyncio
import hashlib
import os
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from filelock import FileLock

from kgstore import paths
from kgstore.errors import ProviderError

NAME = "en_core_web_sm-3.8.0"
_PACKAGE = "noarch/spacy-model-en_core_web_sm-3.8.0-pyhd8ed1ab_0.conda"
_SHA256 = "27649bd0e680285e186c71d8e3e7ac393a6ead2b857b5fb45e391579280e4121"
_DOWNLOAD_SECONDS = 600


def english_pipeline() -> Path:
    """The folder that `spacy.load` takes. It appears whole and verified, or not at all."""
    folder = paths.cache() / "spacy" / NAME
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.parent / "download.lock"):
            if not folder.exists():
                # A thread of its own, because the caller's may already run an event loop, as in a notebook.
                with ThreadPoolExecutor(1) as thread:
                    thread.submit(asyncio.run, _install(folder)).result()
    return folder


async def _install(folder: Path) -> None:
    from rattler import Channel, Client
    from rattler.package_streaming import download_to_path, extract

    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        archive, unpacked = Path(scratch, "model.conda"), Path(scratch, "unpacked")
        try:
            channel = Channel(os.environ.get("KGSTORE_CONDA_CHANNEL") or "conda-forge")
            await download_to_path(Client(timeout=_DOWNLOAD_SECONDS), channel.base_url + _PACKAGE, archive)
        except Exception as error:  # rattler's errors share no base class
            raise ProviderError(
                f"Cannot download spaCy's {NAME} from conda-forge: {error}. Check the network, or set "
                "KGSTORE_CONDA_CHANNEL to the address of a conda-forge mirror."
            ) from error
        with archive.open("rb") as stream:
            digest = hashlib.file_digest(stream, "sha256").hexdigest()
        if digest != _SHA256:
            raise ProviderError(
                f"The download of spaCy's {NAME} has SHA-256 {digest}, not {_SHA256}, so it was discarded. "
                "Try again, or set KGSTORE_CONDA_CHANNEL to another conda-forge mirror."
            )
        extract(archive, unpacked)
        (unpacked / "site-packages" / "en_core_web_sm" / NAME).rename(folder)
