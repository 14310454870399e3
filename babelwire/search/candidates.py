"""What a search asks the store for."""

from dataclasses import replace

from embedder.document import Document
from embedder.words.keywords import query_terms
from indexer.generations.store import Lookup
from indexer.log.filters import Filters


def lookups(document: Document, filters: Filters, depth: int) -> list[Lookup]:
    wanted = filters.languages
    is_mixed = len(wanted) != 1 and document.lang not in filters.excluded_languages
    if is_mixed and (not wanted or document.lang in wanted):
        # Encoders favour the query's own language, which would otherwise fill the list.
        others = replace(filters, excluded_languages=(*filters.excluded_languages, document.lang))
        pools = [replace(filters, languages=(document.lang,)), others]
    else:
        pools = [filters]
    found = [Lookup(pool, depth, vector=document.vector) for pool in pools]
    if terms := query_terms(document.text):
        found.append(Lookup(filters, max(1, depth // 5), terms=tuple(terms)))
    return found
