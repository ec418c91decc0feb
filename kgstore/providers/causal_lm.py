"""A causal language model, read by the likelihood that it gives to answers. It generates nothing."""

import threading
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import torch
import transformers
from more_itertools import chunked
from numpy.typing import NDArray

from kgstore.errors import ProviderError
from kgstore.providers.int8 import Int8Linear, gains_by_int8
from kgstore.providers.pretrained import load_model, load_pretrained

Tokens = Sequence[int]
Question = tuple[Tokens, Sequence[Tokens]]
"""The start of a line, and ways that it may go on."""

_TOKENS_PER_PASS = 192
_LAYERS_PER_MAPPING = 32


class CausalLM:
    """Many questions share a pass as a tree of tokens, in which each token sees the context and its own ancestors."""

    def __init__(self, name: str) -> None:
        self._source = name, transformers.AutoModelForCausalLM, "a causal language model (--lm)", torch.bfloat16
        self._lock = threading.Lock()
        self._tokenizer, self._mapped = load_pretrained(*self._source)
        self.tokens_run = 0

    def tokens(self, texts: Sequence[str]) -> list[list[int]]:
        """Text that spells a control token stays text."""
        found = self._tokenizer(list(texts), add_special_tokens=False, split_special_tokens=True) if texts else {}
        return list(found.get("input_ids", ()))

    @torch.inference_mode()
    def likelihoods(self, context: str, questions: Sequence[Question]) -> NDArray[np.float32]:
        """A row for each answer: the log-probability of its first token, and of all of them."""
        with self._lock:
            if not self._keeps_branches_apart:
                raise ProviderError(f"{self._source[0]!r} cannot take several questions in one pass. Name another.")
            past = transformers.DynamicCache()
            start = self._tokenizer.bos_token_id or self._tokenizer.eos_token_id
            for part in chunked([start, *self.tokens([context])[0]], _TOKENS_PER_PASS):
                self._states(past, list(enumerate(part, -1)))
            rows = [row for tree, answers in _trees(questions) for row in self._answer(past, tree, answers)]
        return np.array(rows, np.float32).reshape(-1, 2)

    def _answer(
        self, past: Any, tree: list[tuple[int, int]], answers: list[list[tuple[int, int]]]
    ) -> Iterator[tuple[float, float]]:
        states = self._states(past, tree)
        past.crop(-len(tree))
        places, tokens = torch.tensor([step for answer in answers for step in answer], device=states.device).T
        asked, rows = places.unique(return_inverse=True)
        logits = self._model.get_output_embeddings()(states[asked]).float()
        totals = torch.cat([part.logsumexp(-1) for part in logits.split(8)])
        for steps in (logits[rows, tokens] - totals[rows]).cpu().split([len(answer) for answer in answers]):
            yield float(steps[0]), float(steps.sum())

    def _states(self, past: Any, tree: list[tuple[int, int]]) -> torch.Tensor:
        """`tree` holds each token after the place of the one before it, which is -1 at the start."""
        self.tokens_run += len(tree)
        device, seen = self._model.device, past.get_seq_length()
        sees = np.eye(len(tree), dtype=bool)
        for place, (before, _) in enumerate(tree):
            if before >= 0:
                sees[place] |= sees[before]
        positions = seen + sees.sum(1)[None] - 1
        if positions.max() >= getattr(self._model.config, "max_position_embeddings", np.inf):
            raise ProviderError(f"These terms do not fit the context of {self._source[0]!r}. Name another with --lm.")
        inputs = self._model.get_input_embeddings()(torch.tensor([[token for _, token in tree]], device=device))
        inputs = inputs.float() if gains_by_int8(device) else inputs
        mask = np.pad(np.where(sees, 0, -np.inf), ((0, 0), (seen, 0)))
        output = self._model.base_model(
            inputs_embeds=inputs,
            attention_mask=torch.tensor(mask[None, None], dtype=inputs.dtype, device=device),
            position_ids=torch.tensor(positions, device=device),
            cache=past,
            use_cache=True,
        )
        states: torch.Tensor = output.last_hidden_state[0]
        return states

    @cached_property
    def _keeps_branches_apart(self) -> bool:
        """Recurrent models, and some others, reject or ignore the mask that makes a tree."""
        self._model  # noqa: B018  (a failure to load is not the mask's fault)
        try:
            one, other = (self._states(transformers.DynamicCache(), [(-1, first), (-1, 9)])[1] for first in (7, 8))
        except (RuntimeError, TypeError, ValueError):
            return False
        return torch.allclose(one, other, atol=1e-4)

    @cached_property
    def _model(self) -> Any:
        """Weights are mapped from their file, and a mapping holds on to what was read. So each serves a few layers."""
        model = self._mapped
        if gains_by_int8(model.device):
            linear = [name for name, layer in model.named_modules() if isinstance(layer, torch.nn.Linear)]
            for names in chunked(linear, _LAYERS_PER_MAPPING):
                source = load_model(*self._source)
                for name in names:
                    layer = source.get_submodule(name)
                    model.set_submodule(name, Int8Linear(layer.weight, layer.bias))
            for weights in model.parameters():
                if weights is not model.get_input_embeddings().weight:
                    weights.data = weights.data.float()
        return model


def _trees(questions: Sequence[Question]) -> Iterator[tuple[list[tuple[int, int]], list[list[tuple[int, int]]]]]:
    """Trees of about a pass each, with their answers as steps: a place in the tree, and the token that follows it."""
    tree: dict[tuple[int, int], int] = {}
    answers: list[list[tuple[int, int]]] = []
    for stem, endings in questions:
        for ending in endings:
            if len(tree) >= _TOKENS_PER_PASS and ((ending is endings[0]) or len(tree) >= 2 * _TOKENS_PER_PASS):
                yield list(tree), answers
                tree, answers = {}, []
            places = [-1]
            for token in [*stem, *ending[:-1]]:
                places.append(tree.setdefault((places[-1], token), len(tree)))
            answers.append(list(zip(places[len(stem) :], ending, strict=True)))
    if answers:
        yield list(tree), answers


@lru_cache(maxsize=1)
def load_causal_lm(name: str) -> CausalLM:
    return CausalLM(name)
