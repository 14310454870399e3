"""Unicode's CLDR: countries, regions, cities and currencies, in every language."""

from collections.abc import Iterator
from typing import Any

from embedder.words.equivalents.dictionaries.countries import widened
from embedder.words.equivalents.dictionaries.glosses import cleaned
from embedder.words.equivalents.dictionaries.link import Link
from embedder.words.languages import described_languages

PACKAGE = "babel"

# The world, "unknown", and two codes for testing software.
_NO_PLACE = ("001", "ZZ", "XA", "XB", "QO")


def links() -> Iterator[Link]:
    english = _data("en")
    for lang in _languages():
        data = _data(lang)
        for code, name in data["territories"].items():
            if code not in _NO_PLACE and code in english["territories"]:
                yield from widened(_link(name, lang, english["territories"][code], is_distinct=True))
        for zone, names in data["time_zones"].items():
            if "city" in names and not zone.startswith(("Etc/", "Antarctica/")):
                city = english["time_zones"].get(zone, {}).get("city") or zone.rpartition("/")[2].replace("_", " ")
                yield from _link(names["city"], lang, city, is_distinct=True)
        for code, name in data["currency_names"].items() if lang in described_languages() else ():
            yield from _link(name, lang, english["currency_names"].get(code, ""))


def _link(name: str, lang: str, english: str, is_distinct: bool = False) -> Iterator[Link]:
    name, english = name.partition("(")[0].strip(), cleaned(english.replace(" & ", " and "))
    if english and lang != "en":
        yield Link(name, lang, english, 1, 1, is_distinct=is_distinct)


def _languages() -> list[str]:
    from babel.localedata import locale_identifiers

    return sorted(code for code in locale_identifiers() if len(code) == 2)


def _data(lang: str) -> Any:
    from babel.localedata import load

    return load(lang)
