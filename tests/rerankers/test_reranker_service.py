"""The reranker service, through other vendors' own clients."""

import base64
from dataclasses import asdict, replace

import cohere
import numpy as np
import openai
import pytest

from babelwire import ModelError, NewsIndex
from embedder.model_files import identify_model
from reranker.registry import Rerankers
from reranker.remote import RemoteRerankers
from reranker.service.app import MAX_VECTOR_BYTES
from tests.support.long_texts import longest
from tests.support.servers import Service
from tests.support.stories import STORIES, ids
from wirecore.settings import Settings

KEY = "k" * 20
QUERY = "harbour strike"
TEXTS = ["Wheat harvest grows.", "A harbour strike halts ships. Unions want more pay.", "***", "港でスト"]


@pytest.fixture(scope="module")
def service(tmp_path_factory, tiny_model):
    with Service(
        Settings(home=tmp_path_factory.mktemp("home"), model=str(tiny_model), read_keys=KEY), "reranker"
    ) as own:
        own.client.headers["Authorization"] = f"Bearer {KEY}"
        yield own
        assert "Traceback" not in own.output


def test_cohere_v1(service):
    client = cohere.Client(KEY, base_url=service.url)
    documents = [{"text": "", "copy": text} for text in TEXTS]
    reply = client.rerank(query=QUERY, documents=documents, rank_fields=["copy"], top_n=2, return_documents=True)
    assert [len(reply.results), reply.results[0].index, reply.results[0].document.text] == [2, 1, TEXTS[1]]


@pytest.mark.parametrize("model", ["rerank-v3.5", "smd", "none", "wmd"])
def test_cohere_v2(service, model):
    results = cohere.ClientV2(KEY, base_url=service.url).rerank(model=model, query=QUERY, documents=TEXTS).results
    scores = {each.index: each.relevance_score for each in results}
    assert results[0].index == 1 and scores[2] == 0 and all(0 <= score <= 1 for score in scores.values())


def test_a_wrong_key_is_refused(service):
    with pytest.raises(cohere.UnauthorizedError):
        cohere.ClientV2("wrong", base_url=service.url).rerank(model="m", query=QUERY, documents=TEXTS)


def test_jina(service):
    reply = service.client.post(
        "/v1/rerank", json={"model": "m", "query": QUERY, "documents": TEXTS, "extra": 1}
    ).json()
    assert reply["results"][0]["document"] == {"text": TEXTS[1]} and reply["usage"]["total_tokens"] > 10


def test_tei_as_elasticsearch_calls_it(service):
    (best,) = service.client.post(
        "/rerank", json={"query": QUERY, "texts": TEXTS, "top_n": 1, "return_text": True}
    ).json()
    assert (best["index"], best["text"]) == (1, TEXTS[1])
    for texts, status in (([], 400), (["a"] * 1001, 413), ([1], 422), (["a" * 200_001], 400)):
        reply = service.client.post("/rerank", json={"query": QUERY, "texts": texts})
        assert (reply.status_code, reply.json().keys()) == (status, {"error", "error_type"})


def test_openai_embeddings(service, settings):
    embeddings = openai.OpenAI(api_key=KEY, base_url=f"{service.url}/v1").embeddings
    parts = NewsIndex(settings).installation
    expected = parts.encoders.get(parts.live.model()).encode(TEXTS)
    for options in ({}, {"encoding_format": "float", "dimensions": 32}):
        assert np.allclose(
            [each.embedding for each in embeddings.create(model="m", input=TEXTS, **options).data], expected, atol=1e-4
        )
    with pytest.raises(openai.BadRequestError, match="32 dimensions"):
        embeddings.create(model="m", input="a", dimensions=8)


def test_it_follows_a_reindex_without_loading_a_model_that_it_may_not(service, settings, other_model):
    remote = replace(settings, reranker_url=service.url, reranker_key=KEY, reranker_timeout_ms=60_000)
    with NewsIndex(remote) as news, NewsIndex(settings) as local:
        news.ingest(STORIES)
        news.reindex(other_model)
        for name in ("blend", "smd"):
            hits = news.search(QUERY, reranker=name, explain=True)
            assert hits.reranker == name and list(hits) == list(local.search(QUERY, reranker=name, explain=True))
        assert ids(hits)[0] == "strike"
        with pytest.raises(ModelError, match="BABELWIRE_ALLOWED_MODELS"):
            news.search(QUERY, reranker="wmd")


def test_damaged_vectors_are_refused(service, settings):
    model = asdict(NewsIndex(settings).installation.live.model())
    for blob in ("!", base64.b64encode(b"\x02" + bytes(7) + b"{}").decode()):
        request = {"reranker": "smd", "model": model, "query": blob, "candidates": [blob]}
        assert service.client.post("/v1/vectors/score", json=request).status_code == 400


def test_more_long_candidates_than_one_request_holds(service, settings):
    remote = replace(settings, reranker_url=service.url, reranker_key=KEY, reranker_timeout_ms=60_000)
    query, *candidates = (longest(seed, 1024) for seed in range(17))
    assert sum(len(each.to_bytes()) for each in candidates) * 4 / 3 > MAX_VECTOR_BYTES
    model = identify_model(settings.model)
    scores = RemoteRerankers(remote, None).score("smd", model, query, candidates)
    assert scores == pytest.approx(Rerankers(settings, None).score("smd", model, query, candidates), abs=1e-6)
    assert RemoteRerankers(remote, None).why_unscored("smd", model, query, candidates[:1]) == [""]
