"""Keeps every vector on disk, so that the quality benchmarks encode each text once in their life.

Never used where speed is measured.
"""

import hashlib
from collections.abc import Callable, Sequence

import apsw
import numpy as np

from benchmarks.corpora import WORK
from embedder.encoder import Encoder, Encoders
from embedder.engines.base import Engine, Role
from embedder.model_files import ModelRef
from embedder.vectors import Floats


def remembered(name: str, texts: Sequence[str], compute: Callable[[list[str]], Floats]) -> Floats:
    WORK.mkdir(parents=True, exist_ok=True)
    memo = apsw.Connection(str(WORK / f"vectors-{name}.db"))
    memo.set_busy_timeout(60_000)
    memo.execute("PRAGMA synchronous = OFF; CREATE TABLE IF NOT EXISTS memo (key BLOB PRIMARY KEY, vector BLOB)")
    keys = {text: hashlib.md5(text.encode()).digest() for text in texts}
    found = {text: memo.execute("SELECT vector FROM memo WHERE key = ?", (key,)).get for text, key in keys.items()}
    missing = [text for text, vector in found.items() if vector is None]
    for start in range(0, len(missing), 256):
        chunk = missing[start : start + 256]
        found |= {text: vector.astype(np.float32).tobytes() for text, vector in zip(chunk, compute(chunk), strict=True)}
        with memo:
            memo.executemany("INSERT OR IGNORE INTO memo VALUES (?, ?)", [(keys[text], found[text]) for text in chunk])
    memo.close()
    return np.array([np.frombuffer(found[text], np.float32) for text in texts])


class _RememberingEngine:
    def __init__(self, engine: Engine, fingerprint: str) -> None:
        self._engine, self._fingerprint = engine, fingerprint
        self.description, self.max_tokens, self.tokenizer = engine.description, engine.max_tokens, engine.tokenizer

    def run(self, texts: Sequence[str], role: Role) -> Floats:
        return remembered(f"{self._fingerprint}-{role}", texts, lambda missing: self._engine.run(missing, role))


def remembering(encoder: Encoder) -> Encoder:
    return Encoder(encoder.model, _RememberingEngine(encoder.engine, encoder.model.fingerprint))


def remember_vectors() -> None:
    """From here on, every encoder in this process looks in the memo first."""
    load = Encoders.load

    def load_remembering(self: Encoders, model: ModelRef) -> Engine:
        return _RememberingEngine(load(self, model), model.fingerprint)

    Encoders.load = load_remembering  # type: ignore[method-assign]
