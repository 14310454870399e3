"""Which articles a search may return."""

from dataclasses import dataclass
from datetime import datetime

from indexer.log.labels import filter_keys
from wirecore.article import Article


@dataclass(frozen=True)
class Filters:
    """An empty field restricts nothing. In a store, embargoed articles and tombstones never match."""

    languages: tuple[str, ...] = ()
    excluded_languages: tuple[str, ...] = ()
    since: datetime | None = None
    until: datetime | None = None
    sources: tuple[str, ...] = ()
    codes: tuple[str, ...] = ()
    excluded_id: str | None = None
    fields: tuple[tuple[str, ...], ...] = ()
    """Keys of own fields. An article has one from each group."""

    def admits(self, article: Article) -> bool:
        return (
            self.admits_language(article.lang or "und")
            and self.admits_time(article.published)
            and (not self.sources or article.source in self.sources)
            and (not self.codes or not set(map(str.lower, self.codes)).isdisjoint(map(str.lower, article.codes)))
            and all(not set(keys).isdisjoint(filter_keys(article)) for keys in self.fields)
            and article.id != self.excluded_id
        )

    def admits_language(self, lang: str) -> bool:
        return lang not in self.excluded_languages and (not self.languages or lang in self.languages)

    def admits_time(self, published: datetime | None) -> bool:
        if published is None:
            return not (self.since or self.until)
        return (self.since or published) <= published <= (self.until or published)
