"""`none`: the kNN order."""

from collections.abc import Sequence

import numpy as np

from embedder.document import Document
from embedder.vectors import Floats
from reranker.base import Context
from reranker.transient import transient


class Nearest:
    """The cosine between the query and the candidate's own vector or best passage."""

    def __init__(self, context: Context) -> None:
        pass

    def score(self, query: Document, candidates: Sequence[Document]) -> Floats:
        cosines = [(transient(candidate).search_vectors() @ query.vector).max() for candidate in candidates]
        return np.array(cosines).clip(-1, 1)
