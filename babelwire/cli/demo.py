"""demo."""

import os
import shlex
from importlib.resources import as_file, files

import click

from babelwire.cli.hits import print_hits
from babelwire.cli.output import json_option, print_json, progress_bars

_SEARCHES = [
    ("中央銀行が利上げ", "en"),
    ("Hamburg strike", "ja"),
    ("earthquake halts chip factory", None),
]


@click.command()
@json_option
def demo(as_json: bool) -> None:
    """Search a sample of invented stories, in a store of its own. Needs no server."""
    from babelwire.news_index import NewsIndex
    from wirecore.files import cache_folder
    from wirecore.settings import Settings

    home = cache_folder() / "demo"
    with NewsIndex(Settings.from_environment(home=home, elasticsearch_url="", redis_url="", reranker_url="")) as news:
        with as_file(files("babelwire") / "sample.jsonl") as sample, progress_bars() as progress:
            news.ingest(sample, progress=progress)
        state = news.status()
        click.echo(f"{state.articles} invented stories in {', '.join(state.languages)}.", err=as_json)
        for text, lang in _SEARCHES:
            hits = news.search(text, lang=lang, top=2 if lang else 4)
            if as_json:
                print_json(hit.to_dict() | {"query": text} for hit in hits)
            else:
                click.secho(
                    f"\n$ babelwire search {shlex.quote(text)}" + (f" --lang {lang}" if lang else ""), bold=True
                )
                print_hits(hits)
    command = f"BABELWIRE_HOME={shlex.quote(str(home))} {os.environ.get('BABELWIRE_COMMAND', 'babelwire')} serve"
    click.echo(f"\nTo search it in a browser, run this and open http://127.0.0.1:8000\n{command}", err=as_json)


COMMANDS = (demo,)
