"""What every engine offers."""

from collections.abc import Sequence
from typing import Literal, Protocol

from tokenizers import Tokenizer

from embedder.vectors import Floats

Role = Literal["query", "document"]

# Attention costs the square of the length, and sentence vectors cover what lies beyond.
MAX_TOKENS = 512


class Engine(Protocol):
    """Safe to share between threads, but not across a fork."""

    description: str
    max_tokens: int
    tokenizer: Tokenizer | None
    """Neither truncates nor pads."""

    def run(self, texts: Sequence[str], role: Role) -> Floats:
        """One vector a text, from its first `max_tokens` tokens."""
        ...
