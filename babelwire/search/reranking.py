"""Applies a reranker, and falls back to the kNN order where it has no answer or its service is away."""

import logging
from collections.abc import Sequence
from typing import NamedTuple, cast

import numpy as np

from babelwire.search.results import Comparison
from embedder.document import Document
from embedder.model_files import ModelRef
from embedder.vectors import Floats
from reranker.blend.scorer import Blend
from reranker.explanation import Match, nearest_matches
from reranker.registry import Rerankers, Scoring
from wirecore.errors import UnavailableError

log = logging.getLogger("babelwire")


class Scored(NamedTuple):
    scores: Floats
    """Finite."""
    reranker: str
    warnings: list[str]


class Reranking:
    def __init__(self, local: Rerankers, remote: Scoring | None) -> None:
        self._local, self._remote = local, remote

    def scores(self, name: str, model: ModelRef, query: Document, candidates: Sequence[Document]) -> Scored:
        try:
            scores = self._scoring(name).score(name, model, query, candidates)
            cause = f"{name} could not score this query"
        except UnavailableError as error:
            scores, cause = np.full(len(candidates), np.nan), str(error)
        failed = np.isnan(scores)
        if failed.all():
            log.warning("%s", warning := f"{cause}, so the scores are those of kNN")
            return Scored(self._local.score("none", model, query, candidates), "none", [warning])
        if failed.any():
            scores[failed] = min(0.0, scores[~failed].min()) - 1
            return Scored(scores, name, [f"{name} could not score {failed.sum()} candidates, which come last"])
        return Scored(scores, name, [])

    def explain(
        self, name: str, model: ModelRef, query: Document, candidates: Sequence[Document]
    ) -> list[tuple[Match, ...]]:
        try:
            return self._scoring(name).explain(name, model, query, candidates) if candidates else []
        except UnavailableError:
            return [nearest_matches(query, candidate) for candidate in candidates]

    def compare(self, model: ModelRef, first: Document, second: Document, reranker: str) -> Comparison:
        scores, applied, warnings = self.scores(reranker, model, first, [second])
        return Comparison(float(scores[0]), applied, self.explain(applied, model, first, [second])[0], tuple(warnings))

    def blend(self, model: ModelRef) -> Blend:
        """In this process, whoever ranks."""
        return cast(Blend, self._local.get("blend", model))

    def _scoring(self, name: str) -> Scoring:
        return self._remote if self._remote and name != "none" else self._local
