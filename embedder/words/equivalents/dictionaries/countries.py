"""A country's English names and its adjective, from countryinfo. A word for one of them stands for the others too."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from embedder.words.equivalents.dictionaries.link import Link, zipf
from embedder.words.equivalents.dictionaries.packages import data_path

PACKAGE = "countryinfo"

_OTHER_NAME, _TO_ADJECTIVE, _FROM_ADJECTIVE = 0.9, 0.8, 0.65
_COMPASS = ("North", "South", "East", "West")


@dataclass(frozen=True, slots=True)
class _Country:
    names: tuple[str, ...]
    adjective: str


def links() -> Iterator[Link]:
    for english in _countries():
        for other, strength in _relatives(english):
            yield Link(english, "en", other, 0.95 * strength, 0)


def widened(links: Iterable[Link]) -> Iterator[Link]:
    for link in links:
        relatives = _relatives(link.english) if link.english[0].isupper() and link.lang != "en" else ()
        if relatives and len(link.word) == 1:
            # Headlines write 米 for America, but it is also rice.
            link = replace(link, to_english=0.45, from_english=0.4, frequency=None)
        yield link
        for other, strength in relatives:
            to_english, from_english = link.to_english * strength, link.from_english * _strength(other, link.english)
            yield replace(link, english=other, to_english=to_english, from_english=from_english, is_distinct=False)


def is_country(english: str) -> bool:
    return english in _countries()


def _relatives(english: str) -> list[tuple[str, float]]:
    country = _countries().get(english)
    if country:
        others = [name for name in (*country.names, country.adjective) if name and name != english]
        return [(other, _strength(english, other)) for other in others]
    part, _, whole = english.partition(" ")
    country = _countries().get(whole) if part in _COMPASS else None
    if country and country.adjective not in ("", whole):
        return [(f"{part} {country.adjective}", _TO_ADJECTIVE)]
    return []


def _strength(asked: str, found: str) -> float:
    country = _countries().get(asked)
    if not country or found == country.adjective:
        return _TO_ADJECTIVE
    if asked == country.adjective:
        return _TO_ADJECTIVE if found in country.names[:1] else _FROM_ADJECTIVE
    return _OTHER_NAME


@cache
def _countries() -> dict[str, _Country]:
    """By each name and adjective."""
    files = sorted(data_path(PACKAGE, "countryinfo/data").glob("*.json"))
    records = sorted((json.loads(file.read_bytes()) for file in files), key=lambda each: -(each.get("population") or 0))
    names = [_names(record) for record in records]
    claims = Counter(name for its_names in names for name in its_names)
    countries: dict[str, _Country] = {}
    for record, its_names in zip(records, names, strict=True):
        own = tuple(name for name in its_names if claims[name] == 1 or name == record["name"])
        # Hong Kong's is given as Chinese. The largest country keeps an adjective.
        adjective = _adjective(record) if _adjective(record) not in countries else ""
        countries |= dict.fromkeys(filter(None, (*own, adjective)), _Country(own, adjective))
    return countries


def _adjective(record: dict[str, Any]) -> str:
    return str(record.get("demonym") or "").partition(",")[0]


def _names(record: dict[str, Any]) -> list[str]:
    """The list mixes English names with native ones and with codes."""
    listed = [name for name in record.get("altSpellings", []) if name and name.isascii() and "," not in name]
    in_english = [name for name in listed if not name.isupper() and all(zipf(w, "en") >= 3.7 for w in name.split())]
    written_out = [record["name"], *(name for name in in_english if len(name.split()) <= 4)]
    initials = {"".join(word[0] for word in name.split() if word[0].isupper()) for name in written_out}
    # Most pairs of letters are other things in news, as GB is.
    acronyms = [name for name in listed if name in initials and (len(name) > 2 or zipf(name, "en") >= 5)]
    # Britain for Great Britain, and America for the United States of America.
    last_words = [name.split()[-1] for name in written_out]
    short = [word for word in last_words if word[:4] == _adjective(record)[:4]]
    return list(dict.fromkeys([*written_out, *acronyms, *short]))
