"""Ingesting, once or for ever."""

import threading
from collections.abc import Callable, Iterator, Sequence
from itertools import chain

from indexer.encoding.background import BackgroundEncoder
from indexer.encoding.dispatch import Dispatcher, sweep
from indexer.feeds.items import Found, Problem
from indexer.feeds.options import ReadOptions
from indexer.generations.generations import Generations
from indexer.generations.live import Live
from indexer.ingest.intake import admitted
from indexer.ingest.run import IngestReport, IngestRun, OnProblem
from indexer.log.article_log import ArticleLog
from indexer.records import RecordStore
from wirecore.article import Article
from wirecore.errors import InvalidInputError
from wirecore.progress import Progress, silent
from wirecore.settings import Settings
from wirecore.times import now


class Ingester:
    def __init__(
        self,
        log: ArticleLog,
        generations: Generations,
        live: Live,
        dispatcher: Dispatcher,
        records: RecordStore,
        settings: Settings,
    ) -> None:
        self._log, self._generations, self._live, self._dispatcher = log, generations, live, dispatcher
        self._records, self._settings = records, settings

    def ingest(
        self,
        items: Iterator[Article | Problem],
        wait: bool,
        progress: Progress = silent,
        on_problem: OnProblem = None,
        patience: float | None = None,
        on_stored: Callable[[Sequence[str]], None] | None = None,
    ) -> IngestReport:
        """`on_stored` hears the ids that the articles got."""
        if wait:
            self._dispatcher.check()
        # So that a mistyped path does not create an index, or download a model.
        problems: list[Problem] = []
        for first in items:
            if isinstance(first, Article):
                self._live.start()
                items = chain([first], items)
                break
            problems.append(first)
        if wait and self._dispatcher.is_local:
            sweep(self._log, self._dispatcher, now())
        patience = self._settings.patience_seconds if patience is None else patience
        run = IngestRun(self._log, self._generations, self._dispatcher, patience, progress, on_problem, on_stored)
        return run.run(chain(problems, items), wait)

    def follow(
        self,
        sources: Sequence[str],
        options: ReadOptions,
        interval: float,
        stop: threading.Event,
        on_report: Callable[[IngestReport], None] | None,
    ) -> IngestReport:
        from indexer.feeds.watching import Watcher, check_watchable

        if not interval > 0:
            raise InvalidInputError("the interval must be above zero")
        check_watchable(sources)
        self._generations.make_writable()
        total, counting = IngestReport(), threading.Lock()
        with self.background_encoder() as encoder:

            def accept(found: Found) -> None:
                report = self.ingest(admitted(found), wait=False, progress=lambda *_: encoder.wake())
                with counting:
                    total.include(report)
                    if on_report:
                        on_report(report)

            Watcher(self._records, accept, options, stop).run(sources, interval)
        return total

    def background_encoder(self) -> BackgroundEncoder:
        return BackgroundEncoder(self._log, self._generations, self._dispatcher, self._settings.sweep_seconds)
