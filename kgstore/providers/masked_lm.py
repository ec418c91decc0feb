"""A masked language model, read as a dot product between a gap in a sentence and a phrase that might fill it."""

import threading
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray

from kgstore.errors import ProviderError
from kgstore.providers.int8 import quantise
from kgstore.providers.pretrained import equal_length_batches, load_pretrained


class MaskedLM:
    """`gaps(...)[i] @ fillers(...)[j]` is the mean logit of phrase j's tokens in gap i.

    The output layer is linear, so one pass over a sentence serves every phrase, of any number of tokens.
    """

    def __init__(self, name: str) -> None:
        self._tokenizer, self._model = load_pretrained(
            name, transformers.AutoModelForMaskedLM, "a masked language model"
        )
        output = self._model.get_output_embeddings()
        if self._tokenizer.mask_token_id is None or not isinstance(output, torch.nn.Linear):
            raise ProviderError(f"{name!r} has no mask token or no linear output layer. Name a model such as BERT.")
        bias = torch.zeros_like(output.weight[:, 0]) if output.bias is None else output.bias
        self._vocabulary = torch.column_stack([output.weight, bias]).detach().cpu()
        # Logits for the whole vocabulary are never needed: stop the head at its last hidden state.
        self._model.set_output_embeddings(_HiddenState())
        self._model.base_model.register_forward_hook(self._keep_masked_positions)
        self._masked = threading.local()
        if self._model.config.model_type in ("bert", "distilbert", "roberta", "xlm-roberta", "modernbert"):
            quantise(self._model.base_model)  # other architectures read their layers' weights directly

    @torch.inference_mode()
    def gaps(self, sentences: Sequence[tuple[str, str]]) -> NDArray[np.float32]:
        """A vector for the gap between each pair of texts."""
        mask = self._tokenizer.mask_token
        texts = [f"{before.replace(mask, ' ')}{mask}{after.replace(mask, ' ')}" for before, after in sentences]
        vectors = np.ones((len(texts), self._vocabulary.shape[1]), np.float32)
        for positions, ids in equal_length_batches(self._tokenizer(texts)["input_ids"], self._model.device):
            self._masked.columns = (ids == self._tokenizer.mask_token_id).int().argmax(1)
            vectors[positions, :-1] = self._model(input_ids=ids).logits[:, 0].cpu().numpy()
        return vectors

    def fillers(self, phrases: Sequence[str]) -> NDArray[np.float32]:
        """A vector for each phrase."""
        rows = self._tokenizer([f" {phrase}" for phrase in phrases], add_special_tokens=False)["input_ids"]
        vectors = torch.empty(len(rows), self._vocabulary.shape[1])
        for place, row in enumerate(rows):
            vectors[place] = self._vocabulary[row or [self._tokenizer.unk_token_id]].mean(0)
        return vectors.numpy()

    def normalisers(self, gaps: NDArray[np.float32]) -> NDArray[np.float32]:
        """What to subtract from each gap's logits to make them log-probabilities."""
        return (torch.from_numpy(gaps) @ self._vocabulary.T).logsumexp(-1).numpy()

    def _keep_masked_positions(self, module: torch.nn.Module, inputs: Any, output: Any) -> None:
        states = output.last_hidden_state
        output.last_hidden_state = states[torch.arange(len(states)), self._masked.columns, None]


class _HiddenState(torch.nn.Identity):
    bias = None  # BERT's set_output_embeddings reads it


@lru_cache(maxsize=1)
def load_masked_lm(name: str) -> MaskedLM:
    return MaskedLM(name)
