"""What a reranker is, and what it is built from. Public: other packages add rerankers against this."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from embedder.document import Document
from embedder.encoder import Encoder, Encoders
from embedder.model_files import ModelRef
from embedder.vectors import Floats
from wirecore.settings import Settings


class Reranker(Protocol):
    """Shared between threads, and kept for as long as its encoder is live.

    It may also have `explain(query, candidate)`, which returns `babelwire.Match` objects, and
    `why_unscored(query, candidate)`, which says in one line why that candidate got NaN.
    """

    def score(self, query: Document, candidates: Sequence[Document]) -> Floats:
        """One score a candidate, higher for closer. NaN where it has no answer: that is never a match."""
        ...


@dataclass(frozen=True)
class Context:
    settings: Settings
    model: ModelRef
    """The encoder that made the documents' vectors."""
    encoders: Encoders
    statistics: bytes = field(default=b"", repr=False)
    """What a caller has already measured of that encoder, so that the service need not load it."""

    @property
    def encoder(self) -> Encoder:
        """Loaded on first use."""
        return self.encoders.get(self.model)


RerankerFactory = Callable[[Context], Reranker]
