"""`bilstm`: two bidirectional LSTMs, one a language, and a regressor."""

from collections.abc import Sequence

import numpy as np

from embedder.document import Document
from embedder.text.language import could_be
from embedder.text.preparation import Prepared
from embedder.vectors import Floats
from reranker.base import Context
from reranker.lstm.history import manifest_path, manifest_paths
from reranker.lstm.scoring import Scorers
from wirecore.errors import ModelError


class BiLstmReranker:
    """From 0 to 1. A candidate whose language has no model with the query's gets NaN."""

    def __init__(self, context: Context) -> None:
        self._folder = context.settings.models_folder
        self._scorers = Scorers(context.settings.threads)

    def score(self, query: Document, candidates: Sequence[Document]) -> Floats:
        languages = {candidate.lang for candidate in candidates}
        asked = self._as_trained(query.text)
        found = {lang: self._scorers.get(manifest_path(self._folder, "bilstm", asked.lang, lang)) for lang in languages}
        scorers = {lang: scorer for lang, scorer in found.items() if scorer}
        if candidates and not scorers:
            raise ModelError(self._why_no_model(asked.lang, sorted(languages - {asked.lang})))
        scores = np.full(len(candidates), np.nan)
        for lang, scorer in scorers.items():
            places = [place for place, candidate in enumerate(candidates) if candidate.lang == lang]
            scores[places] = scorer.score(asked, [candidates[place].text for place in places])
        return scores

    def _as_trained(self, text: Prepared) -> Prepared:
        """A query's language is a guess, so one that has no model yields to a plausible one that has."""
        trained = sorted({lang for path in manifest_paths(self._folder, "bilstm") for lang in path.stem.split("-")})
        if text.lang in trained:
            return text
        lang = next((each for each in trained if could_be(text.opening, each)), text.lang)
        return Prepared(lang, text.sentences, text.has_title)

    def _why_no_model(self, asked: str, others: list[str]) -> str:
        trained = ", ".join(path.stem for path in manifest_paths(self._folder, "bilstm"))
        if not trained:
            return "bilstm is not trained; run: babelwire train bilstm"
        if not others:
            return f"bilstm compares two languages ({trained}), and all is in {asked}; give --lang or --reranker smd"
        return (
            f"bilstm is trained for {trained}, not for {asked} with {' or '.join(others)};"
            " with pairs in those languages, run: babelwire train bilstm --pairs pairs.jsonl"
        )
