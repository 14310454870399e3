"""mine and evaluate."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from babelwire.cli.opening import open_index
from babelwire.cli.output import json_option, print_json, print_table, progress_bars, warn

_FILE, _FOLDER = click.Path(dir_okay=False, path_type=Path), click.Path(file_okay=False, path_type=Path)
_FIRST_PAGE = ("ndcg10", "relevant_strong", "absent", "absent_weak")


@click.command()
@click.option("--lang", multiple=True, metavar="CODE", help="Only among these languages.")
@click.option("--kind", multiple=True, type=click.Choice(["article", "headline", "sentence"]), help="[default: all]")
@click.option("--margin", type=click.FloatRange(0, 1), help="Higher is stricter.  [default: 0.3]")
@click.option("--days", type=click.FloatRange(0), help="The most that two dated articles lie apart.  [default: 3]")
@click.option("--since", metavar="DATE", help="Published on or after.")
@click.option("--until", metavar="DATE", help="Published on or before.")
@json_option
def mine(as_json: bool, **options: Any) -> None:
    """Write parallel articles, headlines and sentences as JSON Lines, which train reads."""
    counts: Counter[str] = Counter()
    with progress_bars() as progress:
        for pair in open_index().mine(progress=progress, **_given(options)):
            counts[pair["kind"]] += 1
            print_json([pair])
    warn(", ".join(f"{count:,} {kind} pairs" for kind, count in counts.items()) or "No pairs. Try a lower --margin.")


@click.command()
@click.option(
    "--reranker", multiple=True, metavar="NAME", help="Repeat it to compare.  [default: none and the default]"
)
@click.option("--pairs", type=_FILE, help="A pairs file, to rank or, if its scores vary, to correlate with.")
@click.option("--queries", type=_FILE, help="An id and a query a line, to search the index with.")
@click.option("--qrels", type=_FILE, help="TREC judgements for --queries.")
@click.option("--verdicts", is_flag=True, help="Measure on the hits that were marked right or wrong.")
@click.option("--lang", multiple=True, metavar="CODE", help="Language of the results.")
@click.option("--candidates", type=click.IntRange(1, 2000), help="How many are ranked for a query.  [default: 50]")
@click.option("--limit", type=click.IntRange(1), help="The most queries or pairs to draw.  [default: 1000]")
@click.option("--threshold", type=float, help="Least score of a match.  [default: 0.5; cross-validated for F1]")
@click.option("--runs", type=_FOLDER, help="Write TREC run files here.")
@click.option("--plots", type=_FOLDER, help="Write plots of TOP-N here.")
@json_option
def evaluate(as_json: bool, **options: Any) -> None:
    """Compare rerankers. Without a file, each article looks for its story in the other languages."""
    with progress_bars() as progress:
        rows = open_index().evaluate(progress=progress, **_given(options))
    if as_json:
        print_json(rows)
        return
    ranks = [name for name in rows[0] if name.startswith("rank_") or name == "missed"]
    _print_columns(rows, [name for name in rows[0] if not ranks or name not in (*ranks, *_FIRST_PAGE)])
    if ranks:
        click.echo("\nFirst page")
        _print_columns(rows, ["reranker", "languages", *_FIRST_PAGE])
        click.echo("\nRanks")
        _print_columns(rows, ["reranker", "languages", *ranks])


def _given(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value not in (None, ())}


def _print_columns(rows: Sequence[dict[str, Any]], names: Sequence[str]) -> None:
    def cell(name: str, value: Any) -> str:
        return f"{value:.{1 if name.startswith('rank_') else 3}f}" if isinstance(value, float) else str(value)

    cells = [["" if row[name] is None else cell(name, row[name]) for name in names] for row in rows]
    print_table([name.removeprefix("rank_") for name in names], cells)


COMMANDS = (mine, evaluate)
