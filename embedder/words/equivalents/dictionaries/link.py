"""What a reader makes of its dictionary."""

from dataclasses import dataclass
from functools import cache

UNLISTED = 1.5
"""The Zipf frequency of a word that no list has."""


@dataclass(slots=True)
class Link:
    """A word and one English counterpart. Where `lang` is English, the word is another name for the same thing."""

    word: str
    lang: str
    english: str
    to_english: float
    """The strength of `english` when `word` is asked for."""
    from_english: float
    """The strength of `word` when `english` is asked for."""
    frequency: float | None = None
    """Zipf, of the word in this meaning. It loses strength to a commoner word for `english`. None never does."""
    is_distinct: bool = False
    """Recognised whatever language the query seems to be in."""


def zipf(word: str, lang: str) -> float:
    """Log10 of a word's occurrences in a billion."""
    return frequencies(lang).get(word.casefold(), UNLISTED)


@cache
def frequencies(lang: str) -> dict[str, float]:
    """Zipf, by case-folded word."""
    import wordfreq

    path = wordfreq.available_languages().get(lang)
    bands = wordfreq.read_cBpack(path) if path else []
    listed: dict[str, float] = {}
    for centibels, band in enumerate(bands[:_BANDS]):
        listed |= dict.fromkeys(band, 9 - centibels / 100)
    return listed


_BANDS = round((9 - UNLISTED) * 100)
