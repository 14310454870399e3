"""Scores and embeds plain text, for the protocols that carry nothing else."""

import hashlib
import threading
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from cachetools import LRUCache

from embedder.document import Document, encode_documents
from embedder.encoder import Encoder, Encoders
from embedder.model_files import ModelRef, identify_model
from embedder.text.preparation import prepare
from reranker.registry import DEFAULT_RERANKER, Rerankers, reranker_names
from wirecore.article import MAX_CHARACTERS
from wirecore.errors import InvalidInputError
from wirecore.settings import Settings
from wirecore.text import storable

MAX_TOTAL_CHARACTERS = 2_000_000

# About 2 kB each.
_CACHED_SENTENCES = 100_000


class TextScorer:
    """Always with the configured encoder: a request cannot choose another."""

    def __init__(self, settings: Settings, encoders: Encoders, rerankers: Rerankers) -> None:
        self._settings, self._encoders, self._rerankers = settings, encoders, rerankers
        self._cache: LRUCache[bytes, Document] = LRUCache(_CACHED_SENTENCES, lambda each: len(each.sentences))
        self._lock = threading.Lock()

    @cached_property
    def model(self) -> ModelRef:
        return identify_model(self._settings.model_or_default)

    @property
    def encoder(self) -> Encoder:
        return self._encoders.get(self.model)

    def scores(self, name: str | None, query: str, texts: Sequence[str]) -> list[float]:
        """From 0 to 1, and 0 for a text with no words. Another vendor's model name means the default reranker."""
        query, *texts = checked_texts([query, *texts])
        if not (asked := prepare("", query)).sentences:
            raise InvalidInputError("the query has no words")
        name = name.lower() if name and name.lower() in reranker_names() else DEFAULT_RERANKER
        scores = np.zeros(len(texts))
        if documents := self._documents(texts):
            (document,) = encode_documents(self.encoder, [asked], "query")
            scores[list(documents)] = self._rerankers.score(name, self.model, document, list(documents.values()))
        return list(map(float, np.nan_to_num(scores).clip(0, 1)))

    def count_tokens(self, texts: Sequence[str]) -> int:
        tokenizer = self.encoder.engine.tokenizer
        return sum(len(tokenizer.encode(storable(text)).ids) for text in texts) if tokenizer else 0

    def _documents(self, texts: Sequence[str]) -> dict[int, Document]:
        keys = [hashlib.sha256(text.encode()).digest() for text in texts]
        with self._lock:
            known = {key: self._cache[key] for key in keys if key in self._cache}
        missing = {key: prepare("", text) for key, text in zip(keys, texts, strict=True) if key not in known}
        missing = {key: text for key, text in missing.items() if text.sentences}
        known.update(zip(missing, encode_documents(self.encoder, list(missing.values())), strict=True))
        with self._lock:
            self._cache.update(known)
        return {place: known[key] for place, key in enumerate(keys) if key in known}


def checked_texts(texts: Sequence[str]) -> list[str]:
    if max(map(len, texts)) > MAX_CHARACTERS["body"] or sum(map(len, texts)) > MAX_TOTAL_CHARACTERS:
        raise InvalidInputError(
            f"a text has at most {MAX_CHARACTERS['body']:,} characters, and a request {MAX_TOTAL_CHARACTERS:,}"
        )
    return list(map(storable, texts))
