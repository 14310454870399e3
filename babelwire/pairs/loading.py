"""Where pairs come from: a pairs file, or the indexed articles that share a story."""

import csv
import hashlib
import json
import random
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, islice
from os import PathLike
from pathlib import Path
from typing import Any

from embedder.document import Document, encode_documents
from embedder.encoder import Encoder
from embedder.text.preparation import Prepared, prepare_article
from indexer.feeds.items import Problem
from indexer.ingest.given import fields_of
from indexer.log.article_log import ArticleLog
from reranker.labelled import Pair
from wirecore.article import Article
from wirecore.batching import Item, batches
from wirecore.errors import InvalidInputError
from wirecore.progress import Progress

MAX_PAIRS = 2_000_000

_MAX_PAIRS_A_STORY = 100
_SHAPE = 'a pair is {"a": …, "b": …} on one line, or two texts with a tab between them'


def load_pairs(log: ArticleLog, path: str | PathLike[str] | None) -> list[Pair]:
    """From the file or, without one, from the index."""
    found = _file_pairs(Path(path).expanduser()) if path else _story_pairs(log)
    pairs = list(islice((pair for pair in found if pair.first.sentences and pair.second.sentences), MAX_PAIRS + 1))
    if len(pairs) > MAX_PAIRS:
        raise InvalidInputError(f"there are more than {MAX_PAIRS:,} pairs; give a sample of them")
    if not pairs:
        cause = f"{path} holds no pairs" if path else "no two indexed articles in different languages share a story"
        raise InvalidInputError(f"{cause}; run: babelwire mine > pairs.jsonl, and give --pairs pairs.jsonl")
    return pairs


def sampled(items: Sequence[Item], limit: int) -> list[Item]:
    """The same ones on every run, in their order."""
    return [items[at] for at in sorted(random.Random(0).sample(range(len(items)), min(limit, len(items))))]


def encode_pairs(encoder: Encoder, pairs: Sequence[Pair], progress: Progress) -> list[Document]:
    """Each pair's two sides in turn."""
    texts = [text for pair in pairs for text in (pair.first, pair.second)]
    encoded: dict[Prepared, Document] = {}
    distinct = list(dict.fromkeys(texts))
    for batch in batches(distinct):
        encoded.update(zip(batch, encode_documents(encoder, batch), strict=True))
        progress("Encoding", len(encoded), len(distinct))
    return [encoded[text] for text in texts]


def _story_pairs(log: ArticleLog) -> Iterator[Pair]:
    stories: dict[str, list[Article]] = defaultdict(list)
    for article in log.visible_articles():
        if article.story:
            stories[article.story].append(article)
    for story, articles in sorted(stories.items()):
        if len({article.lang for article in articles}) > 1:
            texts = sorted(map(prepare_article, articles[:_MAX_PAIRS_A_STORY]), key=lambda text: text.lang)
            across = (Pair(a, b, 1.0, story) for a, b in combinations(texts, 2) if a.lang != b.lang)
            yield from islice(across, _MAX_PAIRS_A_STORY)


def _file_pairs(path: Path) -> Iterator[Pair]:
    """A faulty pair stops the run, since a model trained on part of a file would pass unnoticed."""
    from indexer.feeds.json_values import json_values

    try:
        with path.open("rb") as file:
            head = file.read(4096)
        with path.open(encoding=json.detect_encoding(head), newline="") as text:
            is_json = "".join(head.decode(text.encoding, "ignore").split()).startswith(('{"', "[{"))
            for row in json_values(text) if is_json else _tab_separated(text):
                try:
                    if isinstance(row, Problem):
                        raise InvalidInputError(row.reason)
                    yield _pair(row[1])
                except InvalidInputError as error:
                    position = row.position if isinstance(row, Problem) else row[0]
                    raise InvalidInputError(f"{path}, {position}: {error}") from error
    except (OSError, UnicodeError, csv.Error) as error:
        raise InvalidInputError(f"cannot read the pairs in {path}: {error}") from error


def _tab_separated(text: Iterator[str]) -> Iterator[tuple[str, dict[str, str]] | Problem]:
    for number, line in enumerate(text, 1):
        cells = [cell.strip() for cell in next(csv.reader([line], "excel-tab"), [])]
        if len(cells) > 3 and any(cells[3:]):
            yield Problem(f"line {number}", _SHAPE)
        elif any(cells) and [cell.lower() for cell in cells[:2]] != ["a", "b"]:
            yield f"line {number}", dict(zip(("a", "b", "score"), cells, strict=False))


def _pair(row: Any) -> Pair:
    fields = {name.lower(): value for name, value in row.items()} if isinstance(row, Mapping) else {}
    if not (fields.get("a") and fields.get("b")):
        raise InvalidInputError(_SHAPE)
    sides = ({"body": side} if isinstance(side, str) else side for side in (fields["a"], fields["b"]))
    first, second = (prepare_article(Article.from_dict(fields_of(side))) for side in sides)
    # Without a label, pairs that have the same answer are one story.
    story = fields.get("story") or hashlib.sha256(json.dumps(second.sentences).encode()).hexdigest()
    return Pair(first, second, _score(fields.get("score")), str(story))


def _score(given: Any) -> float:
    try:
        score = 1.0 if given in (None, "") else float(given.replace(",", ".") if isinstance(given, str) else given)
    except (TypeError, ValueError):
        score = -1
    if not 0 <= score <= 1:
        raise InvalidInputError(f"the score must run from 0 (unrelated) to 1 (same story), not {str(given)[:40]!r}")
    return score
