"""Writes articles into one generation, and tells an article's fault from the machine's."""

from collections.abc import Collection, Sequence

from embedder.document import Document, encode_documents
from embedder.encoder import Encoder, Encoders
from embedder.engines.memory import OutOfMemoryError, is_out_of_memory
from embedder.model_files import ModelRef
from embedder.text.preparation import Prepared, prepare
from indexer.generations.catalog import Generation
from indexer.generations.store import VectorStore
from indexer.log.record import Record
from wirecore.errors import ConfigurationError, ModelError, NotFoundError, UnavailableError, first_line

_HARMLESS_TEXT = ("The weather is fine", "It will stay dry today. 明日は雨が降る。", "en")


class ArticleError(Exception):
    """One of the articles has probably caused it, since the encoder still works on other text."""


class EncoderNeededError(Exception):
    """Nothing was written, because these articles need an encoder that `Writer.load` has not loaded."""

    def __init__(self, model: ModelRef, ids: Collection[str]) -> None:
        super().__init__(model.name)
        self.model, self.ids = model, ids


def check_encoder(encoder: Encoder) -> None:
    """Raises where it fails on a text that nothing is wrong with."""
    try:
        encode_documents(encoder, [prepare(*_HARMLESS_TEXT)])[0].to_bytes()
    except (ModelError, UnavailableError):
        raise
    except Exception as error:  # The engines' errors have no common base.
        if is_out_of_memory(error):
            raise OutOfMemoryError.caused_by(error) from error
        raise ModelError(f"the model {encoder.model.name} fails on any text: {first_line(error)}") from error


class Writer:
    def __init__(self, vectors: VectorStore, encoders: Encoders) -> None:
        self._vectors, self._encoders = vectors, encoders
        self._loaded: set[ModelRef] = set()

    def load(self, model: ModelRef) -> None:
        """Apart from `write`, so that no article is blamed for a process that dies here."""
        check_encoder(self._encoders.get(model))
        self._loaded.add(model)

    def write(self, generation: Generation, records: Sequence[Record]) -> None:
        entries = self._vectors.read(generation.name, [record.id for record in records])
        behind = [each for each in records if each.id not in entries or entries[each.id].revision < each.revision]
        if not behind:
            return
        stored = {id: entry.document for id, entry in entries.items() if entry.document}
        try:
            documents = self._documents(generation, behind, stored)
            self._vectors.write(generation.name, [(record, documents.get(record.id)) for record in behind])
        except (EncoderNeededError, UnavailableError, ConfigurationError, NotFoundError):
            raise
        except OSError as error:
            raise UnavailableError(f"this machine cannot encode now: {first_line(error)}") from error
        except Exception as error:  # Whatever one article causes must not hold back the rest.
            if is_out_of_memory(error):
                raise OutOfMemoryError.caused_by(error) from error
            check_encoder(self._encoders.get(generation.model))
            raise ArticleError(first_line(error)) from error

    def withdraw(self, name: str, records: Sequence[Record]) -> None:
        """Writes the tombstones among the records, which needs no encoder."""
        if tombstones := [(record, None) for record in records if not record.is_indexable]:
            self._vectors.write(name, tombstones)

    def _documents(
        self, generation: Generation, records: Sequence[Record], stored: dict[str, Document]
    ) -> dict[str, Document]:
        prepared = {record.id: _prepared(generation, record) for record in records if record.is_indexable}
        unchanged = {id: stored[id] for id, text in prepared.items() if id in stored and stored[id].text == text}
        texts = {id: text for id, text in prepared.items() if text.sentences and id not in unchanged}
        if not texts:
            return unchanged
        if generation.model not in self._loaded:
            raise EncoderNeededError(generation.model, texts.keys())
        encoder = self._encoders.get(generation.model)
        encoded = encode_documents(encoder, list(texts.values()), earlier=list(stored.values()))
        return unchanged | dict(zip(texts, encoded, strict=True))


def _prepared(generation: Generation, record: Record) -> Prepared:
    generation.check_preparation()
    return prepare(record.article.title, record.article.body, record.article.lang, generation.preparation)
