"""The second stage: what a search asks the store for."""

from dataclasses import dataclass, replace

from embedder.document import Document
from embedder.words.keywords import query_terms
from indexer.generations.store import Entry, Lookup, VectorStore
from indexer.log.filters import Filters


@dataclass(frozen=True)
class Pool:
    """What one way of looking found, best first."""

    entries: list[Entry]
    has_more: bool


def candidate_pools(vectors: VectorStore, generation: str, asked: Document, filters: Filters, depth: int) -> list[Pool]:
    lookups = [Lookup(side, depth, vector=asked.vector) for side in language_sides(asked.lang, filters)]
    if terms := query_terms(asked.text):
        lookups.append(Lookup(filters, max(1, depth // 5), terms=tuple(terms)))
    found = vectors.find(generation, lookups)
    return [Pool(entries, len(entries) == lookup.count) for entries, lookup in zip(found, lookups, strict=True)]


def language_sides(lang: str, filters: Filters) -> list[Filters]:
    """Encoders favour the query's own language, which would fill a list that it shared with the others."""
    if len(filters.languages) == 1 or not filters.admits_language(lang):
        return [filters]
    others = replace(filters, excluded_languages=(*filters.excluded_languages, lang))
    return [replace(filters, languages=(lang,)), others]
