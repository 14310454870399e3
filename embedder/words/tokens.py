"""Words: by fugashi in Japanese, by character in Chinese, by letters and digits elsewhere."""

import threading
import unicodedata
from functools import cache
from typing import Any

import regex

_WORD = regex.compile(r"\d+(?:[.,]\d+)*|\p{Han}|(?:(?!\p{Han})[\p{L}\p{M}])(?:(?!\p{Han})[\p{L}\p{M}\d])*")
_HAS_WORD = regex.compile(r"[\p{L}\d]")
# MeCab stops at a NUL, and a lone surrogate has no UTF-8.
_UNREADABLE = regex.compile(r"[\0\p{Cs}]")
# MeCab crashes on very long input, and is slower than linear well before that.
_JAPANESE_PIECE = 2000

# A tagger's results live in memory that its next call reuses.
_tagger_lock = threading.Lock()


def words(text: str, lang: str) -> list[str]:
    """In order, in NFKC, with their letter case."""
    text = _UNREADABLE.sub(" ", unicodedata.normalize("NFKC", text))
    if lang != "ja":
        return list(_WORD.findall(text))
    with _tagger_lock:
        pieces = [_tagger().parse(text[at : at + _JAPANESE_PIECE]) for at in range(0, len(text), _JAPANESE_PIECE)]
    return [word for piece in pieces for word in piece.split() if _HAS_WORD.search(word)]


def content_words(text: str, lang: str) -> list[str]:
    """Case-folded, without stop words."""
    stop = stop_words(lang)
    return [word for word in map(str.casefold, words(text, lang)) if word not in stop]


@cache
def stop_words(lang: str) -> frozenset[str]:
    import stopwordsiso

    listed_as = "no" if lang in ("nb", "nn") else lang
    return frozenset(word for word in stopwordsiso.stopwords(listed_as) if not word.isdigit())


@cache
def _tagger() -> Any:
    import fugashi
    import unidic_lite

    # Named, because fugashi would prefer the full UniDic if it were installed, and split differently.
    return fugashi.GenericTagger(f'-r "{unidic_lite.DICDIR}/mecabrc" -d "{unidic_lite.DICDIR}" -Owakati')
