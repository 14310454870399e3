"""The SQLite file that holds JMdict and JMnedict."""

import sqlite3
from collections import defaultdict
from contextlib import closing

from embedder.words.equivalents.dictionaries.packages import data_path

PACKAGE = "jamdict-data"


def grouped(query: str) -> dict[int, list[str]]:
    """For a query that selects an owner's id and a text."""
    groups = defaultdict(list)
    address = f"{data_path(PACKAGE, 'jamdict_data/jamdict.db').as_uri()}?immutable=1"
    with closing(sqlite3.connect(address, uri=True)) as connection:
        for owner, text in connection.execute(query):
            groups[owner].append(text)
    return dict(groups)
