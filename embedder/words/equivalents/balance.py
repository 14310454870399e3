"""A counterpart that is far commoner than the word asked for must mostly mean something else."""

from collections import defaultdict
from dataclasses import replace

from embedder.words.equivalents.dictionaries.link import UNLISTED, Link, frequencies, zipf
from embedder.words.folding import stem_of
from embedder.words.languages import language

_TOLERATED = 0.7
_COMMON = 3.5


class Balance:
    def __init__(self) -> None:
        self._english = language("en")
        self._commonest: dict[str, float] = defaultdict(float)
        for word in frequencies("en"):
            if (frequency := zipf(word, "en")) >= _COMMON:
                stem = stem_of(word, self._english)
                self._commonest[stem] = max(self._commonest[stem], frequency)

    def balanced(self, link: Link) -> Link:
        if not link.english.isalpha() or link.english.isupper():
            return link
        english = zipf(link.english, "en")
        # It is looked for by its stem, so "fasting" finds "fast".
        found = max(english, self._commonest.get(stem_of(link.english.lower(), self._english), 0))
        if not link.english.islower():
            return replace(link, to_english=link.to_english * max(_penalty(found - english - 0.5), 0.65))
        own = max(zipf(link.word, link.lang), link.frequency or 0)
        if own == UNLISTED:
            return link
        to_english, from_english = link.to_english * _penalty(found - own), link.from_english * _penalty(own - english)
        return replace(link, to_english=to_english, from_english=from_english)


def _penalty(excess: float) -> float:
    """`excess` is in powers of ten."""
    return min(max(1 - 0.3 * (excess - _TOLERATED), 0.5), 1)
