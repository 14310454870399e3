"""Ingesting, once or for ever."""

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any

from babelwire.installation import Installation
from indexer.encoding.background import BackgroundEncoder
from indexer.encoding.dispatch import sweep
from indexer.feeds.items import Found, Item, Problem
from indexer.feeds.options import ReadOptions
from indexer.ingest.intake import admitted
from indexer.ingest.run import IngestReport, IngestRun
from wirecore.article import Article
from wirecore.errors import InvalidInputError
from wirecore.progress import Progress, silent
from wirecore.settings import Settings
from wirecore.times import now

Given = Article | Mapping[str, Any]
Source = str | PathLike[str]
OnProblem = Callable[[Problem], None] | None


def fields_of(article: Given) -> Mapping[str, Any]:
    return article.to_dict() if isinstance(article, Article) else article


def items_in(given: Given | Source | Iterable[Given | Source], options: ReadOptions, settings: Settings) -> Found:
    from indexer.feeds.columns import mapped_item
    from indexer.feeds.sources import read_source

    several = [given] if isinstance(given, Article | Mapping | str | PathLike) else given
    for number, each in enumerate(several, 1):
        if isinstance(each, str | PathLike):
            yield from read_source(each if isinstance(each, str) else Path(each), options, settings)
        elif isinstance(each, Mapping) and options != ReadOptions():
            yield mapped_item(each, f"item {number}", options)
        else:
            yield Item(f"item {number}", fields_of(each))


def ingest(
    parts: Installation,
    items: Iterator[Article | Problem],
    wait: bool,
    progress: Progress = silent,
    on_problem: OnProblem = None,
    patience: float | None = None,
) -> IngestReport:
    if wait:
        parts.dispatcher.check()
    # So that a mistyped path does not create an index, or download a model.
    problems: list[Problem] = []
    for first in items:
        if isinstance(first, Article):
            parts.live_generation(create=True)
            items = chain([first], items)
            break
        problems.append(first)
    if wait and parts.dispatcher.is_local:
        sweep(parts.log, parts.dispatcher, now())
    patience = parts.settings.patience_seconds if patience is None else patience
    return IngestRun(parts.store, parts.dispatcher, patience, progress, on_problem).run(chain(problems, items), wait)


def follow(
    parts: Installation,
    sources: Sequence[str],
    options: ReadOptions,
    interval: float,
    stop: threading.Event,
    on_report: Callable[[IngestReport], None] | None,
) -> IngestReport:
    from indexer.feeds.watching import Follower

    if not interval > 0:
        raise InvalidInputError("the interval must be above zero")
    total, counting = IngestReport(), threading.Lock()
    with BackgroundEncoder(parts.store, parts.dispatcher, parts.settings.sweep_seconds) as encoder:

        def accept(found: Found) -> None:
            report = ingest(parts, admitted(found), wait=False, progress=lambda *_: encoder.wake())
            with counting:
                total.include(report)
                if on_report:
                    on_report(report)

        Follower(parts.store, accept, options, stop).run(sources, interval)
    return total
