"""Where attempts to encode an article are counted: before the work, because a crash cannot count itself."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

from indexer.generations.catalog import Catalog, Job, Setback
from indexer.generations.generations import Generations
from indexer.log.article_log import ArticleLog
from indexer.log.record import Record
from wirecore.times import now

MAX_ATTEMPTS = 4

log = logging.getLogger("babelwire")


class Attempts(Protocol):
    """Several records go together only where none has been counted before."""

    def count(self, records: Sequence[Record]) -> None: ...

    def take_back(self, records: Sequence[Record]) -> None:
        """The process has survived. May be repeated, and may follow a `count` that failed."""

    def succeed(self, records: Sequence[Record]) -> None: ...

    def give_up(self, record: Record, reason: str) -> None: ...


def death_reason(attempts: int) -> str:
    return f"the process died {attempts} times while encoding it"


class LiveAttempts:
    """In the article log."""

    def __init__(self, log: ArticleLog) -> None:
        self._log = log

    def count(self, records: Sequence[Record]) -> None:
        self._log.mark(records, attempts=records[0].attempts + 1, started=now())

    def take_back(self, records: Sequence[Record]) -> None:
        before = records[0].attempts
        stored = self._log.read([record.id for record in records])
        counted = [record for record in records if record.id in stored and stored[record.id].attempts > before]
        # Pending, because after a long outage another process may have taken the count for a crash.
        self._log.mark(counted, work="pending", attempts=before, started=None, error=None)

    def succeed(self, records: Sequence[Record]) -> None:
        self._log.mark(records, work="done", attempts=0, started=None, error=None)

    def give_up(self, record: Record, reason: str) -> None:
        log.warning("%s is quarantined: %s", record.id, reason)
        self._log.mark([record], work="quarantined", error=reason)


class RebuildAttempts:
    """In the job, so that the live generation's articles stay as they are until the switch.

    Only an article that goes alone is counted: the job's owner sends a lost batch again one by one.
    """

    def __init__(self, generations: Generations, job: Job | None, generation: str) -> None:
        self._generations = generations
        self._job = job if job and job.generation == generation else None

    def setback(self, record: Record) -> Setback:
        """As it was before this work began."""
        known = self._job.setbacks.get(record.id) if self._job else None
        return known if known and known.revision == record.revision else Setback(record.revision)

    def count(self, records: Sequence[Record]) -> None:
        if len(records) == 1:
            before = self.setback(records[0])
            self._note(records[0], replace(before, deaths=before.deaths + 1))

    def take_back(self, records: Sequence[Record]) -> None:
        if len(records) == 1:
            before = self.setback(records[0])
            self._note(records[0], before if before.deaths else None)

    def succeed(self, records: Sequence[Record]) -> None:
        if len(records) == 1:
            self._note(records[0], None)

    def give_up(self, record: Record, reason: str) -> None:
        self._note(record, replace(self.setback(record), reason=reason))

    def _note(self, record: Record, setback: Setback | None) -> None:
        def noted(catalog: Catalog) -> Catalog:
            job = catalog.job
            if not (job and self._job and job.generation == self._job.generation):
                return catalog
            others = {id: each for id, each in job.setbacks.items() if id != record.id}
            return replace(catalog, job=replace(job, setbacks=others | {record.id: setback} if setback else others))

        if self._job:
            self._generations.update(noted)
