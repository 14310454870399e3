"""What a caller may give to be ingested: articles, files, folders and URLs."""

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from indexer.feeds.items import Found, Item
from indexer.feeds.options import ReadOptions
from wirecore.article import FIELDS, Article, without_foreign_internals
from wirecore.settings import Settings

Given = Article | Mapping[str, Any]
Source = str | PathLike[str]


def fields_of(article: Given) -> Mapping[str, Any]:
    if isinstance(article, Article):
        return article.to_dict()
    return without_foreign_internals(article) if isinstance(article, Mapping) else article


def items_in(given: Given | Source | Iterable[Given | Source], options: ReadOptions, settings: Settings) -> Found:
    from indexer.feeds.columns import mapped_item
    from indexer.feeds.sources import read_source

    several = [given] if isinstance(given, Article | Mapping | str | PathLike) else given
    for number, each in enumerate(several, 1):
        if isinstance(each, str | PathLike):
            yield from read_source(each if isinstance(each, str) else Path(each), options, settings)
        elif isinstance(each, Mapping) and options != ReadOptions():
            yield mapped_item(each, f"item {number}", options)
        else:
            unknown = (str(name) for name in each if name not in FIELDS) if isinstance(each, Mapping) else ()
            yield Item(f"item {number}", fields_of(each), left_out=tuple(unknown))
