"""search, similar and compare."""

import os
from typing import TYPE_CHECKING, Any

import click

from babelwire.cli.flags import flag, flags
from babelwire.cli.hits import match_rows, print_hits
from babelwire.cli.opening import open_index, typed_text
from babelwire.cli.output import json_option, print_json, print_table
from babelwire.search.options import RERANKER, SearchOptions
from wirecore.errors import InvalidInputError, NotFoundError

if TYPE_CHECKING:
    from babelwire import Article, NewsIndex


@click.command()
@click.argument("text", nargs=-1)
@flags(SearchOptions)
@json_option
def search(text: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Find articles in any language.

    TEXT is a name, a few words, a headline, or - to read an article from stdin.
    With neither TEXT nor --match, it lists the newest articles.
    """
    print_hits(open_index().search(typed_text(text), **options), as_json, options["timezone"])


@click.command()
@click.argument("id")
@flags(SearchOptions)
@json_option
def similar(id: str, as_json: bool, **options: Any) -> None:
    """Find articles close to a stored one."""
    print_hits(open_index().similar(id, **options), as_json, options["timezone"])


@click.command()
@click.argument("a")
@click.argument("b")
@flag("reranker", RERANKER)
@click.option("--explain", is_flag=True, help="Show the sentences that match.")
@json_option
def compare(a: str, b: str, reranker: str | None, explain: bool, as_json: bool) -> None:
    """Score two articles. Each is an id, a file with one article, or text of several words."""
    news = open_index()
    comparison = news.compare(_side(news, a), _side(news, b), reranker=reranker)
    if as_json:
        print_json([comparison.to_dict()])
        return
    click.echo(f"{comparison.score:.3f} ({comparison.reranker})")
    if explain:
        print_table(("", ""), match_rows(comparison.matches))


def _side(news: "NewsIndex", given: str) -> "str | Article | dict[str, str]":
    from indexer.feeds.sources import read_source
    from indexer.ingest.intake import admitted
    from wirecore.article import Article

    try:
        return news.get(given).id
    except NotFoundError:
        if not os.path.isfile(given):
            # One ASCII word is far more likely a mistyped id than an article.
            if given.isascii() and " " not in given:
                raise
            return {"body": given}
    items = admitted(read_source(given))
    article = next(items, None)
    if not isinstance(article, Article) or next(items, None):
        raise InvalidInputError(f"{given} must hold exactly one article; see: babelwire ingest --dry-run {given}")
    return article


COMMANDS = (search, similar, compare)
