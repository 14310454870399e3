"""Records, in the index `state`."""

from typing import Any

from indexer.stores.elastic.indices import Index, swapping, token_of
from wirecore.errors import NotFoundError


class ElasticRecords:
    def __init__(self, index: Index) -> None:
        self._index = index

    def read(self, name: str) -> tuple[Any, Any]:
        try:
            found = self._index.get([name])
        except NotFoundError:
            found = []
        return (found[0]["_source"]["value"], token_of(found[0])) if found else (None, None)

    def write(self, name: str, value: Any, token: Any) -> bool:
        return self._index.bulk([(swapping(name, token), {"name": name, "value": value})])[0]

    def delete(self, name: str) -> None:
        self._index.bulk([({"delete": {"_id": name}},)])

    def scan(self, prefix: str, after: str, limit: int) -> dict[str, Any]:
        self._index.refresh()
        reply = self._index.search(
            query={"prefix": {"name": prefix}},
            # Format 1 has no such field.
            sort=[{"name": {"unmapped_type": "keyword"}}],
            search_after=[after],
            size=limit,
        )
        return {hit["_id"]: hit["_source"]["value"] for hit in reply["hits"]["hits"]}
