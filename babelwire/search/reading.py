"""A query's text and its `match`, read in the languages that the archive has."""

from babelwire.search.match_syntax import Node
from babelwire.search.matching import Matching, matching
from embedder.words.wording import Equivalents, Wording
from indexer.generations.generations import Generations
from indexer.log.filters import Filters
from indexer.log.followers import Followers
from indexer.words.index import WordIndex
from wirecore.errors import ConflictError

UPGRADE = "the word index lacks the articles of an older release; run: babelwire upgrade"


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

    def wording(self, text: str, lang: str, filters: Filters, literal: bool) -> Wording:
        # An older store's languages are not known yet.
        languages = self._languages(filters, [] if self.is_filled else [lang, "en", "ja"])
        return self._sources(literal).wording(text, lang, languages)

    def matching(self, match: Node | None, filters: Filters, literal: bool) -> Matching | None:
        """Also without a match it refuses a word index that is not filled, whose answer would not be exact."""
        if not self.is_filled:
            # This raises where nothing has been ingested at all.
            self._generations.catalog()
            raise ConflictError(UPGRADE)
        return matching(match, self._sources(literal), self._languages(filters, [])) if match else None

    def _sources(self, literal: bool) -> Equivalents:
        return Equivalents() if literal else self._equivalents

    def _languages(self, filters: Filters, likely: list[str]) -> list[str]:
        return sorted(filter(filters.admits_language, {*(filters.languages or [*self._words.languages(), *likely])}))
