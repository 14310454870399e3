"""The embedded store: one SQLite file in WAL mode, with FTS5 and exact kNN."""

import json
import queue
import threading
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any

import apsw
import numpy as np
from filelock import FileLock

from embedder.document import Document
from embedder.words.keywords import index_terms
from indexer.log.record import Record, Work
from indexer.stores.base import Entry, Filters, LogSummary, Lookup
from indexer.stores.vector_table import Block, VectorTable
from wirecore.batching import batches
from wirecore.errors import ConfigurationError, NotFoundError, UnavailableError, first_line
from wirecore.times import now

_SCHEMA = """
CREATE TABLE IF NOT EXISTS state (name TEXT PRIMARY KEY, token INTEGER, value TEXT);
CREATE TABLE IF NOT EXISTS log (
    id TEXT PRIMARY KEY, token INTEGER, status TEXT, lang TEXT, work TEXT,
    dated REAL, embargo_until REAL, accepted REAL, record TEXT);
CREATE INDEX IF NOT EXISTS log_by_work ON log (work, id, accepted);
CREATE INDEX IF NOT EXISTS log_by_status ON log (status, lang, embargo_until);
"""
_GENERATION_SCHEMA = """
CREATE TABLE IF NOT EXISTS {g}_entries (
    key INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT UNIQUE, revision INTEGER,
    lang TEXT, published REAL, embargo_until REAL, source TEXT, codes TEXT);
CREATE TABLE IF NOT EXISTS {g}_documents (key INTEGER PRIMARY KEY, document BLOB);
CREATE VIRTUAL TABLE IF NOT EXISTS {g}_terms USING fts5 (terms, content='', contentless_delete=1, tokenize=ascii);
"""
_LOADED_AT_ONCE = 4000
_IN_LIST = "IN (SELECT value FROM json_each(?))"
_NO_GENERATION = "that generation no longer exists"


class SqliteStore:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._idle: queue.SimpleQueue[apsw.Connection] = queue.SimpleQueue()
        self._table: tuple[str, VectorTable, int] = ("", VectorTable(), 0)
        self._loading = threading.Lock()
        self.description = f"embedded, {path}"

    def create(self) -> None:
        with self._transaction(write=True):
            pass

    def close(self) -> None:
        while not self._idle.empty():
            self._idle.get().close()

    def read_state(self, name: str) -> tuple[Any, Any]:
        rows = self._select("SELECT value, token FROM state WHERE name = ?", name)
        return (json.loads(rows[0][0]), rows[0][1]) if rows else (None, None)

    def write_state(self, name: str, value: Any, token: Any) -> bool:
        with self._transaction(write=True) as db:
            if db.execute("SELECT token FROM state WHERE name = ?", (name,)).get != token:
                return False
            db.execute("REPLACE INTO state VALUES (?, ?, ?)", (name, (token or 0) + 1, json.dumps(value)))
            return True

    def read_log(self, ids: Sequence[str]) -> dict[str, Record]:
        return {record.id: record for record in self._records(f"id {_IN_LIST}", json.dumps(list(ids)))}

    def write_log(self, records: Sequence[Record]) -> list[bool]:
        with self._transaction(write=True) as db:
            return [_swap_record(db, record) for record in records]

    def scan_log(
        self, after: str, limit: int, work: Work | None = None, before: datetime | None = None
    ) -> list[Record]:
        where, values = _all_of({"id > ?": after, "work = ?": work, "dated < ?": _seconds(before)})
        return self._records(f"{where} ORDER BY id LIMIT ?", *values, limit)

    def summarize_log(self) -> LogSummary:
        visible = "status = 'usable' AND coalesce(embargo_until <= ?, TRUE)"
        oldest = self._records("work = 'pending' ORDER BY accepted LIMIT 1")
        return LogSummary(
            dict(self._select(f"SELECT lang, count(*) FROM log WHERE {visible} GROUP BY lang", _seconds(now()))),
            dict(self._select("SELECT status, count(*) FROM log GROUP BY status")),
            dict(self._select("SELECT work, count(*) FROM log GROUP BY work")),
            oldest[0].accepted if oldest else None,
        )

    def create_generation(self, generation: str, dimensions: int) -> None:
        with self._transaction(write=True) as db:
            db.execute(_GENERATION_SCHEMA.format(g=generation))

    def drop_generation(self, generation: str) -> None:
        with self._transaction(write=True) as db:
            for table in ("entries", "documents", "terms"):
                db.execute(f"DROP TABLE IF EXISTS {generation}_{table}")

    def write_entries(self, generation: str, entries: Sequence[tuple[Record, Document | None]]) -> None:
        # Tokenizing is slow, so it happens before the write lock is taken.
        terms = [" ".join(index_terms(document.text)) if document else "" for _, document in entries]
        with self._transaction(write=True) as db:
            for (record, document), words in zip(entries, terms, strict=True):
                _write_entry(db, generation, record, document, words)

    def read_entries(self, generation: str, ids: Sequence[str], documents: bool = True) -> dict[str, Entry]:
        with self._reading_generation() as db:
            return _read_entries(db, generation, ids, documents)

    def find(self, generation: str, lookups: Sequence[Lookup]) -> list[Entry]:
        with self._reading_generation() as db:
            table, found = self._vector_table(db, generation), []
            scan = cache(lambda vector: table.distances(np.frombuffer(vector, np.float32)))
            for lookup in lookups if table else ():
                if lookup.vector is not None:
                    found += _nearest(db, generation, lookup, *scan(lookup.vector.astype(np.float32).tobytes()))
                elif lookup.terms:
                    found += _matching(db, generation, lookup)
            ids = list(dict.fromkeys(found))
            entries = _read_entries(db, generation, ids, documents=True)
        return [entries[id] for id in ids]

    def refresh(self, generation: str | None = None) -> None:
        """Commits are visible at once."""

    def _vector_table(self, db: apsw.Connection, generation: str) -> VectorTable:
        """Of the generation last searched. It is read afresh once it has doubled, which sheds replaced revisions."""
        with self._loading:
            name, table, most = self._table
            if is_fresh := name != generation or len(table) > most:
                table = VectorTable()
            newer = f"SELECT key, document FROM {generation}_documents WHERE key > ? ORDER BY key"
            rows: Any = db.execute(newer, (table.last_key,))
            for batch in batches(rows, _LOADED_AT_ONCE):
                keys, blobs = zip(*batch, strict=True)
                table = table.extended(Block.of(keys, list(map(Document.from_bytes, blobs))))
            self._table = (generation, table, 2 * len(table) + _LOADED_AT_ONCE if is_fresh else most)
            return table

    def _records(self, where: str, *values: Any) -> list[Record]:
        rows = self._select(f"SELECT record, token FROM log WHERE {where}", *values)
        return [Record.from_dict(json.loads(record), token) for record, token in rows]

    def _select(self, statement: str, *values: Any) -> list[Any]:
        if not self._path.exists():
            return []
        with self._transaction() as db:
            return db.execute(statement, values).fetchall()

    def _reading_generation(self) -> AbstractContextManager[apsw.Connection]:
        if not self._path.exists():
            raise NotFoundError(_NO_GENERATION)
        return self._transaction()

    @contextmanager
    def _transaction(self, write: bool = False) -> Iterator[apsw.Connection]:
        try:
            try:
                db = self._idle.get_nowait()
            except queue.Empty:
                db = self._connect()
            try:
                db.transaction_mode = "IMMEDIATE" if write else "DEFERRED"
                with db:
                    yield db
            finally:
                self._idle.put(db)
        except (apsw.BusyError, apsw.FullError) as error:
            raise UnavailableError(f"cannot write to {self._path}: {first_line(error)}") from error
        except (apsw.Error, OSError) as error:
            if "no such table" in str(error):
                raise NotFoundError(_NO_GENERATION) from error
            raise ConfigurationError(f"cannot use the store {self._path}: {first_line(error)}") from error

    def _connect(self) -> apsw.Connection:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        # Switching a new file to WAL does not wait for other processes by itself.
        with FileLock(self._path.with_suffix(".lock")):
            db = apsw.Connection(str(self._path))
            db.set_busy_timeout(60_000)
            if db.pragma("journal_mode") != "wal":
                db.execute(_SCHEMA)
                db.pragma("journal_mode", "wal")
        for pragma, value in {"synchronous": "full", "secure_delete": "fast", "cache_size": -8000}.items():
            db.pragma(pragma, value)
        return db


def _seconds(moment: datetime | None) -> float | None:
    return moment.timestamp() if moment else None


def _all_of(conditions: dict[str, Any]) -> tuple[str, list[Any]]:
    """SQL for the conditions whose value is given, and those values."""
    given = {condition: value for condition, value in conditions.items() if value not in (None, ())}
    return " AND ".join(given), [json.dumps(value) if isinstance(value, tuple) else value for value in given.values()]


def _swap_record(db: apsw.Connection, record: Record) -> bool:
    if db.execute("SELECT token FROM log WHERE id = ?", (record.id,)).get != record.token:
        return False
    stored = record.to_dict()
    times = (datetime.fromisoformat(stored["dated"]), record.article.embargo_until, record.accepted)
    columns = (record.id, (record.token or 0) + 1, stored["status"], stored["lang"], record.work, *map(_seconds, times))
    db.execute(
        "REPLACE INTO log VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", (*columns, json.dumps(stored, ensure_ascii=False))
    )
    return True


def _write_entry(db: apsw.Connection, g: str, record: Record, document: Document | None, terms: str) -> None:
    key, revision = db.execute(f"SELECT key, revision FROM {g}_entries WHERE id = ?", (record.id,)).get or (None, 0)
    if revision >= record.revision:
        return
    if key:
        for table, column in (("documents", "key"), ("terms", "rowid")):
            db.execute(f"DELETE FROM {g}_{table} WHERE {column} = ?", (key,))
    article = record.article
    times = map(_seconds, (article.published, article.embargo_until))
    row = (record.id, record.revision, document and document.lang, *times, article.source, json.dumps(article.codes))
    # Each revision gets a higher key, which is how a vector table finds what it lacks.
    db.execute(f"REPLACE INTO {g}_entries VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", row)
    if document:
        key = db.last_insert_rowid()
        db.execute(f"INSERT INTO {g}_documents VALUES (?, ?)", (key, document.to_bytes()))
        db.execute(f"INSERT INTO {g}_terms (rowid, terms) VALUES (?, ?)", (key, terms))


def _read_entries(db: apsw.Connection, g: str, ids: Sequence[str], documents: bool) -> dict[str, Entry]:
    document = f"(SELECT document FROM {g}_documents d WHERE d.key = e.key)" if documents else "NULL"
    rows: Any = db.execute(
        f"SELECT id, revision, {document} FROM {g}_entries e WHERE id {_IN_LIST}", (json.dumps(list(ids)),)
    )
    return {id: Entry(id, revision, Document.from_bytes(blob) if blob else None) for id, revision, blob in rows}


def _nearest(db: apsw.Connection, g: str, lookup: Lookup, keys: Any, languages: Any, distances: Any) -> list[str]:
    """SQL has the last word on the nearest keys, in ever larger helpings until enough have passed."""
    filters = lookup.filters
    allowed = np.isin(languages, filters.languages or filters.excluded_languages, invert=not filters.languages)
    keys, distances = keys[allowed], distances[allowed]
    where, values = _filter_clause(filters)
    statement = (
        f"SELECT e.id FROM json_each(?) near CROSS JOIN {g}_entries e ON e.key = near.value WHERE {where} LIMIT ?"
    )
    size = 2 * lookup.count
    while True:
        chosen = np.argpartition(distances, size)[:size] if size < len(keys) else np.arange(len(keys))
        in_order = json.dumps(keys[chosen[np.lexsort((chosen, distances[chosen]))]].tolist())
        ids = [str(id) for (id,) in db.execute(statement, (in_order, *values, lookup.count))]
        if len(ids) == lookup.count or size >= len(keys):
            return ids
        size *= 8


def _matching(db: apsw.Connection, g: str, lookup: Lookup) -> list[str]:
    where, values = _filter_clause(lookup.filters)
    statement = (
        f"SELECT id FROM {g}_terms t CROSS JOIN {g}_entries e ON e.key = t.rowid "
        f"WHERE {where} AND t.terms MATCH ? ORDER BY t.rank, id LIMIT ?"
    )
    any_term = " OR ".join('"{}"'.format(term.replace('"', '""')) for term in lookup.terms)
    return [str(id) for (id,) in db.execute(statement, (*values, any_term, lookup.count))]


def _filter_clause(filters: Filters) -> tuple[str, list[Any]]:
    return _all_of(
        {
            "lang IS NOT NULL AND coalesce(embargo_until <= ?, TRUE)": _seconds(now()),
            f"lang {_IN_LIST}": filters.languages,
            f"lang NOT {_IN_LIST}": filters.excluded_languages,
            "published >= ?": _seconds(filters.since),
            "published <= ?": _seconds(filters.until),
            f"source {_IN_LIST}": filters.sources,
            f"EXISTS (SELECT 1 FROM json_each(codes) code WHERE code.value {_IN_LIST})": filters.codes,
            "e.id != ?": filters.excluded_id,
        }
    )
