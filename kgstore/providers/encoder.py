"""Sentence embeddings."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import torch
import transformers
from numpy.typing import NDArray

from kgstore.providers.pretrained import equal_length_batches, load_pretrained

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
_MAX_TOKENS = 64


class Encoder:
    """A mean-pooling sentence-transformers model."""

    def __init__(self, name: str) -> None:
        self._tokenizer, self._model = load_pretrained(name, transformers.AutoModel, "a sentence encoder")

    @torch.inference_mode()
    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """One unit vector for each text."""
        vectors = np.zeros((len(texts), self._model.config.hidden_size), np.float32)
        rows = self._tokenizer(list(texts), truncation=True, max_length=_MAX_TOKENS)["input_ids"] if texts else []
        for positions, ids in equal_length_batches(rows, self._model.device):
            pooled = self._model(input_ids=ids).last_hidden_state.mean(1)
            vectors[positions] = torch.nn.functional.normalize(pooled).cpu().numpy()
        return vectors

    def token_counts(self, texts: Sequence[str]) -> list[int]:
        """A word that takes few tokens is a common one, which models know better."""
        return [len(row) for row in self._tokenizer(list(texts), add_special_tokens=False, verbose=False)["input_ids"]]


@cache
def load_encoder(name: str = DEFAULT_ENCODER) -> Encoder:
    return Encoder(name)
