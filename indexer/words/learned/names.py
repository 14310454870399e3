"""The words and runs of words in an article that may be names."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby

import regex

from embedder.text.preparation import Prepared
from embedder.words.analysis import Token, key_of, words_of
from embedder.words.folding import folded, normalized
from embedder.words.languages import language
from embedder.words.rarity import MAX_RARITY, rarity
from embedder.words.tokens import stop_words

MAX_SENTENCES = 30
MAX_NAME_CHARACTERS = 60

_MAX_SENTENCE_CHARACTERS = 1000
_MAX_NAMES = 150
_MAX_WORDS = 4
_LONGEST_CHINESE_WORD = 6
_RARE, _GRAMMATICAL = 5.7, 3.0
_JOINTS = frozenset(["", " ", "-", "・", "·", "=", "'", "’", "&", " & "])
_HAN = regex.compile(r"\p{Han}+")
_KATAKANA = regex.compile(r"[\p{Katakana}ー]+")
_HIRAGANA = regex.compile(r"\p{Hiragana}")
_INFLECTING_SCRIPTS = {"ru": regex.compile(r"\p{Cyrillic}"), "ar": regex.compile(r"\p{Arabic}")}


@dataclass
class Name:
    text: str
    spoken: tuple[str, ...]
    """Its words, or their readings. A reading is empty where it is not known."""
    context: int
    """A checksum of the first sentence that holds it."""
    is_whole: bool
    """False where it only ever comes as part of a longer name."""
    places: dict[int, float] = field(default_factory=dict)
    """For each sentence that holds it, how far along it first comes, from 0 to 1."""


@dataclass(frozen=True, slots=True)
class _Word:
    start: int
    end: int
    spoken: str
    is_common: bool
    is_han: bool


@lru_cache(100_000)
def spelling_of(text: str) -> str:
    """What a name is filed under. It goes by the script, since the language of a lone name is a guess."""
    for lang, script in _INFLECTING_SCRIPTS.items():
        if script.match(text):
            return key_of(text, lang)
    return folded("".join(filter(str.isalnum, normalized(text, language("ja")))))


def names_in(text: Prepared) -> dict[str, Name]:
    """By their spelling, in the order in which they come."""
    rules = language(text.lang)
    sentences = [normalized(each[:_MAX_SENTENCE_CHARACTERS], rules) for each in text.sentences[:MAX_SENTENCES]]
    tokens = [words_of(sentence, text.lang) for sentence in sentences]
    in_lower_case = {token.form for each in tokens for token in each if token.text.islower()}
    names: dict[str, Name] = {}
    for number, sentence in enumerate(sentences):
        context = zlib.crc32(sentence.encode())
        for span, is_whole in _spans(sentence, _words(sentence, tokens[number], text.lang, in_lower_case)):
            start, end = span[0].start, span[-1].end
            spelling = spelling_of(sentence[start:end])
            if spelling not in names and (len(names) == _MAX_NAMES or not 1 < end - start <= MAX_NAME_CHARACTERS):
                continue
            spoken = tuple(word.spoken for word in span)
            name = names.setdefault(spelling, Name(sentence[start:end], spoken, context, is_whole))
            name.is_whole |= is_whole
            name.places.setdefault(number, (start + end) / 2 / len(sentence))
    return names


def _words(sentence: str, tokens: Sequence[Token], lang: str, in_lower_case: set[str]) -> Iterator[_Word]:
    """Those that can be part of a name."""
    is_title_case = not any(token.text.islower() and token.form not in stop_words(lang) for token in tokens)
    token_end = end = 0
    for number, token in enumerate(tokens):
        start = sentence.find(token.text, token_end)
        token_end = max(token_end, start + len(token.text))
        if start < end or token.text.islower() or token.is_number:
            continue
        token = _whole_word(sentence, start, token, lang)
        is_capital_anyway = number == 0 or is_title_case
        end = start + len(token.text)
        if _may_be_in_a_name(token, lang, is_capital_anyway, in_lower_case):
            is_han = bool(_HAN.match(token.text))
            spoken = token.reading if is_han and lang == "ja" else token.text
            yield _Word(start, end, spoken, _is_common(token, lang), is_han)


def _whole_word(sentence: str, start: int, token: Token, lang: str) -> Token:
    """The analysis splits Chinese into characters, and a new name in katakana into words that it knows."""
    word = token.text
    if katakana := _KATAKANA.match(sentence, start):
        word = katakana[0]
    elif lang == "zh" and _HAN.match(word):
        pieces = (sentence[start : start + size] for size in range(_LONGEST_CHINESE_WORD, 1, -1))
        word = next((piece for piece in pieces if rarity(piece, lang) < MAX_RARITY), word)
    return token if word == token.text else Token(word, word, word)


def _may_be_in_a_name(token: Token, lang: str, is_capital_anyway: bool, in_lower_case: set[str]) -> bool:
    is_grammatical = rarity(token.text.casefold(), lang) < _GRAMMATICAL
    if token.text[0].isupper():
        is_ordinary = is_capital_anyway and (token.form in in_lower_case or token.form in stop_words(lang))
        return token.is_acronym or language(lang).script == "Han" or not (is_grammatical or is_ordinary)
    if lang == "ja":
        return token.is_name or (token.is_content and not _HIRAGANA.search(token.text))
    return not is_grammatical


def _is_common(token: Token, lang: str) -> bool:
    """A lone character is not: a dictionary splits a name that it lacks into those."""
    is_listed = len(token.text) > 1 and rarity(token.text, lang) < _RARE
    return is_listed and not (token.is_name or _KATAKANA.match(token.text))


def _spans(sentence: str, words: Iterator[_Word]) -> Iterator[tuple[list[_Word], bool]]:
    """Each run of words, its stretches without common words, and their words. With each, whether it is whole."""
    runs: list[list[_Word]] = []
    for word in words:
        last = runs[-1][-1] if runs else None
        if last and last.is_han == word.is_han and sentence[last.end : word.start] in _JOINTS:
            runs[-1].append(word)
        else:
            runs.append([word])
    for run in runs:
        if 1 < len(run) <= _MAX_WORDS:
            yield run, True
        for is_common, group in groupby(run, lambda word: word.is_common):
            stretch = [] if is_common else list(group)
            # A title, such as 氏, looks like part of the name.
            for span in (stretch, stretch[:-1]) if stretch and stretch[-1].is_han else (stretch,):
                if 1 < len(span) <= _MAX_WORDS:
                    yield span, span is stretch
            yield from (([word], len(stretch) == 1) for word in stretch)
