"""Short queries as examples for the blend: the candidates that a search would bring, each with its grade."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from benchmarks.corpora import WORK, Row, rows
from benchmarks.short_training import ShortAsk, short_asks
from benchmarks.tasks import whole_text
from embedder.document import Document, encode_documents
from embedder.encoder import Encoder
from embedder.text.preparation import prepare
from embedder.words.occurrences import occurrences
from embedder.words.positions import Joined
from embedder.words.wording import DICTIONARY, PUBLIC_DICTIONARY, SOUND, Equivalents, Wording
from indexer.stores.sqlite.store import SqliteStore
from indexer.words.names import ArchiveNames
from reranker.blend.calibration import Calibration
from reranker.blend.examples import RIVALS, Example
from reranker.blend.signals import measure

# The head is small, so a sample keeps training within an hour on two cores.
_WMT_ARTICLES = 700
_DEPTH = 50
_MOST_RELEVANT = 12
# An article that says it in other words has no grade, though it is relevant.
_RELEVANT_WEIGHT = 3


def training_rows(name: str) -> list[Row]:
    return rows("alt-en-ja", split="train") if name == "alt" else rows("wmt20-news")[:_WMT_ARTICLES]


@cache
def equivalents_in(name: str) -> Equivalents:
    """As in an index of that set, but for the learned ones, which would have seen the answers."""
    store = SqliteStore(WORK / f"names-{name}.db")
    store.create()
    names = ArchiveNames(store.records)
    names.take_texts((whole_text(row), row["lang"]) for row in training_rows(name))
    return Equivalents({DICTIONARY: PUBLIC_DICTIONARY, SOUND: names})


def short_examples(encoder: Encoder, calibration: Calibration) -> Iterator[tuple[str, list[Example]]]:
    directions = defaultdict(list)
    for ask in short_asks():
        directions[ask.pool, ask.lang, ask.wanted].append(ask)
    for (name, lang, wanted), asks in directions.items():
        pool = _Pool([row for row in training_rows(name) if row["lang"] == wanted], encoder)
        # The language is identified as in a search, wrongly at times.
        queries = encode_documents(encoder, [prepare("", ask.text) for ask in asks], "query")
        examples = []
        for ask, query in zip(asks, queries, strict=True):
            query.wording = equivalents_in(name).wording(ask.text, query.lang, [wanted])
            chosen = pool.candidates(query, query.wording, ask)
            signals = measure(query, [pool.documents[at] for at in chosen], calibration)
            grades = tuple(ask.grades.get(pool.ids[at], 0) for at in chosen)
            examples.append(Example(signals, 0, ask.story, grades=grades, relevant_weight=_RELEVANT_WEIGHT))
        yield f"short {name} {lang}-{wanted}", examples


class _Pool:
    def __init__(self, articles: Sequence[Row], encoder: Encoder) -> None:
        self.ids = [row["id"] for row in articles]
        self.documents = encode_documents(
            encoder, [prepare(row["title"], row["body"], row["lang"]) for row in articles]
        )
        vectors = [document.search_vectors() for document in self.documents]
        self._vectors, self._starts = np.concatenate(vectors), np.cumsum([0, *map(len, vectors[:-1])])
        self._words = Joined([document.positions for document in self.documents])

    def candidates(self, query: Document, wording: Wording, ask: ShortAsk) -> list[int]:
        """The best by words and by vector, in turn. Where many are relevant, a sample of both kinds stands for all."""
        nearest = np.argsort(-np.maximum.reduceat(self._vectors @ query.vector, self._starts))[:_DEPTH].tolist()
        by_words = self._by_words(wording)
        ranks = {at: min(rank, by_words.get(at, _DEPTH)) for rank, at in enumerate(nearest)}
        ranked = sorted(by_words | ranks, key=(by_words | ranks).__getitem__)
        share = _MOST_RELEVANT / max(sum(self.ids[at] in ask.grades for at in ranked), _MOST_RELEVANT)
        chance = random.Random(ask.text)
        return [at for at in ranked if chance.random() < share][: RIVALS + 1]

    def _by_words(self, wording: Wording) -> dict[int, int]:
        """With their ranks."""
        strengths = np.zeros((len(wording.words), len(self.ids)))
        for each in occurrences(wording, self._words):
            cells = slice(each.equivalent.start, each.equivalent.stop), np.unique(self._words.owners(each.places))
            strengths[cells] = strengths[cells].clip(each.equivalent.strength)
        scores = np.array([word.weight for word in wording.words]) @ strengths
        best = np.argsort(-scores, kind="stable")[:_DEPTH].tolist()
        return {at: rank for rank, at in enumerate(best) if scores[at]}
