"""`wmd`: Word Mover's Distance."""

import threading
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from cachetools import LRUCache, cached
from numpy.typing import NDArray

from embedder.document import Document
from embedder.text.preparation import Prepared
from embedder.vectors import Floats, unit
from embedder.words.rarity import rarity
from embedder.words.tokens import content_words
from reranker.base import Context
from reranker.transient import text_key, transient
from reranker.transport.solver import movers_distance
from reranker.transport.word_sources import EncodedWords, Numberbatch, WordSource

# A solve costs about the cube of this.
MAX_WORDS = 80

_CACHED_TEXTS = 3000


class WordMover:
    """One minus the least cosine cost of moving one text's words onto the other's, weighted by TF-IDF."""

    def __init__(self, context: Context) -> None:
        path = context.settings.word_vectors
        self._source: WordSource = Numberbatch(Path(path).expanduser()) if path else EncodedWords(context)
        self._bag = cached(LRUCache(_CACHED_TEXTS), text_key, threading.Lock())(self._weighted_vectors)

    def score(self, query: Document, candidates: Sequence[Document]) -> Floats:
        return self.similarities(query.text, (transient(candidate).text for candidate in candidates))

    def similarities(self, query: Prepared, candidates: Iterable[Prepared]) -> Floats:
        """NaN where a side has no word with a vector."""
        supply, ours = self._bag(query)
        scores = []
        for demand, theirs in map(self._bag, candidates):
            if len(supply) and len(demand):
                scores.append(1 - movers_distance(supply, demand, (1 - unit(ours) @ unit(theirs).T).clip(0)))
            else:
                scores.append(np.nan)
        return np.array(scores)

    def _weighted_vectors(self, text: Prepared) -> tuple[Floats, NDArray[np.int8]]:
        counts = Counter(word for sentence in text.sentences for word in content_words(sentence, text.lang))
        weights = {word: count * rarity(word, text.lang) for word, count in counts.items()}
        heaviest = sorted(weights, key=lambda word: -weights[word])[:MAX_WORDS]
        vectors = {word: vector for word, vector in self._source.vectors(heaviest, text.lang).items() if vector.any()}
        return np.array([weights[word] for word in vectors]), np.array(list(vectors.values()), np.int8)
