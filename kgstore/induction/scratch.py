"""Files that let a stopped run go on without repeating a model's work."""

import hashlib
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec


def digest(*parts: object) -> str:
    return hashlib.sha256(msgspec.json.encode(parts, order="deterministic")).hexdigest()[:32]


def write_whole(path: Path, content: bytes) -> None:
    """A reader finds all of the content or no file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent, suffix=".part", delete=False) as partial:
        partial.write(content)
    Path(partial.name).replace(path)


@contextmanager
def scratch_folder(home: Path, *job: object, keep: bool = False) -> Iterator[Path]:
    """A folder that outlives the block only if that fails, and is then there for the same job's next try."""
    folder = home / "induction" / digest(*job)
    yield folder
    if not keep:
        shutil.rmtree(folder, ignore_errors=True)
