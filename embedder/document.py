"""An article or a query as rerankers see it: sentences and vectors."""

import json
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from safetensors import numpy as safetensors

from embedder.cleaning import for_encoding
from embedder.encoder import Encoder
from embedder.engines.base import Role
from embedder.preparation import Prepared
from embedder.terms import TERM, Terms, terms_of
from embedder.vectors import Floats, to_int8, unit

PASSAGE_SENTENCES = 1
# Elasticsearch allows 10,000 nested objects a document.
_MAX_PASSAGES = 2000
_MAX_TEXT_BYTES = 2_000_000


@dataclass(frozen=True, eq=False)
class Document:
    """Has at least one sentence. Vectors have unit length."""

    text: Prepared
    compact_vector: NDArray[np.float16]
    compact_sentences: NDArray[np.int8]
    stored_terms: Terms | None = None
    blob: bytes = b""
    """What it was read from, to pass on as it is."""

    @classmethod
    def from_bytes(cls, blob: bytes) -> Self:
        arrays = safetensors.load(blob)
        lang, has_title, *sentences = json.loads(zlib.decompressobj().decompress(arrays["text"], _MAX_TEXT_BYTES))
        text = Prepared(lang, tuple(sentences), has_title)
        return cls(text, arrays["vector"], arrays["sentences"], arrays["terms"].view(TERM), blob)

    def to_bytes(self) -> bytes:
        if self.blob:
            return self.blob
        text = json.dumps([self.lang, self.text.has_title, *self.sentences], ensure_ascii=False)
        packed = np.frombuffer(zlib.compress(text.encode()), np.uint8)
        terms = self.terms.view(np.uint8)
        return safetensors.save(
            {"text": packed, "terms": terms, "vector": self.compact_vector, "sentences": self.compact_sentences}
        )

    @property
    def lang(self) -> str:
        return self.text.lang

    @property
    def sentences(self) -> tuple[str, ...]:
        return self.text.sentences

    @cached_property
    def terms(self) -> Terms:
        return terms_of(self.text) if self.stored_terms is None else self.stored_terms

    @cached_property
    def vector(self) -> Floats:
        return unit(self.compact_vector)

    @cached_property
    def sentence_vectors(self) -> Floats:
        return unit(self.compact_sentences)

    @cached_property
    def sentence_weights(self) -> Floats:
        """Each sentence's share of the text. Sums to one in float64."""
        lengths = np.array([len(sentence) for sentence in self.sentences], dtype=np.float64)
        weights: Floats = lengths / lengths.sum()
        return weights

    def search_vectors(self) -> Floats:
        """What kNN sees: the article's own vector, then its passages."""
        count = len(self.sentences)
        if count == 1:
            return self.vector[None]
        size = max(PASSAGE_SENTENCES, -(-count // _MAX_PASSAGES))
        passages = self.sentence_vectors
        if size > 1:
            passages = unit(np.add.reduceat(passages, np.arange(0, count, size)))
        return np.vstack([self.vector, passages])


def encode_documents(
    encoder: Encoder, texts: Sequence[Prepared], role: Role = "document", earlier: Sequence[Document] = ()
) -> list[Document]:
    """Encodes only what the `earlier` documents, which come from the same encoder, do not hold."""
    sentences: dict[str, NDArray[np.int8]] = {}
    for document in earlier:
        sentences.update(zip(map(for_encoding, document.sentences), document.compact_sentences, strict=True))
    openings = {document.text.opening: document.compact_vector for document in earlier}

    new_sentences = _absent([for_encoding(sentence) for text in texts for sentence in text.sentences], sentences)
    new_openings = _absent([text.opening for text in texts], openings)
    if new_sentences or new_openings:
        vectors = encoder.encode(new_sentences, role, openings=new_openings)
        sentences.update(zip(new_sentences, to_int8(vectors[: len(new_sentences)]), strict=True))
        openings.update(zip(new_openings, vectors[len(new_sentences) :].astype(np.float16), strict=True))
    return [
        Document(text, openings[text.opening], np.array([sentences[for_encoding(each)] for each in text.sentences]))
        for text in texts
    ]


def _absent(texts: list[str], known: Mapping[str, object]) -> list[str]:
    return [text for text in dict.fromkeys(texts) if text not in known]
