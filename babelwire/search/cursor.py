"""Where the next page starts.

A cursor names the hits that were shown, and not a place among them. So no arrival, removal or
change of order can make a later page repeat or skip one.
"""

import base64
import hashlib
import struct
from dataclasses import dataclass
from typing import Self

from wirecore.errors import InvalidInputError

SortKey = tuple[float, float]

_HEADER = struct.Struct("<B5sddd")
_VERSION = 2
_MARK_BYTES = 5
_MAX_CHARACTERS = 75_000


def mark_of(text: str) -> bytes:
    return hashlib.blake2s(text.encode(), digest_size=_MARK_BYTES).digest()


@dataclass(frozen=True)
class Cursor:
    order: bytes
    """The mark of the generation and the reranker that scored the last page."""
    started: float
    """When the first page was asked for, in seconds."""
    last: SortKey
    shown: frozenset[bytes]
    """The marks of ids."""

    @classmethod
    def from_text(cls, text: str) -> Self:
        try:
            packed = base64.urlsafe_b64decode(f"{text[:_MAX_CHARACTERS]}==")
            version, order, started, *last = _HEADER.unpack_from(packed)
        except (ValueError, struct.error):
            version = None
        if version != _VERSION or len(text) > _MAX_CHARACTERS or (len(packed) - _HEADER.size) % _MARK_BYTES:
            raise InvalidInputError("the cursor is not one that a search returned; start the search again")
        marks = (packed[at : at + _MARK_BYTES] for at in range(_HEADER.size, len(packed), _MARK_BYTES))
        return cls(order, started, (last[0], last[1]), frozenset(marks))

    def to_text(self) -> str:
        packed = _HEADER.pack(_VERSION, self.order, self.started, *self.last) + b"".join(sorted(self.shown))
        return base64.urlsafe_b64encode(packed).decode().rstrip("=")
