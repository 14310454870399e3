"""What a search returns."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any

from reranker.explanation import Match
from wirecore.article import Article

_LEAD_CHARACTERS = 240


@dataclass(frozen=True)
class Hit:
    article: Article
    score: float
    matches: tuple[Match, ...] = ()
    """Filled in where an explanation was asked for."""

    @property
    def id(self) -> str:
        return self.article.id

    @property
    def title(self) -> str:
        return self.article.title

    @property
    def lang(self) -> str:
        return self.article.lang or "und"

    @property
    def lead(self) -> str:
        """The start of the body, on one line."""
        return " ".join(self.article.body[: 4 * _LEAD_CHARACTERS].split())[:_LEAD_CHARACTERS]

    def to_dict(self) -> dict[str, Any]:
        article = self.article.to_dict()
        shown = {"id": self.id, "score": self.score, "lang": self.lang, "title": self.title, "lead": self.lead}
        shown |= {name: article[name] for name in ("published", "source", "url", "codes", "story")}
        return shown | ({"matches": list(map(asdict, self.matches))} if self.matches else {})


class Hits(list[Hit]):
    """Best first."""

    def __init__(self, hits: Iterable[Hit], reranker: str, warnings: Iterable[str] = ()) -> None:
        super().__init__(hits)
        self.reranker = reranker
        """The one applied: `none` where the one asked for had no answer."""
        self.warnings = tuple(warnings)


@dataclass(frozen=True)
class Comparison:
    score: float
    reranker: str
    matches: tuple[Match, ...]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)
