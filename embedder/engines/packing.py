"""Token ids to graph inputs: padded for an exported model, packed for `modernbert`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Feed = dict[str, NDArray[Any]]
TokenIds = Sequence[Sequence[int]]

_MASKED = np.float32(-1e9)


def padded_feed(texts: TokenIds, pad_id: int) -> Feed:
    ids = np.full((len(texts), max(map(len, texts))), pad_id, dtype=np.int64)
    mask = np.zeros_like(ids)
    for row, tokens in enumerate(texts):
        ids[row, : len(tokens)] = tokens
        mask[row, : len(tokens)] = 1
    return {"input_ids": ids, "attention_mask": mask}


@dataclass(frozen=True)
class Packer:
    """Lays texts end to end, and says for each kind of layer which rows attend to which."""

    embeddings: NDArray[np.floating[Any]]
    reach: int
    last_layer_is_windowed: bool

    def __call__(self, texts: TokenIds) -> Feed:
        lengths = np.array([len(tokens) for tokens in texts])
        longest = int(lengths.max())
        # Below three blocks, cutting a text into blocks saves nothing.
        block = self.reach if longest > 3 * self.reach else longest
        return {
            "embeddings": self.embeddings[np.concatenate(texts)].astype(np.float32),
            "positions": np.concatenate([np.arange(length) for length in lengths])[None],
            **_plan("full", lengths, lengths, longest, longest),
            **_plan("window", lengths, lengths, block, self.reach),
            **_plan("last", lengths, np.ones_like(lengths), 1, self.reach if self.last_layer_is_windowed else longest),
        }


def _plan(name: str, lengths: NDArray[Any], wanted: NDArray[Any], block: int, reach: int) -> Feed:
    """Attention for the first `wanted` tokens of each text, in groups of `block` queries."""
    groups = [(text, first) for text, count in enumerate(wanted) for first in range(0, count, block)]
    text, first = (column[:, None] for column in np.array(groups).T)
    start, length = (np.cumsum(lengths) - lengths)[text], lengths[text]
    queries = first + np.arange(block)
    keys = np.maximum(first - reach, 0) + np.arange(min(block + 2 * reach, lengths.max()))
    visible = (keys < length)[:, None, :] & (np.abs(queries[:, :, None] - keys[:, None, :]) <= reach)
    return {
        f"{name}_queries": start + np.minimum(queries, length - 1),
        f"{name}_keys": start + np.minimum(keys, length - 1),
        f"{name}_bias": np.where(visible, np.float32(0), _MASKED)[:, None],
        f"{name}_outputs": np.flatnonzero(queries < wanted[text]),
    }
