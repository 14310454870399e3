"""Finds the articles that tell an article's story in other languages."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property

import numpy as np

from embedder.document import Document
from embedder.vectors import Floats, unit
from indexer.generations.generations import Generations
from indexer.generations.store import Entry, Lookup, VectorStore
from indexer.log.article_log import ArticleLog
from indexer.log.filters import Filters
from indexer.log.record import Record
from indexer.records import RecordStore, update_record
from wirecore.errors import NotFoundError

_ROSTER = "learned/languages"
_FEW = 32
_NEIGHBOURS = 12
_MARGIN = 0.25
_REACH = timedelta(days=3)


@dataclass(frozen=True, eq=False)
class Encoded:
    """One revision of an article."""

    id: str
    revision: int
    document: Document

    @cached_property
    def vector(self) -> Floats:
        """The opening finds the event. The mean of all sentences tells a translation from another report."""
        document = self.document
        return unit(np.r_[document.vector, unit(document.sentence_weights @ document.sentence_vectors)])


@dataclass(frozen=True)
class Partnership:
    first: Encoded
    second: Encoded
    closeness: float
    """Their cosine, and 1 more where the sender says that they are one story."""


class Partners:
    def __init__(self, log: ArticleLog, generations: Generations, vectors: VectorStore, records: RecordStore) -> None:
        self._log, self._generations, self._vectors, self._records = log, generations, vectors, records

    def find(self, records: Sequence[Record]) -> list[Partnership]:
        """For each that is visible and encoded, at most one in each other language. The later finds the earlier."""
        seeking = self._worth_a_lookup([record for record in records if record.is_visible and record.work == "done"])
        while seeking and (catalog := self._generations.find_catalog()):
            try:
                return self._find(catalog.active, {record.id: record for record in seeking})
            except NotFoundError:
                # Where a reindex has switched and pruned meanwhile, the new generation has the same articles.
                if self._generations.catalog().active == catalog.active:
                    break
        return []

    def _worth_a_lookup(self, records: Sequence[Record]) -> list[Record]:
        """A few strays in an archive of one language look for partners, but do not cost all the others a kNN."""

        def enrolled(stored: dict[str, list[str]] | None) -> dict[str, list[str]]:
            first_ids = dict(stored or {})
            for record in records:
                ids = first_ids.get(_lang(record), [])
                if len(ids) < _FEW and record.id not in ids:
                    first_ids[_lang(record)] = [*ids, record.id]
            return first_ids

        if not records:
            return []
        sizes = {lang: len(ids) for lang, ids in update_record(self._records, _ROSTER, enrolled).items()}
        foreign = {lang: sum(sizes.values()) - size for lang, size in sizes.items()}
        seeking = {lang for lang, size in sizes.items() if foreign[lang] >= _FEW or (foreign[lang] and size < _FEW)}
        return [record for record in records if _lang(record) in seeking]

    def _find(self, generation: str, records: dict[str, Record]) -> list[Partnership]:
        stored = _encoded(list(self._vectors.read(generation, list(records)).values()))
        articles = [each for each in stored if _is_current(each, records)]
        lookups = [
            Lookup(Filters(excluded_languages=(each.document.lang,)), _NEIGHBOURS, each.document.vector)
            for each in articles
        ]
        self._vectors.refresh(generation)
        neighbours = [_encoded(entries) for entries in self._vectors.find(generation, lookups)]
        records = records | self._log.read(list({each.id for near in neighbours for each in near} - records.keys()))
        found = {
            frozenset([each.first.id, each.second.id]): each
            for article, near in zip(articles, neighbours, strict=True)
            for each in _partnerships(article, near, records)
        }
        return list(found.values())


def _lang(record: Record) -> str:
    return record.article.lang or "und"


def _encoded(entries: Sequence[Entry]) -> list[Encoded]:
    return [Encoded(entry.id, entry.revision, entry.document) for entry in entries if entry.document]


def _partnerships(article: Encoded, neighbours: Sequence[Encoded], records: dict[str, Record]) -> Iterator[Partnership]:
    cosines = {each: float(article.vector @ each.vector) for each in neighbours if _is_current(each, records)}
    nearest = sorted(cosines, key=cosines.__getitem__, reverse=True)
    own = records[article.id]
    story = own.article.story
    for lang in sorted({each.document.lang for each in nearest}):
        possible = [each for each in nearest if each.document.lang == lang]
        if proven := [each for each in possible if story and records[each.id].article.story == story]:
            yield Partnership(article, proven[0], 1 + cosines[proven[0]])
        elif best := next((each for each in possible if _may_pair(own, records[each.id])), None):
            # The nearest in a third language may be a partner too, and says nothing of other stories.
            tops = {each.document.lang: each for each in reversed(nearest)} | {lang: best}
            others = [cosines[each] for each in nearest if each not in tops.values()]
            if _stands_out(cosines[best], others):
                yield Partnership(article, best, cosines[best])


def _is_current(article: Encoded, records: dict[str, Record]) -> bool:
    record = records.get(article.id)
    return record is not None and record.is_visible and record.revision == article.revision


def _may_pair(first: Record, second: Record) -> bool:
    one, other = first.article, second.article
    if one.story and other.story:
        return one.story == other.story
    return not (one.published and other.published) or abs(one.published - other.published) <= _REACH


def _stands_out(cosine: float, others: Sequence[float]) -> bool:
    """By the share of the others' distance that it closes, which means the same for any encoder.

    With no others it is taken on trust, until a closer article displaces it.
    """
    if not others:
        return True
    around = sum(others) / len(others)
    return cosine - around >= _MARGIN * (1 - around)
