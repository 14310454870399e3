"""Encoding speed and accuracy of our engine, beside sentence-transformers in float32 on the same texts."""

import argparse
import os
import time
from collections.abc import Callable

import numpy as np
import torch

from benchmarks.corpora import rows
from benchmarks.report import processor
from embedder.encoder import Encoders
from embedder.engines.torch_engine import load_model, prompts_of
from embedder.model_files import identify_model, verified_folder
from embedder.text.cleaning import for_encoding
from embedder.text.preparation import Prepared, prepare
from embedder.vectors import Floats, unit
from wirecore.settings import DEFAULT_MODEL

Encode = Callable[[list[str]], Floats]

_LANGUAGES = ("en", "ja")


def articles(lang: str, count: int) -> list[Prepared]:
    return [prepare(row["title"], row["body"], lang) for row in rows("alt-en-ja", lang=lang)[:count]]


def sentences(lang: str, count: int) -> list[str]:
    found = (for_encoding(sentence) for text in articles(lang, count) for sentence in text.sentences)
    return list(dict.fromkeys(found))[:count]


def whole_articles(lang: str, count: int) -> list[str]:
    """Each as one text, which both sides cut at 512 tokens."""
    return [text.opening for text in articles(lang, count)]


def race(encoders: list[Encode], texts: list[str], rounds: int) -> tuple[list[float], list[Floats]]:
    """Each encoder's best time, and its vectors. They take turns, so that both meet the same load."""
    seconds, vectors = [float("inf")] * len(encoders), []
    for encode in encoders:
        encode(texts[:8])
    for _ in range(rounds):
        vectors = []
        for number, encode in enumerate(encoders):
            start = time.perf_counter()
            vectors.append(encode(texts))
            seconds[number] = min(seconds[number], time.perf_counter() - start)
    return seconds, vectors


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--threads", type=int, default=os.cpu_count() or 1)
    parser.add_argument("--sentences", type=int, default=400, help="half of them Japanese")
    parser.add_argument("--articles", type=int, default=64, help="half of them Japanese")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--batch-size", type=int, default=32, help="of sentence-transformers; 32 is its default")
    options = parser.parse_args()

    model = identify_model(options.model)
    engine = Encoders("onnx", options.threads).get(model).engine
    torch.set_num_threads(options.threads)
    original = load_model(verified_folder(model), "cpu")
    prompt = prompts_of(original)["document"]
    encoders: list[Encode] = [
        lambda texts: engine.run(texts, "document"),
        lambda texts: np.asarray(original.encode(texts, prompt=prompt, batch_size=options.batch_size)),
    ]
    print(f"{processor()}, {options.threads} threads, best of {options.rounds}")
    print(f"{model.name} on {engine.description}, and on sentence-transformers in batches of {options.batch_size}\n")
    print("| Texts | Tokens | Ours, tokens/s | float32, tokens/s | Ratio | Mean cosine | Minimum cosine |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for name, select, count in (
        ("sentences", sentences, options.sentences // len(_LANGUAGES)),
        ("whole articles", whole_articles, options.articles // len(_LANGUAGES)),
    ):
        texts = [text for lang in _LANGUAGES for text in select(lang, count)]
        encoded = original.tokenizer([prompt + text for text in texts], truncation=True, max_length=engine.max_tokens)
        tokens = sum(map(len, encoded["input_ids"]))
        (ours, theirs), (our_vectors, their_vectors) = race(encoders, texts, options.rounds)
        cosines = (unit(our_vectors) * unit(their_vectors)).sum(axis=1)
        print(
            f"| {count * len(_LANGUAGES)} {name} | {tokens:,} | {tokens / ours:,.0f} | {tokens / theirs:,.0f} "
            f"| {theirs / ours:.2f} | {cosines.mean():.4f} | {cosines.min():.4f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
