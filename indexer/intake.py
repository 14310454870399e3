"""Validates what readers found, and completes it with a language and instrument codes."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from embedder.cleaning import instrument_codes
from embedder.language import identify, primary_subtag
from embedder.preparation import news_sample
from indexer.feeds.items import Item, Problem
from wirecore.article import MAX_CODES, Article
from wirecore.errors import InvalidInputError


def admitted(items: Iterable[Item | Problem]) -> Iterator[Article | Problem]:
    return (item if isinstance(item, Problem) else _admit(item) for item in items)


def _admit(item: Item) -> Article | Problem:
    try:
        article = Article.from_dict(item.fields)
    except InvalidInputError as error:
        return Problem(item.position, str(error), file=item.file)
    sample, declared = news_sample(article.title, article.body), primary_subtag(article.lang)
    if not sample:
        if article.status == "usable" and article.part == "whole":
            return Problem(item.position, "no text is left after tags and sign-offs", "skipped", item.file)
        return replace(article, lang=declared)
    lang = identify(sample, declared)
    codes = dict.fromkeys([*article.codes, *instrument_codes(f"{article.title}\n{article.body}")])
    overridden = declared if declared not in (None, lang) else article.lang_declared
    return replace(article, lang=lang, lang_declared=overridden, codes=tuple(codes)[:MAX_CODES])
