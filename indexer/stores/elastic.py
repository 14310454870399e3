"""The Elasticsearch store. It needs no paid feature, script or analysis plug-in."""

import base64
import json
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from importlib.resources import files
from typing import Any

import numpy as np
from elasticsearch import BadRequestError

from embedder.document import Document
from embedder.vectors import Floats, to_int8
from embedder.words.keywords import index_terms
from indexer.log.record import Record, Work
from indexer.stores.base import Entry, Filters, LogSummary, Lookup
from indexer.stores.elastic_client import connect, failure, translated_errors
from wirecore.errors import NotFoundError
from wirecore.settings import Settings
from wirecore.times import iso, now
from wirecore.urls import without_credentials

Json = dict[str, Any]

_BULK_BYTES = 5_000_000
_MAX_NEIGHBOURS = 10_000
_NO_SHARD = "no_shard_available_action_exception"


class ElasticStore:
    """Writes go through aliases and require them, so a late one cannot recreate a dropped index."""

    def __init__(self, settings: Settings) -> None:
        self._client = connect(settings)
        self._settings = settings
        self._url = settings.elasticsearch_url
        self._log, self._state = self._alias("log"), self._alias("state")
        self.description = f"Elasticsearch, {without_credentials(self._url)}, indices {settings.index_prefix}.*"

    def create(self) -> None:
        self._create_index(self._log, _mapping("log"), self._settings.shards)
        self._create_index(self._state, _mapping("state"), 1)

    def close(self) -> None:
        self._client.close()

    def read_state(self, name: str) -> tuple[Any, Any]:
        with suppress(NotFoundError):
            for found in self._get(self._state, [name]):
                return found["_source"]["value"], _token(found)
        return None, None

    def write_state(self, name: str, value: Any, token: Any) -> bool:
        return self._bulk(self._state, [(_swap(name, token), {"value": value})])[0]

    def read_log(self, ids: Sequence[str]) -> dict[str, Record]:
        try:
            return {found["_id"]: _record(found) for found in self._get(self._log, ids)}
        except NotFoundError:
            return {}

    def write_log(self, records: Sequence[Record]) -> list[bool]:
        return self._bulk(self._log, [(_swap(record.id, record.token), record.to_dict()) for record in records])

    def scan_log(
        self, after: str, limit: int, work: Work | None = None, before: datetime | None = None
    ) -> list[Record]:
        conditions: list[Json] = [{"range": {"id": {"gt": after}}}]
        conditions += [{"term": {"work": work}}] if work else []
        conditions += [{"range": {"dated": {"lt": iso(before)}}}] if before else []
        query = {"bool": {"filter": conditions}}
        reply = self._search_log(query=query, sort=["id"], size=limit, seq_no_primary_term=True)
        return [_record(hit) for hit in reply["hits"]["hits"]]

    def summarize_log(self) -> LogSummary:
        visible = {"bool": {"filter": {"term": {"status": "usable"}}, "must_not": _embargoed()}}
        questions = {
            "visible": {"filter": visible, "aggs": {"lang": {"terms": {"field": "lang", "size": 1000}}}},
            "status": {"terms": {"field": "status"}},
            "work": {"terms": {"field": "work"}},
            "pending": {"filter": {"term": {"work": "pending"}}, "aggs": {"oldest": {"min": {"field": "accepted"}}}},
        }
        if not (answers := self._search_log(size=0, aggs=questions).get("aggregations")):
            return LogSummary({}, {}, {}, None)
        by_language, by_status, by_work = (
            {bucket["key"]: bucket["doc_count"] for bucket in answer["buckets"]}
            for answer in (answers["visible"]["lang"], answers["status"], answers["work"])
        )
        oldest = answers["pending"]["oldest"]["value"]
        return LogSummary(by_language, by_status, by_work, oldest and datetime.fromtimestamp(oldest / 1000, UTC))

    def create_generation(self, generation: str, dimensions: int) -> None:
        mapping = _mapping("generation")
        mapping["mappings"]["properties"]["passages"]["properties"]["vector"]["dims"] = dimensions
        self._create_index(self._alias(generation), mapping, self._settings.shards)

    def drop_generation(self, generation: str) -> None:
        with translated_errors(self._url):
            self._client.indices.delete(index=f"{self._alias(generation)}.data", ignore_unavailable=True)

    def write_entries(self, generation: str, entries: Sequence[tuple[Record, Document | None]]) -> None:
        actions = [
            (
                {"index": {"_id": record.id, "version": record.revision, "version_type": "external"}},
                _source(record, document),
            )
            for record, document in entries
        ]
        self._bulk(self._alias(generation), actions)

    def read_entries(self, generation: str, ids: Sequence[str], documents: bool = True) -> dict[str, Entry]:
        return {found["_id"]: _entry(found) for found in self._get(self._alias(generation), ids, source=documents)}

    def find(self, generation: str, lookups: Sequence[Lookup]) -> list[Entry]:
        if not lookups:
            return []
        header = {"allow_partial_search_results": False}
        searches = [part for lookup in lookups for part in (header, _search(lookup))]
        with translated_errors(self._url):
            replies = self._client.msearch(index=self._alias(generation), searches=searches)["responses"]
        for reply in replies:
            if "error" in reply:
                raise failure(self._url, reply["status"], reply["error"])
        return list(map(_entry, {hit["_id"]: hit for reply in replies for hit in reply["hits"]["hits"]}.values()))

    def refresh(self, generation: str | None = None) -> None:
        index = self._alias(generation) if generation else self._log
        with translated_errors(self._url):
            shards = self._client.indices.refresh(index=index, ignore_unavailable=True)["_shards"]
        if shards["failed"]:
            raise failure(self._url, 503, shards.get("failures"))

    def _alias(self, name: str) -> str:
        # A prefix holds no dot, so no two installations can arrive at one name.
        return f"{self._settings.index_prefix}.{name}"

    def _create_index(self, alias: str, definition: Json, shards: int) -> None:
        with translated_errors(self._url):
            try:
                self._client.indices.create(
                    index=f"{alias}.data",
                    aliases={alias: {}},
                    settings=definition["settings"] | {"number_of_shards": shards},
                    mappings=definition["mappings"],
                )
            except BadRequestError as error:
                if error.error != "resource_already_exists_exception":
                    raise
                self._wait_for_shards(alias)

    def _wait_for_shards(self, index: str) -> None:
        """An index that another process is creating is already yellow, but cannot be read yet."""
        self._client.options(ignore_status=408).cluster.health(
            index=index, wait_for_active_shards=1, wait_for_no_initializing_shards=True, timeout="5s"
        )

    def _search_log(self, **request: Any) -> Json:
        with translated_errors(self._url):
            return dict(
                self._client.search(
                    index=self._log, ignore_unavailable=True, allow_partial_search_results=False, **request
                )
            )

    def _get(self, index: str, ids: Sequence[str], source: bool = True) -> list[Json]:
        # The server takes an empty id for an error.
        if not (wanted := [id for id in ids if id]):
            return []
        with translated_errors(self._url):
            documents = self._client.mget(index=index, ids=wanted, source=source)["docs"]
            if any(document.get("error", {}).get("type") == _NO_SHARD for document in documents):
                self._wait_for_shards(index)
                documents = self._client.mget(index=index, ids=wanted, source=source)["docs"]
        for document in documents:
            # A shard that is still recovering must not read as "no such article".
            if error := document.get("error"):
                raise failure(self._url, 404 if error["type"] == "index_not_found_exception" else 503, error)
        return [document for document in documents if document["found"]]

    def _bulk(self, index: str, actions: Sequence[tuple[Json, Json]]) -> list[bool]:
        """True for each write, and False for each version conflict."""
        written = []
        for lines in _chunks(actions):
            with translated_errors(self._url):
                items = self._client.bulk(index=index, operations=lines, require_alias=True)["items"]
            for (result,) in map(dict.values, items):
                if result["status"] >= 300 and result["status"] != 409:
                    raise failure(self._url, result["status"], result["error"])
                written.append(result["status"] != 409)
        return written


def _mapping(name: str) -> Json:
    mapping: Json = json.loads(files("es_mappings").joinpath(f"{name}.json").read_bytes())
    return mapping


def _chunks(actions: Sequence[tuple[Json, Json]]) -> Iterator[list[Any]]:
    lines: list[str] = []
    size = 0
    for action in actions:
        lines += [json.dumps(part, ensure_ascii=False) for part in action]
        size += len(lines[-1])
        if size >= _BULK_BYTES:
            yield lines
            lines, size = [], 0
    if lines:
        yield lines


def _token(found: Json) -> Json:
    return {"if_seq_no": found["_seq_no"], "if_primary_term": found["_primary_term"]}


def _swap(id: str, token: Json | None) -> Json:
    return {"index": {"_id": id, **token}} if token else {"create": {"_id": id}}


def _record(found: Json) -> Record:
    return Record.from_dict(found["_source"], _token(found))


def _entry(found: Json) -> Entry:
    blob = found.get("_source", {}).get("document")
    return Entry(found["_id"], found["_version"], Document.from_bytes(base64.b64decode(blob)) if blob else None)


def _hex(vector: Floats) -> str:
    return to_int8(vector).tobytes().hex()


def _dithered(vectors: Floats, id: str) -> Floats:
    """Equal vectors, such as a sign-off's in every article, would cut the HNSW graph into islands."""
    noise = np.random.default_rng(zlib.crc32(id.encode())).random(vectors.shape, np.float32) - 0.5
    moved: Floats = vectors + noise * np.abs(vectors).max(axis=1, keepdims=True) / 127
    return moved


def _source(record: Record, document: Document | None) -> Json:
    if document is None:
        return {"id": record.id}
    fields = record.article.to_dict()
    return {name: fields[name] for name in ("id", "published", "embargo_until", "source", "codes")} | {
        "lang": document.lang,
        "terms": " ".join(index_terms(document.text)),
        "document": base64.b64encode(document.to_bytes()).decode(),
        "passages": [{"vector": _hex(vector)} for vector in _dithered(document.search_vectors(), record.id)],
    }


def _search(lookup: Lookup) -> Json:
    request: Json = {"size": lookup.count, "version": True, "track_total_hits": False}
    conditions = _conditions(lookup.filters)
    if lookup.vector is None:
        return request | {"query": {"bool": conditions | {"must": {"match": {"terms": " ".join(lookup.terms)}}}}}
    # Only a filter inside the clause applies during the search.
    knn = {
        "field": "passages.vector",
        "query_vector": _hex(lookup.vector),
        "k": lookup.count,
        "num_candidates": min(max(200, 4 * lookup.count), _MAX_NEIGHBOURS),
        "filter": {"bool": conditions},
    }
    return request | {"knn": knn}


def _embargoed() -> Json:
    return {"range": {"embargo_until": {"gt": iso(now())}}}


def _conditions(filters: Filters) -> Json:
    wanted = {"lang": filters.languages, "source": filters.sources, "codes": filters.codes}
    unwanted = {"lang": filters.excluded_languages, "id": (filters.excluded_id,) if filters.excluded_id else ()}
    dates = {bound: iso(moment) for bound, moment in (("gte", filters.since), ("lte", filters.until)) if moment}
    required, barred = (
        [{"terms": {field: values}} for field, values in fields.items() if values] for fields in (wanted, unwanted)
    )
    return {
        "filter": [*required, *([{"range": {"published": dates}}] if dates else [])],
        "must_not": [*barred, _embargoed()],
    }
