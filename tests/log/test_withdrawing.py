"""A withdrawal needs no encoder and waits for nothing."""

import shutil
from dataclasses import replace

import pytest

from babelwire import ModelError, NewsIndex, NotFoundError
from tests.support.ledger import article
from tests.support.servers import free_port
from tests.support.stories import STORIES

WITHDRAWALS = [
    {"id": "strike", "status": "canceled"},
    {"id": "rates", "status": "withheld"},
    {"id": "quake", "embargo_until": "2099-01-01"},
]


def visible(news):
    return {each.id for each in news.export()}


def test_with_a_backlog_and_no_model_withdrawals_apply_wherever_they_stand(any_settings, tmp_path):
    settings = replace(any_settings, model=str(shutil.copytree(any_settings.model, tmp_path / "model")))
    with NewsIndex(settings) as news:
        news.ingest(STORIES)
        news.ingest(article(0), wait=False)
    shutil.rmtree(settings.model)
    with NewsIndex(settings) as news:
        assert news.ingest(WITHDRAWALS).rejected == 0
        assert visible(news) == {"wire/ja/港", "n0000"}
        with pytest.raises(ModelError):
            news.ingest([*map(article, range(1, 200)), {"id": "wire/ja/港", "status": "canceled"}])
        assert visible(news) == {article(number)["id"] for number in range(200)}


def test_a_withdrawal_leaves_the_backlog_alone(settings):
    with NewsIndex(settings) as news:
        news.ingest(STORIES)
        news.ingest(map(article, range(5)), wait=False)
        news.ingest(WITHDRAWALS)
        assert news.status().backlog == 5


def test_a_kill_before_there_is_a_model_or_an_index_is_kept(settings):
    with NewsIndex(replace(settings, model="/no/such/model")) as news:
        assert news.ingest(WITHDRAWALS[0]).withdrawn == 1
    with NewsIndex(settings) as news:
        news.ingest(STORIES)
        with pytest.raises(NotFoundError):
            news.get("strike")


def test_a_withdrawal_waits_for_neither_redis_nor_a_worker(elastic_settings):
    with NewsIndex(elastic_settings) as news:
        news.ingest(STORIES)
    with NewsIndex(replace(elastic_settings, redis_url=f"redis://127.0.0.1:{free_port()}")) as news:
        news.ingest(WITHDRAWALS)
        assert visible(news) == {"wire/ja/港"}
