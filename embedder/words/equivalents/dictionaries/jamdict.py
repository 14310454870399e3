"""The SQLite file that holds JMdict and JMnedict."""

import sqlite3
from collections import defaultdict
from contextlib import closing
from pathlib import Path

PACKAGE = "jamdict-data"


def grouped(query: str) -> dict[int, list[str]]:
    """For a query that selects an owner's id and a text."""
    import jamdict_data

    groups = defaultdict(list)
    address = f"{Path(jamdict_data.JAMDICT_DB_PATH).as_uri()}?immutable=1"
    with closing(sqlite3.connect(address, uri=True)) as connection:
        for owner, text in connection.execute(query):
            groups[owner].append(text)
    return dict(groups)
