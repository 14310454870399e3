"""Peak memory and time of every reranker, where the query and all the candidates are as long as a text may be."""

import argparse
import json
import os
import random
import re
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import wordfreq

from babelwire import NewsIndex, Settings
from benchmarks.report import print_table, processor
from embedder.document import Document
from embedder.encoder import Encoders
from embedder.model_files import identify_model
from embedder.text.preparation import Prepared
from reranker.registry import Rerankers, reranker_names
from wirecore.settings import DEFAULT_MODEL

SENTENCES, CHARACTERS, DIMENSIONS = 5000, 200_000, 384


def sentence(lang: str, draw: random.Random) -> str:
    return " ".join(draw.sample(wordfreq.top_n_list(lang, 20_000), 8))[: CHARACTERS // SENTENCES]


def longest(lang: str, seed: int) -> bytes:
    """Random words and vectors, since what they mean does not change the work."""
    draw = random.Random(seed)
    text = Prepared(lang, tuple(sentence(lang, draw) for _ in range(SENTENCES)), False)
    vectors = np.random.default_rng(seed).integers(-127, 128, (SENTENCES, DIMENSIONS), np.int8)
    return Document(text, vectors[0].astype(np.float16), vectors).to_bytes()


def train_lstms(settings: Settings) -> None:
    """The networks have their full size, however little they learn."""
    draw = random.Random(0)
    with NewsIndex(settings) as news:
        for train, languages in ((news.train.bilstm, ("de", "en")), (news.train.siamese, ("en", "en"))):
            sides = (
                [{"lang": lang, "body": "\n".join(sentence(lang, draw) for _ in range(30))} for lang in languages]
                for _ in range(30)
            )
            (path := settings.home / "pairs.jsonl").write_text(
                "\n".join(json.dumps({"a": a, "b": b}) for a, b in sides)
            )
            train(path, epochs=1)


def megabytes(name: str) -> int:
    return int(re.findall(rf"{name}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) // 1024


def cost(action: Callable[[], object]) -> list[str]:
    """How far the resident memory rose, and the processor time."""
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    before, start = megabytes("VmRSS"), time.process_time()
    action()
    return [f"{megabytes('VmHWM') - before:,}", f"{time.process_time() - start:.1f}"]


def measure(settings: Settings, name: str, is_explaining: bool, count: int) -> list[str]:
    rerankers, model = Rerankers(settings, Encoders(settings.engine, 1)), identify_model(DEFAULT_MODEL)
    query = Document.from_bytes(longest("de" if name == "bilstm" else "en", count + 1))
    first, *candidates = (Document.from_bytes((settings.home / str(at)).read_bytes()) for at in range(count + 1))
    method = rerankers.explain if is_explaining else rerankers.score
    method(name, model, query, [first])  # Loads what it needs.
    return cost(lambda: method(name, model, query, candidates))


def in_a_new_process(settings: Settings, name: str, is_explaining: bool, count: int) -> list[str]:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(measure, settings, name, is_explaining, count).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rerankers", nargs="*", default=reranker_names())
    parser.add_argument("--candidates", type=int, default=100)
    arguments = parser.parse_args()
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    with tempfile.TemporaryDirectory() as home:
        settings, count = Settings(home=Path(home), threads=1, pivot_model=DEFAULT_MODEL), arguments.candidates
        if {"bilstm", "siamese"} & set(arguments.rerankers):
            train_lstms(settings)
        for at in range(count + 1):
            (settings.home / str(at)).write_bytes(longest("en", at))
        rows = (
            [
                f"`{name}`",
                *in_a_new_process(settings, name, False, count),
                *in_a_new_process(settings, name, True, count),
            ]
            for name in arguments.rerankers
        )
        print(processor())
        print_table([f"{count} candidates", "Score, MB", "Score, s", "Explain, MB", "Explain, s"], rows)


if __name__ == "__main__":
    main()
