"""Files that let a stopped run go on without repeating a model's work."""

import hashlib
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec
import safetensors.numpy
from numpy.typing import NDArray

from kgstore.paths import write_whole


def digest(*parts: object) -> str:
    return hashlib.sha256(msgspec.json.encode(parts, order="deterministic")).hexdigest()[:32]


def remembered(folder: Path | None, key: tuple[object, ...], compute: Callable[[], NDArray[Any]]) -> NDArray[Any]:
    """What `compute` gives, which is kept in the folder if there is one."""
    if folder is None:
        return compute()
    path = folder / f"{digest(*key)}.safetensors"
    if path.exists():
        return safetensors.numpy.load(path.read_bytes())["vectors"]
    vectors = compute()
    write_whole(path, safetensors.numpy.save({"vectors": vectors}))
    return vectors


@contextmanager
def scratch_folder(home: Path, *job: object, keep: bool = False) -> Iterator[Path]:
    """A folder that outlives the block only if that fails, and is then there for the same job's next try."""
    folder = home / "induction" / digest(*job)
    yield folder
    if not keep:
        shutil.rmtree(folder, ignore_errors=True)
