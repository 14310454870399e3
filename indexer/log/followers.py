"""Hands the change feed to what is derived from the article log."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import Protocol

from indexer.log.article_log import ArticleLog
from indexer.log.changes import ChangeFeed
from indexer.log.places import Lease, LeaseLostError, Place, Places
from indexer.log.record import Record
from indexer.records import RecordStore
from wirecore.progress import Progress, silent
from wirecore.repeating import Repeating

POLL_SECONDS = 1.0

_NEVER = threading.Event()


class Follower(Protocol):
    name: str
    """Its place is stored under this. Under a new name, it gets the whole log again."""

    def take(self, records: Sequence[Record]) -> None:
        """Each as it is now, hidden ones too. The same record may come again, and so must do no harm."""


class Followers:
    """Each gets every change at least once, and once the articles that were there before it.

    `is_current` says whether the store has this format. Until it has, nothing is run or written.
    """

    def __init__(
        self, log: ArticleLog, records: RecordStore, is_current: Callable[[], bool], followers: Sequence[Follower]
    ) -> None:
        self._log, self._is_current, self._followers = log, is_current, followers
        self._feed, self._places = ChangeFeed(log, records), Places(records)
        self._are_registered = False

    def register(self) -> None:
        """Before the first article, this spares a new index the pass over its log."""
        if self._are_registered:
            return
        for follower in self._followers:
            if not self._places.read(follower.name):
                page = self._feed.span().end
                self._places.start(follower.name, Place(page, after="" if next(self._log.pages(), None) else None))
        self._are_registered = True

    def lacking_older_articles(self) -> list[str]:
        """The followers that `catch_up(whole=True)` has work for, by name."""
        return [follower.name for follower in self._followers if not self.has_older_articles(follower.name)]

    def has_older_articles(self, name: str) -> bool:
        place = self._places.read(name)
        return place is not None and place.after is None

    def catch_up(self, whole: bool = False, progress: Progress = silent) -> None:
        """Returns once they have had every change so far and, with `whole`, the older articles."""
        if not self._prepare():
            return
        end = self._feed.span().end
        for follower in self._followers:
            while not self._run(follower, whole, progress, _NEVER):
                place = self._places.read(follower.name)
                if place and place.page >= end and (place.after is None or not whole):
                    break
                time.sleep(POLL_SECONDS / 5)

    @contextmanager
    def in_background(self) -> Iterator[None]:
        """A thread each, so that a slow or failing follower holds back no other."""

        def step(follower: Follower, stopping: threading.Event) -> None:
            if self._prepare():
                self._run(follower, True, silent, stopping)

        with ExitStack() as threads:
            for follower in self._followers:
                threads.enter_context(Repeating(f"Keeping the {follower.name}", partial(step, follower), POLL_SECONDS))
            yield

    def _prepare(self) -> bool:
        if not (self._followers and self._is_current()):
            return False
        self.register()
        self._feed.announce()
        return True

    def _run(self, follower: Follower, whole: bool, progress: Progress, stopping: threading.Event) -> bool:
        """False where another process has the lease."""
        place = self._places.read(follower.name)
        if place and place.page >= self._feed.span().end and (place.after is None or not whole):
            return True
        with suppress(LeaseLostError), self._places.lease(follower.name) as lease:
            if lease:
                self._hand_changes(follower, lease, stopping)
                if whole:
                    self._hand_older_articles(follower, lease, progress, stopping)
                self._feed.drop_before(self._places.lowest_page())
                return True
        return False

    def _hand_changes(self, follower: Follower, lease: Lease, stopping: threading.Event) -> None:
        first = self._feed.span().first
        if lease.place.page < first:
            # Pages were dropped while it registered. The log itself has all that they said.
            lease.move(page=first, after="")
        while not stopping.is_set():
            records = self._feed.page(lease.place.page)
            if records is None:
                return
            follower.take(records)
            lease.move(page=lease.place.page + 1)

    def _hand_older_articles(
        self, follower: Follower, lease: Lease, progress: Progress, stopping: threading.Event
    ) -> None:
        if lease.place.after is None:
            return
        done = 0
        for records in self._log.pages(lease.place.after):
            self._log.watch_embargoes(records)
            follower.take(records)
            lease.move(after=records[-1].id)
            done += len(records)
            progress(f"Filling the {follower.name}", done, None)
            # A large archive must not hold back the news.
            self._feed.announce()
            self._hand_changes(follower, lease, stopping)
            if stopping.is_set():
                return
        lease.move(after=None)
