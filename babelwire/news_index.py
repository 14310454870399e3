"""The Python API."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import date
from os import PathLike
from pathlib import Path
from threading import Event
from typing import Any, Self, Unpack

from babelwire.installation import Installation
from babelwire.pairs import mining
from babelwire.pairs.loading import prepared
from babelwire.reindex import switching as reindexing
from babelwire.reindex.switching import Switch
from babelwire.search.query import DEFAULT_CANDIDATES, Names, Query, SearchOptions, language_codes, names_in
from babelwire.search.results import Comparison, Hits
from babelwire.search.searcher import Search
from babelwire.status import Status
from babelwire.training.trainer import Trainer
from embedder.document import Document, encode_documents
from embedder.engines.base import Role
from embedder.model_files import ModelRef
from indexer.encoding.dispatch import retry_quarantined
from indexer.feeds.options import ReadKeywords, ReadOptions
from indexer.generations import job
from indexer.generations.catalog import Generation
from indexer.ingest import ingester as ingestion
from indexer.ingest.ingester import Given, OnProblem, Source
from indexer.ingest.intake import admitted
from indexer.ingest.run import IngestReport
from indexer.log.record import Record
from reranker.registry import DEFAULT_RERANKER, checked_name
from wirecore.article import MAX_CHARACTERS, Article, storable
from wirecore.batching import batches
from wirecore.errors import InvalidInputError, NotFoundError, UnavailableError
from wirecore.progress import Progress, silent
from wirecore.settings import Settings, comma_separated
from wirecore.stopwatch import Stopwatch
from wirecore.times import iso, parse_time


class NewsIndex:
    """Safe to share between threads. Every expected failure is a BabelwireError."""

    def __init__(self, settings: Settings) -> None:
        self.installation = Installation(settings)
        self.train = Trainer(self.installation)

    @classmethod
    def open(cls, home: Source | None = None, *, model: str | None = None) -> Self:
        """What is not given comes from the environment. `model` applies to a new index only."""
        given = {"home": home, "model": model and str(model)}
        return cls(Settings.from_environment(**{name: value for name, value in given.items() if value}))

    def close(self) -> None:
        self.installation.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def ingest(
        self,
        articles: Given | Source | Iterable[Given | Source],
        *,
        wait: bool = True,
        progress: Progress = silent,
        on_problem: OnProblem = None,
        **reading: Unpack[ReadKeywords],
    ) -> IngestReport:
        """Takes articles, files, folders and URLs. Returns once they are searchable or, without `wait`, stored.

        A faulty article does not raise: it is counted and listed in the report.
        """
        items = admitted(ingestion.items_in(articles, ReadOptions.from_keywords(**reading), self.installation.settings))
        return ingestion.ingest(self.installation, items, wait, progress, on_problem)

    def follow(
        self,
        sources: Source | Iterable[Source],
        *,
        interval: float = 60,
        stop: Event | None = None,
        on_report: Callable[[IngestReport], None] | None = None,
        **reading: Unpack[ReadKeywords],
    ) -> IngestReport:
        """Watches folders and polls URLs until `stop` is set. `on_report` hears of each file or download."""
        names = list(map(str, [sources] if isinstance(sources, str | PathLike) else sources))
        options = ReadOptions.from_keywords(**reading)
        return ingestion.follow(self.installation, names, options, interval, stop or Event(), on_report)

    def search(self, text: str, **options: Unpack[SearchOptions]) -> Hits:
        """`text` is a query, a headline or a whole article. `lang` selects the language of the results."""
        query = Query.from_options(**options)
        if len(text) > MAX_CHARACTERS["body"]:
            raise InvalidInputError(f"the query has {len(text):,} characters; the limit is {MAX_CHARACTERS['body']:,}")
        asked = Article("", body=storable(text))
        return self._search(query, lambda live: self._encoded(live.model, asked, "query"))

    def similar(self, id: str, **options: Unpack[SearchOptions]) -> Hits:
        """Articles close to a stored one, and never that one."""
        query = Query.from_options(**options)
        query = replace(query, filters=replace(query.filters, excluded_id=id))
        return self._search(query, lambda live: self._stored(live, id))

    def compare(self, first: str | Given, second: str | Given, *, reranker: str | None = None) -> Comparison:
        """Each side is an id or an article. Two articles need no index."""
        name, parts = checked_name(reranker), self.installation
        generation = parts.live_generation() if isinstance(first, str) or isinstance(second, str) else None
        model = generation.model if generation else parts.live_model()

        def document(side: Any) -> Document:
            if generation and isinstance(side, str):
                return self._stored(generation, side)
            return self._encoded(model, Article.from_dict(ingestion.fields_of(side)), "document")

        return parts.reranking.compare(model, document(first), document(second), name)

    def get(self, id: str) -> Article:
        """Raises NotFoundError also for an article that is withdrawn or under embargo."""
        return self._visible_record(id).article

    def delete(self, ids: str | Iterable[str]) -> list[str]:
        """Takes effect at once. Returns the ids that were there to delete."""
        deleted = []
        for batch in batches([ids] if isinstance(ids, str) else ids, 500):
            found = self.installation.log.delete([storable(id) for id in batch if id])
            deleted += found
            # The log already hides them, and a sweep clears their vectors if this fails.
            with suppress(UnavailableError):
                if found:
                    self.installation.dispatcher.submit(found)
        return deleted

    def delete_before(self, moment: str | date) -> int:
        """Deletes what was published, or else accepted, before then. Returns how many."""
        pages = self.installation.log.pages(before=parse_time(moment))
        return sum(len(self.delete([each.id for each in page if each.article.has_text])) for page in pages)

    def export(self, *, all: bool = False) -> Iterator[Article]:
        """Every visible article. With `all`, a backup: what `ingest` needs to rebuild the whole log."""
        return self.installation.log.backup() if all else self.installation.log.visible_articles()

    def status(self) -> Status:
        return Status.of(self.installation.store)

    def reindex(
        self, model: Source, *, pairs: Source | None = None, force: bool = False, progress: Progress = silent
    ) -> Switch:
        """Builds a generation with this encoder while all else goes on, and switches to it. Resumes if interrupted."""
        return reindexing.reindex(self.installation, str(model), pairs, force, progress)

    def rollback(self, *, progress: Progress = silent) -> Switch:
        """Returns to the previous generation, encoding only what has changed since."""
        return reindexing.rollback(self.installation, progress)

    def cancel_reindex(self) -> bool:
        """Ends a reindex or rollback in any process. False where there was none."""
        return job.cancel(self.installation.store)

    def prune(self, names: Names = None) -> list[str]:
        """Drops these generations or, without names, all but the live and the previous one."""
        return reindexing.prune(self.installation, _chosen(names))

    def quarantine(self) -> Iterator[dict[str, Any]]:
        """The stored articles that could not be encoded, each with its reason."""
        records = self.installation.log.records("quarantined")
        return ({"id": each.id, "accepted": iso(each.accepted), "reason": each.error} for each in records)

    def retry(self, ids: Names = None) -> list[str]:
        """Sends these quarantined articles, or all of them, to be encoded again."""
        return retry_quarantined(self.installation.log, self.installation.dispatcher, _chosen(ids))

    def mine(
        self,
        *,
        lang: Names = None,
        kind: Names = mining.KINDS,
        margin: float = mining.DEFAULT_MARGIN,
        days: float = mining.DEFAULT_DAYS,
        since: str | date | None = None,
        until: str | date | None = None,
        progress: Progress = silent,
    ) -> Iterator[dict[str, Any]]:
        """Parallel articles, headlines and sentences, each as a line of a pairs file."""
        if not set(names_in(kind)) <= set(mining.KINDS):
            raise InvalidInputError(f"the kinds of pair are {', '.join(mining.KINDS)}")
        period = Query.from_options(since=since, until=until).filters
        options = mining.MiningOptions(language_codes(lang), names_in(kind), margin, days, period.since, period.until)
        return mining.mine(self.installation, options, progress)

    def evaluate(
        self,
        reranker: Names = None,
        *,
        pairs: Source | None = None,
        queries: Source | None = None,
        qrels: Source | None = None,
        lang: Names = None,
        candidates: int = DEFAULT_CANDIDATES,
        limit: int = 1000,
        threshold: float | None = None,
        runs: Source | None = None,
        plots: Source | None = None,
        progress: Progress = silent,
    ) -> list[dict[str, Any]]:
        """Figures for each reranker and language pair. docs/evaluation.md describes them."""
        from babelwire.evaluation.evaluate import EvaluationOptions, evaluate, save

        names = comma_separated(",".join(names_in(reranker))) or ("none", DEFAULT_RERANKER)
        rerankers = list(dict.fromkeys(map(checked_name, names)))
        options = EvaluationOptions(
            rerankers, _path(pairs), _path(queries), _path(qrels), language_codes(lang), candidates, limit, threshold
        )
        evaluation = evaluate(self, options, progress)
        save(evaluation, self.installation.settings, _path(runs), _path(plots))
        return evaluation.rows

    def _search(self, query: Query, document_in: Callable[[Generation], Document]) -> Hits:
        def search(generation: Generation) -> Hits:
            watch = Stopwatch()
            with watch.stage("encode"):
                document = document_in(generation)
            return Search(self.installation, generation, query, watch).run(document)

        return self.installation.with_live_generation(search)

    def _visible_record(self, id: str) -> Record:
        record = self.installation.store.read_log([storable(id)]).get(id) if id else None
        if not (record and record.is_visible):
            raise NotFoundError(f"there is no article {id[:600]!r}, or it is withdrawn or under embargo")
        return record

    def _stored(self, generation: Generation, id: str) -> Document:
        record = self._visible_record(id)
        entry = self.installation.store.read_entries(generation.name, [id]).get(id)
        if entry and entry.document and entry.revision == record.revision:
            return entry.document
        return self._encoded(generation.model, record.article, "document")

    def _encoded(self, model: ModelRef, article: Article, role: Role) -> Document:
        if not (text := prepared(article)).sentences:
            raise InvalidInputError("the text has no words to search by")
        return encode_documents(self.installation.encoders.get(model), [text], role)[0]


def _path(given: Source | None) -> Path | None:
    return Path(given).expanduser() if given else None


def _chosen(names: Names) -> set[str] | None:
    """Only None means all, so that an empty selection selects nothing."""
    return None if names is None else {names} if isinstance(names, str) else set(names)
