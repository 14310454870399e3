"""How rare a word is in its language, by the wordfreq lists."""

import math
from functools import cache

MAX_RARITY = 6.5


def rarity(word: str, lang: str) -> float:
    """Minus log10 of a case-folded word's frequency: 1.3 for "the", and MAX_RARITY where it is not listed."""
    frequency = _frequencies(lang).get(word)
    return min(-math.log10(frequency), MAX_RARITY) if frequency else MAX_RARITY


@cache
def _frequencies(lang: str) -> dict[str, float]:
    import wordfreq

    listed_as = "nb" if lang in ("no", "nn") else lang
    return wordfreq.get_frequency_dict(listed_as, "small") if listed_as in wordfreq.available_languages("small") else {}
