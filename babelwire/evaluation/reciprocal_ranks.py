"""How well an encoder ranks partners. Apart from the other metrics, so that a search need not import SciPy."""

from collections.abc import Sequence

import numpy as np

from embedder.vectors import Floats


def reciprocal_ranks(queries: Floats, answers: Floats, stories: Sequence[object]) -> Floats:
    """Row n of `answers` is right for row n of `queries`. Its story holds no rivals, and a tie counts against it."""
    scores, labels = queries @ answers.T, np.array(list(map(str, stories)))
    beats = (scores >= scores.diagonal()[:, None] - 1e-6) & (labels != labels[:, None])
    ranks: Floats = 1 / (1 + beats.sum(axis=1))
    return ranks
