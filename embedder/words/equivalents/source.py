"""What every source of equivalents offers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

SURE = 0.5
"""From this strength on, an article that holds the equivalent matches. A weaker one only helps to rank."""


@dataclass(frozen=True, slots=True)
class Counterpart:
    text: str
    """A word or phrase as people write it, to be shown to them."""
    lang: str
    strength: float
    """From 0 to 1: how likely it is that a news article which holds it mentions what was asked for."""


class Source(Protocol):
    """Safe for several threads. It is asked on every search, so it takes a millisecond or so."""

    def counterparts(self, texts: Sequence[str], lang: str, targets: Sequence[str]) -> dict[str, list[Counterpart]]:
        """For those of `texts` that it knows, strongest first.

        Each text is a word of the query, or a run of them, as typed and in any form. `lang` is the
        query's language, which for a name or a few words is a guess. `targets` may include it.
        """
