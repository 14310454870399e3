"""What a glossary's texts are filed under. They have no language tags, so their script stands in."""

import unicodedata
from functools import cache, lru_cache

import regex

from embedder.text.language import LANGUAGES_BY_SCRIPT
from embedder.words.analysis import key_of
from embedder.words.languages import described_languages, language

_LATIN, _OTHER = "Latin", "other"
# The first that a text holds decides, since these scripts quote one another in this order.
_LANGUAGES = {"Kana": ["ja"], "Hangul": ["ko"]} | {name: codes.split() for name, codes in LANGUAGES_BY_SCRIPT.items()}
_PATTERNS = {name: rf"\p{{{name}}}" for name in _LANGUAGES} | {
    "Kana": r"[\p{Hiragana}\p{Katakana}]",
    _OTHER: r"[^\P{L}\p{Latin}\p{Common}]",
}
_SCRIPTS = {name: regex.compile(pattern) for name, pattern in _PATTERNS.items()}

_key = lru_cache(20_000)(key_of)


def filing_keys(text: str) -> set[str]:
    """Its key in each language that it may be in."""
    return {key_of(text, lang) for lang in _analysed_languages(_script(text))} - {""}


def asking_keys(text: str, lang: str) -> dict[str, str]:
    """By language: the query's, which is a guess, and the usual one for the script.

    Not every language, since the Italian stemmer would make Mario of an English query's Maria.
    """
    possible = _analysed_languages(_script(text))
    return {each: _key(text, each) for each in possible if each in (possible[0], lang)}


def is_asked(text: str, keys: dict[str, str]) -> bool:
    return any(_key(text, lang) == key for lang, key in keys.items())


def could_hold(lang: str, text: str) -> bool:
    """Whether an article in this language may have the text in it."""
    script = _script(text)
    if script == _OTHER:
        is_in_known_script = any(lang in codes for codes in _LANGUAGES.values())
        return not is_in_known_script and lang not in _analysed_languages(_LATIN)
    return script == _LATIN or lang in _LANGUAGES[script]


def _script(text: str) -> str:
    if text.isascii():
        return _LATIN
    text = unicodedata.normalize("NFKC", text)
    return next((name for name, pattern in _SCRIPTS.items() if pattern.search(text)), _LATIN)


@cache
def _analysed_languages(script: str) -> list[str]:
    """The usual one first."""
    usual = _LANGUAGES.get(script, ["en"])[0]
    described = [code for code in described_languages() if language(code).script == script]
    return list(dict.fromkeys([usual, *described]))
