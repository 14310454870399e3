"""The sentence pairs that carry a match."""

from dataclasses import dataclass

import numpy as np

from embedder.document import Document
from embedder.vectors import Floats

_MAX_PAIRS = 5
_LEAST_SHARE = 0.1
_MAX_QUERY_SENTENCES = 200


@dataclass(frozen=True)
class Match:
    """Sentences are in their source spelling. The weights of one hit's matches sum to one."""

    query_sentence: str
    sentence: str
    similarity: float
    weight: float


def nearest_matches(query: Document, candidate: Document) -> tuple[Match, ...]:
    """Each query sentence with its nearest one: the explanation of a reranker that has none of its own."""
    similarities = query.sentence_vectors[:_MAX_QUERY_SENTENCES] @ candidate.sentence_vectors.T
    is_nearest = similarities == similarities.max(axis=1, keepdims=True)
    carried = is_nearest * query.sentence_weights[:_MAX_QUERY_SENTENCES, None] * similarities.clip(1e-6)
    return heaviest_matches(query, candidate, carried, similarities)


def heaviest_matches(query: Document, candidate: Document, carried: Floats, similarities: Floats) -> tuple[Match, ...]:
    """Both tables have a row for each query sentence, and a column for each of the candidate's."""
    cells = np.argsort(-carried, axis=None, kind="stable")[:_MAX_PAIRS]
    cells = cells[carried.flat[cells] >= _LEAST_SHARE * carried.max()]
    rows, columns = np.unravel_index(cells, carried.shape)
    weights = carried[rows, columns] / carried[rows, columns].sum()
    return tuple(
        Match(query.sentences[row], candidate.sentences[column], float(similarities[row, column]), float(weight))
        for row, column, weight in zip(rows, columns, weights, strict=True)
    )
