"""The sentence pairs that carry a match."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from embedder.document import Document
from embedder.vectors import Floats
from reranker.transient import transient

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
    candidate = transient(candidate)
    similarities = query.sentence_vectors[:_MAX_QUERY_SENTENCES] @ candidate.sentence_vectors.T
    is_nearest = similarities == similarities.max(axis=1, keepdims=True)
    carried = is_nearest * query.sentence_weights[:_MAX_QUERY_SENTENCES, None] * similarities.clip(1e-6)
    return heaviest_matches(query.sentences, candidate.sentences, carried, similarities)


def heaviest_matches(
    asked: Sequence[str], found: Sequence[str], carried: Floats, similarities: Floats
) -> tuple[Match, ...]:
    """Both tables have a row for each of the query's sentences, and a column for each of the candidate's."""
    heavy = np.flatnonzero(carried >= _LEAST_SHARE * carried.max())
    cells = heavy[np.argsort(-carried.flat[heavy], kind="stable")[:_MAX_PAIRS]]
    rows, columns = np.unravel_index(cells, carried.shape)
    weights = carried[rows, columns] / carried[rows, columns].sum()
    return tuple(
        Match(asked[row], found[column], float(similarities[row, column]), float(weight))
        for row, column, weight in zip(rows, columns, weights, strict=True)
    )
