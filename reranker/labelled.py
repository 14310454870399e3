"""Training data: two texts, and how alike they are."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

from embedder.text.preparation import Prepared

LEAST_MATCH = 0.5
"""A pair labelled this or higher is on one story."""

_MAX_HELD_OUT = 1000


@dataclass(frozen=True)
class Pair:
    """Each side has at least one sentence."""

    first: Prepared
    second: Prepared
    score: float
    """From 0 for unrelated texts to 1 for the same story."""
    story: str
    """Shared by the pairs of one story, which are neither each other's negatives nor split apart."""

    @property
    def is_match(self) -> bool:
        return self.score >= LEAST_MATCH


def split_pairs(pairs: Sequence[Pair], share: float, seed: int) -> tuple[list[Pair], list[Pair]]:
    """Pairs to train on, and about `share` of the stories held out."""
    stories = list(dict.fromkeys(pair.story for pair in pairs))
    held_out = set(random.Random(seed).sample(stories, min(round(share * len(stories)), _MAX_HELD_OUT)))
    return [pair for pair in pairs if pair.story not in held_out], [pair for pair in pairs if pair.story in held_out]
