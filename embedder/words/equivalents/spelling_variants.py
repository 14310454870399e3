"""One name in one script, as two languages or two editors transliterate it: Zelensky, Zelenskiy, Selenskyj.

Words of one script that merely sound alike are mostly different words, so this goes by rules alone.
"""

import re
from functools import lru_cache

from embedder.words.equivalents.pronunciation import in_latin, script_of

SHORTEST = 5
LONG = 7


class _Respelling:
    """Replaces all at once, so that no rule sees another's result."""

    def __init__(self, rules: dict[str, str]) -> None:
        self._pattern = re.compile("|".join(f"({spelling})" for spelling in rules))
        self._sounds = list(rules.values())

    def __call__(self, latin: str) -> str:
        return self._pattern.sub(lambda found: self._sounds[(found.lastindex or 0) - 1], latin)


# How a language writes the sounds of Russian and Arabic, brought to how English does.
_AS_ENGLISH = {
    "de": _Respelling(
        {"schtsch": "shch", "tsch": "ch", "dsch": "j", "sch": "sh", "ch": "kh", "w": "v", "j": "y", "z": "ts"}
    ),
    "fr": _Respelling(
        {"tch": "ch", "ch": "sh", "dj": "j", "j": "zh", "ou": "u", "gu(?=[ei])": "g", "(?<=in)e$": "", "ff$": "v"}
    ),
    "es": _Respelling({"j": "kh", "gu(?=[ei])": "g", "qu": "k"}),
    "it": _Respelling({"sc(?=[ei])": "sh", "ci(?=[aou])|c(?=[ei])": "ch", "gh": "g", "j": "y"}),
    "nl": _Respelling({"tsj": "ch", "sj": "sh", "zj": "zh", "ch": "kh", "oe": "u", "j": "y"}),
    "pl": _Respelling({"szcz": "shch", "cz": "ch", "sz": "sh", "ch": "kh", "c": "ts", "w": "v", "j": "y"}),
    "tr": _Respelling({"c": "j", "j": "zh"}),
}
# What differs even within one language.
_BY_EDITOR = {
    "Latin": _Respelling(
        {"(?<=[kynt])(?:[iy][iyj]|y)$|(?<=sk)i$": "i", "(?<=[aeo])[iyj](?![aeiou])|^y(?=e)": "i", "kh": "h", "q": "k"}
    ),
    "Katakana": _Respelling({"v": "b", "(?<=i)i|(?<=e)i|(?<=o)u|[:']": "", "w(?=[ieo])": "u"}),
    "Cyrillic": _Respelling({"'": ""}),
    "Arabic": _Respelling({"(?<=.)y(?=.)": "", "gh": "j"}),
}
_BY_LANGUAGE = _Respelling(
    {"y?e|ie|(?<=[csz]h)o(?=v$)": "e", "[iy]+": "i", "z+|s+": "s", "kh": "h", "ph|f+": "f", "dh|d+": "d"}
    | {"[kq]+|c(?![hei])": "k"}
    | {f"{letter}+": letter for letter in "blmnprt"}
)


def variant_strength(a: str, lang_a: str, b: str, lang_b: str, is_lang_known: bool) -> float:
    """From 0 to 1, for two words of one script. `is_lang_known` says that `lang_a` is more than a guess."""
    letters = min(len(in_latin(a)), len(in_latin(b)))
    if letters < SHORTEST or (script_of(a) == "Arabic" and letters < LONG):
        return 0.0
    if _as_any_editor(a) == _as_any_editor(b):
        return 0.85 if letters >= LONG else 0.45
    if script_of(a) not in ("Latin", "Cyrillic"):
        return 0.0
    languages_of_a = {lang_a, "en"} - {lang_b}
    if any(_as_any_language(a, lang) == _as_any_language(b, lang_b) for lang in languages_of_a):
        return 0.8 if letters >= LONG else 0.6
    if is_lang_known or letters < LONG:
        return 0.0
    # A name alone does not tell its language, but a long one with "tsch" in it does not agree by chance.
    return 0.6 if any(_as_any_language(a, lang) == _as_any_language(b, lang_b) for lang in _telling(a)) else 0.0


def _telling(word: str) -> list[str]:
    return [lang for lang, respell in _AS_ENGLISH.items() if respell(in_latin(word)) != in_latin(word)]


def _as_any_editor(word: str) -> str:
    return _BY_EDITOR[script_of(word) or "Latin"](in_latin(word))


@lru_cache(20_000)
def _as_any_language(word: str, lang: str) -> str:
    latin = in_latin(word).replace("'", "")
    return _BY_LANGUAGE(_AS_ENGLISH[lang](latin) if lang in _AS_ENGLISH else latin)
