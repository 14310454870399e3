"""The embedded store: one SQLite file in WAL mode, with FTS5 and exact kNN."""
