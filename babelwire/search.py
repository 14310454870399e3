"""Candidates from kNN and keywords, reranked, and checked against the article log."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np

from babelwire.query import Query
from babelwire.results import Comparison, Hit, Hits
from embedder.document import Document
from embedder.keywords import query_terms
from embedder.model_files import ModelRef
from embedder.vectors import Floats
from indexer.catalog import Generation
from indexer.dispatch import batches
from indexer.stores.base import Entry, Lookup, Store
from reranker.explanation import Match
from reranker.registry import Rerankers

log = logging.getLogger("babelwire")


class Searcher:
    def __init__(self, store: Store, rerankers: Rerankers) -> None:
        self._store, self._rerankers = store, rerankers

    def search(self, generation: Generation, document: Document, query: Query) -> Hits:
        """`document` comes from this generation's encoder."""
        entries = self._store.find(generation.name, _lookups(document, query))
        candidates = [(entry, entry.document) for entry in entries if entry.document]
        if not candidates:
            return Hits([], query.reranker)
        scores, reranker, warnings = self.scores(query.reranker, generation.model, document, [d for _, d in candidates])
        ranked = sorted(zip(scores.tolist(), entries, strict=True), key=lambda pair: (-pair[0], pair[1].id))
        explain = partial(self._rerankers.explain, reranker, generation.model, document)
        return Hits(islice(self._visible(ranked, explain, query), query.top), reranker, warnings)

    def compare(self, model: ModelRef, first: Document, second: Document, reranker: str) -> Comparison:
        scores, applied, _ = self.scores(reranker, model, first, [second])
        return Comparison(float(scores[0]), applied, self._rerankers.explain(applied, model, first, second))

    def scores(
        self, name: str, model: ModelRef, document: Document, candidates: Sequence[Document]
    ) -> tuple[Floats, str, list[str]]:
        """Finite scores, the reranker that gave them, and warnings."""
        scores = self._rerankers.score(name, model, document, candidates)
        failed = np.isnan(scores)
        if failed.all():
            warning = f"{name} could not score this query, so the scores are those of kNN"
            log.warning("%s", warning)
            return self._rerankers.score("none", model, document, candidates), "none", [warning]
        if failed.any():
            scores[failed] = min(0.0, scores[~failed].min()) - 1
            return scores, name, [f"{name} could not score {failed.sum()} candidates, which come last"]
        return scores, name, []

    def _visible(
        self, ranked: list[tuple[float, Entry]], explain: Callable[[Document], tuple[Match, ...]], query: Query
    ) -> Iterator[Hit]:
        for batch in batches(ranked, query.top):
            records = self._store.read_log([entry.id for _, entry in batch])
            for score, entry in batch:
                if (record := records.get(entry.id)) and record.is_visible:
                    # An entry that a correction has overtaken holds sentences that must not be shown.
                    shown = entry.document if query.explain and entry.revision == record.revision else None
                    yield Hit(record.article, score, explain(shown) if shown else ())


def _lookups(document: Document, query: Query) -> list[Lookup]:
    filters, count = query.filters, max(query.candidates, query.top)
    wanted = filters.languages
    is_mixed = len(wanted) != 1 and document.lang not in filters.excluded_languages
    if is_mixed and (not wanted or document.lang in wanted):
        # Encoders favour the query's own language, which would otherwise fill the list.
        others = replace(filters, excluded_languages=(*filters.excluded_languages, document.lang))
        pools = [replace(filters, languages=(document.lang,)), others]
    else:
        pools = [filters]
    lookups = [Lookup(pool, count, vector=document.vector) for pool in pools]
    if terms := query_terms(document.text):
        lookups.append(Lookup(filters, max(1, query.candidates // 5), terms=tuple(terms)))
    return lookups
