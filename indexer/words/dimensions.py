"""What the word index counts articles by."""

from dataclasses import dataclass
from typing import Literal

from indexer.log.labels import labels_of
from wirecore.article import Article

Key = str | int | None
Tally = dict[Key, int]


@dataclass(frozen=True)
class Column:
    """None is the key of an article without one."""

    name: Literal["lang", "source"]

    def keys_of(self, article: Article) -> list[Key]:
        return [article.source if self.name == "source" else article.lang or "und"]


@dataclass(frozen=True)
class Labels:
    """Those that start so. A key is the rest of the label."""

    start: str

    def keys_of(self, article: Article) -> list[Key]:
        return [label.removeprefix(self.start) for label in labels_of(article) if label.startswith(self.start)]


@dataclass(frozen=True)
class Slots:
    """Equal spans of publication time, in seconds since 1970. A key is a slot's start, or None for the undated."""

    length: int
    origin: int
    """The start of some slot, from zero up to `length`."""

    def keys_of(self, article: Article) -> list[Key]:
        if not article.published:
            return [None]
        return [int((article.published.timestamp() - self.origin) // self.length) * self.length + self.origin]


Dimension = Column | Labels | Slots
