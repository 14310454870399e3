"""ingest."""

import sys
from collections import Counter

import click

from babelwire.cli.output import json_option, open_index, print_json, progress_bars, warn


@click.command()
@click.argument("sources", nargs=-1, required=True, metavar="PATH|- ...")
@click.option("--dry-run", is_flag=True, help="Only read. Touches no store and no model.")
@click.option("--no-wait", is_flag=True, help="Return once the articles are stored, before they are searchable.")
@json_option
def ingest(sources: tuple[str, ...], dry_run: bool, no_wait: bool, as_json: bool) -> None:
    """Add or update articles from files, folders or stdin. Exits with 1 if any was rejected."""
    if dry_run:
        counts = _dry_run(sources, as_json)
    else:
        with progress_bars() as progress:
            counts = open_index().ingest(sources, wait=not no_wait, progress=progress, on_problem=warn).counts()
    if as_json and not dry_run:
        print_json([counts])
    else:
        click.echo(", ".join(f"{count:,} {name}" for name, count in counts.items()), err=as_json)
    if counts["rejected"] or counts.get("quarantined"):
        sys.exit(1)


def _dry_run(sources: tuple[str, ...], as_json: bool) -> dict[str, int]:
    from indexer.feeds.items import Problem
    from indexer.feeds.sources import read_source
    from indexer.intake import admitted

    counts = Counter(read=0, skipped=0, rejected=0)
    for item in admitted(item for source in sources for item in read_source(source)):
        if isinstance(item, Problem):
            warn(item)
        elif as_json:
            print_json([item.to_dict()])
        counts[item.outcome if isinstance(item, Problem) else "read"] += 1
    return counts


COMMANDS = (ingest,)
