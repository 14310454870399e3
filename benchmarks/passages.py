"""Candidate recall by passage size, on ALT's train split: English queries, 888 Japanese articles."""

from collections.abc import Iterator

import numpy as np

from benchmarks.corpora import rows
from benchmarks.memo import remember_vectors
from benchmarks.report import print_table
from embedder.document import encode_documents
from embedder.encoder import Encoders
from embedder.model_files import identify_model
from embedder.text.preparation import prepare
from embedder.vectors import unit
from wirecore.settings import DEFAULT_MODEL, usable_cores


def results() -> Iterator[list[object]]:
    encoder = Encoders("auto", usable_cores()).get(identify_model(DEFAULT_MODEL))
    english, japanese = (rows("alt-en-ja", split="train", lang=lang) for lang in ("en", "ja"))
    pool = encode_documents(encoder, [prepare("", row["body"], "ja") for row in japanese])
    tasks = [[row["body"].splitlines()[-1] for row in english], [row["url_title"] for row in english]]
    queries = [encoder.encode(texts, "query") for texts in tasks]
    for size in (1, 2, 3, 4, 0):
        sets = [document.vector[None] for document in pool]
        if size:
            sums = (np.add.reduceat(each.sentence_vectors, np.arange(0, len(each.sentences), size)) for each in pool)
            sets = [np.vstack([own, unit(passages)]) for own, passages in zip(sets, sums, strict=True)]
        scores = [np.array([(vectors @ query.T).max(axis=0) for vectors in sets]) for query in queries]
        ranks = [(each >= each.diagonal()).sum(axis=0) for each in scores]
        recalls = [f"{np.mean(rank <= top):.3f}" for rank in ranks for top in (1, 50)]
        yield [size or "no passages", f"{np.mean([len(vectors) for vectors in sets]):.1f}", *recalls]


if __name__ == "__main__":
    remember_vectors()
    header = ["Sentences a passage", "Vectors an article", "detail at 1", "at 50", "headline at 1", "at 50"]
    print_table(header, results())
