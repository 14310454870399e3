"""One language's CBOW vectors."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from embedder.text.preparation import Prepared
from embedder.vectors import Floats, unit
from embedder.words.tokens import words

DIMENSIONS = 200

Words = Sequence[str]

_MAX_VOCABULARY = 200_000
# Below this many words, gensim's default of five occurrences would leave too little vocabulary.
_SMALL_CORPUS = 200_000


def folded_words(text: str, lang: str) -> list[str]:
    return [word.casefold() for word in words(text, lang)]


def opening_words(text: Prepared, most: int) -> list[str]:
    found: list[str] = []
    for sentence in text.sentences:
        found += folded_words(sentence, text.lang)
        if len(found) >= most:
            break
    return found[:most]


@dataclass(frozen=True, eq=False)
class WordVectors:
    """The most frequent word comes first. Rows are centred and have unit length."""

    words: Words
    matrix: Floats

    @cached_property
    def rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    def neighbours(self, word: str, top: int) -> list[tuple[str, float]]:
        """The nearest other words, with their cosines."""
        cosines = self.matrix @ self.matrix[self.rows[word]]
        nearest = [row for row in np.argsort(-cosines)[: top + 1] if row != self.rows[word]]
        return [(self.words[row], float(cosines[row])) for row in nearest[:top]]


def train_cbow(texts: Sequence[Words], epochs: int, seed: int) -> WordVectors:
    from gensim.models import Word2Vec

    least = 1 if sum(map(len, texts)) < _SMALL_CORPUS else 5
    # A second worker would make the result depend on timing.
    trained = Word2Vec(
        texts,
        vector_size=DIMENSIONS,
        min_count=least,
        max_final_vocab=_MAX_VOCABULARY,
        epochs=epochs,
        seed=seed,
        workers=1,
    ).wv
    # CBOW vectors share one large direction, which says nothing about the word.
    directions = unit(trained.vectors)
    return WordVectors(list(trained.index_to_key), unit(directions - directions.mean(axis=0)))
