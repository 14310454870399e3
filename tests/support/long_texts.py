"""Texts as long as they may be, and the memory that they take."""

import tracemalloc

import numpy as np

from embedder.document import Document
from embedder.text.preparation import Prepared
from embedder.words.terms import TERM

MB = 1_000_000


def longest(seed, dimensions, lang="en"):
    """As a store returns it: 5,000 sentences and 200,000 characters."""
    text = Prepared(lang, tuple(f"w{seed}x{at % 99}".ljust(40, "y") for at in range(5000)), False)
    vectors = np.random.default_rng(seed).integers(-127, 128, (5000, dimensions), np.int8)
    document = Document(text, vectors[0].astype(np.float16), vectors)
    document.terms = np.zeros(0, TERM)
    return Document.from_bytes(document.to_bytes())


def traced(action):
    """The bytes that it left behind, and the most that it held."""
    tracemalloc.start()
    try:
        action()
        return tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
