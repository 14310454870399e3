"""train."""

import click

pairs_option = click.option(
    "--pairs", type=click.Path(dir_okay=False), help="A pairs file.  [default: indexed articles that share a story]"
)
seed_option = click.option("--seed", type=click.IntRange(0, 2**31), default=0, show_default=True)


@click.group()
def train() -> None:
    """Train a reranker or the encoder on pairs of texts."""


COMMANDS = (train,)
