"""The usual recipe: sentence-transformers in float32, title and body cut at 512 tokens, exact cosine."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np

from babelwire.evaluation.metrics import Answer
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


def usual_answers(task: Task) -> Iterator[Answer]:
    pool = [row for row in task.articles if row["source"] in task.sources]
    scores = usual_vectors([ask.text for ask in task.asks]) @ usual_vectors(list(map(whole_text, pool))).T
    for ask, row in zip(task.asks, scores, strict=True):
        allowed = (at for at in np.argsort(-row) if not ask.languages or pool[at]["lang"] in ask.languages)
        yield Answer("", "", ask.relevant, [(pool[at]["id"], float(row[at])) for at in allowed][:11])
