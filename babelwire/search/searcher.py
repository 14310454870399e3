"""Where a search starts: from a text, from a stored article, or from words alone."""

from collections.abc import Callable
from dataclasses import replace
from typing import cast

from babelwire.search.by_meaning import ByMeaning
from babelwire.search.by_words import ByWords
from babelwire.search.documents import Documents
from babelwire.search.query import Query
from babelwire.search.reranking import Reranking
from babelwire.search.results import Comparison, Hits
from embedder.document import Document
from indexer.generations.catalog import Generation
from indexer.generations.live import Live
from wirecore.article import MAX_CHARACTERS, Article, storable
from wirecore.errors import InvalidInputError
from wirecore.stopwatch import Stopwatch


class Searcher:
    def __init__(
        self, live: Live, documents: Documents, by_meaning: ByMeaning, by_words: ByWords, reranking: Reranking
    ) -> None:
        self._live, self._documents, self._reranking = live, documents, reranking
        self._by_meaning, self._by_words = by_meaning, by_words

    def search(self, text: str | None, query: Query) -> Hits:
        if text is None or (query.match and not text.strip()):
            return self._by_words.hits(query)
        if len(text) > MAX_CHARACTERS["body"]:
            raise InvalidInputError(f"the query has {len(text):,} characters; the limit is {MAX_CHARACTERS['body']:,}")
        typed = storable(text)
        return self._run(query, lambda live: self._documents.asked(live, typed), typed)

    def similar(self, id: str, query: Query) -> Hits:
        query = replace(query, filters=replace(query.filters, excluded_id=id))
        return self._run(query, lambda live: self._documents.stored(live, id), None)

    def compare(self, first: str | Article, second: str | Article, reranker: str) -> Comparison:
        """Each side is an id or an article. Two articles need no index."""
        generation = self._live.generation() if isinstance(first, str) or isinstance(second, str) else None
        model = generation.model if generation else self._live.model()

        def document(side: str | Article) -> Document:
            if isinstance(side, Article):
                return self._documents.encoded(model, side, "document", generation.preparation if generation else None)
            return self._documents.stored(cast(Generation, generation), side)

        return self._reranking.compare(model, document(first), document(second), reranker)

    def _run(self, query: Query, document_in: Callable[[Generation], Document], typed: str | None) -> Hits:
        def search(generation: Generation) -> Hits:
            watch = Stopwatch()
            with watch.stage("encode"):
                asked = document_in(generation)
            # A line is read as typed, with its codes. An article is better without its dateline and notices.
            text = typed if typed and len(asked.sentences) == 1 else asked.start
            return self._by_meaning.hits(generation, asked, text, query, watch)

        return self._live.reading(search)
