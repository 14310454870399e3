"""A word's consonants, which survive transliteration: ロンドン, Лондон and London share theirs."""

import re

import regex
from anyascii import anyascii

HAN = regex.compile(r"\p{Han}")
NOT_SPELLED_BY_SOUND = regex.compile(r"[\p{Han}\p{Hiragana}]")

_RULES = [
    (re.compile(spelling), sound)
    for spelling, sound in (
        ("[^a-z]", ""),
        ("ph", "f"),
        ("sch|sh|tch|ch|zh|ts|tz|th|c(?=[eiy])|dj|j|z", "s"),
        ("x", "ks"),
        ("[cq]", "k"),
        ("(?<=[aeiou])r(?![aeiouy])", ""),
        ("l", "r"),
        ("v", "b"),
        ("m(?=[bp])", "n"),
        ("^[aeiou]", "A"),
        (r"(.)\1+", r"\1"),
        ("[aeiouyhw]", ""),
    )
]


def skeleton(word: str) -> str:
    """Letters that transliteration confuses become one, and vowels go."""
    latin = anyascii(word[:30]).lower()
    for spelling, sound in _RULES:
        latin = spelling.sub(sound, latin)
    return latin
