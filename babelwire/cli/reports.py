"""count and export."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from babelwire.cli.flags import flags
from babelwire.cli.opening import open_index, typed_text
from babelwire.cli.output import json_option, print_json, print_table, progress_bars, warn
from babelwire.search.options import CountOptions, ExportOptions

if TYPE_CHECKING:
    from babelwire import Counts

_FILE = click.Path(dir_okay=False, path_type=Path)
_BAR_WIDTH = 40


@click.command()
@click.argument("text", nargs=-1)
@flags(CountOptions)
@click.option("--top", type=click.IntRange(1), default=20, show_default=True, help="Rows drawn, except of periods.")
@click.option("--plot", type=_FILE, help="Also write a chart, as .png, .svg or .pdf.")
@json_option
def count(text: tuple[str, ...], top: int, plot: Path | None, as_json: bool, **options: Any) -> None:
    """Count the articles that --match, or that are relevant to TEXT. With neither, all that pass the filters."""
    counts = open_index().count(typed_text(text), **options)
    for warning in counts.warnings:
        warn(warning)
    if as_json:
        print_json([counts.to_dict()])
    else:
        _print_counts(counts, top)
    if plot:
        counts.plot(plot)


@click.command()
@click.argument("text", nargs=-1)
@flags(ExportOptions)
@click.option("--output", "-o", type=_FILE, help="A .csv, .xlsx or .jsonl file.  [default: stdout]")
@click.option("--format", type=click.Choice(["csv", "xlsx", "jsonl"], case_sensitive=False), help="For stdout.")
@click.option("--all", "everything", is_flag=True, help="A full backup, with embargoed and withdrawn items.")
@json_option
def export(
    text: tuple[str, ...], output: Path | None, format: str | None, everything: bool, as_json: bool, **options: Any
) -> None:
    """Write the articles that --match, or that are relevant to TEXT.

    With no option it writes every article as JSON Lines, which ingest reads.
    """
    options = {name: value for name, value in options.items() if value not in (None, ()) and value is not False}
    if not (text or options or output or format):
        print_json(article.to_dict() for article in open_index().export(all=everything))
        return
    if everything:
        raise click.UsageError("--all takes no other option; for a file, use: babelwire backup FILE")
    with progress_bars() as progress:
        target = output or sys.stdout.buffer
        report = open_index().export_to(target, typed_text(text), format=format, progress=progress, **options)
    for warning in report.warnings:
        warn(warning)
    if output and as_json:
        print_json([{"articles": report.articles, "file": str(output)}])
    elif output:
        warn(f"{report.articles:,} articles written to {output}. Times are in {options.get('timezone', 'UTC')}.")


def _print_counts(counts: "Counts", top: int) -> None:
    from babelwire.reports.breakdowns import unit_of

    click.echo(f"{'' if counts.is_exact else 'At least '}{counts.total:,} articles. Days are in {counts.timezone}.")
    if counts.voices:
        bars = _bars({name: voice.total for name, voice in counts.voices.items()})
        click.echo()
        shares = ((name, f"{each.total:,}", f"{each.share:.1%}", bars[name]) for name, each in counts.voices.items())
        print_table(("match", "articles", "share", ""), shares)
    for name, rows in counts.by.items():
        shown, bars = list(rows) if unit_of(name) else list(rows)[:top], _bars(rows)
        columns = [rows, *(voice.by[name] for voice in counts.voices.values())]
        click.echo()
        cells = ([row, *(f"{column.get(row, 0):,}" for column in columns), bars[row]] for row in shown)
        print_table((name, "articles", *counts.voices, ""), cells)
        if len(rows) > len(shown):
            click.echo(f"and {len(rows) - len(shown):,} more; see --top")


def _bars(counts: Mapping[str, int]) -> dict[str, str]:
    most = max(counts.values(), default=0) or 1
    return {name: "█" * -(-count * _BAR_WIDTH // most) for name, count in counts.items()}


COMMANDS = (count, export)
