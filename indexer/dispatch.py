"""Who does the encoding: this process, or workers behind a queue."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import islice
from typing import Protocol, TypeVar

from indexer.article_log import ArticleLog
from indexer.sync import Synchronizer

BATCH_ARTICLES = 16

Item = TypeVar("Item")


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

    def check(self) -> None:
        """This process is always there."""

    def submit(self, ids: Sequence[str], generation: str | None = None) -> None:
        if generation:
            self._synchronizer.sync_generation(generation, ids)
        else:
            self._synchronizer.sync_live(ids)


def batches(items: Iterable[Item], size: int = BATCH_ARTICLES) -> Iterator[list[Item]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def sweep(log: ArticleLog, dispatcher: Dispatcher, untouched_since: datetime, limit: int | None = None) -> int:
    """Submits accepted articles that nobody is working on, and returns how many."""
    records = (record for page in log.pages(work="pending") for record in page)
    missed = (record.id for record in records if (record.started or record.accepted) <= untouched_since)
    count = 0
    for batch in batches(islice(missed, limit)):
        dispatcher.submit(batch)
        count += len(batch)
    return count
