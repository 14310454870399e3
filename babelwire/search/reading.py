"""A query's text, its `match` and its filters, read against what the archive has."""

from dataclasses import dataclass, replace

from babelwire.search.filtering import unknown_names
from babelwire.search.match_syntax import Node
from babelwire.search.matching import Matching, matching
from embedder.words.wording import Equivalents, Wording
from indexer.generations.generations import Generations
from indexer.log.filters import Filters
from indexer.log.followers import Followers
from indexer.log.labels import NAME_LABELS, name_in
from indexer.words.dimensions import Column, Labels
from indexer.words.index import WordIndex
from wirecore.errors import ConflictError
from wirecore.own_fields import key_of

UPGRADE = "the word index lacks the articles of an older release; run: babelwire upgrade"


@dataclass(frozen=True)
class Resolved:
    filters: Filters
    warnings: tuple[str, ...]


class Reader:
    def __init__(
        self, words: WordIndex, equivalents: Equivalents, followers: Followers, generations: Generations
    ) -> None:
        self._words, self._equivalents, self._followers, self._generations = words, equivalents, followers, generations
        self._is_filled = False

    @property
    def is_filled(self) -> bool:
        """Whether the word index has the articles of older releases too."""
        self._is_filled = self._is_filled or self._followers.has_older_articles(self._words.name)
        return self._is_filled

    def require_filled(self) -> None:
        """For what promises an exact answer."""
        if not self.is_filled:
            # This raises where nothing has been ingested at all.
            self._generations.catalog()
            raise ConflictError(UPGRADE)

    def resolved(self, filters: Filters) -> Resolved:
        """With each source in every spelling that the archive has."""
        if not self.is_filled:
            return Resolved(filters, ())
        warnings = (
            list(unknown_names("language", filters.languages, self._words.languages())) if filters.languages else []
        )
        if filters.sources:
            known, asked = self._words.sources(), set(map(key_of, filters.sources))
            spellings = tuple(source for source in known if key_of(source) in asked)
            if len(set(map(key_of, spellings))) < len(asked):
                # Only those with a visible article are named.
                (visible,) = self._words.tally(None, Filters(), [Column("source")])
                warnings += unknown_names("source", filters.sources, [str(each) for each in visible if each])
            filters = replace(filters, sources=tuple(dict.fromkeys(filters.sources + spellings)))
        return Resolved(filters, tuple(warnings))

    def field_names(self) -> list[str]:
        (known,) = self._words.tally(None, Filters(), [Labels(NAME_LABELS)])
        return [str(name) for name in known if name]

    def unknown_fields(self, filters: Filters) -> tuple[str, ...]:
        """Warnings. It counts the whole archive, so ask only where nothing was found."""
        if not (filters.fields and self.is_filled):
            return ()
        return tuple(unknown_names("field", [name_in(keys[0]) for keys in filters.fields], self.field_names()))

    def wording(self, text: str, lang: str, filters: Filters, literal: bool) -> Wording:
        # An older store's languages are not known yet.
        languages = self._languages(filters, [] if self.is_filled else [lang, "en", "ja"])
        return self._sources(literal).wording(text, lang, languages)

    def matching(self, match: Node | None, filters: Filters, literal: bool) -> Matching | None:
        self.require_filled()
        return matching(match, self._sources(literal), self._languages(filters, [])) if match else None

    def _sources(self, literal: bool) -> Equivalents:
        return Equivalents() if literal else self._equivalents

    def _languages(self, filters: Filters, likely: list[str]) -> list[str]:
        return sorted(filter(filters.admits_language, {*(filters.languages or [*self._words.languages(), *likely])}))
