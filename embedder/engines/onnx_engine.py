"""Runs a converted encoder on ONNX Runtime, without torch."""

import json
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

import numpy as np
import onnxruntime
import simsimd
from tokenizers import Tokenizer

from embedder.engines.base import Role
from embedder.engines.packing import Feed, Packer, TokenIds, padded_feed
from embedder.vectors import Floats

GRAPH, TOKENIZER, EMBEDDINGS, MANIFEST = "model.onnx", "tokenizer.json", "embeddings.npy", "manifest.json"

# Small enough for a batch's activations to stay in the processor's cache, which is larger beside AVX-512.
_BATCH_TOKENS = 256 if simsimd.get_capabilities()["skylake"] else 128


@dataclass(frozen=True)
class Manifest:
    precision: str
    max_tokens: int
    prompts: dict[Role, str]
    pad_id: int
    window_reach: int | None
    """Set for the packed ModernBERT graph."""
    last_layer_is_windowed: bool

    def save(self, folder: Path) -> None:
        (folder / MANIFEST).write_text(json.dumps(asdict(self)))

    def feeder(self, folder: Path) -> Callable[[TokenIds], Feed]:
        if self.window_reach is None:
            return partial(padded_feed, pad_id=self.pad_id)
        return Packer(np.load(folder / EMBEDDINGS, mmap_mode="r"), self.window_reach, self.last_layer_is_windowed)

    def token_ids(self, tokenizer: Tokenizer, texts: Sequence[str], role: Role) -> list[list[int]]:
        room = self.max_tokens - tokenizer.num_special_tokens_to_add(False)
        encodings = [tokenizer.encode(self.prompts[role] + text, add_special_tokens=False) for text in texts]
        for encoding in encodings:
            encoding.truncate(room)
        return [tokenizer.post_process(encoding).ids for encoding in encodings]


class OnnxEngine:
    def __init__(self, folder: Path, threads: int) -> None:
        self._manifest = Manifest(**json.loads((folder / MANIFEST).read_text()))
        self._feed = self._manifest.feeder(folder)
        # One batch a thread beats several threads a batch.
        self._pool = ThreadPoolExecutor(threads, thread_name_prefix="encoder")
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        session = self._pool.submit(
            onnxruntime.InferenceSession, str(folder / GRAPH), options, providers=["CPUExecutionProvider"]
        )
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        self._session = session.result()
        self.tokenizer: Tokenizer | None = self._tokenizer
        self.max_tokens = self._manifest.max_tokens
        self.description = f"ONNX Runtime {self._manifest.precision}"

    def run(self, texts: Sequence[str], role: Role) -> Floats:
        tokens = self._manifest.token_ids(self._tokenizer, texts, role)
        # Longest first, so that the threads finish together.
        order = np.argsort([-len(ids) for ids in tokens], kind="stable")
        batches = list(_batches([tokens[position] for position in order]))
        # A lone query does not queue behind an ingest's batches.
        results = map(self._run_batch, batches) if len(batches) == 1 else self._pool.map(self._run_batch, batches)
        vectors: Floats = np.concatenate(list(results))[np.argsort(order)]
        return vectors

    def _run_batch(self, batch: TokenIds) -> Floats:
        vectors: Floats = self._session.run(None, self._feed(batch))[0]
        return vectors


def _batches(longest_first: TokenIds) -> Iterator[TokenIds]:
    start = 0
    while start < len(longest_first):
        size = max(1, round(_BATCH_TOKENS / max(1, len(longest_first[start]))))
        yield longest_first[start : start + size]
        start += size
