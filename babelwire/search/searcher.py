"""One search: candidates from kNN and keywords, reranked, checked against the article log, and cut into pages."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import cast

from babelwire.search.candidates import lookups
from babelwire.search.collapse import EncodedArticle, Stories
from babelwire.search.documents import Documents
from babelwire.search.query import MAX_CANDIDATES, Place, Query, cursor_of
from babelwire.search.reranking import Reranking
from babelwire.search.results import Comparison, Hit, Hits
from embedder.document import Document
from indexer.generations.catalog import Generation
from indexer.generations.live import Live
from indexer.generations.store import Entry, VectorStore
from indexer.log.article_log import ArticleLog
from wirecore.article import MAX_CHARACTERS, Article, storable
from wirecore.batching import batches
from wirecore.errors import InvalidInputError, ModelError
from wirecore.stopwatch import Stopwatch

# What is sorted by date must first be relevant.
NEWEST_MIN_SCORE = 0.3

_DEEPENING = 4
_VERSIONS_A_STORY = 3


@dataclass(eq=False)
class _Found:
    version: EncodedArticle
    score: float
    place: Place
    is_current: bool
    """False where a correction has overtaken the document, whose sentences must then not be shown."""
    others: list["_Found"] = field(default_factory=list)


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
        return self._run(query, lambda live: self._documents.encoded(live.model, asked, "query"))

    def similar(self, id: str, query: Query) -> Hits:
        query = replace(query, filters=replace(query.filters, excluded_id=id))
        return self._run(query, lambda live: self._documents.stored(live, id))

    def compare(self, first: str | Article, second: str | Article, reranker: str) -> Comparison:
        """Each side is an id or an article. Two articles need no index."""
        generation = self._live.generation() if isinstance(first, str) or isinstance(second, str) else None
        model = generation.model if generation else self._live.model()

        def document(side: str | Article) -> Document:
            if isinstance(side, Article):
                return self._documents.encoded(model, side, "document")
            return self._documents.stored(cast(Generation, generation), side)

        return self._reranking.compare(model, document(first), document(second), reranker)

    def _run(self, query: Query, document_in: Callable[[Generation], Document]) -> Hits:
        def search(generation: Generation) -> Hits:
            watch = Stopwatch()
            with watch.stage("encode"):
                document = document_in(generation)
            return Search(self._vectors, self._log, self._reranking, generation, query, watch).run(document)

        return self._live.reading(search)


class Search:
    """Hits come in rounds, each from a deeper set of candidates. Later pages cannot reorder earlier ones."""

    def __init__(
        self,
        vectors: VectorStore,
        log: ArticleLog,
        reranking: Reranking,
        generation: Generation,
        query: Query,
        watch: Stopwatch,
    ) -> None:
        self._vectors, self._log, self._reranking = vectors, log, reranking
        self._generation, self._query, self._watch = generation, query, watch
        self._reranker = query.reranker
        self._warnings: list[str] = []

    def run(self, document: Document) -> Hits:
        """`document` comes from this generation's encoder."""
        query = self._query
        found = (
            self._stories(document) if query.collapse else (each for some in self._rounds(document) for each in some)
        )
        if query.newest_first:
            found = iter(sorted(map(_by_date, found), key=lambda each: each.place))
        later = (each for each in found if query.after is None or each.place > query.after)
        page = list(islice(later, query.offset, query.offset + query.top))
        explained = [each for each in page if query.explain and each.is_current]
        with self._watch.stage("explain"):
            documents = [each.version.document for each in explained]
            reasons = self._reranking.explain(self._reranker, self._generation.model, document, documents)
        matches = dict(zip(explained, reasons, strict=True))
        hits = (
            Hit(
                each.version.article,
                each.score,
                matches.get(each, ()),
                tuple(Hit(other.version.article, other.score) for other in each.others),
            )
            for each in page
        )
        following = cursor_of(page[-1].place) if len(page) == query.top else None
        return Hits(hits, self._reranker, dict.fromkeys(self._warnings), following, self._watch.seconds)

    def _rounds(self, document: Document) -> Iterator[Iterator[_Found]]:
        query, seen = self._query, set[str]()
        depth = min(max(query.candidates, query.top) * (_VERSIONS_A_STORY if query.collapse else 1), MAX_CANDIDATES)
        for number in range(MAX_CANDIDATES):
            with self._watch.stage("candidates"):
                pools = self._vectors.find(self._generation.name, lookups(document, query.filters, depth))
            entries = list({entry.id: entry for pool in pools for entry in pool}.values())
            try:
                ranked = self._ranked(document, [entry for entry in entries if entry.id not in seen])
            except ModelError:
                if not number:
                    raise
                self._warnings.append(f"{self._reranker} has no model for the languages of the remaining candidates")
                return
            least = query.min_score
            if least is None and query.newest_first and self._reranker == "blend":
                least = NEWEST_MIN_SCORE
            kept = [pair for pair in ranked if least is None or pair[0] >= least]
            yield self._visible(kept, number)
            has_no_end = query.newest_first and least is None
            if len(entries) < depth or depth == MAX_CANDIDATES or 2 * len(kept) < len(ranked) or has_no_end:
                return
            seen.update(entry.id for entry in entries)
            depth = min(depth * _DEEPENING, MAX_CANDIDATES)

    def _ranked(self, document: Document, entries: list[Entry]) -> list[tuple[float, Entry]]:
        if not entries:
            return []
        with self._watch.stage("rerank"):
            documents = [cast(Document, entry.document) for entry in entries]
            scored = self._reranking.scores(self._reranker, self._generation.model, document, documents)
        self._reranker = scored.reranker
        self._warnings += scored.warnings
        # Rounded, because the last digits vary with the other candidates, and a cursor compares them.
        scores = scored.scores.round(5).tolist()
        return sorted(zip(scores, entries, strict=True), key=lambda pair: (-pair[0], pair[1].id))

    def _visible(self, ranked: list[tuple[float, Entry]], number: int) -> Iterator[_Found]:
        for batch in batches(ranked, len(ranked) if self._query.collapse else self._query.top + self._query.offset):
            with self._watch.stage("log"):
                records = self._log.read([entry.id for _, entry in batch])
            for score, entry in batch:
                if (record := records.get(entry.id)) and record.is_visible:
                    version = EncodedArticle(record.article, cast(Document, entry.document))
                    yield _Found(version, score, (number, -score, entry.id), entry.revision == record.revision)

    def _stories(self, document: Document) -> Iterator[_Found]:
        blend = self._reranking.blend(self._generation.model)
        leaders: list[_Found] = []
        for found in map(list, self._rounds(document)):
            stories = Stories(blend, [each.version for each in found])
            for leader in leaders:
                leader.others += [found[at] for at in stories.claim(leader.version)]
            while stories.unclaimed:
                leaders.append(leader := found[min(stories.unclaimed)])
                with self._watch.stage("collapse"):
                    leader.others += [found[at] for at in stories.claim(leader.version)]
                yield leader


def _by_date(found: _Found) -> _Found:
    """Undated articles come last."""
    published = found.version.article.published
    found.place = (int(not published), -published.timestamp() if published else -found.score, found.place[2])
    return found
