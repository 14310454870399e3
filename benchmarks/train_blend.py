"""Trains the shipped blend. With --validate it trains on half the stories, and reports on the other half."""

import argparse
import zlib
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from benchmarks.blend_examples import examples_by_task
from benchmarks.memo import remember_vectors
from benchmarks.report import print_table
from embedder.encoder import Encoders
from embedder.model_files import identify_model
from embedder.vectors import Floats
from reranker.blend.calibration import Calibration
from reranker.blend.examples import Example
from reranker.blend.fitting import figures, fit, new_head
from reranker.blend.head import Head
from wirecore.settings import DEFAULT_MODEL, usable_cores

SHIPPED = Path(__file__).parents[1] / "reranker" / "blend" / "head.json"


def trained(examples: list[Example], without: list[str]) -> Head:
    signals = [name for name in examples[0].signals if name not in ("has_news", *without)]
    return fit(new_head(signals, seed=0), examples, steps=6000, seed=0)


def is_held_out(example: Example) -> bool:
    return zlib.crc32(example.story.encode()) % 2 == 1


def validation_figure(head: Head, task: str, examples: list[Example]) -> float | str | None:
    logits = [head.logits(head.table(each.signals)) for each in examples]
    if task.startswith("short"):
        return _short_figures(logits, [np.array(each.grades) > 0 for each in examples])
    if task != "graded":
        return figures(head, examples)[0]
    scores = [1 / (1 + np.exp(-each[0])) for each in logits]
    return round(np.corrcoef(scores, [each.label for each in examples])[0, 1], 3)


def _short_figures(logits: list[Floats], relevance: list[NDArray[np.bool]]) -> str:
    """Among each query's candidates. A logit of zero is a score of 0.5."""
    discounts = 1 / np.log2(np.arange(10) + 2)
    gains, accepted, rejected = [], [], []
    for scores, is_relevant in zip(logits, relevance, strict=True):
        top = np.argsort(-scores)[:10]
        if is_relevant.any():
            gains.append(is_relevant[top] @ discounts[: len(top)] / discounts[: is_relevant.sum()].sum())
            accepted += list(scores[top][is_relevant[top]] >= 0)
        else:
            rejected.append(scores.max() < 0)
    shares = {"nDCG@10": gains, "relevant accepted": accepted, "absent rejected": rejected}
    return ", ".join(f"{name} {np.mean(values):.3f}" for name, values in shares.items() if values)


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
