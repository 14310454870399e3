"""get and delete."""

import click

from babelwire.cli.opening import open_index
from babelwire.cli.output import json_option, print_json, print_report, printable
from wirecore.errors import NotFoundError
from wirecore.own_fields import OWN_PREFIX, text_of, values_of


@click.command()
@click.argument("id")
@json_option
def get(id: str, as_json: bool) -> None:
    """Show a stored article as it was sent."""
    fields = open_index().get(id).to_dict()
    if as_json:
        print_json([fields])
        return
    body = fields.pop("body")
    fields["codes"] = " ".join(fields["codes"])
    own = {
        f"{OWN_PREFIX}{name}": "; ".join(map(text_of, values_of(value)))
        for name, value in fields.pop("fields", {}).items()
    }
    print_report({name: value for name, value in fields.items() if value} | own, as_json)
    click.echo(f"\n{printable(body)}")


@click.command()
@click.argument("ids", nargs=-1, metavar="ID...")
@click.option("--before", metavar="DATE", help="Instead of ids: everything published before then.")
@json_option
def delete(ids: tuple[str, ...], before: str | None, as_json: bool) -> None:
    """Remove articles. Ingesting the same text again does not bring them back."""
    if bool(ids) == bool(before):
        raise click.UsageError("give either ids or --before DATE")
    if before:
        print_report({"deleted": open_index().delete_before(before)}, as_json)
        return
    deleted = open_index().delete(ids)
    print_report({"deleted": len(deleted)}, as_json)
    if missing := set(ids) - set(deleted):
        raise NotFoundError(f"nothing to delete for {', '.join(sorted(missing))}")


COMMANDS = (get, delete)
