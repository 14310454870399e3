"""Runs a search's stages in turn: read the query, candidates, rerank, check against the log, group, page."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import cast

from babelwire.search.candidates import Pool, candidate_pools
from babelwire.search.checking import Found, checked
from babelwire.search.cursor import mark_of
from babelwire.search.documents import Documents
from babelwire.search.grouping import leaders
from babelwire.search.options import MAX_CANDIDATES
from babelwire.search.paging import page_of
from babelwire.search.query import Query
from babelwire.search.ranking import Candidate, Ranking, Round
from babelwire.search.reranking import RerankerAwayError, Reranking, falling_back
from babelwire.search.results import Comparison, Hit, Hits
from embedder.document import Document
from embedder.model_files import ModelRef
from embedder.vectors import Floats
from indexer.generations.catalog import Generation
from indexer.generations.live import Live
from indexer.generations.store import VectorStore
from indexer.log.article_log import ArticleLog
from wirecore.article import MAX_CHARACTERS, Article, storable
from wirecore.batching import batches
from wirecore.errors import InvalidInputError
from wirecore.stopwatch import Stopwatch

_VERSIONS_A_STORY = 3


class Searcher:
    def __init__(
        self, live: Live, documents: Documents, vectors: VectorStore, log: ArticleLog, reranking: Reranking
    ) -> None:
        self._live, self._documents, self._vectors, self._log = live, documents, vectors, log
        self._reranking = reranking

    def search(self, text: str, query: Query) -> Hits:
        if len(text) > MAX_CHARACTERS["body"]:
            raise InvalidInputError(f"the query has {len(text):,} characters; the limit is {MAX_CHARACTERS['body']:,}")
        asked = Article("", body=storable(text))
        return self._run(query, lambda live: self._documents.encoded(live.model, asked, "query", live.preparation))

    def similar(self, id: str, query: Query) -> Hits:
        query = replace(query, filters=replace(query.filters, excluded_id=id))
        return self._run(query, lambda live: self._documents.stored(live, id))

    def compare(self, first: str | Article, second: str | Article, reranker: str) -> Comparison:
        """Each side is an id or an article. Two articles need no index."""
        generation = self._live.generation() if isinstance(first, str) or isinstance(second, str) else None
        model = generation.model if generation else self._live.model()

        def document(side: str | Article) -> Document:
            if isinstance(side, Article):
                return self._documents.encoded(model, side, "document", generation.preparation if generation else None)
            return self._documents.stored(cast(Generation, generation), side)

        return self._reranking.compare(model, document(first), document(second), reranker)

    def _run(self, query: Query, document_in: Callable[[Generation], Document]) -> Hits:
        def search(generation: Generation) -> Hits:
            watch = Stopwatch()
            with watch.stage("encode"):
                asked = document_in(generation)
            try:
                hits = self._hits(generation, asked, query, watch)
            except RerankerAwayError as error:
                if not query.may_fall_back:
                    raise
                cause = str(error)
            else:
                if isinstance(hits, Hits):
                    return hits
                cause = hits
            if not query.may_fall_back:
                return Hits([], query.reranker, [cause])
            hits = cast(Hits, self._hits(generation, asked, replace(query, reranker="none"), watch))
            hits.warnings = (falling_back(cause), *hits.warnings)
            return hits

        return self._live.reading(search)

    def _hits(self, generation: Generation, asked: Document, query: Query, watch: Stopwatch) -> Hits | str:
        """The hits or, where the reranker has an answer for no candidate, the reason."""

        def fetch(depth: int) -> list[Pool]:
            with watch.stage("candidates"):
                return candidate_pools(self._vectors, generation.name, asked, query.filters, depth)

        def score(documents: Sequence[Document]) -> Floats:
            with watch.stage("rerank"):
                return self._reranking.scores(query.reranker, generation.model, asked, documents)

        def check(candidates: Sequence[Candidate]) -> list[Found]:
            with watch.stage("log"):
                return checked(candidates, self._log.read([each.id for each in candidates]), query.filters)

        ranking = Ranking(fetch, score, _first_depth(query), query.min_score)
        rounds: Iterator[Round] = iter(ranking)
        first = next(rounds)
        if ranking.has_no_answer:
            unscored = cast(Document, ranking.last_unscored)
            return self._reranking.no_answer(query.reranker, generation.model, asked, unscored)
        # With no minimum, every article would be sorted by date, so the first candidates must do.
        has_no_end = query.newest_first and query.min_score is None
        rounds = iter([Round(first.settled + first.waiting, [])]) if has_no_end else chain([first], rounds)
        if query.collapse:
            found = leaders(rounds, check, self._reranking.blend(generation.model), watch)
        else:
            found = _one_by_one(rounds, check, query)
        order = mark_of(f"{generation.name} {query.reranker}")
        page = page_of(found, query, order)
        with watch.stage("explain"):
            hits = self._explained(page.found, asked, generation.model, query)
        return Hits(hits, query.reranker, _warnings(query, ranking, order), page.next, watch.seconds)

    def _explained(self, page: list[Found], asked: Document, model: ModelRef, query: Query) -> list[Hit]:
        explained = [each for each in page if query.explain and each.is_current]
        reasons = self._reranking.explain(query.reranker, model, asked, [each.document for each in explained])
        matches = dict(zip(explained, reasons, strict=True))
        hits = []
        for each in page:
            others = tuple(Hit(other.record.article, other.score) for other in each.others)
            hits.append(Hit(each.record.article, each.score, matches.get(each, ()), others))
        return hits


def _first_depth(query: Query) -> int:
    return min(max(query.candidates, query.top) * (_VERSIONS_A_STORY if query.collapse else 1), MAX_CANDIDATES)


def _one_by_one(
    rounds: Iterable[Round], check: Callable[[Sequence[Candidate]], list[Found]], query: Query
) -> Iterator[Found]:
    """Reads the log a page at a time, and not for hits that earlier pages showed."""
    shown = query.cursor.shown if query.cursor else frozenset()
    for each in rounds:
        unshown = [candidate for candidate in each.settled if not shown or mark_of(candidate.id) not in shown]
        for batch in batches(unshown, MAX_CANDIDATES if query.newest_first else query.offset + query.top):
            yield from check(batch)


def _warnings(query: Query, ranking: Ranking, order: bytes) -> Iterator[str]:
    if ranking.unscored:
        fate = "come last" if query.min_score is None else "are left out"
        yield f"{query.reranker} could not score {ranking.unscored} candidates, which {fate}"
    if query.cursor and query.cursor.order != order:
        yield "the encoder or the reranker has changed since the page before, so the scores do not compare"
