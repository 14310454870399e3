"""Several documents laid end to end and centred, so that each signal is a few array operations."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from embedder.document import Document
from embedder.vectors import Floats, unit
from reranker.blend.calibration import Calibration


class Texts:
    """Rows of `sentences` and `terms` belong to the document that `owners` and `term_owners` give."""

    def __init__(self, documents: Sequence[Document], calibration: Calibration) -> None:
        self.languages = np.array([document.lang for document in documents])
        self.counts = np.array([len(document.compact_sentences) for document in documents])
        self.starts = np.cumsum(self.counts) - self.counts
        self.owners = np.repeat(np.arange(len(documents)), self.counts)
        self.positions = np.arange(len(self.owners)) - self.starts[self.owners]
        means = calibration.means[[calibration.language_row(document.lang) for document in documents]]

        self.raw_sentences = unit(np.concatenate([document.compact_sentences for document in documents]))
        self.sentences = unit(self.raw_sentences - means[self.owners])
        self.news = calibration.news_share(self.sentences)
        lengths = np.concatenate([document.sentence_bytes for document in documents]).astype(np.float32)
        self.sizes = self.summed(lengths)
        self.news_shares = self.summed(lengths * self.news) / self.sizes
        self.has_news = self.highest(self.news)
        self.weights = self._normalized(np.sqrt(lengths) * (self.news + 1e-3))
        self.early = self._pooled(self.weights / (1 + self.positions))

        self.raw = unit(np.array([document.compact_vector for document in documents]))
        # A text's own vector has read its notices too, so there the sentences of news stand in for it.
        shares = self.news_shares[:, None]
        self.centred = unit(shares * unit(self.raw - means) + (1 - shares) * self.early)
        self.hubness = calibration.hubness(self.centred)

        terms = [document.terms for document in documents]
        self.terms = np.frombuffer(b"".join(each.tobytes() for each in terms), terms[0].dtype)
        self.term_owners = np.repeat(np.arange(len(documents)), list(map(len, terms)))
        self.term_weights = (
            self.terms["weight"] / 64 * self.news[self.starts[self.term_owners] + self.terms["sentence"]]
        )

    def summed(self, by_sentence: Floats) -> Floats:
        sums: Floats = np.add.reduceat(by_sentence, self.starts, axis=-1)
        return sums

    def highest(self, by_sentence: Floats) -> Floats:
        highest: Floats = np.maximum.reduceat(by_sentence, self.starts, axis=-1)
        return highest

    def _normalized(self, weights: Floats) -> NDArray[np.float32]:
        return np.asarray(weights / self.summed(weights)[self.owners], np.float32)

    def _pooled(self, weights: Floats) -> Floats:
        mixing = np.zeros((len(self.counts), len(self.owners)), np.float32)
        mixing[self.owners, np.arange(len(self.owners))] = weights
        return unit(mixing @ self.sentences)
