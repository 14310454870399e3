"""Articles as JSON objects with babelwire's own field names."""

import io
import json
import re
from collections.abc import Iterator
from typing import Any, BinaryIO

from indexer.feeds.items import Item, Problem
from indexer.feeds.json_values import json_values

_START = re.compile(r'\A\s*(?:\{|\[\s*[\[{\]])|\A\s*.*\n\s*\{"')
_WRAPPERS = ("articles", "items", "data")


def is_json(head: bytes) -> bool:
    return bool(_START.match(head.decode(json.detect_encoding(head), "ignore")))


def read_json(stream: BinaryIO, head: bytes) -> Iterator[Item | Problem]:
    text = io.TextIOWrapper(stream, json.detect_encoding(head), "surrogateescape")
    for found in json_values(text):
        yield from [found] if isinstance(found, Problem) else _items(*found)


def _items(position: str, value: Any) -> Iterator[Item | Problem]:
    if not isinstance(value, dict):
        yield Problem(position, f"an article must be an object, not {type(value).__name__}")
    elif wrapper := next((name for name in _WRAPPERS if isinstance(value.get(name), list)), None):
        for number, inner in enumerate(value[wrapper], 1):
            yield from _items(f"{position}, item {number}", inner)
    else:
        yield Item(position, {name.strip().lower(): field for name, field in value.items()})
