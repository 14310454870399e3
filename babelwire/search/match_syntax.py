"""A `match` as a tree. NOT binds tightest, then AND, then OR."""

from dataclasses import dataclass

from babelwire.search.match_tokens import BRACKETS, Piece, Typed
from wirecore.errors import InvalidInputError

MAX_CHARACTERS = 10_000
MAX_TERMS = 300
MAX_DEPTH = 20


@dataclass(frozen=True)
class Term:
    text: str
    """In one width, without its quotes and star. It has a letter or digit."""
    is_phrase: bool = False
    is_prefix: bool = False
    in_title: bool = False


@dataclass(frozen=True)
class And:
    parts: tuple["Node", ...]
    """Two or more, and no And."""


@dataclass(frozen=True)
class Or:
    parts: tuple["Node", ...]
    """Two or more, and no Or."""


@dataclass(frozen=True)
class Not:
    part: "Node"
    """Never a Not."""


Node = Term | And | Or | Not


def parse_match(text: str) -> Node:
    """Raises InvalidInputError, with the cause and the place in one line."""
    if len(text) > MAX_CHARACTERS:
        raise InvalidInputError(f"match: it has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}")
    return _Parser(Typed(text)).whole()


class _Parser:
    def __init__(self, typed: Typed) -> None:
        self._typed, self._pieces = typed, typed.pieces()
        self._next = next(self._pieces)
        self._last: Piece | None = None
        self._terms = self._depth = 0

    def whole(self) -> Node:
        node = self._any_of(in_title=False)
        if self._next.kind != "end":
            raise self._typed.fault("this bracket was never opened", self._next.at)
        return node

    def _any_of(self, in_title: bool) -> Node:
        parts = [self._all_of(in_title)]
        while self._next.kind == "OR":
            self._take()
            parts.append(self._all_of(in_title))
        return _flat(Or, parts)

    def _all_of(self, in_title: bool) -> Node:
        parts = [self._operand(in_title)]
        while self._next.kind not in ("OR", "close", "end"):
            if self._next.kind == "AND":
                self._take()
            parts.append(self._operand(in_title))
        return _flat(And, parts)

    def _operand(self, in_title: bool) -> Node:
        is_negated = False
        while self._next.kind in ("NOT", "title"):
            if self._take().kind == "NOT":
                is_negated = not is_negated
            else:
                in_title = True
        node = self._bracket(in_title) if self._next.kind == "open" else self._term(in_title)
        if not is_negated:
            return node
        return node.part if isinstance(node, Not) else Not(node)

    def _bracket(self, in_title: bool) -> Node:
        opening = self._take()
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise self._typed.fault(f"brackets are nested more than {MAX_DEPTH} deep", opening.at)
        node = self._any_of(in_title)
        if self._next.text != BRACKETS[opening.text]:
            raise self._typed.fault("this bracket is never closed", opening.at)
        self._take()
        self._depth -= 1
        return node

    def _term(self, in_title: bool) -> Term:
        if self._next.kind not in ("word", "phrase"):
            raise self._missing_term()
        self._terms += 1
        if self._terms > MAX_TERMS:
            raise self._typed.fault(f"there are more than {MAX_TERMS} words and phrases", self._next.at)
        piece = self._take()
        return Term(piece.text, piece.kind == "phrase", piece.is_prefix, in_title)

    def _missing_term(self) -> InvalidInputError:
        last, following = self._last, self._next
        if last and last.kind != "open":
            return self._typed.fault(f"{last.text[:10]} needs a word or phrase after it", last.at)
        if following.kind in ("AND", "OR"):
            return self._typed.fault(f"{following.text} needs a word or phrase before it", following.at)
        if last:
            cause = "these brackets are empty" if following.kind == "close" else "this bracket is never closed"
            return self._typed.fault(cause, last.at)
        cause = "this bracket was never opened" if following.kind == "close" else "there is no word to look for"
        return self._typed.fault(cause, following.at)

    def _take(self) -> Piece:
        self._last, self._next = self._next, next(self._pieces)
        return self._last


def _flat(kind: type[And] | type[Or], parts: list[Node]) -> Node:
    if len(parts) == 1:
        return parts[0]
    flat: list[Node] = []
    for part in parts:
        flat += part.parts if isinstance(part, And | Or) and type(part) is kind else [part]
    return kind(tuple(flat))
