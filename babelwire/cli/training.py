"""train and neighbours."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from babelwire.cli.output import json_option, open_index, print_json, print_table, progress_bars

if TYPE_CHECKING:
    from babelwire.training.lstm import TrainedNetwork

pairs_option = click.option(
    "--pairs", type=click.Path(dir_okay=False), help="A pairs file.  [default: indexed articles that share a story]"
)
seed_option = click.option("--seed", type=click.IntRange(0, 2**31), default=0, show_default=True)


@click.group()
def train() -> None:
    """Train a reranker or the encoder on pairs of texts."""


@train.command()
@pairs_option
@click.option(
    "--recipe",
    type=click.Choice(["contrastive", "paper"], case_sensitive=False),
    default="contrastive",
    show_default=True,
    help="paper is the published method, which ranks far worse.",
)
@click.option("--epochs", type=int, help="Passes over the pairs.  [default: the recipe's]")
@seed_option
@json_option
def bilstm(pairs: str | None, recipe: str, epochs: int | None, seed: int, as_json: bool) -> None:
    """Train word vectors and two bi-LSTMs for each language pair."""
    with progress_bars() as progress:
        trained = open_index().train.bilstm(pairs, recipe=recipe, epochs=epochs, seed=seed, progress=progress)
    _print_networks(trained, as_json)


@train.command()
@pairs_option
@click.option("--epochs", type=int, help="Passes over the pairs.  [default: 10]")
@seed_option
@json_option
def siamese(pairs: str | None, epochs: int | None, seed: int, as_json: bool) -> None:
    """Translate the pairs, and train one LSTM for both sides."""
    with progress_bars() as progress:
        trained = open_index().train.siamese(pairs, epochs=epochs, seed=seed, progress=progress)
    _print_networks(trained, as_json)


@click.command()
@click.argument("word")
@click.option("--lang", required=True, help="The word's language.")
@click.option("--top", type=int, default=10, show_default=True)
@json_option
def neighbours(word: str, lang: str, top: int, as_json: bool) -> None:
    """List a word's nearest words, by the trained word vectors."""
    from babelwire.training.lstm import word_neighbours

    found = word_neighbours(open_index().installation, word, lang, top)
    if as_json:
        print_json({"word": other, "cosine": round(cosine, 4)} for other, cosine in found)
    else:
        print_table(("word", "cosine"), [(other, f"{cosine:.3f}") for other, cosine in found])


def _print_networks(networks: "Sequence[TrainedNetwork]", as_json: bool) -> None:
    rows = [asdict(network) for network in networks]
    if as_json:
        print_json(rows)
    else:
        header = [name.replace("_", " ") for name in rows[0]]
        print_table(header, [["-" if value is None else value for value in row.values()] for row in rows])


COMMANDS = (train, neighbours)
