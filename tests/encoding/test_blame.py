"""Only an article's own fault quarantines it."""

import errno
import json
import os
import signal
from dataclasses import replace

import numpy as np
import pytest
import redis
from onnxruntime.capi.onnxruntime_pybind11_state import RuntimeException

from babelwire import ConfigurationError, ModelError, NewsIndex, UnavailableError
from indexer.encoding.attempts import MAX_ATTEMPTS
from tests.conftest import running
from tests.support.ledger import article, assert_holds
from tests.support.servers import Command, RedisServer, Worker, wait_for

ARTICLES = [article(number) for number in range(5)]


def gpu_out_of_memory():
    import torch

    return torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 20.00 MiB")


SHORTAGES = {
    "gpu": gpu_out_of_memory,
    "python": MemoryError,
    "torch": lambda: RuntimeError("DefaultCPUAllocator: can't allocate memory: you tried to allocate 8 bytes"),
    "onnx": lambda: RuntimeException("Non-zero status code. Failed to allocate memory for requested buffer of size 8"),
}


@pytest.fixture
def news(settings):
    with NewsIndex(replace(settings, patience_seconds=0)) as opened:
        opened.ingest(article(99))
        opened.delete("n0099")
        yield opened


def fail_engine(news, patch, error, when=lambda texts: True):
    engine = news.installation.live.encoder().engine
    run = engine.run

    def failing(texts, role):
        if when(texts):
            raise error
        return run(texts, role)

    patch.setattr(engine, "run", failing)


def work(news):
    return {(each.work, each.attempts) for each in news.installation.log.records() if each.is_indexable}


@pytest.mark.parametrize(
    ("error", "kind", "words"),
    [
        *(pytest.param(make, UnavailableError, "out of memory while", id=name) for name, make in SHORTAGES.items()),
        pytest.param(lambda: OSError(errno.ENOSPC, "No space left"), UnavailableError, "No space", id="disk"),
        pytest.param(TimeoutError, UnavailableError, "TimeoutError", id="time"),
        pytest.param(lambda: RuntimeError("CUDA error: launch failure"), ModelError, "any text: CUDA", id="device"),
    ],
)
def test_a_machines_fault_leaves_articles_pending(news, monkeypatch, error, kind, words):
    with monkeypatch.context() as patch:
        fail_engine(news, patch, error())
        for _ in range(MAX_ATTEMPTS + 1):
            with pytest.raises(kind, match=words):
                news.ingest(ARTICLES)
    assert work(news) == {("pending", 0)}
    news.ingest(ARTICLES)
    assert_holds(news, ARTICLES)


@pytest.mark.parametrize("shortage", SHORTAGES)
def test_what_does_not_fit_in_memory_goes_in_smaller_batches(news, monkeypatch, shortage):
    fail_engine(news, monkeypatch, SHORTAGES[shortage](), when=lambda texts: len(texts) > 2)
    news.ingest(ARTICLES)
    assert_holds(news, ARTICLES)


def test_a_passing_fault_blames_nobody(news, monkeypatch):
    first_time = iter([True])
    fail_engine(news, monkeypatch, RuntimeError("hiccup"), when=lambda _: next(first_time, False))
    news.ingest(ARTICLES[0])
    assert_holds(news, ARTICLES[:1])


def test_an_article_that_alone_gets_no_vector_is_quarantined(news, monkeypatch):
    engine = news.installation.live.encoder().engine
    run = engine.run
    monkeypatch.setattr(engine, "run", lambda texts, role: run(texts, role) * (np.nan if "NAN" in texts else 1))
    assert news.ingest([*ARTICLES, article(7, mark="\n\nNAN")]).quarantined == 1
    assert [row["id"] for row in news.quarantine()] == ["n0007"]


@pytest.mark.parametrize("error", [UnavailableError("answered 429"), ConfigurationError("answered 403")])
def test_a_store_that_goes_away_in_every_attempt_blames_nobody(any_settings, monkeypatch, error):
    def refuse(*_):
        raise error

    def go_away(*_):
        patch.setattr(store.log, "write", refuse)
        raise error

    with NewsIndex(any_settings) as news:
        store, ids = news.installation.store, [each["id"] for each in ARTICLES]
        news.ingest(ARTICLES, wait=False)
        for _ in range(2 * MAX_ATTEMPTS):
            with monkeypatch.context() as patch, pytest.raises(type(error)):
                patch.setattr(store.vectors, "write", go_away)
                news.installation.dispatcher.submit(ids)
        assert work(news) == {("pending", 1)}
        news.installation.dispatcher.submit(ids)
        assert_holds(news, ARTICLES)


@pytest.mark.parametrize("way", ["settings", "queue_settings"], ids=["embedded", "workers"])
def test_sigterm_is_no_crash(way, request, tmp_path):
    settings, faulty = (
        request.getfixturevalue(way),
        {"module": "tests.support.faulty", "variables": {"FAULTS": str(tmp_path)}},
    )
    (tmp_path / "stall").touch()
    (tmp_path / "feed.json").write_text(json.dumps([article(0, mark="STALL")]))
    ingest = Command(settings, "ingest", tmp_path / "feed.json", **faulty)
    with NewsIndex(settings) as news, Worker(settings, **faulty) if settings.redis_url else ingest as command:
        if settings.redis_url:
            news.ingest(tmp_path / "feed.json", wait=False)
        wait_for((tmp_path / "stalled").exists, "the encoder to stall")
        assert work(news) == {("pending", 1)}
        # To every process, as systemd sends it.
        os.killpg(command.process.pid, signal.SIGTERM)
        wait_for(lambda: work(news) == {("pending", 0)}, "the attempt to be taken back", 20)


def test_a_worker_outlasts_a_full_redis_and_encodes_from_the_log(queue_settings, caplog):
    later = [article(number) for number in range(10, 15)]
    with running(RedisServer) as server, NewsIndex(settings := replace(queue_settings, redis_url=server.url)) as news:
        client = redis.Redis.from_url(server.url)
        news.ingest(ARTICLES, wait=False)
        client.config_set("maxmemory", 1)
        with Worker(settings) as worker:
            assert news.ingest(later).new == 5
            assert "is full" in caplog.text and "cannot reach" not in caplog.text
            assert_holds(news, ARTICLES + later)

            client.config_set("maxmemory", 0)
            news.ingest(article(20))
            client.config_set("maxmemory", 1)
            news.ingest(article(21))
            assert_holds(news, [*ARTICLES, *later, article(20), article(21)])
            assert worker.process.poll() is None and "Traceback" not in worker.output, worker.output
