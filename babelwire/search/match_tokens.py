"""A `match` as its words, phrases and operators, whichever keyboard or word processor wrote them."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, cast

import regex

from wirecore.errors import InvalidInputError

Kind = Literal["word", "phrase", "AND", "OR", "NOT", "title", "open", "close", "end"]

BRACKETS = {"(": ")", "[": "]", "{": "}"}

_EXCERPT = 20
_INVISIBLE = regex.compile(r"[\p{Default_Ignorable_Code_Point}\p{Cs}]")
_SPACE = regex.compile(r"[\s\p{Cc}]")

# Word processors curl these the wrong way round often enough that any one closes any other.
_DOUBLE = '"“”„‟″'
_CLOSING_QUOTES = dict.fromkeys(_DOUBLE, _DOUBLE) | {
    "«": "»", "»": "«»", "‹": "›", "›": "‹›", "「": "」", "『": "』", "〝": "〞〟",
}  # fmt: skip
_QUOTES = "".join(_CLOSING_QUOTES) + "」』〞〟"
_SPACELESS = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}"
_BREAKS = rf" ()\[\]{{}}|{_QUOTES}"
# With a Japanese input method on, the minus key types ー, which begins no word.
_DASH = r"[\-‐‒–—―−ー]"
_OPERATOR_END = rf"(?![^{_BREAKS}{_SPACELESS}‘'])"
_WORD_END = rf"&&|(?<=[{_SPACELESS}*])(?:AND|OR|NOT){_OPERATOR_END}"
# Hebrew writes an acronym with a double quote inside it.
_WORD = rf'(?:(?!{_WORD_END})[^{_BREAKS}]|(?<=\p{{Hebrew}})"(?=\p{{Hebrew}}))+'
_ARTICLE_FIELDS = "body|text|headline|lang|language|source|code|date"

_PIECE = regex.compile(
    "|".join(
        [
            rf"(?P<skip>(?<=[^ ]) +{_DASH}+ +(?=[^ ])| +|\+(?=[^ ]))",
            r"(?P<open>[(\[{])",
            r"(?P<close>[)\]}])",
            rf"(?P<OR>\|\|?|(?:AND/)?OR{_OPERATOR_END})",
            rf"(?P<AND>&&|(?:AND|&|\+){_OPERATOR_END})",
            rf"(?P<NOT>NOT{_OPERATOR_END}|{_DASH}+|!(?=[^ !]))",
            r"(?P<title>(?i:title):)",
            rf"(?P<field>[A-Za-z][A-Za-z_]*:(?!//|[ )]|$)|(?:{_ARTICLE_FIELDS}):)",
            rf"(?P<proximity>(?:(?i:o?near|adj|pre|within|around|[wn])/\d+|O?NEAR\d*|ADJ\d*|XOR){_OPERATOR_END}"
            r"|AROUND\(\d+\)|(?<=[^ ])[~^]\d*)",
            rf"(?P<quote>[{_QUOTES}])",
            # Before a figure it is an apostrophe, as in '90s.
            r"(?P<single_quote>[‘‚]|['’](?!\d\ds\b))(?<!‘(?=\d\ds\b))",
            rf"(?P<word>{_WORD})",
        ]
    )
)
_CLOSING_SINGLE_QUOTE = regex.compile(rf"(?<=[^ ])['’‘](?=$|[^\p{{L}}\d]|[{_SPACELESS}]|(?:AND|OR|NOT)\b)")
_FUZZY_OR_BOOSTED = regex.compile(r"(?<=\p{Latin})[~^][\d.]*$")
_HAN = regex.compile(r"\p{Han}")


@dataclass(frozen=True, slots=True)
class Piece:
    kind: Kind
    text: str
    at: int
    """In the folded text."""
    is_prefix: bool = False


class Typed:
    """The text in one width and without invisible characters, which remembers where each character was typed."""

    def __init__(self, text: str) -> None:
        self._typed = text
        self._places = [at for at, character in enumerate(text) if not _INVISIBLE.match(character)]
        self._text = "".join(_narrow(text[at]) for at in self._places)

    def fault(self, cause: str, at: int) -> InvalidInputError:
        place = self._places[at] if at < len(self._places) else len(self._typed)
        before, after = self._typed[:place], self._typed[place:]
        before = f"…{before[-_EXCERPT:]}" if len(before) > _EXCERPT else before
        after = f"{after[:_EXCERPT]}…" if len(after) > _EXCERPT else after
        excerpt = _SPACE.sub(" ", _INVISIBLE.sub("", f"{before}▶{after}"))
        return InvalidInputError(f"match: {cause}, at character {place + 1}: {excerpt}")

    def pieces(self) -> Iterator[Piece]:
        at = 0
        while found := _PIECE.match(self._text, at):
            kind, start, at = found.lastgroup, at, found.end()
            if kind == "field":
                cause = f"{found[0][:_EXCERPT]} is not a field (only title: is; put it in quotes to search for it)"
                raise self.fault(cause, start)
            if kind == "proximity":
                raise self._unsupported(found[0], start)
            if kind in ("quote", "single_quote"):
                phrase, at = self._phrase(start)
                yield phrase
            elif kind == "word":
                yield self._word(found[0], start)
            elif kind != "skip":
                yield Piece(cast(Kind, kind), found[0], start)
        yield Piece("end", "", at)

    def _word(self, text: str, at: int) -> Piece:
        if modifier := _FUZZY_OR_BOOSTED.search(text):
            raise self._unsupported(modifier[0], at + modifier.start())
        return self._term("word", text, at)

    def _phrase(self, start: int) -> tuple[Piece, int]:
        """Also gives the place after it."""
        end = self._closing_quote(start)
        text = self._text[start + 1 : end]
        has_star_outside = self._text.startswith("*", end + 1)
        phrase = self._term("phrase", text + "*" * has_star_outside, start + 1)
        return Piece("phrase", phrase.text, start, phrase.is_prefix), end + 1 + has_star_outside

    def _closing_quote(self, start: int) -> int:
        opening = self._text[start]
        if opening in _CLOSING_QUOTES:
            closing = regex.compile(f"[{_CLOSING_QUOTES[opening]}]")
        elif opening in _QUOTES:
            raise self.fault("this quote was never opened", start)
        else:
            closing = _CLOSING_SINGLE_QUOTE
        found = closing.search(self._text, start + 1)
        if not found:
            raise self.fault("this quote is never closed", start)
        return int(found.start())

    def _term(self, kind: Kind, text: str, at: int) -> Piece:
        text = text.rstrip()
        stem = text.removesuffix("*")
        if "*" in stem:
            raise self.fault("a * can only end a word or phrase", at + stem.index("*"))
        is_prefix = stem != text
        if is_prefix and not _is_long_enough(stem.rpartition(" ")[2]):
            raise self.fault("a * needs at least two letters before it", at + len(stem))
        if not any(map(str.isalnum, unicodedata.normalize("NFKC", stem))):
            raise self.fault(f"this {kind} has no letter or digit", at - (kind == "phrase"))
        return Piece(kind, unicodedata.normalize("NFC", " ".join(stem.split())), at, is_prefix)

    def _unsupported(self, operator: str, at: int) -> InvalidInputError:
        return self.fault(f'{operator[:_EXCERPT]} is not supported (use AND, OR, NOT or a "phrase")', at)


def _narrow(character: str) -> str:
    """One character for one, so that ㈱ does not bring brackets with it."""
    if _SPACE.match(character):
        return " "
    plain = unicodedata.normalize("NFKC", character)
    return plain if len(plain) == 1 else character


def _is_long_enough(prefix: str) -> bool:
    return sum(map(str.isalnum, prefix)) >= 2 or bool(_HAN.search(prefix))
