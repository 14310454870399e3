"""ALT from ingest to `similar`, embedded and through Redis, a worker and Elasticsearch."""

from collections.abc import Iterator
from dataclasses import replace

from babelwire import NewsIndex, Settings
from benchmarks.corpora import WORK, rows, without_labels
from benchmarks.memo import remember_vectors
from benchmarks.report import print_table
from tests.servers import ElasticsearchServer, RedisServer, Worker


def measure(settings: Settings) -> Iterator[int]:
    english, japanese = (rows("alt-en-ja", split="test", lang=lang) for lang in ("en", "ja"))
    with NewsIndex(settings) as news:
        news.ingest(without_labels(row) | {"source": row["split"]} for row in rows("alt-en-ja"))
        yield news.status().articles
        found = (news.similar(row["id"], lang="en", source="test", top=2) for row in japanese)
        yield sum(
            hits[0].id == row["id"] and hits[0].score > hits[1].score for hits, row in zip(found, english, strict=True)
        )


def results() -> Iterator[list[object]]:
    settings = Settings(home=WORK / "end-to-end")
    yield ["embedded", *measure(settings)]
    with ElasticsearchServer() as elasticsearch, RedisServer() as redis:
        settings = replace(elasticsearch.settings(settings), redis_url=redis.url)
        with Worker(settings):
            yield ["Redis, a worker and Elasticsearch", *measure(settings)]


if __name__ == "__main__":
    remember_vectors()
    print_table(["Path", "Articles", "TOP-1 of 1,000"], results())
