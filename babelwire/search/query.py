"""A search's options, checked."""

import base64
import json
import math
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from typing import Self, TypedDict, Unpack

from embedder.text.language import language_code
from indexer.log.filters import Filters
from reranker.registry import checked_name
from wirecore.article import storable
from wirecore.errors import InvalidInputError
from wirecore.settings import comma_separated
from wirecore.times import parse_end_time, parse_time

MAX_TOP = 1000
MAX_CANDIDATES = 2000
DEFAULT_CANDIDATES = 50
_MAX_FILTER_VALUES = 200

Names = str | Iterable[str] | None
Place = tuple[int, float, str]
"""Where a hit stands in the order. A cursor holds the last one, so new articles shift no page."""


class SearchOptions(TypedDict, total=False):
    """The keywords of `search` and `similar`. docs/search.md describes them."""

    lang: Names
    not_lang: Names
    top: int
    reranker: str | None
    since: str | date | None
    until: str | date | None
    source: Names
    code: Names
    explain: bool
    candidates: int | None
    min_score: float | None
    sort: str | None
    collapse: bool
    offset: int
    cursor: str | None


@dataclass(frozen=True)
class Query:
    filters: Filters
    top: int
    reranker: str
    explain: bool
    candidates: int
    min_score: float | None
    newest_first: bool
    collapse: bool
    offset: int
    after: Place | None

    @classmethod
    def from_options(cls, **options: Unpack[SearchOptions]) -> Self:
        if unknown := options.keys() - SearchOptions.__optional_keys__:
            raise TypeError(f"unknown search option {min(unknown)!r}")
        since, until = options.get("since"), options.get("until")
        filters = Filters(
            languages=language_codes(options.get("lang")),
            excluded_languages=language_codes(options.get("not_lang")),
            since=parse_time(since) if since else None,
            until=parse_end_time(until) if until else None,
            sources=names_in(options.get("source")),
            codes=tuple(code.strip("<>") for code in names_in(options.get("code"))),
        )
        if filters.since and filters.until and filters.since > filters.until:
            raise InvalidInputError("since is later than until, so nothing could match")
        candidates, min_score, cursor = options.get("candidates"), options.get("min_score"), options.get("cursor")
        if (sort := (options.get("sort") or "score").lower()) not in ("score", "newest"):
            raise InvalidInputError("sort by score or by newest")
        if min_score is not None and not math.isfinite(min_score):
            raise InvalidInputError("the minimum score must be a number")
        return cls(
            filters=filters,
            top=_within("top", options.get("top", 10), 1, MAX_TOP),
            reranker=checked_name(options.get("reranker")),
            explain=options.get("explain", False),
            candidates=_within(
                "candidates", DEFAULT_CANDIDATES if candidates is None else candidates, 1, MAX_CANDIDATES
            ),
            min_score=min_score,
            newest_first=sort == "newest",
            collapse=options.get("collapse", False),
            offset=_within("offset", options.get("offset", 0), 0, MAX_CANDIDATES),
            after=_place_of(cursor) if cursor else None,
        )


def cursor_of(place: Place) -> str:
    return base64.urlsafe_b64encode(json.dumps(place).encode()).decode().rstrip("=")


def _place_of(cursor: str) -> Place:
    try:
        number, key, id = json.loads(base64.urlsafe_b64decode(f"{cursor[:5000]}=="))
        return int(number), float(key), str(id)
    except (ValueError, TypeError, OverflowError, RecursionError):
        raise InvalidInputError("the cursor is not one that a search returned") from None


def _within(name: str, number: int, least: int, most: int) -> int:
    if not isinstance(number, int) or not least <= number <= most:
        raise InvalidInputError(f"{name} must be a whole number from {least} to {most:,}")
    return number


def names_in(given: Names) -> tuple[str, ...]:
    names = tuple(storable(name).strip() for name in ([given] if isinstance(given, str) else given or ()))
    if len(names) > _MAX_FILTER_VALUES:
        raise InvalidInputError(f"a filter takes at most {_MAX_FILTER_VALUES} values")
    return tuple(filter(None, names))


def language_codes(given: Names) -> tuple[str, ...]:
    return tuple(map(language_code, names_in(comma_separated(",".join(names_in(given))))))
