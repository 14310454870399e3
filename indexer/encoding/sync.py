"""The one operation that writes generations: make them agree with the log for these ids."""

import logging
from collections.abc import Sequence
from contextlib import suppress

from embedder.document import encode_documents
from embedder.encoder import Encoders
from embedder.text.preparation import Prepared, prepare
from indexer.generations.catalog import Catalog, Generation
from indexer.generations.generations import Generations
from indexer.generations.store import VectorStore
from indexer.log.article_log import ArticleLog
from indexer.log.record import Record
from wirecore.errors import ConfigurationError, ModelError, NotFoundError, UnavailableError, first_line
from wirecore.times import now

MAX_ATTEMPTS = 4

# These would stop any article, so none takes the blame.
_NOT_THE_ARTICLES_FAULT = (UnavailableError, ConfigurationError, ModelError, NotFoundError, KeyboardInterrupt)

log = logging.getLogger("babelwire")


def _prepared(record: Record, generation: Generation) -> Prepared:
    return prepare(record.article.title, record.article.body, record.article.lang, generation.preparation)


class Synchronizer:
    """Idempotent, and safe to run for the same ids in several processes."""

    def __init__(self, log: ArticleLog, generations: Generations, vectors: VectorStore, encoders: Encoders) -> None:
        self._log, self._generations, self._vectors, self._encoders = log, generations, vectors, encoders

    def sync_live(self, ids: Sequence[str]) -> None:
        """An article that was there when a process died goes alone, so a bad one is found out."""
        pending = self._pending(ids)
        if fresh := [record for record in pending if not record.attempts]:
            self._attempt(fresh)
        for suspect in (record for record in pending if record.attempts):
            for record in self._pending([suspect.id]):
                if record.attempts < MAX_ATTEMPTS:
                    self._attempt([record])
                else:
                    self.quarantine(record, f"the process died {record.attempts} times while encoding it")

    def sync_generation(self, name: str, ids: Sequence[str]) -> None:
        """Does nothing for a generation that has been dropped meanwhile."""
        if generation := self._generations.catalog().generations.get(name):
            with suppress(NotFoundError):
                self._write(generation, list(self._log.read(ids).values()))

    def quarantine(self, record: Record, reason: str) -> None:
        log.warning("%s is quarantined: %s", record.id, reason)
        self._log.mark([record], work="quarantined", error=reason)

    def _pending(self, ids: Sequence[str]) -> list[Record]:
        return [record for record in self._log.read(ids).values() if record.work == "pending"]

    def _attempt(self, records: list[Record]) -> None:
        # Read after the records: a generation that is missing here is later compared with them.
        catalog = self._generations.catalog()
        # Counted before the work, because a crash cannot count itself.
        attempts = records[0].attempts
        self._log.mark(records, attempts=attempts + 1, started=now())
        try:
            self._write_everywhere(catalog, records)
        except _NOT_THE_ARTICLES_FAULT:
            with suppress(UnavailableError):
                self._log.mark(records, attempts=attempts, started=None)
            raise
        except Exception as error:  # Whatever one article causes must not hold back the rest.
            if len(records) == 1:
                self.quarantine(records[0], first_line(error))
            else:
                self.sync_live([record.id for record in records])
        else:
            self._log.mark(records, work="done", attempts=0, started=None, error=None)

    def _write_everywhere(self, catalog: Catalog, records: Sequence[Record]) -> None:
        try:
            for generation in catalog.written:
                self._write(generation, records)
        except NotFoundError:
            # A cancel or a prune has dropped it meanwhile.
            if (current := self._generations.catalog()).written == catalog.written:
                raise
            self._write_everywhere(current, records)
        # Withdrawn text leaves the other generations at once too, since that needs no encoder.
        if tombstones := [(record, None) for record in records if not record.is_indexable]:
            for name in catalog.generations.keys() - {catalog.active, catalog.mirror}:
                with suppress(NotFoundError):
                    self._vectors.write(name, tombstones)

    def _write(self, generation: Generation, records: Sequence[Record]) -> None:
        entries = self._vectors.read(generation.name, [record.id for record in records])
        behind = [
            record for record in records if record.id not in entries or entries[record.id].revision < record.revision
        ]
        if any(record.is_indexable for record in behind):
            generation.check_preparation()
        texts = {
            record.id: text
            for record in behind
            if record.is_indexable and (text := _prepared(record, generation)).sentences
        }
        stored = {id: entry.document for id, entry in entries.items() if entry.document}
        documents = {id: stored[id] for id, text in texts.items() if id in stored and stored[id].text == text}
        if texts := {id: text for id, text in texts.items() if id not in documents}:
            earlier = [entry.document for entry in entries.values() if entry.document]
            encoded = encode_documents(self._encoders.get(generation.model), list(texts.values()), earlier=earlier)
            documents |= dict(zip(texts, encoded, strict=True))
        if behind:
            self._vectors.write(generation.name, [(record, documents.get(record.id)) for record in behind])
