"""The first stage: a search's options, checked."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self, Unpack

from babelwire.search.cursor import Cursor
from babelwire.search.match_syntax import Node, parse_match
from babelwire.search.options import DEFAULT_CANDIDATES, FilterOptions, Names, Option, SearchOptions, declared
from embedder.text.language import language_code
from indexer.log.filters import Filters
from reranker.registry import checked_name
from wirecore.article import storable
from wirecore.errors import InvalidInputError
from wirecore.settings import comma_separated
from wirecore.times import parse_end_time, parse_time

_MAX_FILTER_VALUES = 200
_OPTIONS = declared(SearchOptions)


@dataclass(frozen=True)
class Query:
    filters: Filters
    match: Node | None
    literal: bool
    top: int
    reranker: str
    explain: bool
    candidates: int
    min_score: float | None
    newest_first: bool
    collapse: bool
    offset: int
    cursor: Cursor | None
    may_fall_back: bool = True
    """Whether the kNN order will do where the reranker gives no answer."""

    @property
    def reach(self) -> int:
        """How many hits there are up to the end of this page."""
        return (len(self.cursor.shown) if self.cursor else 0) + self.offset + self.top

    @classmethod
    def from_options(cls, **options: Unpack[SearchOptions]) -> Self:
        if unknown := options.keys() - _OPTIONS.keys():
            raise TypeError(f"unknown search option {min(unknown)!r}")
        given = {name: _checked(name, option, options.get(name)) for name, option in _OPTIONS.items()}
        return cls(
            filters=_filters(given),
            match=parse_match(storable(given["match"])) if given["match"] else None,
            literal=bool(given["literal"]),
            top=given["top"],
            reranker=checked_name(given["reranker"]),
            explain=bool(given["explain"]),
            candidates=given["candidates"] or DEFAULT_CANDIDATES,
            min_score=given["min_score"],
            newest_first=given["sort"] == "newest",
            collapse=bool(given["collapse"]),
            offset=given["offset"],
            cursor=Cursor.from_text(given["cursor"]) if given["cursor"] else None,
        )


def filters_of(**options: Unpack[FilterOptions]) -> Filters:
    return _filters(options)


def names_in(given: Names) -> tuple[str, ...]:
    names = tuple(storable(name).strip() for name in ([given] if isinstance(given, str) else given or ()))
    if len(names) > _MAX_FILTER_VALUES:
        raise InvalidInputError(f"a filter takes at most {_MAX_FILTER_VALUES} values")
    return tuple(filter(None, names))


def language_codes(given: Names) -> tuple[str, ...]:
    """Each may also be a list with commas."""
    listed = [given] if isinstance(given, str) else given or ()
    return tuple(map(language_code, names_in(comma_separated(",".join(listed)))))


def _filters(given: Mapping[str, Any]) -> Filters:
    since, until = given.get("since"), given.get("until")
    filters = Filters(
        languages=language_codes(given.get("lang")),
        excluded_languages=language_codes(given.get("not_lang")),
        since=parse_time(since) if since else None,
        until=parse_end_time(until) if until else None,
        sources=names_in(given.get("source")),
        codes=tuple(code.strip("<>") for code in names_in(given.get("code"))),
    )
    if filters.since and filters.until and filters.since > filters.until:
        raise InvalidInputError("since is later than until, so nothing could match")
    return filters


def _checked(name: str, option: Option, value: Any) -> Any:
    if value is None or value == "":
        return option.default
    if option.bounds:
        least, most = option.bounds
        if not isinstance(value, int) or not least <= value <= most:
            raise InvalidInputError(f"{name} must be a whole number from {least} to {most:,}")
    if option.kind == "number" and not math.isfinite(value):
        raise InvalidInputError(f"{name} must be a number")
    if option.choices:
        value = value.lower()
        if value not in option.choices:
            raise InvalidInputError(f"{name} must be {' or '.join(option.choices)}")
    return value
