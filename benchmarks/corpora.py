"""The public news sets that the benchmarks read in place, and where results are kept."""

import csv
import gzip
import hashlib
import json
import os
from functools import cache
from pathlib import Path
from typing import Any

from wirecore.files import cache_folder

Row = dict[str, Any]

DATA = Path(os.environ.get("BABELWIRE_DATA") or Path(__file__).parents[2] / "shared" / "data")
WORK = cache_folder() / "benchmarks"


def scrambled(name: str) -> str:
    """The sets' own ids give the partner away."""
    return hashlib.sha256(name.encode()).hexdigest()[:16]


@cache
def _rows(name: str) -> list[Row]:
    path = DATA / name / "articles.jsonl.gz"
    if not path.exists():
        raise SystemExit(f"{path} is missing; set BABELWIRE_DATA to the folder of data sets (docs/benchmarks.md)")
    with gzip.open(path, "rt", encoding="utf-8") as file:
        rows = [row | {"id": scrambled(row["id"])} for row in map(json.loads, file)]
    return sorted(rows, key=lambda row: (scrambled(row["story"]), row["id"]))


def rows(name: str, **wanted: str) -> list[Row]:
    """In a shuffled order of stories that is the same in every language, so a slice is a fair sample."""
    return [row for row in _rows(name) if all(row.get(field) == value for field, value in wanted.items())]


def without_labels(row: Row) -> Row:
    return {field: row[field] for field in ("id", "lang", "title", "body")}


def graded_pairs(split: str) -> list[tuple[Row, Row, float]]:
    """SemEval-2022 pairs with their grade, from 1 (very similar) to 4, in a fixed shuffled order."""
    by_id = {row["id"]: row for row in rows("semeval2022")}
    with (DATA / "semeval2022" / "pairs.tsv").open(encoding="utf-8") as file:
        pairs = [pair for pair in csv.DictReader(file, delimiter="\t") if pair["split"] == split]
    pairs.sort(key=lambda pair: scrambled(pair["id1"] + pair["id2"]))
    return [(by_id[scrambled(pair["id1"])], by_id[scrambled(pair["id2"])], float(pair["overall"])) for pair in pairs]
