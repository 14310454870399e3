"""`smd`: Sentence Mover's Distance."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from embedder.document import Document
from embedder.vectors import Floats
from reranker.base import Context
from reranker.explanation import Match, heaviest_matches
from reranker.transient import transient
from reranker.transport.solver import movers_distance, transport_plan

# A solve costs about the cube of this.
MAX_SENTENCES = 50


class SentenceMover:
    """One minus the least cosine cost of moving one text's sentences onto the other's, weighted by length."""

    def __init__(self, context: Context) -> None:
        pass

    def score(self, query: Document, candidates: Sequence[Document]) -> Floats:
        return np.array([sentence_movers_similarity(query, transient(candidate)) for candidate in candidates])

    def explain(self, query: Document, candidate: Document) -> tuple[Match, ...]:
        """The heaviest flows of the transport plan."""
        ours, theirs = _counted(query, candidate), _counted(candidate, query)
        similarities = ours.vectors @ theirs.vectors.T
        plan = transport_plan(ours.weights, theirs.weights, 1 - similarities)
        if plan is None:
            return ()
        carried = (plan * similarities.clip(1e-6)).astype(np.float32)
        return heaviest_matches(ours.sentences(), theirs.sentences(), carried, similarities)


def sentence_movers_similarity(first: Document, second: Document) -> float:
    ours, theirs = _counted(first, second), _counted(second, first)
    return 1 - movers_distance(ours.weights, theirs.weights, (1 - ours.vectors @ theirs.vectors.T).clip(0))


@dataclass(frozen=True, eq=False)
class _Counted:
    """The sentences of one side that take part."""

    document: Document
    places: NDArray[np.intp]
    vectors: Floats
    weights: Floats

    def sentences(self) -> list[str]:
        return [self.document.sentences[place] for place in self.places]


def _counted(document: Document, other: Document) -> _Counted:
    """All of them or, of a long text, those nearest to the other text."""
    vectors, weights = document.sentence_vectors, document.sentence_weights
    if len(vectors) <= MAX_SENTENCES:
        return _Counted(document, np.arange(len(vectors)), vectors, weights)
    places = np.sort(np.argsort(-(vectors @ other.vector))[:MAX_SENTENCES])
    return _Counted(document, places, vectors[places], weights[places])
