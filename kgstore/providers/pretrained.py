"""Loading a pretrained transformer, and feeding it short texts quickly."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import torch
import transformers
from more_itertools import chunked

from kgstore.errors import ProviderError

_TOKENS_PER_BATCH = 768


def load_pretrained(name: str, kind: Any, role: str, dtype: torch.dtype = torch.float32) -> tuple[Any, Any]:
    """The tokenizer and model of that hub name or folder."""
    model = load_model(name, kind, role, dtype)
    return _load(name, transformers.AutoTokenizer, role), model


def load_model(name: str, kind: Any, role: str, dtype: torch.dtype) -> Any:
    """On the GPU if there is one."""
    device = torch.accelerator.current_accelerator(check_available=True) or "cpu"
    return _load(name, kind, role, dtype=dtype).to(device).eval()


def _load(name: str, kind: Any, role: str, **options: Any) -> Any:
    # What is already here is used with no request to the hub.
    with suppress(OSError, ValueError), _quiet(progress_bars=False):
        return kind.from_pretrained(name, local_files_only=True, **options)
    try:
        with _quiet(progress_bars=True):
            return kind.from_pretrained(name, **options)
    except (OSError, ValueError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise ProviderError(
            f"Cannot load {name!r} as {role}: {cause} "
            "Name a model on huggingface.co or a folder that holds one. The first use needs the network."
        ) from error


@contextmanager
def _quiet(*, progress_bars: bool) -> Iterator[None]:
    logging: Any = transformers.utils.logging
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    if not progress_bars:
        logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()


def equal_length_batches(rows: Sequence[list[int]], device: Any) -> Iterator[tuple[list[int], torch.Tensor]]:
    """Positions in `rows` and their token ids, grouped so that no pass is spent on padding."""
    by_length = defaultdict(list)
    for position, row in enumerate(rows):
        by_length[len(row)].append(position)
    for length, positions in by_length.items():
        for batch in chunked(positions, max(1, _TOKENS_PER_BATCH // length)):
            yield batch, torch.tensor([rows[position] for position in batch], device=device)
