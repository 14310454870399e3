"""The second stage: candidates, by their vectors and by their words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from babelwire.search.matching import holding
from embedder.document import Document
from embedder.words.query_words import FEW_WORDS
from embedder.words.wording import Wording
from indexer.generations.store import Entry, Lookup, VectorStore
from indexer.log.filters import Filters
from indexer.words.expression import Expression, all_of, any_of
from indexer.words.index import WordIndex
from indexer.words.store import MAX_MATCHES, WordLookup
from wirecore.batching import batches

_RAREST_WORDS = 8
_SCANNED_AT_ONCE = 500
_SOME_WORDS_SHARE = 5


@dataclass(frozen=True)
class Pool:
    """What one way of looking found, best first."""

    entries: list[Entry]
    has_more: bool


@dataclass(frozen=True)
class Sought:
    generation: str
    asked: Document
    wording: Wording
    filters: Filters
    match: Expression | None


class Candidates:
    def __init__(self, vectors: VectorStore, words: WordIndex) -> None:
        self._vectors, self._words = vectors, words

    def pools(self, sought: Sought, depth: int) -> list[Pool]:
        """Each document comes with the positions of its words."""
        pools = self._by_vector(sought, depth)
        pools += self._by_words(sought, depth, {entry.id: entry for pool in pools for entry in pool.entries})
        self._add_positions([entry for pool in pools for entry in pool.entries])
        return pools

    def every(self, sought: Sought) -> Iterator[list[Entry]]:
        """All encoded articles that the filters and the match admit, newest first."""
        for hits in batches(self._words.scan(sought.match, sought.filters), _SCANNED_AT_ONCE):
            read = self._vectors.read(sought.generation, [hit.id for hit in hits])
            entries = [read[hit.id] for hit in hits if hit.id in read and read[hit.id].document]
            self._add_positions(entries)
            yield entries

    def count_visible(self, ids: Sequence[str], filters: Filters) -> int:
        """The word index knows of a kill or a hold before the vectors do."""
        lookups = [WordLookup(None, filters, len(some), among=tuple(some)) for some in batches(ids, MAX_MATCHES)]
        return sum(map(len, self._words.find(lookups)))

    def _add_positions(self, entries: Sequence[Entry]) -> None:
        positions = self._words.positions(list({entry.id for entry in entries}))
        for entry in entries:
            if entry.document and entry.id in positions:
                entry.document.positions = positions[entry.id]

    def _by_vector(self, sought: Sought, depth: int) -> list[Pool]:
        sides = language_sides(sought.asked.lang, sought.filters)
        found = self._vectors.find(sought.generation, [Lookup(side, depth, sought.asked.vector) for side in sides])
        if not sought.match:
            return [Pool(entries, len(entries) == depth) for entries in found]
        ids = tuple(entry.id for entries in found for entry in entries)
        (hits,) = self._words.find([WordLookup(sought.match, sought.filters, max(1, len(ids)), among=ids)])
        matching = {hit.id for hit in hits}
        # Whether there are more is for the pool of all that match to say.
        return [Pool([entry for entry in entries if entry.id in matching], False) for entries in found]

    def _by_words(self, sought: Sought, depth: int, known: dict[str, Entry]) -> list[Pool]:
        lookups = list(_word_lookups(sought, depth))
        found = self._words.find(lookups)
        unknown = list({hit.id for hits in found for hit in hits} - known.keys())
        read = self._vectors.read(sought.generation, unknown) if unknown else {}
        encoded = known | {id: entry for id, entry in read.items() if entry.document}
        return [
            Pool([encoded[hit.id] for hit in hits if hit.id in encoded], len(hits) == lookup.count)
            for hits, lookup in zip(found, lookups, strict=True)
        ]


def language_sides(lang: str, filters: Filters) -> list[Filters]:
    """Encoders favour the query's own language, which would fill a list that it shared with the others."""
    if len(filters.languages) == 1 or not filters.admits_language(lang):
        return [filters]
    others = replace(filters, excluded_languages=(*filters.excluded_languages, lang))
    return [replace(filters, languages=(lang,)), others]


def _word_lookups(sought: Sought, depth: int) -> Iterator[WordLookup]:
    """Articles with all of a few words, and those with some of the rarest."""
    wording, required = sought.wording, [sought.match] if sought.match else []
    places = sorted(
        (at for at, word in enumerate(wording.words) if word.weight), key=lambda at: -wording.words[at].weight
    )
    words = [_having(wording, at) for at in places[:_RAREST_WORDS]]
    if 0 < len(places) <= FEW_WORDS:
        yield WordLookup(all_of([*words, *required]), sought.filters, depth)
    if len(places) > 1:
        yield WordLookup(all_of([any_of(words), *required]), sought.filters, max(1, depth // _SOME_WORDS_SHARE))
    if sought.match:
        yield WordLookup(sought.match, sought.filters, depth)


def _having(wording: Wording, at: int) -> Expression:
    """In a language in which the word has no sure equivalent, a doubtful one is better than none."""
    sure = wording.covering(at)
    served = {each.lang for each in sure if not wording.is_only_spelling(each)}
    doubtful = [each for each in wording.equivalents if each.start <= at < each.stop and each.lang not in served]
    return any_of(map(holding, [*sure, *doubtful]))
