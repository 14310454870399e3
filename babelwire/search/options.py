"""A search's options, declared once. The command's flags and the HTTP parameters are made from this.

It imports little, so that --help is quick.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from typing import Annotated, Literal, TypedDict, get_type_hints

MAX_TOP = 1000
MAX_CANDIDATES = 2000
DEFAULT_CANDIDATES = 50
RELEVANT = 0.5
"""From this score on, a hit of the blend or of a `match` is relevant."""
FELL_BACK = "so the scores are those of kNN"

Names = str | Iterable[str] | None
Moment = str | date | None


@dataclass(frozen=True)
class Option:
    kind: Literal["names", "text", "flag", "whole", "number"]
    help: str
    placeholder: str | None = None
    default: int | str | None = None
    bounds: tuple[int, int] | None = None
    choices: tuple[str, ...] = ()
    is_on_command_line: bool = True


RERANKER = Option("text", "blend (the default), none (the kNN order), smd, wmd, bilstm, …", "NAME")


class FilterOptions(TypedDict, total=False):
    """Which articles may be found."""

    lang: Annotated[Names, Option("names", "Language of the results; repeat it for several.", "CODE")]
    not_lang: Annotated[Names, Option("names", "Every language but this one.", "CODE")]
    since: Annotated[Moment, Option("text", "Published on or after.", "DATE")]
    until: Annotated[Moment, Option("text", "Published on or before.", "DATE")]
    source: Annotated[Names, Option("names", "Only from this source.", "NAME")]
    code: Annotated[Names, Option("names", "Only with this instrument code.", "RIC")]


class MatchOptions(FilterOptions, total=False):
    """Which articles may be found, also by their words."""

    match: Annotated[str | None, Option("text", 'Words to require: (ferry OR tram) "fare rise" -bus', "EXPRESSION")]
    literal: Annotated[bool, Option("flag", "Look for words only as typed, without their equivalents.")]


class SearchOptions(MatchOptions, total=False):
    """The keywords of `search` and `similar`. docs/search.md describes them."""

    top: Annotated[int, Option("whole", "How many hits.", default=10, bounds=(1, MAX_TOP))]
    reranker: Annotated[str | None, RERANKER]
    min_score: Annotated[float | None, Option("number", "Leave out hits that score lower.")]
    sort: Annotated[str | None, Option("text", "The order of the hits.", default="score", choices=("score", "newest"))]
    collapse: Annotated[bool, Option("flag", "One hit a story, with its other versions under it.")]
    explain: Annotated[bool, Option("flag", "Show the sentences and words that match.")]
    candidates: Annotated[
        int | None,
        Option("whole", f"How deep to look at first: {DEFAULT_CANDIDATES} by default.", bounds=(1, MAX_CANDIDATES)),
    ]
    offset: Annotated[int, Option("whole", "Hits to skip.", default=0, bounds=(0, MAX_CANDIDATES))]
    cursor: Annotated[str | None, Option("text", "The `next` of the page before.", is_on_command_line=False)]


def declared(options: type) -> dict[str, Option]:
    """By keyword."""
    return {name: hint.__metadata__[0] for name, hint in get_type_hints(options, include_extras=True).items()}
