"""`export`: every match, one after another."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import tzinfo
from functools import partial
from typing import Unpack

from babelwire.reports.breakdowns import Breakdown
from babelwire.reports.selection import Selection
from babelwire.reports.sentences import SentenceFinder
from babelwire.search.by_meaning import ByMeaning, Search
from babelwire.search.checking import Found
from babelwire.search.options import ExportOptions, refuse_unknown
from babelwire.search.query import Query
from babelwire.search.reading import Reader
from babelwire.search.searcher import Searcher
from embedder.vectors import unit
from indexer.log.article_log import ArticleLog
from indexer.log.filters import Filters
from indexer.log.labels import NAME_LABELS
from indexer.words.dimensions import Labels
from indexer.words.expression import Expression
from indexer.words.index import WordIndex
from indexer.words.store import WordLookup
from wirecore.article import Article
from wirecore.batching import batches
from wirecore.errors import InvalidInputError

_READ_AT_ONCE = 500


@dataclass(frozen=True)
class Exported:
    article: Article
    sentence: str = ""
    score: float | None = None


@dataclass(frozen=True)
class Listing:
    """Its query has been checked, so nothing but an outage interrupts `rows`."""

    rows: Iterator[Exported]
    """Newest first."""
    own_fields: list[str]
    """The names that its articles may have, commonest first."""
    has_scores: bool
    zone: tzinfo
    warnings: tuple[str, ...]


class Exporting:
    def __init__(
        self, reader: Reader, words: WordIndex, log: ArticleLog, searcher: Searcher, by_meaning: ByMeaning
    ) -> None:
        self._reader, self._words, self._log = reader, words, log
        self._searcher, self._by_meaning = searcher, by_meaning

    def listing(self, text: str | None, with_sentences: bool, **options: Unpack[ExportOptions]) -> Listing:
        refuse_unknown(options, ExportOptions)
        if options.get("match") == "":
            raise InvalidInputError("match: there is no word to look for")
        query = Query.from_options(**options)
        selection = Selection.of(self._reader, self._log, text, query, has_match=bool(query.match))
        query = selection.query
        matching = self._reader.matching(query.match, query.filters, query.literal)
        expression = matching.expression if matching else None
        if selection.text is None:
            finder = SentenceFinder(matching.wanted if matching and with_sentences else ())
            rows: Iterator[Exported] = (
                Exported(each, finder.sentence(each)) for each in self._matches(expression, query.filters)
            )
        else:
            rows = self._searcher.with_text(selection.text, query, partial(self._relevant, with_sentences))
        names = self._own_fields(expression, query.filters)
        warnings = (*selection.warnings, *(() if names else self._reader.unknown_fields(query.filters)))
        return Listing(rows, names, selection.text is not None, query.zone, warnings)

    def _matches(self, expression: Expression | None, filters: Filters) -> Iterator[Article]:
        for hits in batches(self._words.scan(expression, filters), _READ_AT_ONCE):
            records = self._log.read([hit.id for hit in hits])
            revisions = {hit.id: hit.revision for hit in hits if hit.id in records}
            if changed := tuple(id for id, revision in revisions.items() if revision != records[id].revision):
                # These were corrected during the export, and may match still.
                (again,) = self._words.find([WordLookup(expression, filters, len(changed), among=changed)])
                revisions |= {hit.id: hit.revision for hit in again}
            current = (records[id] for id, revision in revisions.items() if revision == records[id].revision)
            yield from (record.article for record in current if record.is_visible)

    def _relevant(self, with_sentences: bool, search: Search) -> Iterator[Exported]:
        finder = SentenceFinder(search.wanted)

        def sentence(found: Found) -> str:
            by_words = finder.sentence(found.record.article)
            if by_words or not (found.document and found.is_current):
                return by_words
            return found.document.sentences[
                (unit(found.document.compact_sentences) @ search.sought.asked.vector).argmax()
            ]

        found = self._by_meaning.every_relevant(search)
        return (Exported(each.record.article, sentence(each) if with_sentences else "", each.score) for each in found)

    def _own_fields(self, expression: Expression | None, filters: Filters) -> list[str]:
        names = Breakdown("", Labels(NAME_LABELS))
        (tally,) = self._words.tally(expression, filters, [names.dimension])
        return list(names.rows(tally, tally.get("", 0)))
