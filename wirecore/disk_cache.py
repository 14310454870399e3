"""Bytes by key in one file, for results that are slow to make. Safe for several threads and processes."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path


class DiskCache:
    def __init__(self, path: Path) -> None:
        self._path = path
        path.parent.mkdir(parents=True, exist_ok=True)
        with self._transaction() as db:
            db.execute("CREATE TABLE IF NOT EXISTS cache (key TEXT PRIMARY KEY, value BLOB)")

    def read(self, keys: Iterable[str]) -> dict[str, bytes]:
        with self._transaction() as db:
            return dict(row for key in keys for row in db.execute("SELECT key, value FROM cache WHERE key = ?", (key,)))

    def write(self, items: Iterable[tuple[str, bytes]]) -> None:
        with self._transaction() as db:
            db.executemany("INSERT OR IGNORE INTO cache VALUES (?, ?)", items)

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(self._path, timeout=60)) as db, db:
            yield db
