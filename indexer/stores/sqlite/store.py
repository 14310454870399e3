"""The parts, put together."""

from pathlib import Path

from indexer.stores.base import Store
from indexer.stores.sqlite import log, records
from indexer.stores.sqlite.database import Database
from indexer.stores.sqlite.vectors import SqliteVectors


class SqliteStore(Store):
    def __init__(self, path: Path) -> None:
        self._database = Database(path, records.SCHEMA + log.SCHEMA)
        self.description = f"embedded, {path}"
        self.log = log.SqliteLog(self._database)
        self.records = records.SqliteRecords(self._database)
        self.vectors = SqliteVectors(self._database)

    def create(self) -> None:
        with self._database.writing() as db:
            log.add_to_format_1(db)

    def close(self) -> None:
        self._database.close()
