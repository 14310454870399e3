"""The index that a command works on, imported late so that --help is quick."""

from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from babelwire import NewsIndex


def open_index() -> "NewsIndex":
    from babelwire.news_index import NewsIndex

    return click.get_current_context().with_resource(NewsIndex.open())
