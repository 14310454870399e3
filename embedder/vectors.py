"""Unit vectors, and their compact form."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]


def unit(vectors: NDArray[Any]) -> Floats:
    """Rows scaled to length one. A zero row stays zero, so no cosine is ever NaN."""
    rows = np.asarray(vectors, dtype=np.float32)
    lengths = np.sqrt(np.einsum("...i,...i->...", rows, rows))[..., None]
    scaled: Floats = rows / np.maximum(lengths, np.float32(1e-12))
    return scaled


def to_int8(vectors: Floats) -> NDArray[np.int8]:
    """Each row on its own scale, which cosine ignores. `unit` is the way back."""
    peaks = np.maximum(np.abs(vectors).max(axis=-1, keepdims=True), 1e-12)
    compact: NDArray[np.int8] = np.rint(vectors * (127 / peaks)).astype(np.int8)
    return compact
