"""Training data: two texts, and how alike they are."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

from embedder.preparation import Prepared


@dataclass(frozen=True)
class Pair:
    """Each side has at least one sentence."""

    first: Prepared
    second: Prepared
    score: float = 1.0
    """From 0 for unrelated texts to 1 for the same story."""
    group: str = ""
    """Shared by the pairs of one story, which are neither each other's negatives nor split apart."""

    @property
    def is_match(self) -> bool:
        return self.score >= 0.5


def split_pairs(pairs: Sequence[Pair], share: float, seed: int, most: int = 1000) -> tuple[list[Pair], list[Pair]]:
    """Pairs to train on, and about `share` of the stories held out, `most` at most."""
    keys = [pair.group or number for number, pair in enumerate(pairs)]
    distinct = list(dict.fromkeys(keys))
    held_out = set(random.Random(seed).sample(distinct, min(round(share * len(distinct)), most)))
    training = [pair for pair, key in zip(pairs, keys, strict=True) if key not in held_out]
    return training, [pair for pair, key in zip(pairs, keys, strict=True) if key in held_out]
