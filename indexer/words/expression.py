"""What the word index is asked: terms that an article must have, or lack."""

from collections.abc import Iterable
from dataclasses import dataclass

NEAR_GAP = 3


@dataclass(frozen=True)
class Terms:
    """One after another. With `is_prefix`, the last is only the start of a term."""

    terms: tuple[str, ...]
    is_prefix: bool = False


@dataclass(frozen=True)
class Near:
    """In either order, with at most NEAR_GAP terms between. The two share no term."""

    first: tuple[str, ...]
    second: tuple[str, ...]


@dataclass(frozen=True)
class AnyOf:
    """With no parts it holds for no article."""

    parts: tuple["Expression", ...]


@dataclass(frozen=True)
class AllOf:
    """It has at least one of `parts`."""

    parts: tuple["Expression", ...]
    without: tuple["Expression", ...] = ()


Expression = Terms | Near | AnyOf | AllOf

NOTHING = AnyOf(())


def any_of(parts: Iterable[Expression]) -> Expression:
    """Flat, and with NOTHING nowhere inside. So is `all_of`."""
    flat = tuple(dict.fromkeys(each for part in parts for each in (part.parts if isinstance(part, AnyOf) else [part])))
    return flat[0] if len(flat) == 1 else AnyOf(flat)


def all_of(parts: Iterable[Expression], without: Iterable[Expression] = ()) -> Expression:
    required, barred = tuple(dict.fromkeys(parts)), tuple(each for each in without if each != NOTHING)
    if not required or NOTHING in required:
        return NOTHING
    return required[0] if len(required) == 1 and not barred else AllOf(required, barred)


def size_of(expression: Expression) -> int:
    if isinstance(expression, Terms):
        return len(expression.terms)
    if isinstance(expression, Near):
        return len(expression.first) + len(expression.second)
    parts = expression.parts + expression.without if isinstance(expression, AllOf) else expression.parts
    return sum(map(size_of, parts))


def depth_of(expression: Expression) -> int:
    if isinstance(expression, Terms | Near):
        return 0
    parts = expression.parts + expression.without if isinstance(expression, AllOf) else expression.parts
    return 1 + max(map(depth_of, parts), default=0)
