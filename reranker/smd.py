"""`smd`: Sentence Mover's Distance."""

from collections.abc import Sequence

import numpy as np

from embedder.document import Document
from embedder.vectors import Floats
from reranker.base import Context
from reranker.transport import movers_distance

# A solve costs about the cube of this.
MAX_SENTENCES = 50


class SentenceMover:
    """One minus the least cosine cost of moving one text's sentences onto the other's, weighted by length."""

    def __init__(self, context: Context) -> None:
        pass

    def score(self, query: Document, candidates: Sequence[Document]) -> Floats:
        return np.array([sentence_movers_similarity(query, candidate) for candidate in candidates])


def sentence_movers_similarity(first: Document, second: Document) -> float:
    rows, columns = nearest_sentences(first, second), nearest_sentences(second, first)
    costs = 1 - first.sentence_vectors[rows] @ second.sentence_vectors[columns].T
    return 1 - movers_distance(first.sentence_weights[rows], second.sentence_weights[columns], costs.clip(0))


def nearest_sentences(document: Document, other: Document) -> slice | list[int]:
    """All of them or, of a long text, those nearest to the other text."""
    if len(document.sentences) <= MAX_SENTENCES:
        return slice(None)
    return sorted(np.argsort(-(document.sentence_vectors @ other.vector))[:MAX_SENTENCES].tolist())
