"""Trains the shipped blend. With --validate it trains on half the stories, and reports on the other half."""

import argparse
import zlib
from pathlib import Path

import numpy as np
import torch

from benchmarks.blend_examples import examples_by_task
from benchmarks.memo import remember_vectors
from benchmarks.report import print_table
from embedder.encoder import Encoders
from embedder.model_files import identify_model
from reranker.blend.calibration import Calibration
from reranker.blend.examples import Example
from reranker.blend.fitting import figures, fit, new_head
from reranker.blend.head import Head
from wirecore.settings import DEFAULT_MODEL, usable_cores

SHIPPED = Path(__file__).parents[1] / "reranker" / "blend" / "head.json"


def trained(examples: list[Example], without: list[str]) -> Head:
    signals = [name for name in examples[0].signals if name not in ("has_news", *without)]
    return fit(new_head(signals, seed=0), examples, steps=4000, seed=0)


def is_held_out(example: Example) -> bool:
    return zlib.crc32(example.story.encode()) % 2 == 1


def validation_figure(head: Head, task: str, examples: list[Example]) -> float | None:
    if task != "graded":
        return figures(head, examples)[0]
    scores = [1 / (1 + np.exp(-head.logits(head.table(each.signals))[0])) for each in examples]
    return round(np.corrcoef(scores, [each.label for each in examples])[0, 1], 3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--validate", action="store_true")
    parser.add_argument("--without", nargs="*", default=[], metavar="SIGNAL")
    arguments = parser.parse_args()
    remember_vectors()
    torch.set_num_threads(1)
    encoder = Encoders("auto", usable_cores()).get(identify_model(DEFAULT_MODEL))
    tasks = dict(examples_by_task(encoder, Calibration.measure(encoder)))
    examples = [example for some in tasks.values() for example in some]
    if not arguments.validate:
        trained(examples, arguments.without).save(SHIPPED)
        return
    head = trained([each for each in examples if not is_held_out(each)], arguments.without)
    rows = ([task, validation_figure(head, task, list(filter(is_held_out, some)))] for task, some in tasks.items())
    print_table(["Task", "Share ranked first, or Pearson"], rows)


if __name__ == "__main__":
    main()
