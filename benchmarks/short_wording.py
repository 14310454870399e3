"""Picks out of an article the names and topics that someone might type to find it. The rules are of grammar alone."""

import calendar
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from typing import Any

import regex
from wordfreq import zipf_frequency

from benchmarks.mentions import lines_of, mentions

NAMES = ("place", "person", "surname", "organisation", "acronym")


@dataclass(frozen=True, order=True)
class Wording:
    kind: str
    parts: tuple[str, ...]
    """Each is a word or phrase. They need only stand near each other."""


@cache
def wordings(pool: str, lang: str) -> dict[str, list[Wording]]:
    """By story. `lang` is English or Japanese."""
    read = _english if lang == "en" else _japanese
    return {
        story: _with_combinations([list(read(unicodedata.normalize("NFKC", line))) for line in lines_of(row)])
        for story, row in mentions(pool, lang).articles.items()
    }


def _with_combinations(lines: list[list[Wording]]) -> list[Wording]:
    counts = Counter(each for line in lines for each in line)
    lead = [each for line in lines[:2] for each in line]
    found = {each for each in counts if each.kind != "topic" or counts[each] > 1 or each in lead}
    found |= {
        Wording("surname", (re.split("[ ・]", each.parts[0])[-1],))
        for each in counts
        if each.kind == "person" and re.search(r"[ ・]\w{3,}$", each.parts[0])
    }
    names = [each.parts[0] for each in lead if each.kind in NAMES and each.parts[0].count(" ") < 2]
    topics = [each.parts[0] for each in lead if each.kind == "topic" and counts[each] > 1]
    pairs = [(name, topic) for name in names for topic in topics if topic not in name.lower()]
    found |= {Wording("name and topic", pair) for pair in pairs}
    return sorted(found)


_WORD = r"\p{Lu}\p{Ll}+(?:\p{Lu}\p{Ll}+)?"
_CAPITALISED = regex.compile(
    rf"(?<![\w'’-]|\p{{Lu}}[\w.]* )({_WORD}(?: {_WORD})*+)(?![\w-]| \p{{Lu}}| of (?:the )?\p{{Lu}})"
)
_ACRONYM = regex.compile(r"(?<=\p{Ll},? \(?)\p{Lu}{2,6}(?=[ ,)]\P{Lu}|\.$)")
_NUMBERED = regex.compile(r"(?<= \p{Ll}+ )(\p{Lu}\p{L}{2,}) (?!19\d\d|20\d\d)(\d{1,4})(?![\w:%-]|[.,]\d)")
_TITLES = frozenset("Mr Mrs Ms Miss Dr Prof Sir Sen Rep Gov Gen Lt Sgt".split())
_ARTICLES = frozenset("the a an its their his her".split())
_PREPOSITIONS = frozenset("of in on for with by from at about against after during over into".split())
_BEFORE_VERBS = frozenset("to will would can could not be been is are was were has have had they he she we who".split())
_AFTER_NOUNS = _PREPOSITIONS | frozenset(". , is are was were has have had will that which".split())
_NOT_NOUNS = re.compile(r".*(ly|ed|ing|est|ous|ful|ive|able|[^s]s)")


@dataclass(frozen=True)
class _Usage:
    """How often each English word or capitalised run is used in each way, over both train sets."""

    seen: Counter[str]
    pairs: Counter[tuple[str, str]]

    def share(self, word: str, use: str) -> float:
        return self.pairs[word, use] / max(self.seen[word], 1)


@cache
def _usage() -> _Usage:
    usage = _Usage(Counter(), Counter())
    articles = [row for pool in ("alt", "wmt") for row in mentions(pool, "en").articles.values()]
    for line in (line for row in articles for line in row["body"].split("\n")):
        words = regex.findall(rf"{_WORD}(?: {_WORD})*|[\w-]+|[.,]", line)
        for before, word, after in zip(["", *words], words, [*words[1:], "."], strict=False):
            uses = {
                "the": before.lower() in _ARTICLES,
                "in": before in ("in", "near", "In"),
                "verb": before in _BEFORE_VERBS,
                "head": after in _AFTER_NOUNS,
                "speaks": bool({before, after} & {"said", "says", "told", "who"}),
            }
            usage.seen[word] += 1
            usage.pairs.update((word, use) for use, holds in uses.items() if holds)
    return usage


@cache
def _is_noun(word: str) -> bool:
    usage = _usage()
    if not (word.isalpha() and word.islower() and len(word) > 2) or _NOT_NOUNS.fullmatch(word):
        return False
    return usage.share(word, "the") >= 0.15 and usage.share(word, "head") >= 0.3 and usage.share(word, "verb") <= 0.12


def _is_ordinary(word: str) -> bool:
    seen = _usage().seen
    return seen[word.lower()] >= max(2, seen[word] / 4)


@cache
def _is_date(word: str) -> bool:
    return any(name.startswith(word) for name in (*calendar.month_name, *calendar.day_name))


def _kind_of_name(name: str) -> str | None:
    usage, words = _usage(), name.split()
    if any(map(_is_date, words)) or len(words) > 4 or len(name) < 4 or zipf_frequency(words[0], "en") > 6.3:
        return None
    is_proper = not any(map(_is_ordinary, words))
    if usage.share(name, "in") >= 0.25 and not usage.pairs[name, "speaks"] and not all(map(_is_ordinary, words)):
        return "place" if len(words) < 3 and usage.share(name, "head") >= 0.3 else None
    if len(words) > 1 and usage.share(name, "the") >= 0.6 and _is_ordinary(words[-1]):
        return "organisation" if usage.share(name, "head") >= 0.4 else None
    speaks = usage.pairs[name, "speaks"] + usage.pairs[words[-1], "speaks"]
    is_thing = usage.pairs[name, "the"] or usage.pairs[name, "in"] or words[0] in _TITLES
    return "person" if len(words) == 2 and is_proper and speaks and not is_thing else None


def _english(line: str) -> Iterator[Wording]:
    for name in _CAPITALISED.findall(line):
        without_title = " ".join(name.split()[-2:])
        if kind := _kind_of_name(name):
            yield Wording(kind, (name,))
        elif _is_ordinary(name.split()[0]) and _kind_of_name(without_title) == "person":
            yield Wording("person", (without_title,))
    yield from (Wording("acronym", (each,)) for each in _ACRONYM.findall(line) if not _is_time_or_numeral(each))
    for name, number in _NUMBERED.findall(line):
        if not _is_date(name.title()) and not _usage().pairs[name, "in"]:
            yield Wording("number", (f"{name} {number}",))
    words = re.findall(r"[\w'’-]+|\S", line)
    for at, word in enumerate(words):
        if not _is_noun(word):
            continue
        if 2.5 < zipf_frequency(word, "en") < 4.75 and _usage().seen[word] > 2:
            yield Wording("topic", (word,))
        for size in (2, 3):
            if at >= size and _is_compound(words[at - size], words[at - size + 1 : at + 1], words[at + 1 : at + 2]):
                yield Wording("phrase", (" ".join(words[at - size + 1 : at + 1]),))


def _is_compound(before: str, words: list[str], after: list[str]) -> bool:
    if before.lower() not in _ARTICLES | _PREPOSITIONS or not (_AFTER_NOUNS | {"and", "to"}).issuperset(after):
        return False
    return all(map(_is_modifier, words[:-1])) and min(zipf_frequency(word, "en") for word in words) < 5.2


def _is_modifier(word: str) -> bool:
    """A noun, or an adjective that gives a class, as "nuclear" does."""
    if re.fullmatch("[a-z]{3,}(al|ic|ar)", word):
        return zipf_frequency(word, "en") < 4.9
    usage = _usage()
    is_plain = word.isalpha() and word.islower() and not _NOT_NOUNS.fullmatch(word) and zipf_frequency(word, "en") < 5.5
    return is_plain and usage.share(word, "head") >= 0.2 and usage.share(word, "verb") <= 0.12


def _is_time_or_numeral(acronym: str) -> bool:
    return bool(re.fullmatch(r"[AP]M|UTC|GMT|[A-Z]{1,2}[SD]T|[IVX]+", acronym))


@cache
def _tagger() -> Any:
    import fugashi
    import unidic_lite

    return fugashi.Tagger(f'-r "{unidic_lite.DICDIR}/mecabrc" -d "{unidic_lite.DICDIR}"')


def _letter_of(word: Any) -> str:
    """One letter a part of speech, so that a run of nouns can be told by a regular expression."""
    part, kind, detail, finer = word.feature_raw.split(",", 4)[:4]
    if word.surface == "・":
        return "."
    if word.surface.isascii() and word.surface.isalnum():
        return "9" if word.surface.isdecimal() else "A" if word.surface.isupper() else "a"
    if part not in ("名詞", "接頭辞", "接尾辞"):
        return ""
    if kind == "固有名詞":
        return {"地名": "P", "人名": {"姓": "S", "名": "G"}.get(finer, "F")}.get(detail, "O")
    if kind == "普通名詞" and detail in ("一般", "サ変可能"):
        return "U" if word.is_unk else "n" if detail == "一般" else "v"
    return "s" if part == "接尾辞" and kind == "名詞的" and detail == "一般" else "x"


_JAPANESE_KINDS = {
    "place": "P",
    "person": r"SG|[FGS]\.[FSU]",
    "surname": "S",
    "organisation": "O[nv]{0,2}|P[nv]{2,3}s?",
    "acronym": "A",
    "number": "[OAaUnF]9",
    "topic": "[nv]",
    "phrase": "[nv]{2,3}|[nv]{2}s",
}
_ENDS_AN_ORGANISATION = re.compile(".*[会党省庁局社団軍院所学行盟合構隊]")


def _japanese(line: str) -> Iterator[Wording]:
    words = [(word.surface, _letter_of(word)) for word in _tagger()(line)]
    runs = [list(run) for _, run in groupby(words, key=lambda word: bool(word[1]))]
    for run, following in zip(runs, [*runs[1:], []], strict=True):
        letters = "".join(letter for _, letter in run)
        if not letters or (following and following[0][0] not in "はがをのにでとへやも、。()」"):
            continue
        # A title may follow a person's name.
        if person := re.match(r"(SG|[FGS]\.[FSU]|S)(?=[ns]{1,2}$)", letters):
            run, letters = run[: person.end()], person[0]
        text = "".join(surface for surface, _ in run)
        kind = next((kind for kind, shape in _JAPANESE_KINDS.items() if re.fullmatch(shape, letters)), None)
        if kind and _is_typed(text, kind, letters):
            yield Wording(kind, (text,))


def _is_typed(text: str, kind: str, letters: str) -> bool:
    if not 2 <= len(text) <= 16 or re.search("[ぁ-ん]|^[同元両各]", text):
        return False
    if kind == "topic":
        return 2.5 < _japanese_frequencies().get(text, 0) < (4.6 if letters == "n" else 4.2)
    if kind == "organisation":
        return letters == "O" or bool(_ENDS_AN_ORGANISATION.fullmatch(text))
    if kind == "number":
        return bool(re.fullmatch(r"[ァ-ヺーA-Za-z]{2,}\d{1,4}", text))
    return kind != "acronym" or (text.isalpha() and not _is_time_or_numeral(text))


@cache
def _japanese_frequencies() -> dict[str, float]:
    """On the Zipf scale. wordfreq's own look-up would need another MeCab dictionary."""
    from wordfreq import freq_to_zipf, get_frequency_dict

    return {word: freq_to_zipf(share) for word, share in get_frequency_dict("ja").items()}
