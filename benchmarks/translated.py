"""The methods that translate first, on German-English samples small enough to translate on a processor."""

import argparse
import json
from collections.abc import Iterator

import numpy as np

from babelwire import NewsIndex
from babelwire.evaluation.metrics import Answer, ranking_figures
from benchmarks.corpora import Row, graded_pairs, rows
from benchmarks.indices import MODELS, open_index
from benchmarks.memo import remember_vectors
from benchmarks.report import print_table
from embedder.text.preparation import prepare
from reranker.lstm.history import manifest_paths

RERANKERS = ("none", "smd", "smd-translated", "wmd", "wmd-translated", "siamese")


def opening(row: Row, start: int, stop: int) -> Row:
    """These sentences, where the headline is the first."""
    sentences = prepare(row["title"], row["body"], row["lang"]).sentences[start:stop]
    return {"id": row["id"], "lang": row["lang"], "body": "\n".join(sentences)}


def train_siamese(news: NewsIndex) -> None:
    """On the headline and first two lines of wmt20-news's German articles. Word vectors also read ALT's train split."""
    path = news.installation.settings.home / "pairs.jsonl"
    with path.open("w") as file:
        for german in rows("wmt20-news", lang="de"):
            (english,) = rows("wmt20-news", lang="en", story=german["story"])
            for lines in zip(
                *([row["title"], *row["body"].split("\n")[:2]] for row in (german, english)), strict=False
            ):
                a, b = ({"lang": lang, "body": line} for lang, line in zip(("de", "en"), lines, strict=True))
                if all(lines):
                    print(json.dumps({"a": a, "b": b, "story": german["story"]}), file=file)
    news.ingest(rows("wmt20-news", lang="en") + rows("alt-en-ja", lang="en", split="train"), wait=False)
    news.train.siamese(path)


def results(translator: str) -> Iterator[list[object]]:
    if not manifest_paths(MODELS, "siamese"):
        train_siamese(open_index("siamese", translator=translator))
    german, english = ([opening(row, 1, 2) for row in rows("ntrex", lang=lang)] for lang in ("de", "en"))
    graded = [pair for pair in graded_pairs("test") if pair[0]["lang"] != pair[1]["lang"]]
    leads = open_index("ntrex-leads", translator=translator)
    leads.ingest(english)

    for name in RERANKERS:
        found = (leads.search(row["body"], top=11, candidates=len(english), reranker=name) for row in german)
        answers = [
            Answer("", frozenset([partner["id"]]), [(hit.id, hit.score) for hit in hits])
            for hits, partner in zip(found, english, strict=True)
        ]
        tops = " / ".join(str(ranking_figures(answers)[f"top{top}"]) for top in (1, 5, 10))
        scores = [leads.compare(opening(a, 0, 6), opening(b, 0, 6), reranker=name).score for a, b, _ in graded]
        yield [name, tops, f"{-np.corrcoef(scores, [grade for *_, grade in graded])[0, 1]:.2f}"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--translator", default="google/flan-t5-base")
    remember_vectors()
    header = ["Reranker", "ntrex leads, TOP-1 / 5 / 10 of 123", "SemEval de-en, Pearson"]
    print_table(header, results(parser.parse_args().translator))
