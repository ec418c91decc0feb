"""Loading a pretrained transformer, and feeding it short texts quickly."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch
import transformers

from kgstore.errors import ProviderError

_TOKENS_PER_BATCH = 768


def load_pretrained(name: str, kind: Any, role: str) -> tuple[Any, Any]:
    """The tokenizer and model of that hub name or folder, on the GPU if there is one."""
    try:
        with _quiet():
            try:
                # A model that is already here is used with no request to the hub.
                tokenizer, model = _load(name, kind, local_files_only=True)
            except (OSError, ValueError):
                tokenizer, model = _load(name, kind, local_files_only=False)
    except (OSError, ValueError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise ProviderError(
            f"Cannot load {name!r} as {role}: {cause} "
            "Name a model on huggingface.co or a folder that holds one. The first use needs the network."
        ) from error
    return tokenizer, model.to(torch.accelerator.current_accelerator(check_available=True) or "cpu").eval()


def _load(name: str, kind: Any, *, local_files_only: bool) -> tuple[Any, Any]:
    model = kind.from_pretrained(name, local_files_only=local_files_only, dtype=torch.float32)
    return transformers.AutoTokenizer.from_pretrained(name, local_files_only=local_files_only), model


@contextmanager
def _quiet() -> Iterator[None]:
    logging: Any = transformers.utils.logging
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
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
        size = max(1, _TOKENS_PER_BATCH // length)
        for start in range(0, len(positions), size):
            batch = positions[start : start + size]
            yield batch, torch.tensor([rows[position] for position in batch], device=device)
