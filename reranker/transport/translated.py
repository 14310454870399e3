"""`smd-translated` and `wmd-translated`: the same distances, after translation into the pivot language."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from embedder.document import Document, encode_documents
from embedder.encoder import Encoders
from embedder.model_files import identify_model
from embedder.text.preparation import Prepared
from embedder.translation.translators import translator_for
from embedder.vectors import Floats
from reranker.base import Context
from reranker.transport.smd import MAX_SENTENCES, sentence_movers_similarity
from reranker.transport.wmd import WordMover

_CACHED_TEXTS = 5000


def opening_sentences(text: Prepared) -> Prepared:
    """Translation takes a good part of a second a sentence, so it stops where the solver would."""
    return Prepared(text.lang, text.sentences[:MAX_SENTENCES], text.has_title)


class TranslatedSentenceMover:
    def __init__(self, context: Context) -> None:
        settings = context.settings
        self._translator = translator_for(settings)
        # Apart from the index's encoders, which it would otherwise push out of memory.
        self._encoder = Encoders(settings.engine, settings.threads).get(identify_model(settings.pivot_model))
        self._document = lru_cache(_CACHED_TEXTS)(self._translated_and_encoded)

    def score(self, query: Document, candidates: Sequence[Document]) -> Floats:
        asked = self._document(query.text)
        return np.array([sentence_movers_similarity(asked, self._document(each.text)) for each in candidates])

    def _translated_and_encoded(self, text: Prepared) -> Document:
        return encode_documents(self._encoder, [self._translator.translate(opening_sentences(text))])[0]


class TranslatedWordMover:
    def __init__(self, context: Context) -> None:
        self._translator, self._mover = translator_for(context.settings), WordMover(context)

    def score(self, query: Document, candidates: Sequence[Document]) -> Floats:
        asked, *others = (self._translator.translate(opening_sentences(each.text)) for each in (query, *candidates))
        return np.array([self._mover.similarity(asked, other) for other in others])
