"""JSON and JSON Lines. Each object is recognised on its own, so one file may mix formats."""

from typing import Any, TextIO

from indexer.feeds.columns import mapped_item
from indexer.feeds.formats.json_feed import is_json_feed, read_json_feed
from indexer.feeds.formats.mrn import is_mrn, read_mrn
from indexer.feeds.formats.ninjs import is_ninjs, read_ninjs
from indexer.feeds.formats.scrapers import is_scraped, read_scraped
from indexer.feeds.items import Found, Problem
from indexer.feeds.json_values import json_values
from indexer.feeds.options import ReadOptions

_FORMATS = (
    ("JSON Feed", is_json_feed, read_json_feed),
    ("MRN", is_mrn, read_mrn),
    ("ninjs", is_ninjs, read_ninjs),
    ("scraper", is_scraped, read_scraped),
)
_WRAPPERS = ("articles", "items", "data", "results")


def read_json(text: TextIO, options: ReadOptions) -> Found:
    for found in json_values(text):
        yield from [found] if isinstance(found, Problem) else _items(*found, options)


def _items(position: str, value: Any, options: ReadOptions, may_wrap: bool = True) -> Found:
    if not isinstance(value, dict):
        yield Problem(position, f"an article must be an object, not {type(value).__name__}")
        return
    lowered = {name.strip().lower(): field for name, field in value.items()}
    for name, is_format, read in () if options.columns else _FORMATS:
        if is_format(lowered):
            try:
                yield from read(lowered, position, options)
            except (TypeError, AttributeError):
                yield Problem(position, f"a field of this {name} item has the wrong type")
            return
    wrapper = next((name for name in _WRAPPERS if isinstance(lowered.get(name), list)), None)
    if wrapper and may_wrap and not lowered.get("body"):
        for number, inner in enumerate(lowered[wrapper], 1):
            yield from _items(f"{position}, item {number}", inner, options, may_wrap=False)
    else:
        yield mapped_item(value, position, options)
