"""`smd`: Sentence Mover's Distance."""

from collections.abc import Sequence

import numpy as np

from embedder.document import Document
from embedder.vectors import Floats
from reranker.base import Context
from reranker.explanation import Match, heaviest_matches
from reranker.transport.solver import movers_distance, transport_plan

# A solve costs about the cube of this.
MAX_SENTENCES = 50


class SentenceMover:
    """One minus the least cosine cost of moving one text's sentences onto the other's, weighted by length."""

    def __init__(self, context: Context) -> None:
        pass

    def score(self, query: Document, candidates: Sequence[Document]) -> Floats:
        return np.array([sentence_movers_similarity(query, candidate) for candidate in candidates])

    def explain(self, query: Document, candidate: Document) -> tuple[Match, ...]:
        """The heaviest flows of the transport plan."""
        rows, columns = nearest_sentences(query, candidate), nearest_sentences(candidate, query)
        similarities = query.sentence_vectors @ candidate.sentence_vectors.T
        cells = np.ix_(np.arange(len(similarities))[rows], np.arange(similarities.shape[1])[columns])
        plan = transport_plan(
            query.sentence_weights[rows], candidate.sentence_weights[columns], 1 - similarities[cells]
        )
        if plan is None:
            return ()
        carried = np.zeros_like(similarities)
        carried[cells] = plan * similarities[cells].clip(1e-6)
        return heaviest_matches(query, candidate, carried, similarities)


def sentence_movers_similarity(first: Document, second: Document) -> float:
    rows, columns = nearest_sentences(first, second), nearest_sentences(second, first)
    costs = 1 - first.sentence_vectors[rows] @ second.sentence_vectors[columns].T
    return 1 - movers_distance(first.sentence_weights[rows], second.sentence_weights[columns], costs.clip(0))


def nearest_sentences(document: Document, other: Document) -> slice | list[int]:
    """All of them or, of a long text, those nearest to the other text."""
    if len(document.compact_sentences) <= MAX_SENTENCES:
        return slice(None)
    return sorted(np.argsort(-(document.sentence_vectors @ other.vector))[:MAX_SENTENCES].tolist())
