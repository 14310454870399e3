"""The word index, in the index `words`. Its terms are our own, so it needs no analysis plug-in."""

import base64
from collections.abc import Iterator, Sequence
from typing import Literal

from indexer.log.filters import Filters
from indexer.log.labels import filter_keys, labels_of
from indexer.stores.elastic.filters import conditions
from indexer.stores.elastic.indices import Index, Json, superseding
from indexer.stores.elastic.tallies import tallies
from indexer.words.dimensions import Column, Dimension, Tally
from indexer.words.expression import NEAR_GAP, AnyOf, Expression, Near, Terms, size_of
from indexer.words.store import WordEntry, WordHit, WordLookup
from wirecore.times import iso

# A small node allows 1,024 clauses. Past this size, single terms go in one clause and are not weighed.
_MANY_TERMS = 500
_PREFIX_EXPANSIONS = 20_000
_SCANNED_AT_ONCE = 2000
_NEWEST = [{"published": {"order": "desc", "missing": "_last"}}, {"accepted": "desc"}, "id"]


class ElasticWords:
    def __init__(self, index: Index) -> None:
        self._index = index

    def write(self, entries: Sequence[WordEntry]) -> None:
        self._index.bulk([(superseding(each.record.id, each.record.revision), _source(each)) for each in entries])

    def revisions(self, ids: Sequence[str]) -> dict[str, int]:
        return {found["_id"]: found["_version"] for found in self._index.get(ids, source=False)}

    def positions(self, ids: Sequence[str]) -> dict[str, bytes]:
        sources = {found["_id"]: found["_source"] for found in self._index.get(ids)}
        return {id: base64.b64decode(source["positions"]) for id, source in sources.items() if "positions" in source}

    def languages(self) -> list[str]:
        return self._distinct("lang")

    def sources(self) -> list[str]:
        return self._distinct("source")

    def tally(self, expression: Expression | None, filters: Filters, dimensions: Sequence[Dimension]) -> list[Tally]:
        return tallies(self._index, {"bool": _matching(expression, filters)}, dimensions)

    def scan(self, expression: Expression | None, filters: Filters) -> Iterator[WordHit]:
        hits = self._index.scan(
            query={"bool": _matching(expression, filters)},
            sort=[_NEWEST[0], "id"],
            size=_SCANNED_AT_ONCE,
            version=True,
            source=False,
            track_total_hits=False,
        )
        return (WordHit(hit["_id"], hit["_version"], 0) for hit in hits)

    def find(self, lookups: Sequence[WordLookup]) -> list[list[WordHit]]:
        replies = self._index.search_each(list(map(_search, lookups)))
        return [
            [WordHit(hit["_id"], hit["_version"], hit["_score"]) for hit in reply["hits"]["hits"]] for reply in replies
        ]

    def refresh(self) -> None:
        self._index.refresh()

    def _distinct(self, column: Literal["lang", "source"]) -> list[str]:
        return [str(key) for key in tallies(self._index, {"match_all": {}}, [Column(column)])[0] if key]


def _source(entry: WordEntry) -> Json:
    if not entry.terms:
        return {"id": entry.record.id}
    fields = entry.record.article.to_dict()
    return {name: fields[name] for name in ("id", "published", "embargo_until", "source")} | {
        "codes": filter_keys(entry.record.article),
        "labels": labels_of(entry.record.article),
        "lang": fields["lang"] or "und",
        "accepted": iso(entry.record.accepted),
        "terms": " ".join(entry.terms),
        "positions": base64.b64encode(entry.positions).decode(),
    }


def _matching(expression: Expression | None, filters: Filters) -> Json:
    query = conditions(filters)
    query["filter"].append({"exists": {"field": "lang"}})
    if expression:
        query["must"] = _query(expression, is_weighed=size_of(expression) <= _MANY_TERMS)
    return query


def _search(lookup: WordLookup) -> Json:
    query = _matching(lookup.expression, lookup.filters)
    if lookup.among is not None:
        query["filter"].append({"ids": {"values": lookup.among}})
    return {
        "query": {"bool": query},
        "sort": _NEWEST if lookup.newest_first else ["_score", "id"],
        "size": lookup.count,
        "track_scores": True,
        "track_total_hits": False,
        "version": True,
        "_source": False,
    }


def _query(expression: Expression, is_weighed: bool) -> Json:
    if isinstance(expression, Terms):
        return _terms_query(expression)
    if isinstance(expression, Near):
        return _near_query(expression)
    parts = expression.parts
    if not isinstance(expression, AnyOf):
        barred = [_query(part, is_weighed) for part in expression.without]
        return {"bool": {"must": [_query(part, is_weighed) for part in parts], "must_not": barred}}
    singles = {each for each in parts if isinstance(each, Terms) and len(each.terms) == 1 and not each.is_prefix}
    if is_weighed or not singles:
        return {"bool": {"should": [_query(part, is_weighed) for part in parts]}}
    others = [_query(part, is_weighed) for part in parts if part not in singles]
    return {"bool": {"should": [{"terms": {"terms": [each.terms[0] for each in singles]}}, *others]}}


def _terms_query(expression: Terms) -> Json:
    text = " ".join(expression.terms)
    if len(expression.terms) == 1:
        return {"prefix" if expression.is_prefix else "term": {"terms": text}}
    if expression.is_prefix:
        return {"match_phrase_prefix": {"terms": {"query": text, "max_expansions": _PREFIX_EXPANSIONS}}}
    return {"match_phrase": {"terms": text}}


def _near_query(expression: Near) -> Json:
    sides = (expression.first, expression.second)
    phrases = [{"match": {"query": " ".join(terms), "ordered": True, "max_gaps": 0}} for terms in sides]
    return {"intervals": {"terms": {"all_of": {"intervals": phrases, "max_gaps": NEAR_GAP}}}}
