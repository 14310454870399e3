"""The usual recipe: sentence-transformers in float32, title and body cut at 512 tokens, exact cosine."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np
from elasticsearch import Elasticsearch, helpers

from babelwire.evaluation.metrics import Answer
from benchmarks.corpora import Row
from benchmarks.memo import remembered
from benchmarks.tasks import Task, whole_text
from embedder.vectors import Floats
from wirecore.settings import DEFAULT_MODEL


@cache
def usual_model() -> Any:
    import torch
    from sentence_transformers import SentenceTransformer

    from embedder.model_files import locate

    model = SentenceTransformer(str(locate(DEFAULT_MODEL)), device="cpu", model_kwargs={"dtype": torch.float32})
    model.max_seq_length = 512
    return model


def usual_vectors(texts: Sequence[str]) -> Floats:
    return remembered("usual", texts, lambda new: usual_model().encode(new, batch_size=2, normalize_embeddings=True))


def usual_index(client: Elasticsearch, index: str, articles: Iterable[tuple[Row, Floats]]) -> None:
    """One vector an article, under Elasticsearch's own defaults."""
    fields = {"vector": {"type": "dense_vector", "dims": 384, "similarity": "cosine"}, "lang": {"type": "keyword"}}
    client.options(ignore_status=400).indices.create(index=index, mappings={"properties": fields})
    actions = ({"_id": row["id"], "_source": row | {"vector": vector.tolist()}} for row, vector in articles)
    helpers.bulk(client, actions, index=index)
    client.indices.refresh(index=index)


def usual_search(client: Elasticsearch, index: str, text: str, lang: str | None) -> object:
    vector = usual_model().encode(text, normalize_embeddings=True).tolist()
    knn = {"field": "vector", "query_vector": vector, "k": 10, "num_candidates": 100}
    knn |= {"filter": {"term": {"lang": lang}}} if lang else {}
    return client.search(index=index, knn=knn, source_excludes=["vector"])


def usual_answers(task: Task) -> Iterator[Answer]:
    pool = [row for row in task.articles if row["source"] in task.sources]
    scores = usual_vectors([ask.text for ask in task.asks]) @ usual_vectors(list(map(whole_text, pool))).T
    for ask, row in zip(task.asks, scores, strict=True):
        allowed = (at for at in np.argsort(-row) if not ask.languages or pool[at]["lang"] in ask.languages)
        yield Answer("", ask.relevant, [(pool[at]["id"], float(row[at])) for at in allowed][:11])
