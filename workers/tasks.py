"""The tasks: thin, idempotent, and retried for longer than a server takes to restart."""

import logging
import socket
from datetime import UTC, datetime
from functools import cache

from celery import Celery

from embedder.encoder import Encoders
from indexer.encoding.dispatch import LocalDispatcher, sweep
from indexer.encoding.sync import Synchronizer
from indexer.generations.generations import Generations
from indexer.generations.job import report_problem
from indexer.log.article_log import ArticleLog
from indexer.stores.selection import open_store
from wirecore.errors import BabelwireError, ModelError, UnavailableError
from wirecore.settings import Settings
from workers.app import LONGEST_RETRY_PAUSE, SWEEP_TASK, SYNC_TASK
from workers.dispatcher import QueueDispatcher

_SWEEP_LIMIT = 10_000

log = logging.getLogger("babelwire")


class _Process:
    """Made on a child's first task, because neither connections nor models survive a fork."""

    def __init__(self, settings: Settings) -> None:
        store, encoders = open_store(settings), Encoders(settings.engine, settings.threads)
        self.generations = Generations(store.records, store.vectors, store.create, store.description)
        self.log = ArticleLog(store.log, self.generations.make_writable)
        self.local = LocalDispatcher(Synchronizer(self.log, self.generations, store.vectors, encoders))
        self.queue = QueueDispatcher(settings)


def register_tasks(app: Celery, settings: Settings) -> None:
    process = cache(lambda: _Process(settings))

    def sync(ids: list[str], generation: str | None) -> None:
        try:
            process().local.submit(ids, generation)
        except ModelError as error:
            if generation:
                report_problem(process().generations, generation, f"the worker on {socket.gethostname()} says: {error}")
            raise

    def sweep_missed(queued_at: float) -> None:
        # The queue is first in, first out: what was accepted well before this message has had its turn.
        untouched_since = datetime.fromtimestamp(queued_at - 2 * settings.sweep_seconds, UTC)
        if count := sweep(process().log, process().queue, untouched_since, _SWEEP_LIMIT):
            log.info("Resent %d articles that the queue had lost", count)

    app.task(
        name=SYNC_TASK,
        throws=(BabelwireError,),
        autoretry_for=(UnavailableError,),
        retry_backoff=True,
        retry_backoff_max=LONGEST_RETRY_PAUSE,
        max_retries=40,
    )(sync)
    app.task(name=SWEEP_TASK, throws=(BabelwireError,))(sweep_missed)
