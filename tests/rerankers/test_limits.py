"""Texts as long as they may be. benchmarks/reranker_limits.py has the times."""

from dataclasses import replace

import pytest

from embedder.document import Document
from embedder.encoder import Encoders
from embedder.model_files import identify_model
from embedder.text.preparation import Prepared
from reranker.registry import Rerankers
from tests.support.long_texts import MB, longest, traced


@pytest.mark.parametrize("name", ["blend", "none", "smd", "wmd", "smd-translated", "wmd-translated"])
@pytest.mark.parametrize("method", ["score", "explain"])
def test_the_longest_texts_take_little_memory_and_leave_none_on_the_candidates(settings, name, method):
    settings = replace(settings, pivot_model=settings.model)
    apply, model = getattr(Rerankers(settings, Encoders("auto", 1)), method), identify_model(settings.model)
    query, first, *candidates = (longest(seed, 32) for seed in range(7))
    apply(name, model, query, [first])
    left, peak = traced(lambda: apply(name, model, query, candidates))
    # One candidate's unpacked text is 0.5 MB, its float vectors 0.6 MB, and a table of all sentence pairs 100 MB.
    assert left < MB and peak < 40 * MB


def test_smd_explains_a_long_text_by_the_sentences_that_it_moved(settings):
    query = longest(0, 32)
    text = Prepared("en", tuple(f"{sentence[:-1]}z" for sentence in query.sentences[::-1]), False)
    backwards = Document(text, query.compact_vector, query.compact_sentences[::-1])
    (matches,) = Rerankers(settings, None).explain("smd", None, query, [backwards])
    assert len(matches) == 5
    for match in matches:
        assert match.sentence[:-1] == match.query_sentence[:-1] and match.similarity == pytest.approx(1, abs=1e-5)
