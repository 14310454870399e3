"""Records, in the table `state`."""

import json
from typing import Any

from indexer.stores.sqlite.database import Database

SCHEMA = "CREATE TABLE IF NOT EXISTS state (name TEXT PRIMARY KEY, token INTEGER, value TEXT);"

_LAST_CHARACTER = "\U0010ffff"


class SqliteRecords:
    def __init__(self, database: Database) -> None:
        self._database = database

    def read(self, name: str) -> tuple[Any, Any]:
        rows = self._database.select("SELECT value, token FROM state WHERE name = ?", name)
        return (json.loads(rows[0][0]), rows[0][1]) if rows else (None, None)

    def write(self, name: str, value: Any, token: Any) -> bool:
        with self._database.writing() as db:
            if db.execute("SELECT token FROM state WHERE name = ?", (name,)).get != token:
                return False
            db.execute("REPLACE INTO state VALUES (?, ?, ?)", (name, (token or 0) + 1, json.dumps(value)))
            return True

    def delete(self, name: str) -> None:
        with self._database.writing() as db:
            db.execute("DELETE FROM state WHERE name = ?", (name,))

    def scan(self, prefix: str, after: str, limit: int) -> dict[str, Any]:
        statement = "SELECT name, value FROM state WHERE name BETWEEN ? AND ? AND name > ? ORDER BY name LIMIT ?"
        rows = self._database.select(statement, max(prefix, after), prefix + _LAST_CHARACTER, after, limit)
        return {name: json.loads(value) for name, value in rows}
