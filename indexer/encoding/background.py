"""Encodes accepted articles behind a long-running process, where there are no workers to do it."""

import threading

from indexer.encoding.dispatch import Dispatcher
from indexer.generations.generations import Generations
from indexer.log.article_log import ArticleLog
from wirecore.batching import batches
from wirecore.repeating import Repeating


def background_encoder(log: ArticleLog, generations: Generations, dispatcher: Dispatcher, seconds: float) -> Repeating:
    """What it has not reached when it stops stays pending in the log."""

    def encode_backlog(stopping: threading.Event) -> None:
        if not dispatcher.is_local:
            return
        for page in log.pages(work="pending"):
            for batch in batches(record.id for record in page):
                if stopping.is_set():
                    return
                dispatcher.submit(batch)
            generations.refresh()

    return Repeating("Encoding", encode_backlog, seconds)
