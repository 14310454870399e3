"""The one operation that writes generations: make them agree with the log for these ids."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial

from embedder.encoder import Encoders
from embedder.engines.memory import OutOfMemoryError
from indexer.encoding.attempts import MAX_ATTEMPTS, Attempts, LiveAttempts, RebuildAttempts, death_reason
from indexer.encoding.writer import ArticleError, EncoderNeededError, Writer
from indexer.generations.catalog import Catalog, Generation
from indexer.generations.generations import Generations
from indexer.generations.job import is_running, stop_mirroring
from indexer.generations.store import VectorStore
from indexer.log.article_log import ArticleLog
from indexer.log.record import Record
from wirecore.errors import BabelwireError, NotFoundError, first_line

Write = Callable[[Sequence[Record]], None]

# An attempt that is ended after longer than this has hung, which counts as a crash.
_HUNG_SECONDS = 600

log = logging.getLogger("babelwire")


class Synchronizer:
    """Idempotent, and safe to run for the same ids in several processes. Only its own fault quarantines an article."""

    def __init__(self, log: ArticleLog, generations: Generations, vectors: VectorStore, encoders: Encoders) -> None:
        self._log, self._generations, self._writer = log, generations, Writer(vectors, encoders)
        self._counted_wrongly: list[Callable[[], None]] = []
        self._correcting = threading.Lock()

    def sync_live(self, ids: Sequence[str]) -> None:
        """An article that was there when a process died goes alone, so a bad one is found out."""
        self.correct_counts()
        attempts, pending = LiveAttempts(self._log), self._pending(ids)
        self._attempt([record for record in pending if not record.attempts], attempts, self._write_live)
        for suspect in (record for record in pending if record.attempts):
            for record in self._pending([suspect.id]):
                if record.attempts < MAX_ATTEMPTS:
                    self._attempt([record], attempts, self._write_live)
                else:
                    attempts.give_up(record, death_reason(record.attempts))

    def sync_generation(self, name: str, ids: Sequence[str]) -> None:
        """Does nothing for a generation that has been dropped meanwhile."""
        self.correct_counts()
        catalog = self._generations.catalog()
        if name not in catalog.generations:
            return
        attempts = RebuildAttempts(self._generations, catalog.job, name)
        write = partial(self._writer.write, catalog.generations[name])
        records = [record for record in self._log.read(ids).values() if not attempts.setback(record).reason]
        with suppress(NotFoundError):
            self._attempt([record for record in records if not attempts.setback(record).deaths], attempts, write)
            for record in (record for record in records if attempts.setback(record).deaths):
                # The first death, in a batch, was not counted.
                if (deaths := attempts.setback(record).deaths + 1) < MAX_ATTEMPTS:
                    self._attempt([record], attempts, write)
                else:
                    attempts.give_up(record, death_reason(deaths))

    def correct_counts(self) -> None:
        """Takes back the attempts that this process survived. While the store is away, it counts no new ones."""
        with self._correcting:
            while self._counted_wrongly:
                self._counted_wrongly[0]()
                del self._counted_wrongly[0]

    def _pending(self, ids: Sequence[str]) -> list[Record]:
        return [record for record in self._log.read(ids).values() if record.work == "pending"]

    def _attempt(self, records: list[Record], attempts: Attempts, write: Write, has_failed: bool = False) -> None:
        if not records:
            return
        try:
            with self._counted(records, attempts):
                write(records)
        except EncoderNeededError as needed:
            # The others go first, so that they are written even where the model is missing.
            self._attempt([record for record in records if record.id not in needed.ids], attempts, write)
            self._writer.load(needed.model)
            self._attempt([record for record in records if record.id in needed.ids], attempts, write, has_failed)
        except OutOfMemoryError:
            if len(records) == 1:
                raise
            self._attempt_each(records, attempts, write)
        except ArticleError as error:
            # Twice, so that an engine's passing fault blames nobody.
            if has_failed:
                self.correct_counts()
                attempts.give_up(records[0], str(error))
            else:
                self._attempt_each(records, attempts, write, has_failed=True)

    def _attempt_each(self, records: list[Record], attempts: Attempts, write: Write, has_failed: bool = False) -> None:
        shortage: OutOfMemoryError | None = None
        for record in records:
            try:
                self._attempt([record], attempts, write, has_failed)
            except OutOfMemoryError as error:
                shortage = error
        if shortage:
            raise shortage

    @contextmanager
    def _counted(self, records: list[Record], attempts: Attempts) -> Iterator[None]:
        """The count stays only where the process dies."""
        self.correct_counts()
        start = time.monotonic()
        try:
            attempts.count(records)
            yield
            attempts.succeed(records)
        except (Exception, KeyboardInterrupt, SystemExit) as error:
            if not (isinstance(error, SystemExit) and time.monotonic() - start > _HUNG_SECONDS):
                self._counted_wrongly.append(partial(attempts.take_back, records))
                with suppress(BabelwireError):
                    self.correct_counts()
            raise

    def _write_live(self, records: Sequence[Record]) -> None:
        # Read after the records: a generation that is missing here is later compared with them.
        catalog = self._generations.catalog()
        try:
            self._writer.write(catalog.live, records)
        except NotFoundError:
            # A switch and a prune have dropped it meanwhile.
            if self._generations.catalog().active == catalog.active:
                raise
            return self._write_live(records)
        if catalog.mirror and not self._has_mirrored(catalog, catalog.generations[catalog.mirror], records):
            stopped = stop_mirroring(self._generations, catalog.mirror)
            if stopped.active != catalog.active:
                return self._write_live(records)
        self._withdraw_elsewhere(catalog, records)

    def _has_mirrored(self, catalog: Catalog, mirror: Generation, records: Sequence[Record]) -> bool:
        """Live work never waits for the mirror to be mended. The reindex makes up for what it has missed."""
        is_abandoned = catalog.job and not is_running(catalog.job)
        # It may have been the mirror's model that killed a suspect's process.
        if is_abandoned or any(record.attempts for record in records):
            return False
        try:
            self._load_and_write(mirror, records)
        except (BabelwireError, ArticleError, OSError, MemoryError, RuntimeError) as error:
            log.warning("The reindex will have to catch up on %d articles: %s", len(records), first_line(error))
            return False
        return True

    def _load_and_write(self, generation: Generation, records: Sequence[Record]) -> None:
        try:
            self._writer.write(generation, records)
        except EncoderNeededError as needed:
            self._writer.load(needed.model)
            self._writer.write(generation, records)

    def _withdraw_elsewhere(self, catalog: Catalog, records: Sequence[Record]) -> None:
        """Withdrawn text leaves the other generations at once too."""
        for name in catalog.generations.keys() - {catalog.active}:
            # One that is being built is compared with the log before it goes live.
            is_being_built = catalog.job and catalog.job.generation == name
            with suppress(BabelwireError if is_being_built else NotFoundError):
                self._writer.withdraw(name, records)
