"""Rerankers by name: ours, and those that other packages add through an entry point."""

import threading
from collections.abc import Sequence
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Protocol

import numpy as np

from embedder.document import Document
from embedder.encoder import Encoders
from embedder.model_files import ModelRef
from embedder.vectors import Floats
from reranker.base import Context, Reranker
from reranker.explanation import Match, nearest_matches
from wirecore.errors import InvalidInputError, ModelError
from wirecore.settings import Settings

DEFAULT_RERANKER = "blend"
ENTRY_POINT_GROUP = "babelwire.rerankers"

_BUILT_IN = {
    "blend": "reranker.blend.scorer:Blend",
    "none": "reranker.nearest:Nearest",
    "smd": "reranker.transport.smd:SentenceMover",
    "wmd": "reranker.transport.wmd:WordMover",
    "smd-translated": "reranker.transport.translated:TranslatedSentenceMover",
    "wmd-translated": "reranker.transport.translated:TranslatedWordMover",
    "bilstm": "reranker.lstm.bilstm:BiLstmReranker",
    "siamese": "reranker.lstm.siamese:SiameseReranker",
}
_KEPT = 16


def reranker_names() -> list[str]:
    return list(dict.fromkeys([*_BUILT_IN, *_added()]))


def checked_name(name: str | None) -> str:
    name = name.strip().lower() if name else DEFAULT_RERANKER
    if name not in _BUILT_IN and name not in _added():
        raise InvalidInputError(f"there is no reranker {name[:40]!r}; choose from {', '.join(reranker_names())}")
    return name


@cache
def _added() -> dict[str, EntryPoint]:
    return {point.name.lower(): point for point in entry_points(group=ENTRY_POINT_GROUP)}


class Scoring(Protocol):
    """Rerankers in this process, or behind the service. Raises UnavailableError where the service fails."""

    def score(self, name: str, model: ModelRef, query: Document, candidates: Sequence[Document]) -> Floats:
        """Finite, or NaN where the reranker has no answer."""

    def explain(
        self, name: str, model: ModelRef, query: Document, candidates: Sequence[Document]
    ) -> list[tuple[Match, ...]]: ...


class Rerankers:
    """Builds each reranker on first use, once for each encoder."""

    def __init__(self, settings: Settings, encoders: Encoders) -> None:
        self._settings, self._encoders = settings, encoders
        self._built: dict[tuple[str, ModelRef, int], Reranker] = {}
        self._building = threading.Lock()

    def score(
        self, name: str, model: ModelRef, query: Document, candidates: Sequence[Document], statistics: bytes = b""
    ) -> Floats:
        scores = np.asarray(self.get(name, model, statistics).score(query, candidates), dtype=np.float64)
        if scores.shape != (len(candidates),):
            raise ModelError(f"the reranker {name} gave {scores.size} scores for {len(candidates)} candidates")
        return np.where(np.isfinite(scores), scores, np.nan)

    def explain(
        self, name: str, model: ModelRef, query: Document, candidates: Sequence[Document], statistics: bytes = b""
    ) -> list[tuple[Match, ...]]:
        explain = getattr(self.get(name, model, statistics), "explain", nearest_matches)
        return [tuple(explain(query, candidate)) for candidate in candidates]

    def get(self, name: str, model: ModelRef, statistics: bytes = b"") -> Reranker:
        key = (checked_name(name), model, hash(statistics))
        if (reranker := self._built.get(key)) is not None:
            return reranker
        with self._building:
            if key not in self._built:
                point = EntryPoint(name, _BUILT_IN[key[0]], "") if key[0] in _BUILT_IN else _added()[key[0]]
                built = point.load()(Context(self._settings, model, self._encoders, statistics))
                self._built = dict([*self._built.items()][-_KEPT:]) | {key: built}
            return self._built[key]
