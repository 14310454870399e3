"""Search time, throughput under ingest, recall and size, on both stores, as the archive grows."""

import argparse
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from functools import partial
from itertools import cycle
from pathlib import Path

import numpy as np
from elasticsearch import Elasticsearch

from babelwire import NewsIndex, Settings
from benchmarks import archive
from benchmarks.corpora import rows, without_labels
from benchmarks.footprint import peak_megabytes
from benchmarks.report import print_table
from benchmarks.usual import usual_index, usual_search
from indexer.generations.store import Lookup
from indexer.log.filters import Filters
from indexer.stores.elastic.client import connect
from tests.support.servers import ElasticsearchServer, Service, wait_for

CLIENTS = (1, 8, 32)

_LOAD_SECONDS = 6
_INGESTED_A_SECOND = 2


def latencies(searches: Sequence[Callable[[str], object]], queries: Sequence[str]) -> np.ndarray:
    """p50 and p95 in milliseconds for each search. They take turns, after a round that warms them."""
    times = np.zeros((len(searches), len(queries)))
    for some in (queries[::-1], queries):
        for start in range(0, len(some), 20):
            for row, search in enumerate(searches):
                for column in range(start, min(start + 20, len(some))):
                    began = time.perf_counter()
                    search(some[column])
                    times[row, column] = time.perf_counter() - began
    return 1000 * np.percentile(times, [50, 95], axis=1).T


def recall(engine: NewsIndex, exact: NewsIndex, queries: Sequence[str]) -> float:
    """The share of the exact ten nearest that are among the ten nearest of the engine's 50 candidates."""

    def nearest(news: NewsIndex, vector: np.ndarray, languages: tuple[str, ...]) -> set[str]:
        parts = news.installation
        (found,) = parts.store.vectors.find(parts.live.generation().name, [Lookup(Filters(languages), 50, vector)])
        found.sort(key=lambda entry: -(entry.document.search_vectors() @ vector).max())
        return {entry.id for entry in found[:10]}

    vectors = exact.installation.encoders.get(exact.installation.live.model()).encode(queries, "query")
    asks = zip(vectors, cycle([("ja",), ("en",)]))
    return float(np.mean([len(nearest(engine, *ask) & nearest(exact, *ask)) / 10 for ask in asks]))


def under_load(settings: Settings, queries: Sequence[str]) -> list[str]:
    """Queries a second through the API, which meanwhile also encodes a wire's worth of articles. Then its memory."""
    stop, posted = threading.Event(), []
    with Service(settings, "serve") as service, ThreadPoolExecutor(max(CLIENTS) + 1) as pool:

        def ingest() -> None:
            for row in rows("alt-en-ja", split="train"):
                posted.append(f"{row['id']}-{time.time()}")
                service.client.post("/v1/articles", json=without_labels(row) | {"id": posted[-1]}).raise_for_status()
                if stop.wait(1 / _INGESTED_A_SECOND):
                    return

        def ask(first: int, deadline: float) -> int:
            count = 0
            while time.perf_counter() < deadline:
                asked = {"q": queries[(first + count) % len(queries)], "lang": "ja"}
                service.client.get("/v1/search", params=asked).raise_for_status()
                count += 1
            return count

        ask(0, time.perf_counter() + 2)
        ingesting, rates = pool.submit(ingest), []
        for clients in CLIENTS:
            start = time.perf_counter()
            done = sum(pool.map(partial(ask, deadline=start + _LOAD_SECONDS), range(0, 7 * clients, 7)))
            rates.append(f"{done / (time.perf_counter() - start):.0f}")
        stop.set()
        ingesting.result()
        wait_for(lambda: not service.client.get("/v1/status").json()["backlog"], "the backlog")
        # The two stores must hold the same articles when their answers are compared.
        with NewsIndex(settings) as news:
            news.delete(posted)
        return [" / ".join(rates), f"{peak_megabytes(service.process.pid):,}"]


def stored_bytes(settings: Settings, client: Elasticsearch) -> int:
    if not settings.elasticsearch_url:
        return sum(path.stat().st_size for path in settings.home.glob("index.db*"))
    client.indices.flush(index="babelwire.*")
    return int(client.indices.stats(index="babelwire.*")["_all"]["primaries"]["store"]["size_in_bytes"])


def main(sizes: Sequence[int], embedded_only_above: int) -> None:
    queries = [row["url_title"] for row in rows("alt-en-ja", split="test", lang="en")[:200]]
    times, footprints = [], []
    with ExitStack() as stack:
        embedded = Settings(home=Path(stack.enter_context(tempfile.TemporaryDirectory())))
        elastic = stack.enter_context(ElasticsearchServer(heap="2g")).settings(embedded)
        client = stack.enter_context(closing(connect(elastic)))
        stores = {"embedded": NewsIndex(embedded), "Elasticsearch": NewsIndex(elastic)}
        real = archive.real_documents(stores["embedded"])
        for start, size in zip([0, *sizes], sizes, strict=False):
            if size > embedded_only_above:
                stores.pop("Elasticsearch", None)
            for news in stores.values():
                archive.fill(news, archive.documents(real, start, size))
            usual_index(client, "usual", ((row, each.vector) for row, each in archive.documents(real, start, size)))
            wait_for(lambda: not client.indices.stats()["_all"]["total"]["merges"]["current"], "merges", 7200)
            for lang in ("ja", None):
                ours = [partial(news.search, lang=lang) for news in stores.values()]
                usual, *others = latencies([partial(usual_search, client, "usual", lang=lang), *ours], queries)
                for name, (p50, p95) in zip(stores, others, strict=True):
                    shown = [f"{p50:.1f} / {p95:.1f}", f"{usual[0]:.1f} / {usual[1]:.1f}", f"{p50 / usual[0]:.2f}"]
                    times.append([f"{size:,}", name, lang or "any", *shown])
            for name, news in stores.items():
                settings = news.installation.settings
                found = f"{recall(news, stores['embedded'], queries):.3f}" if settings.elasticsearch_url else "exact"
                kilobytes = f"{stored_bytes(settings, client) / size / 1000:.1f}"
                footprints.append([f"{size:,}", name, found, kilobytes, *under_load(settings, queries)])
    print_table(["Articles", "Store", "Language", "Ours, p50 / p95 ms", "Usual, p50 / p95 ms", "Ratio of p50"], times)
    header = ["Articles", "Store", "Recall at 10", "kB an article", "Queries/s, 1 / 8 / 32 clients", "API peak, MB"]
    print_table(header, footprints)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[2000, 20_000, 200_000])
    parser.add_argument("--embedded-only-above", type=int, default=200_000, metavar="SIZE")
    main(**vars(parser.parse_args()))
