"""Who does the encoding: this process, or workers behind a queue."""

import random
import threading
from collections.abc import Container, Iterator, Sequence
from datetime import datetime
from itertools import islice
from typing import Protocol

from indexer.encoding.sync import Synchronizer
from indexer.log.article_log import ArticleLog
from wirecore.batching import batches
from wirecore.times import now


class Dispatcher(Protocol):
    """Carries ids only. It may lose or repeat them, which `sweep` and revisions make harmless."""

    is_local: bool
    """Whether the work is done by the time `submit` returns."""

    def check(self) -> None:
        """Raises UnavailableError where nothing could be submitted now."""

    def submit(self, ids: Sequence[str], generation: str | None = None) -> None:
        """Live work, or else work for one generation, which waits for the live work."""


class LocalDispatcher:
    is_local = True

    def __init__(self, synchronizer: Synchronizer) -> None:
        self._synchronizer = synchronizer
        self._in_hand: set[str] = set()
        self._handed_back = threading.Condition()

    def check(self) -> None:
        """This process is always there."""

    def submit(self, ids: Sequence[str], generation: str | None = None) -> None:
        if generation:
            self._synchronizer.sync_generation(generation, ids)
            return
        # A second thread on the same article would take the first one's attempt for a crash.
        with self._handed_back:
            self._handed_back.wait_for(lambda: self._in_hand.isdisjoint(ids))
            self._in_hand.update(ids)
        try:
            self._synchronizer.sync_live(ids)
        finally:
            with self._handed_back:
                self._in_hand.difference_update(ids)
                self._handed_back.notify_all()


def sweep(log: ArticleLog, dispatcher: Dispatcher, untouched_since: datetime, limit: int | None = None) -> int:
    """Submits accepted articles that nobody is working on, and returns how many."""
    count = 0
    for batch in batches(islice(_missed(log, untouched_since), limit)):
        dispatcher.submit(batch)
        count += len(batch)
    return count


def some_missed(log: ArticleLog, untouched_since: datetime, limit: int) -> list[list[str]]:
    """Batches that nobody is working on, shuffled so that workers with no queue between them seldom meet."""
    found = list(batches(islice(_missed(log, untouched_since), limit)))
    return random.sample(found, len(found))


def _missed(log: ArticleLog, untouched_since: datetime) -> Iterator[str]:
    return (each.id for each in log.records("pending") if (each.started or each.accepted) <= untouched_since)


def retry_quarantined(log: ArticleLog, dispatcher: Dispatcher, ids: Container[str] | None) -> list[str]:
    """These, or all of them. Returns the ids that were in quarantine."""
    chosen = [record for record in log.records("quarantined") if ids is None or record.id in ids]
    for record in chosen:
        # As a suspect, so that it goes alone.
        log.mark([record], work="pending", attempts=1, started=now(), error=None)
        dispatcher.submit([record.id])
    return [record.id for record in chosen]
