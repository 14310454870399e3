"""upgrade, backup and restore."""

import sys

import click

from babelwire.cli.opening import open_index
from babelwire.cli.output import json_option, print_json, print_report, progress_bars, warn


@click.command()
@json_option
def upgrade(as_json: bool) -> None:
    """Fill in what an older release did not store. Encodes nothing; run it again to resume."""
    with progress_bars() as progress:
        done = open_index().upgrade(progress=progress)
    if as_json:
        print_json([done.to_dict()])
    elif done.filled or done.format_before < done.format:
        click.echo(f"The index has format {done.format}" + "".join(f"; filled the {name}" for name in done.filled))
    else:
        click.echo("The index is up to date")


@click.command()
@click.argument("file", type=click.Path(dir_okay=False))
@json_option
def backup(file: str, as_json: bool) -> None:
    """Write the articles, hidden ones too, and what users wrote. FILE.gz is compressed."""
    with progress_bars() as progress:
        written = open_index().backup(file, progress=progress)
    print_report(written.to_dict(), as_json)


@click.command()
@click.argument("file", type=click.Path(dir_okay=False))
@click.option("--no-wait", is_flag=True, help="Return once all is stored, before the articles are encoded.")
@json_option
def restore(file: str, no_wait: bool, as_json: bool) -> None:
    """Add a backup to the index. Exits with 1 if any of it could not be read."""
    with progress_bars() as progress:
        restored = open_index().restore(file, wait=not no_wait, progress=progress, on_problem=warn)
    print_report(restored.to_dict(), as_json)
    if restored.articles.rejected or restored.articles.quarantined:
        sys.exit(1)


COMMANDS = (upgrade, backup, restore)
