"""Word Mover's Distance, and its word vectors."""

import gzip
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from babelwire import ModelError, NewsIndex, Settings
from embedder.text.preparation import Prepared
from embedder.words.rarity import rarity
from reranker.base import Context
from reranker.transport.wmd import WordMover
from tests.rerankers.test_transport import linear_program
from tests.support.command import babelwire, lines
from tests.support.stories import STORIES

WORDS = ["harbour", "strike", "exports", "bank", "ferry", "typhoon", "steel", "rice"]
VECTORS = dict(zip(WORDS, np.c_[np.full(8, 127), np.random.default_rng(0).integers(-127, 127, (8, 5))], strict=True))
TERMS = {f"/c/en/{word}": vector for word, vector in VECTORS.items()}
TERMS |= {"/c/ja/港湾": VECTORS["harbour"], "/c/en/zzq": np.zeros(6), "/c/en/rice_field": np.ones(6)}
FILE = f"{len(TERMS)} 6\n" + "".join(f"{term} {' '.join(map(str, vector))}\n" for term, vector in TERMS.items())


def mover_of(path):
    return WordMover(Context(Settings(word_vectors=str(path)), None, None))


def text(words, lang="en"):
    return Prepared(lang, (" ".join(words),), False)


@pytest.fixture(scope="module")
def numberbatch(tmp_path_factory):
    path = tmp_path_factory.mktemp("vectors") / "numberbatch.txt.gz"
    path.write_bytes(gzip.compress(FILE.encode()))
    return path


@given(first=st.lists(st.sampled_from(WORDS), min_size=1), second=st.lists(st.sampled_from(WORDS), min_size=1))
def test_it_agrees_with_a_linear_program(numberbatch, first, second):
    sides = Counter(first), Counter(second)
    weights = [np.array([count * rarity(word, "en") for word, count in side.items()]) for side in sides]
    ours, theirs = (np.array([VECTORS[word] / np.linalg.norm(VECTORS[word]) for word in side]) for side in sides)
    distance = linear_program(*(side / side.sum() for side in weights), 1 - ours @ theirs.T)
    # Stop words and unknown words carry no weight.
    score = mover_of(numberbatch).similarities(text(["The", *first, "of", "qqx"]), [text(second)])[0]
    assert score == pytest.approx(1 - distance, abs=1e-5)


def test_words_meet_across_languages(numberbatch):
    (score,) = mover_of(numberbatch).similarities(text(["港湾の"], "ja"), [text(["Harbour"])])
    assert score == pytest.approx(1, abs=1e-5)


def test_the_english_only_file_and_resaved_ones_give_the_same(numberbatch, tmp_path):
    resaved = FILE.partition("\n")[2].replace("/c/en/", "").replace(" ", "\t").replace("\n", " \r\n\r\n")
    (tmp_path / "en.txt").write_text(resaved, "utf-8-sig")
    pair = text(WORDS[:3]), text(WORDS[2:])
    bare, full = (mover_of(path).similarities(pair[0], pair[1:]) for path in (tmp_path / "en.txt", numberbatch))
    assert bare[0] == full[0]


@pytest.mark.parametrize(("content", "cause"), [("", "no vectors"), ("a 1 2\nb 1\n", "line 2"), ("a x y\n", "'x'")])
def test_a_faulty_file_names_its_fault(tmp_path, content, cause):
    (tmp_path / "bad.txt").write_text(content)
    with pytest.raises(ModelError, match=f"{cause}.*BABELWIRE_WORD_VECTORS"):
        mover_of(tmp_path / "bad.txt")


def test_a_zero_word_vector_never_gives_nan(settings, numberbatch):
    settings = replace(settings, word_vectors=str(numberbatch))
    with NewsIndex(settings) as news:
        news.ingest([{"id": "a", "lang": "en", "title": "Exports"}, {"id": "b", "lang": "en", "title": "Steel"}])
        hits = news.search("zzq exports", reranker="wmd")
        assert (hits.reranker, hits[0].id, hits[0].score) == ("wmd", "a", pytest.approx(1, abs=1e-5))
        by_knn = [(hit.id, "none") for hit in news.search("zzq", reranker="none")]
    found = lines(babelwire(settings, "search", "zzq", "--reranker", "wmd", "--json"))
    assert [(hit["id"], hit["reranker"]) for hit in found] == by_knn


def test_without_a_file_the_encoder_gives_the_vectors(settings):
    with NewsIndex(settings) as news:
        news.ingest(STORIES)
        hits = news.search("bank raises rates", reranker="wmd")
    assert (hits.reranker, hits[0].id) == ("wmd", "rates")
