"""What a user can set about each stage. A stage's cache is keyed by its settings."""

import math
from typing import Literal, get_args

from msgspec import Struct

from kgstore.errors import InputError

Approach = Literal["all", "patterns", "links", "spon"]
MIN_SCORE = 0.6


def check_range(name: str, value: float | None, low: float, high: float = math.inf) -> None:
    if value is not None and not low <= value <= high:
        bounds = f"at least {low}" if high == math.inf else f"from {low} to {high}"
        raise InputError(f"{name} is {value}; it must be {bounds}.")


class TypeModelSettings(Struct, frozen=True):
    dimension: int = 100
    epochs: int | None = None
    """By default from 5 for a large corpus to 50 for a small one."""
    learning_rate: float = 0.025
    min_count: int = 5
    """For words that are no terms; every term gets a vector."""

    def __post_init__(self) -> None:
        check_range("The type model's dimension", self.dimension, 2, 2_000)
        check_range("The number of epochs", self.epochs, 1, 10_000)
        check_range("The learning rate", self.learning_rate, 0.0001, 1)
        check_range("The type model's minimum count", self.min_count, 1)


class SponSettings(Struct, frozen=True):
    folds: int = 5
    top_k: int = 3
    """How many types to propose for a term that is in no known pair."""
    threshold: float = 0.5
    """Pairs that score less are removed."""
    top_m: int = 10
    """Types are ranked by the mean score of this many of their best instances."""

    def __post_init__(self) -> None:
        check_range("The number of folds", self.folds, 3, 100)
        check_range("SPON's top k", self.top_k, 1)
        check_range("SPON's threshold", self.threshold, 0, 1)
        check_range("SPON's top m", self.top_m, 1)


class Settings(Struct, frozen=True):
    approach: Approach = "all"
    type_model: TypeModelSettings = TypeModelSettings()
    incremental: bool = False
    spon: SponSettings | None = None
    similarity: float | None = None
    min_pair_count: int = 1
    min_score: float = MIN_SCORE

    def __post_init__(self) -> None:
        if self.approach not in get_args(Approach):
            raise InputError(f"There is no approach {self.approach!r}. Choose from {', '.join(get_args(Approach))}.")
        if self.spon and self.approach in ("patterns", "links"):
            raise InputError(f"SPON has no part in the approach {self.approach}. Leave one of the two out.")
        check_range("The similarity", self.similarity, -1, 1)
        check_range("The minimum count of a pair", self.min_pair_count, 1)
        check_range("The minimum score", self.min_score, 0, 1)
