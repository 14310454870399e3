"""Every ranking task for every reranker, through the product's own search path, beside the usual recipe."""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from babelwire import ModelError, NewsIndex, Settings
from babelwire.evaluation.metrics import Answer, ranking_figures
from benchmarks.corpora import graded_pairs, without_labels
from benchmarks.indices import open_index
from benchmarks.memo import remember_vectors
from benchmarks.report import print_table
from benchmarks.tasks import Task, alt_tasks, unseen_tasks, whole_text
from benchmarks.usual import usual_answers, usual_vectors

USUAL = "usual"


def index_for(name: str) -> NewsIndex:
    """BABELWIRE_MODEL chooses another encoder, which gets indices of its own."""
    model = Settings.from_environment().model
    return open_index(f"{name}-{Path(model).name}" if model else name)


def answers(task: Task, reranker: str) -> Iterator[Answer]:
    news, asking = index_for(task.index), {ask.id for ask in task.asks}
    news.ingest(row for row in task.articles if row["source"] in task.sources or row["id"] in asking)
    for ask in task.asks:
        find = news.similar if ask.id else news.search
        # One more than ten, to see a tie for tenth place.
        try:
            hits = find(ask.id or ask.text, lang=ask.languages, source=task.sources, top=11, reranker=reranker)
        except ModelError as error:
            print(f"Counted as a miss: {error}", file=sys.stderr)
            hits = []
        yield Answer("", ask.relevant, [(hit.id, hit.score) for hit in hits])


def tops(task: Task, reranker: str) -> str:
    figures = ranking_figures(list(usual_answers(task) if reranker == USUAL else answers(task, reranker)))
    return " / ".join(str(figures[f"top{top}"]) for top in (1, 5, 10))


def pearson(reranker: str) -> str:
    first, second, grades = zip(*graded_pairs("test"), strict=True)
    if reranker == USUAL:
        scores = np.prod([usual_vectors(list(map(whole_text, side))) for side in (first, second)], axis=0).sum(axis=1)
    elif reranker == "bilstm":
        return "no model for these languages"
    else:
        pairs = zip(map(without_labels, first), map(without_labels, second), strict=True)
        scores = [index_for("alt").compare(a, b, reranker=reranker).score for a, b in pairs]
    return f"{-np.corrcoef(scores, grades)[0, 1]:.3f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rerankers", nargs="*", default=[USUAL, "blend", "none", "smd", "wmd", "bilstm"])
    parser.add_argument("--unseen", action="store_true", help="ntrex and wikipedia-itn instead")
    parser.add_argument("--task", action="append", help="only this one")
    arguments = parser.parse_args()
    remember_vectors()

    def results() -> Iterator[list[object]]:
        for task in unseen_tasks() if arguments.unseen else alt_tasks():
            if task.name in (arguments.task or [task.name]):
                yield [task.name, len(task.asks), *(tops(task, reranker) for reranker in arguments.rerankers)]
        if not arguments.unseen and "graded" in (arguments.task or ["graded"]):
            yield ["graded (Pearson)", len(graded_pairs("test")), *map(pearson, arguments.rerankers)]

    print_table(["TOP-1 / 5 / 10", "Queries", *arguments.rerankers], results())


if __name__ == "__main__":
    main()
