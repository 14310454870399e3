"""What the head learns from: a query's candidates as a table of signals, with their labels."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from embedder.document import Document
from embedder.vectors import Floats, unit
from reranker.blend.calibration import Calibration
from reranker.blend.signals import Signals, measure

RIVALS = 20


@dataclass(frozen=True, eq=False)
class Example:
    """The first candidate has the label. The others are on other stories. A graded pair has no others."""

    signals: Signals
    label: float
    story: str


def graded_example(first: Document, second: Document, label: float, story: str, calibration: Calibration) -> Example:
    return Example(measure(first, [second], calibration), label, story)


def ranking_examples(
    asks: Sequence[tuple[Document, Document, str]], pool: Sequence[tuple[Document, str]], calibration: Calibration
) -> Iterator[Example]:
    """Each query with its partner and story meets the rivals that kNN would bring, in its own language and others."""
    documents, stories = zip(*pool, strict=True)
    vectors = [document.search_vectors() for document in documents]
    stacked, starts = np.concatenate(vectors), np.cumsum([0, *map(len, vectors[:-1])])
    own_vectors = unit(np.array([document.compact_vector for document in documents]))
    languages, story_column = np.array([document.lang for document in documents]), np.array(stories)
    for start in range(0, len(asks), 256):
        batch = asks[start : start + 256]
        queries = np.array([query.vector for query, _, _ in batch])
        # Half by the best passage and half by the article's own vector, since the two mislead differently.
        nearness: list[Floats] = [np.maximum.reduceat(queries @ stacked.T, starts, axis=1), queries @ own_vectors.T]
        for (query, partner, story), *rows in zip(batch, *nearness, strict=True):
            sides = [side for side in (languages == query.lang, languages != query.lang) if side.any()]
            allowed = [np.flatnonzero(side & (story_column != story)) for side in sides]
            each = RIVALS // len(sides) // len(rows)
            rivals = {int(at) for some in allowed for row in rows for at in some[np.argsort(-row[some])[:each]]}
            yield Example(measure(query, [partner, *(documents[at] for at in sorted(rivals))], calibration), 1.0, story)
