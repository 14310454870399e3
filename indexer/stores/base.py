"""The one interface to a search engine."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Protocol

from embedder.document import Document
from embedder.vectors import Floats
from indexer.log.record import Record, Work


@dataclass(frozen=True)
class Entry:
    """One revision of an article in one generation. Without a document it is a tombstone."""

    id: str
    revision: int
    document: Document | None = None


@dataclass(frozen=True)
class Filters:
    """An empty field restricts nothing. Embargoed articles and tombstones never match."""

    languages: tuple[str, ...] = ()
    excluded_languages: tuple[str, ...] = ()
    since: datetime | None = None
    until: datetime | None = None
    sources: tuple[str, ...] = ()
    codes: tuple[str, ...] = ()
    excluded_id: str | None = None


@dataclass(frozen=True)
class Lookup:
    """The `count` articles nearest to `vector` or, without one, best matching `terms`."""

    filters: Filters
    count: int
    vector: Floats | None = None
    terms: tuple[str, ...] = ()


@dataclass(frozen=True)
class LogSummary:
    visible_by_language: dict[str, int]
    by_status: dict[str, int]
    by_work: dict[str, int]
    oldest_pending: datetime | None


class Store(Protocol):
    """Safe for several threads and processes. A write is durable when it returns.

    Reads by id see every write at once; scans and lookups see it after `refresh`. Before
    `create`, reads find nothing. Raises UnavailableError where trying again may help, and
    NotFoundError for a generation that does not exist.
    """

    description: str

    def create(self) -> None: ...

    def close(self) -> None: ...

    def read_state(self, name: str) -> tuple[Any, Any]:
        """A small JSON value and its token, or (None, None)."""

    def write_state(self, name: str, value: Any, token: Any) -> bool:
        """False, with nothing written, where someone else wrote since `token` was read."""

    def read_log(self, ids: Sequence[str]) -> dict[str, Record]: ...

    def write_log(self, records: Sequence[Record]) -> list[bool]:
        """Compare-and-set, each record on its own token."""

    def scan_log(
        self, after: str, limit: int, work: Work | None = None, before: datetime | None = None
    ) -> list[Record]:
        """In the order of ids. `before` compares with publication, or else acceptance."""

    def summarize_log(self) -> LogSummary: ...

    def create_generation(self, generation: str, dimensions: int) -> None: ...

    def drop_generation(self, generation: str) -> None: ...

    def write_entries(self, generation: str, entries: Sequence[tuple[Record, Document | None]]) -> None:
        """Ignores an entry whose revision is not above the stored one."""

    def read_entries(self, generation: str, ids: Sequence[str], documents: bool = True) -> dict[str, Entry]: ...

    def find(self, generation: str, lookups: Sequence[Lookup]) -> list[Entry]:
        """What all the lookups find, each article once."""

    def refresh(self, generation: str | None = None) -> None:
        """The generation, or else the log."""
