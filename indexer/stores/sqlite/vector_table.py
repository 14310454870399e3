"""The embedded store's exact kNN: one generation's vectors, held in memory as bytes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import simsimd
from numpy.typing import NDArray

from embedder.document import Document
from embedder.vectors import Floats, to_int8

# Small tables are joined, so that a trickle of articles does not leave thousands.
_JOINED_ROWS = 50_000


@dataclass(frozen=True, eq=False)
class Block:
    """The rows of each article start at its entry in `starts`."""

    keys: NDArray[np.int64]
    languages: NDArray[np.str_]
    starts: NDArray[np.int64]
    rows: NDArray[np.int8]
    lengths: Floats
    """Of the rows. Kept, because a dot product takes a third less time than a cosine."""

    @classmethod
    def of(cls, keys: Sequence[int], documents: Sequence[Document]) -> Self:
        own = to_int8(np.array([document.compact_vector for document in documents], np.float32))
        parts = [part for row, each in zip(own, documents, strict=True) for part in (row[None], each.compact_passages)]
        counts = np.array(list(map(len, parts[1::2]))) + 1
        languages = np.array([document.lang for document in documents])
        rows = np.concatenate(parts)
        lengths = np.sqrt(np.asarray(simsimd.dot(rows, rows), np.float32).reshape(-1))
        return cls(np.array(keys), languages, np.cumsum(counts) - counts, rows, lengths.clip(1))

    def cosines(self, query: NDArray[np.int8]) -> Floats:
        """For each article, of its nearest row."""
        dots = np.asarray(simsimd.cdist(query, self.rows, "dot"))[0]
        nearest: Floats = np.maximum.reduceat(dots / self.lengths, self.starts) / np.linalg.norm(query)
        return nearest

    def joined(self, later: "Block") -> "Block":
        pairs: list[Any] = [(self.keys, later.keys), (self.languages, later.languages)]
        pairs += [(self.starts, later.starts + len(self.rows)), (self.rows, later.rows), (self.lengths, later.lengths)]
        return Block(*map(np.concatenate, pairs))


@dataclass(frozen=True, eq=False)
class VectorTable:
    """Immutable, so threads share it. It may hold keys that the store has since replaced."""

    blocks: tuple[Block, ...] = ()

    @property
    def last_key(self) -> int:
        return int(self.blocks[-1].keys[-1]) if self.blocks else 0

    def __len__(self) -> int:
        return sum(len(block.keys) for block in self.blocks)

    def extended(self, block: Block) -> "VectorTable":
        blocks = list(self.blocks)
        while blocks and len(blocks[-1].rows) <= min(2 * len(block.rows), _JOINED_ROWS):
            block = blocks.pop().joined(block)
        return VectorTable((*blocks, block))

    def distances(self, vector: Floats) -> tuple[NDArray[np.int64], NDArray[np.str_], Floats]:
        """Each article's key and language, and the cosine distance of its nearest row."""
        query = to_int8(vector[None])
        nearest = [1 - block.cosines(query) for block in self.blocks]
        keys, languages = zip(*((block.keys, block.languages) for block in self.blocks), strict=True)
        return np.concatenate(keys), np.concatenate(languages), np.concatenate(nearest)
