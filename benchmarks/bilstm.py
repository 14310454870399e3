"""`bilstm` alone over all 1,000 ALT test candidates, by both recipes. A model already trained is reused."""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from babelwire import NewsIndex, Settings
from benchmarks.corpora import DATA, WORK, Row, rows, without_labels
from benchmarks.report import print_table, processor
from embedder.text.preparation import prepare
from reranker.lstm.history import manifest_path, read_manifest
from reranker.lstm.model import Model
from reranker.lstm.scoring import Scorer

HOMES = {"contrastive": WORK / "bilstm", "paper": WORK / "bilstm-paper"}
PUBLISHED = ["published, on Reuters headlines and articles", "90 / 339 / 511", "61 / 284 / 456", ""]


def parallel_articles() -> list[Row]:
    stories = {row["story"] for row in rows("wmt20-news", lang="ja")}
    wmt = [row for row in rows("wmt20-news") if row["story"] in stories and row["lang"] in ("en", "ja")]
    return [without_labels(row) | {"story": row["story"]} for row in rows("alt-en-ja", split="train") + wmt]


def trained(recipe: str) -> Path:
    settings = Settings.from_environment(home=HOMES[recipe], elasticsearch_url="", redis_url="")
    path = manifest_path(settings.models_folder, "bilstm", "en", "ja")
    if not path.exists():
        with NewsIndex(settings) as news:
            news.ingest(parallel_articles(), wait=False)
            # Only the word vectors read these. Eight of Reuters' files make the two languages about equal in size.
            news.ingest(map(without_labels, rows("jawikinews")), wait=False)
            news.ingest(sorted((DATA / "reuters21578").glob("*.sgm.gz"))[:8], wait=False)
            news.train.bilstm(recipe=recipe)
    return path


def tops(scorer: Scorer, lines: int | None) -> str:
    """Japanese asks for English. A tie counts against the partner."""
    queries, pool = (
        [
            prepare("", "\n".join(row["body"].split("\n")[:lines]), lang)
            for row in rows("alt-en-ja", split="test", lang=lang)
        ]
        for lang in ("ja", "en")
    )
    scores = np.array([scorer.score(query, pool) for query in queries])
    ranks = (~(scores < scores.diagonal()[:, None])).sum(axis=1)
    return " / ".join(str((ranks <= top).sum()) for top in (1, 5, 10))


def results(recipes: list[str]) -> Iterator[list[str]]:
    for recipe in recipes:
        path = trained(recipe)
        scorer = Scorer(Model.load(path))
        yield [recipe, tops(scorer, 1), tops(scorer, None), f"{read_manifest(path)['cpu_seconds']} s"]
    yield PUBLISHED


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--recipe", choices=list(HOMES), action="append", help="only this one")
    chosen = parser.parse_args().recipe or list(HOMES)
    print(processor())
    print_table(["Recipe", "lead, TOP-1 / 5 / 10", "article, TOP-1 / 5 / 10", "Training, CPU time"], results(chosen))
