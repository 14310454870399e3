"""A text's rare words, names and numbers, in a form that compares quickly across scripts."""

import re
import zlib
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from embedder.text.preparation import Prepared
from embedder.words.rarity import MAX_RARITY, rarity
from embedder.words.sounds import HAN, NOT_SPELLED_BY_SOUND, skeleton
from embedder.words.tokens import words

TERM = np.dtype([("key", "<u4"), ("sound", "<u8"), ("weight", "u1"), ("is_number", "?"), ("sentence", "<u2")])
"""`sound` has a bit for each pair of consonants. `sentence` is where the term first occurs."""
Terms = NDArray[np.void]

_MAX_TERMS = 400
_COMMON = 3.3
_STEM_LETTERS = 6
# 2万5000 is 25,000.
_MYRIADS = re.compile(r"(\d+)[万萬億亿](\d{4})")


def terms_of(text: Prepared) -> Terms:
    """In order of appearance. A long text keeps its rarest."""
    found: dict[int, tuple[int, int, int, bool, int]] = {}
    for number, sentence in enumerate(text.sentences):
        for word in _words(_MYRIADS.sub(r"\1\2", sentence), text.lang):
            if (term := _term(word, text.lang)) and term[0] not in found:
                found[term[0]] = (*term, number)
    terms = np.array(list(found.values()), TERM)
    return terms[np.sort(np.argsort(-terms["weight"].astype(int), kind="stable")[:_MAX_TERMS])]


def _words(sentence: str, lang: str) -> Iterator[str]:
    found = [word.casefold() for word in words(sentence, lang)]
    if lang != "zh":
        yield from found
        return
    for word, following in pairwise([*found, ""]):
        if not HAN.match(word):
            yield word
        elif HAN.match(following):
            yield word + following


@lru_cache(100_000)
def _term(word: str, lang: str) -> tuple[int, int, int, bool] | None:
    if word[0].isdecimal() and (digits := "".join(str(int(each)) for each in word if each.isdecimal())):
        # Languages group digits differently, and write 3.5 million as 350万.
        significant = digits.strip("0") or "0"
        return zlib.crc32(significant.encode()), 0, 25 * min(len(significant), 4), True
    rare = rarity(word, lang)
    if lang == "zh" and rare == MAX_RARITY and HAN.match(word):
        # Most unlisted pairs of characters straddle two words.
        rare = _COMMON + 1
    if rare <= _COMMON:
        return None
    sound = 0
    if not (lang == "ja" and NOT_SPELLED_BY_SOUND.search(word)) and len(consonants := skeleton(word)) > 1:
        for first, second in pairwise(f"^{consonants}$"):
            sound |= 1 << zlib.crc32(f"{first}{second}".encode()) % 64
    return zlib.crc32(word[:_STEM_LETTERS].encode()), sound, round(32 * (rare - _COMMON)) + 1, False
