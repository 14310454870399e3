"""Recognises a stream's format by its content, and reads it."""

import gzip
import io
import zlib
from collections.abc import Iterator
from dataclasses import replace
from typing import IO, Any

from indexer.feeds.items import Item, Problem
from indexer.feeds.plain_json import is_json, read_json
from indexer.feeds.reuters21578 import is_reuters21578, read_reuters21578
from wirecore.errors import InvalidInputError, first_line

_HEAD = 4096


def read_stream(stream: IO[bytes], name: str) -> Iterator[Item | Problem]:
    """A fault ends this stream with a problem. What was read before it stands."""
    try:
        yield from (replace(item, file=item.file or name) for item in _read(stream, compressed=False))
    except (OSError, EOFError, zlib.error, UnicodeError, InvalidInputError) as error:
        yield Problem("", first_line(error), file=name)


def _read(source: IO[bytes] | gzip.GzipFile, compressed: bool) -> Iterator[Item | Problem]:
    head = source.read(_HEAD)
    stream = io.BufferedReader(_Replay(head, source))
    if head.startswith(b"\x1f\x8b") and not compressed:
        yield from _read(gzip.GzipFile(fileobj=stream), compressed=True)
    elif is_reuters21578(head):
        yield from read_reuters21578(stream)
    elif is_json(head):
        yield from read_json(stream, head)
    else:
        yield Problem("", "it is not JSON, JSON Lines or Reuters-21578 SGML", "rejected" if head.strip() else "skipped")


class _Replay(io.RawIOBase):
    """A stream with its first bytes put back, since a pipe cannot seek."""

    def __init__(self, head: bytes, rest: Any) -> None:
        self._head, self._rest = io.BytesIO(head), rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self._head.readinto(buffer) or int(self._rest.readinto1(buffer))
