"""TREC files. They split on white space, so in an id that and % are percent-encoded."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import quote, unquote

from babelwire.evaluation.metrics import Answer
from wirecore.errors import InvalidInputError


def read_queries(path: Path) -> dict[str, str]:
    """An id, then white space, then the text."""
    queries = {}
    for number, line in _lines(path):
        id, *text = line.split(maxsplit=1)
        if not text:
            raise InvalidInputError(f"{path}, line {number}: expected an id, a tab and the query")
        queries[unquote(id)] = text[0]
    return queries


def read_qrels(path: Path) -> dict[str, dict[str, int]]:
    """Each query's relevant articles, with their grades: those above zero."""
    grades: dict[str, dict[str, int]] = defaultdict(dict)
    for number, line in _lines(path):
        cells = line.split()
        if len(cells) != 4 or not re.fullmatch(r"-?\d{1,9}", cells[3]):
            raise InvalidInputError(f"{path}, line {number}: expected QUERY 0 ARTICLE GRADE")
        if int(cells[3]) > 0:
            grades[unquote(cells[0])][unquote(cells[2])] = int(cells[3])
    return grades


def write_runs(runs: dict[str, Sequence[Answer]], folder: Path) -> None:
    """A run file for each reranker, and the qrels that go with them."""
    folder.mkdir(parents=True, exist_ok=True)
    for reranker, answers in runs.items():
        with (folder / f"{reranker}.run").open("w", encoding="utf-8") as file:
            for answer in answers:
                for rank, (id, score) in enumerate(answer.ranking, 1):
                    print(_token(answer.query), "Q0", _token(id), rank, score, reranker, file=file)
    with (folder / "qrels.txt").open("w", encoding="utf-8") as file:
        for answer in next(iter(runs.values())):
            for id in sorted(answer.relevant):
                print(_token(answer.query), 0, _token(id), answer.gain(id), file=file)


def _token(id: str) -> str:
    return re.sub(r"[\s%]", lambda found: quote(found[0]), id)


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    try:
        content = path.read_bytes()
        text = content.decode(json.detect_encoding(content))
    except (OSError, UnicodeError) as error:
        raise InvalidInputError(f"cannot read {path}: {error}") from error
    return ((number, line.strip()) for number, line in enumerate(text.splitlines(), 1) if line.strip())
