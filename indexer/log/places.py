"""How far each follower has come, and the lease under which one process at a time moves it."""

import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from typing import Any

from indexer.records import RecordStore, records_under, update_record
from wirecore.errors import BabelwireError, ConflictError

BEAT_SECONDS = 1.0
# Taking over too early only repeats changes: the first owner can no longer move the place.
DEAD_SECONDS = 5.0

_PREFIX = "followers/"


@dataclass(frozen=True)
class Place:
    page: int
    """The next one of the change feed."""
    after: str | None
    """The id up to which it has had the articles that were there before it. None once it has had them all."""
    owner: str | None = None
    beats: int = 0


class LeaseLostError(ConflictError):
    """Another process took this one for dead, and has gone on from the stored place."""


class Lease:
    def __init__(self, records: RecordStore, name: str, place: Place) -> None:
        self._records, self._name = records, name
        self.place = place

    def move(self, **changes: Any) -> None:
        self.place = self.store(**changes)

    def store(self, **changes: Any) -> Place:
        def changed(stored: dict[str, Any]) -> dict[str, Any]:
            if stored["owner"] != self.place.owner:
                raise LeaseLostError(f"another process has taken over {self._name}")
            return stored | changes | {"beats": stored["beats"] + 1}

        return Place(**update_record(self._records, self._name, changed))


class Places:
    def __init__(self, records: RecordStore) -> None:
        self._records = records
        self._first_seen: dict[str, tuple[Place, float]] = {}

    def read(self, follower: str) -> Place | None:
        stored, _ = self._records.read(_PREFIX + follower)
        return Place(**stored) if stored else None

    def start(self, follower: str, place: Place) -> None:
        """Does nothing where it has a place."""
        self._records.write(_PREFIX + follower, asdict(place), None)

    def lowest_page(self) -> int:
        return min(int(stored["page"]) for _, stored in records_under(self._records, _PREFIX))

    @contextmanager
    def lease(self, follower: str) -> Iterator[Lease | None]:
        """None while another process holds it."""
        lease = self._claim(_PREFIX + follower)
        if not lease:
            yield None
            return
        left = threading.Event()

        def keep_beating() -> None:
            while not left.wait(BEAT_SECONDS):
                with suppress(BabelwireError):
                    lease.store()

        heart = threading.Thread(target=keep_beating, daemon=True)
        heart.start()
        try:
            yield lease
        finally:
            left.set()
            heart.join()
            with suppress(BabelwireError):
                lease.store(owner=None)

    def _claim(self, name: str) -> Lease | None:
        stored, token = self._records.read(name)
        place = Place(**stored)
        if place.owner and not self._has_been_silent(name, place):
            return None
        claimed = replace(place, owner=secrets.token_hex(8))
        return Lease(self._records, name, claimed) if self._records.write(name, asdict(claimed), token) else None

    def _has_been_silent(self, name: str, place: Place) -> bool:
        """By this process's own clock, so that two machines need not agree on the time."""
        if name not in self._first_seen or self._first_seen[name][0] != place:
            self._first_seen[name] = (place, time.monotonic())
        return time.monotonic() - self._first_seen[name][1] > DEAD_SECONDS
