"""verdicts add, list and remove."""

import click

from babelwire.cli.opening import open_index
from babelwire.cli.output import json_option, print_rows


@click.group()
def verdicts() -> None:
    """Hits that you mark right or wrong, for evaluate --verdicts and train blend --verdicts."""


@verdicts.command()
@click.argument("query")
@click.argument("id")
@click.argument("verdict", type=click.Choice(["right", "wrong"], case_sensitive=False))
@json_option
def add(query: str, id: str, verdict: str, as_json: bool) -> None:
    """Mark the article ID as right or wrong for the text QUERY."""
    print_rows([open_index().verdicts.add(query, id, verdict == "right").to_dict()], as_json)


@verdicts.command("list")
@click.argument("query", required=False)
@json_option
def list_verdicts(query: str | None, as_json: bool) -> None:
    """Show all verdicts, or those for one QUERY."""
    print_rows([each.to_dict() for each in open_index().verdicts.list(query)], as_json)


@verdicts.command()
@click.argument("query")
@click.argument("id")
@json_option
def remove(query: str, id: str, as_json: bool) -> None:
    """Take a verdict back."""
    print_rows([open_index().verdicts.remove(query, id).to_dict()], as_json)


COMMANDS = (verdicts,)
