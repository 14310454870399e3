"""Fine-tuning the encoder."""

import json
import random
from pathlib import Path

import pytest

from babelwire import InvalidInputError, NewsIndex
from tests.support.ledger import article, assert_holds


def write_pairs(path, count):
    """Two vocabularies that the tiny encoder has never seen together."""
    english, japanese = "oil tax war sun car gas law job".split(), "油税戦陽車気法職"
    picks = [random.Random(number).sample(range(8), 3) for number in range(count)]
    sides = [(" ".join(english[at] for at in pick), "".join(japanese[at] for at in pick)) for pick in picks]
    path.write_text("".join(f"{a}\t{b}\n" for a, b in sides))
    return path


def test_training_helps_on_held_out_pairs_and_the_folder_can_go_live(settings, tmp_path):
    pairs = write_pairs(tmp_path / "pairs.tsv", 200)
    with NewsIndex(settings) as news:
        news.ingest(article(0))
        trained = news.train.encoder(pairs, epochs=25, learning_rate=0.02)
        # The pairs repeat, and make 157 stories. A tenth is 16 of them, held out with their 7 repeats.
        assert (trained.examples, trained.held_out) == (177, 23)
        assert trained.mrr_after > trained.mrr_before + 0.3
        assert json.loads((Path(trained.folder) / "training.json").read_text())["mrr_after"] == trained.mrr_after
        (measure,) = news.reindex(trained.folder, pairs=pairs).measures
        assert measure.new > measure.old + 0.2
        assert_holds(news, [article(0)])
        with pytest.raises(InvalidInputError, match="not empty"):
            news.train.encoder(pairs, output=trained.folder)


def test_too_few_pairs_are_refused(settings, tmp_path):
    with pytest.raises(InvalidInputError, match="at least 20"):
        NewsIndex(settings).train.encoder(write_pairs(tmp_path / "pairs.tsv", 5))
