"""The ways to build and train a network."""

from dataclasses import dataclass
from typing import Literal

Length = Literal["short", "long"]

# A text of more words than this is long. No network reads past its own limit.
MAX_WORDS: dict[Length, int] = {"short": 100, "long": 400}


@dataclass(frozen=True)
class Recipe:
    name: str
    epochs: int
    batch_size: int
    learning_rate: float
    cbow_epochs: int = 5
    refines_short: bool = False
    """The long-text network starts from the short-text one, and needs few epochs."""


RECIPES = {
    recipe.name: recipe
    for recipe in (
        Recipe("contrastive", epochs=8, batch_size=256, learning_rate=3e-3, cbow_epochs=10, refines_short=True),
        Recipe("paper", epochs=10, batch_size=64, learning_rate=2e-3),
        Recipe("siamese", epochs=10, batch_size=32, learning_rate=2e-3),
    )
}
