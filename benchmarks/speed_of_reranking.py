"""SMD on stored vectors beside encoding at query time, the start of the command line, and what depth costs."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from babelwire.evaluation.metrics import Answer, ranking_figures
from benchmarks import archive
from benchmarks.indices import open_index
from benchmarks.report import print_table
from benchmarks.tasks import alt_tasks
from benchmarks.usual import usual_model
from embedder.document import Document
from tests.support.servers import environment


def best_seconds(action: Callable[[], object], rounds: int) -> float:
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return min(times)


def smd() -> list[str]:
    import ot

    news = open_index("alt")
    query, *candidates = (document for _, document in archive.real_documents(news)[:51])
    blobs, model = [each.to_bytes() for each in candidates], news.installation.live.model()

    def ours() -> None:
        news.installation.rerankers.score("smd", model, query, list(map(Document.from_bytes, blobs)))

    def theirs() -> None:
        vectors = usual_model().encode(
            [each for one in candidates for each in one.sentences], normalize_embeddings=True
        )
        ends = np.cumsum([len(each.sentences) for each in candidates])[:-1]
        for candidate, rows in zip(candidates, np.split(vectors, ends), strict=True):
            ot.emd2(query.sentence_weights, candidate.sentence_weights, 1 - query.sentence_vectors @ rows.T)

    fast, slow = best_seconds(ours, 20), best_seconds(theirs, 2)
    return [f"{1000 * fast:.1f}", f"{1000 * slow:,.0f}", f"{slow / fast:,.0f}"]


def depths() -> Iterator[list[object]]:
    tasks = [task for task in alt_tasks() if task.name in ("headline", "detail")]
    news = open_index("alt")
    news.ingest(row for row in tasks[0].articles if row["source"] in tasks[0].sources)
    for depth in (10, 20, 50):
        firsts, start = [], time.perf_counter()
        for task in tasks:
            options = {"lang": "ja", "source": task.sources, "top": 2, "candidates": depth}
            found = ((ask, news.search(ask.text, **options)) for ask in task.asks)
            answers = [Answer("", ask.relevant, [(hit.id, hit.score) for hit in hits]) for ask, hits in found]
            firsts.append(ranking_figures(answers)["top1"])
        yield [depth, *firsts, f"{1000 * (time.perf_counter() - start) / sum(len(each.asks) for each in tasks):.1f}"]


def commands() -> Iterator[list[str]]:
    variables = environment(open_index("alt").installation.settings)
    for arguments in (["--help"], ["search", "harbour strike"], ["search", "港湾スト"]):
        command = [sys.executable, "-m", "babelwire", *arguments]
        run = partial(subprocess.run, command, env=variables, capture_output=True, check=True)
        yield [f"`babelwire {' '.join(arguments)}`", f"{best_seconds(run, 3):.2f}"]


def main() -> None:
    print_table(["SMD of 50 candidates, ms", "Encoding them and then POT, ms", "Ratio"], [smd()])
    print_table(["`--candidates`", "headline TOP-1", "detail TOP-1", "ms a search"], depths())
    print_table([f"From the shell, on {open_index('alt').status().articles:,} articles", "Seconds"], commands())


if __name__ == "__main__":
    main()
