"""One term of the user's glossary."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import regex

from wirecore.errors import InvalidInputError

MAX_CHARACTERS = 200
MAX_EQUIVALENTS = 50

Texts = str | Iterable[str]

# Joiners and variation selectors stay, since they are part of how a name is written.
_UNWANTED = regex.compile(r"[\p{Cs}\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
_SPACES = regex.compile(r"[\s\p{Cc}]+")


@dataclass(frozen=True)
class GlossaryEntry:
    term: str
    equivalents: tuple[str, ...] = ()
    """Aliases and translations. They and the term all find one another."""
    blocked: tuple[str, ...] = ()
    """Never taken for the term or its equivalents, nor these for them."""

    @classmethod
    def of(cls, term: str, equivalents: Texts = (), blocked: Texts = ()) -> Self:
        """Checks and tidies what a user gave."""
        term, wanted, unwanted = _tidy(term), tidied(equivalents), tidied(blocked)
        if both := _among(unwanted, [term, *wanted]):
            raise InvalidInputError(f"{both[0]!r} cannot both stand for {term!r} and be blocked for it")
        entry = cls(term, _except(wanted, [term]), unwanted)
        if entry.is_empty:
            raise InvalidInputError(f"{term!r} needs an equivalent other than itself, or a blocked one")
        return entry._within_limits()

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Self:
        return cls(stored["term"], tuple(stored["equivalents"]), tuple(stored["blocked"]))

    def to_dict(self) -> dict[str, Any]:
        return {"term": self.term, "equivalents": list(self.equivalents), "blocked": list(self.blocked)}

    @property
    def members(self) -> tuple[str, ...]:
        return self.term, *self.equivalents

    @property
    def is_empty(self) -> bool:
        return not (self.equivalents or self.blocked)

    def extended(self, later: "GlossaryEntry") -> "GlossaryEntry":
        """Blocking an equivalent moves it, and so does adding one that was blocked."""
        equivalents = _except(self.equivalents, later.blocked) + _except(later.equivalents, self.equivalents)
        blocked = _except(self.blocked, later.equivalents) + _except(later.blocked, self.blocked)
        return GlossaryEntry(self.term, equivalents, blocked)._within_limits()

    def without(self, texts: Iterable[str]) -> "GlossaryEntry":
        unwanted = list(texts)
        return GlossaryEntry(self.term, _except(self.equivalents, unwanted), _except(self.blocked, unwanted))

    def _within_limits(self) -> Self:
        if max(len(self.equivalents), len(self.blocked)) > MAX_EQUIVALENTS:
            raise InvalidInputError(f"{self.term!r} can have {MAX_EQUIVALENTS} equivalents, and as many blocked ones")
        return self


def spelling(text: str) -> str:
    """Texts that differ only in letter case, width or spacing are one."""
    return unicodedata.normalize("NFKC", _visible(text)).casefold()


def tidied(given: Texts | None) -> tuple[str, ...]:
    texts = given if isinstance(given, Iterable) and not isinstance(given, str) else [] if given is None else [given]
    distinct: dict[str, str] = {}
    for text in map(_tidy, texts):
        distinct.setdefault(spelling(text), text)
    return tuple(distinct.values())


def _tidy(given: object) -> str:
    if not isinstance(given, str):
        raise InvalidInputError(f"the glossary holds text, and not {type(given).__name__}")
    text = _visible(given)
    if len(text) > MAX_CHARACTERS:
        raise InvalidInputError(f"{text[:30]!r}… is longer than {MAX_CHARACTERS} characters")
    if not any(map(str.isalnum, spelling(text))):
        raise InvalidInputError(f"{text[:30]!r} has no letter or digit")
    return text


def _visible(text: str) -> str:
    return _SPACES.sub(" ", _UNWANTED.sub("", text)).strip()


def _except(texts: Iterable[str], others: Iterable[str]) -> tuple[str, ...]:
    spellings = set(map(spelling, others))
    return tuple(text for text in texts if spelling(text) not in spellings)


def _among(texts: Iterable[str], others: Iterable[str]) -> list[str]:
    spellings = set(map(spelling, others))
    return [text for text in texts if spelling(text) in spellings]
