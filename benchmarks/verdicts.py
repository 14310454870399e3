"""Whether 200 verdicts help the blend on other queries. They are simulated from Reuters-21578's labels.

A query is a label's name, and an article is right if it carries the label. The short queries' labels are not used.
"""

import json
import random
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import mean

from babelwire import NewsIndex, Settings
from babelwire.evaluation.metrics import FIRST_PAGE, Answer, verdict_figures
from benchmarks.corpora import DATA
from benchmarks.memo import remember_vectors
from benchmarks.report import print_table
from benchmarks.short_queries import LEAST_RELEVANT, pool_in

VERDICTS = 200
DRAWS = 5


def labelled_queries() -> dict[str, frozenset[str]]:
    lines = (line for file in (DATA / "short-queries").glob("*.jsonl") for line in file.read_text("utf-8").splitlines())
    taken = {json.loads(line).get("label") for line in lines}
    labels = {label: ids for label, ids in sorted(pool_in("en").labelled.items()) if label not in taken}
    return {
        label.partition(":")[2].replace("-", " "): frozenset(ids)
        for label, ids in labels.items()
        if len(ids) >= LEAST_RELEVANT
    }


def answers(news: NewsIndex, texts: Sequence[str]) -> list[Answer]:
    relevant = labelled_queries()
    return [Answer(text, relevant[text], [(hit.id, hit.score) for hit in news.search(text)]) for text in texts]


def draws(news: NewsIndex) -> Iterator[list[float]]:
    """Each marks the first pages of some queries, trains, and measures on the others."""
    shipped = answers(news, list(labelled_queries()))
    for seed in range(DRAWS):
        shuffled = random.Random(seed).sample(shipped, len(shipped))
        marked, others = shuffled[: VERDICTS // FIRST_PAGE], shuffled[VERDICTS // FIRST_PAGE :]
        verdicts = [news.verdicts.add(each.query, id, id in each.relevant) for each in marked for id, _ in each.ranking]
        is_saved = news.train.blend(verdicts=True, seed=seed).saved
        figures = [verdict_figures(each) for each in (others, answers(news, [each.query for each in others]))]
        yield [len(others), is_saved, *(each[name] for name in ("ndcg10", "agreement") for each in figures)]
        for verdict in verdicts:
            news.verdicts.remove(verdict.query, verdict.id)
        if is_saved:
            news.train.revert_blend()


def main() -> None:
    remember_vectors()
    with tempfile.TemporaryDirectory() as home, NewsIndex(Settings(home=Path(home))) as news:
        news.ingest(pool_in("en").articles)
        results = list(draws(news))
    named = {
        **{str(seed): row for seed, row in enumerate(results)},
        "mean": list(map(mean, zip(*results, strict=True))),
    }
    header = ["Draw", "Other queries", "Head saved", "nDCG@10 before", "after", "Agreement at 0.5 before", "after"]
    print_table(header, ([name, *(f"{value:.3g}" for value in row)] for name, row in named.items()))


if __name__ == "__main__":
    main()
