"""Where the articles of one language mention a word or phrase. Parallel articles share their line numbers."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

from benchmarks.corpora import Row, rows
from embedder.words.analysis import GAP, Token, analyse, words_of

_PLURALS = ("", "s", "es")
_ADJECTIVES_OF_PLACES = ("n", "an", "ian", "ese", "i")
_HAN_RUN = re.compile("[一-鿿]+")
_FEWEST_LINES_TO_ALIGN = 3


class Line(NamedTuple):
    story: str
    number: int


@dataclass(frozen=True)
class Alignment:
    term: str
    agreement: float
    """Dice's coefficient of the two sets of lines."""
    lines: set[Line]


def lines_of(row: Row) -> list[str]:
    return [line for line in (row["title"], *row["body"].split("\n")) if line]


def stories_of(lines: Sequence[Line] | set[Line]) -> set[str]:
    return {line.story for line in lines}


class Mentions:
    def __init__(self, articles: Sequence[Row], lang: str) -> None:
        self.lang = lang
        self.articles = {row["story"]: row for row in articles}
        self.tokens = {
            Line(row["story"], number): [token for token in analyse(line, lang) if token is not GAP]
            for row in articles
            for number, line in enumerate(lines_of(row))
        }
        self._lines, self._line_starts = list(self.tokens), list[int]()
        self._starting: dict[int, Token] = {}
        self._ends: set[int] = set()
        pieces, at, space = [], 0, "" if lang in ("ja", "zh") else " "
        for tokens in self.tokens.values():
            self._line_starts.append(at)
            for token in tokens:
                term = self.term_of(token)
                self._starting[at] = token
                self._ends.add(at + len(term))
                pieces.append(term + space)
                at += len(term + space)
            pieces.append("\n")
            at += 1
        self._text, self._space = "".join(pieces), space

    def term_of(self, token: Token) -> str:
        """English stems would make one word of "organ" and "organisation"."""
        return token.form if self.lang in ("en", "ja", "zh") else token.stem

    def find(self, phrase: str, is_place: bool = False) -> list[Line]:
        """A line for each mention, on the boundaries of words. In English, a name keeps its capital."""
        words = words_of(phrase, self.lang)
        if not words:
            return []
        term = self._spelt(words)
        endings: Sequence[str] = [""]
        if self.lang == "en":
            endings = _PLURALS if phrase.islower() else ("", *_ADJECTIVES_OF_PLACES * is_place)
        return [
            self._lines[bisect_right(self._line_starts, at) - 1]
            for at in self._places_of(term)
            if at in self._starting
            and any(self._ends_with(at + len(term), ending) for ending in endings)
            and self._has_case_of(words[0], self._starting[at])
        ]

    def has_trace_of(self, phrase: str) -> bool:
        """In any letter case, and even as the start of a longer word."""
        return self._space + self._spelt(words_of(phrase, self.lang)) in self._text

    def aligned_with(self, lines: set[Line]) -> Alignment | None:
        """The term that stands in just these lines, and so translates what the other language has in them."""
        lines = lines & self.tokens.keys()
        if len(lines) < _FEWEST_LINES_TO_ALIGN:
            return None
        shared = Counter(term for line in lines for term in self._terms[line])
        agreements = {term: 2 * count / (len(lines) + len(self._holding[term])) for term, count in shared.items()}
        best = max(agreements, key=lambda term: (agreements[term], len(term), term), default=None)
        return Alignment(best, agreements[best], self._holding[best]) if best else None

    @cached_property
    def _terms(self) -> dict[Line, set[str]]:
        if self.lang != "zh":
            return {line: set(map(self.term_of, tokens)) for line, tokens in self.tokens.items()}
        return {line: _runs_of_characters(lines_of(self.articles[line.story])[line.number]) for line in self.tokens}

    @cached_property
    def _holding(self) -> dict[str, set[Line]]:
        holding = defaultdict(set)
        for line, terms in self._terms.items():
            for term in terms:
                holding[term].add(line)
        return holding

    def _spelt(self, words: Sequence[Token]) -> str:
        return self._space.join(map(self.term_of, words))

    def _places_of(self, term: str) -> Iterator[int]:
        at = self._text.find(term)
        while at >= 0:
            yield at
            at = self._text.find(term, at + 1)

    def _ends_with(self, at: int, ending: str) -> bool:
        return at + len(ending) in self._ends and self._text.startswith(ending, at)

    def _has_case_of(self, typed: Token, found: Token) -> bool:
        if self.lang != "en" or not typed.is_name:
            return True
        return found.text.isupper() if typed.text.isupper() else found.is_name


def _runs_of_characters(text: str) -> set[str]:
    runs = _HAN_RUN.findall(text)
    return {run[at : at + size] for run in runs for size in range(2, 6) for at in range(len(run) - size + 1)}


@cache
def mentions(pool: str, lang: str) -> Mentions:
    return Mentions(
        rows("alt-en-ja", split="train", lang=lang) if pool == "alt" else rows("wmt20-news", lang=lang), lang
    )
