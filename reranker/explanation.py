"""The sentence pairs that carry a match."""

from dataclasses import dataclass

import numpy as np

from embedder.document import Document

_MAX_PAIRS = 5
_MAX_QUERY_SENTENCES = 200


@dataclass(frozen=True)
class Match:
    """Sentences are in their source spelling. The weights of one hit's matches sum to one."""

    query_sentence: str
    sentence: str
    similarity: float
    weight: float


def explain(query: Document, candidate: Document) -> tuple[Match, ...]:
    """Each query sentence with its nearest one, heaviest first."""
    similarities = query.sentence_vectors[:_MAX_QUERY_SENTENCES] @ candidate.sentence_vectors.T
    partners, best = similarities.argmax(axis=1), similarities.max(axis=1)
    carried = query.sentence_weights[:_MAX_QUERY_SENTENCES] * best.clip(1e-6)
    rows = np.argsort(-carried)[:_MAX_PAIRS]
    weights = carried[rows] / carried[rows].sum()
    return tuple(
        Match(query.sentences[row], candidate.sentences[partners[row]], float(best[row]), float(weight))
        for row, weight in zip(rows, weights, strict=True)
    )
