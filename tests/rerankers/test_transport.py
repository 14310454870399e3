import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog

from embedder.document import Document
from embedder.text.preparation import Prepared
from embedder.vectors import to_int8
from reranker.transport import solver
from reranker.transport.smd import sentence_movers_similarity
from reranker.transport.solver import movers_distance


def linear_program(supply, demand, costs):
    """The same problem, put to a solver that shares no code with POT."""
    rows, columns = costs.shape
    sums = np.vstack([np.kron(np.eye(rows), np.ones(columns)), np.kron(np.ones(rows), np.eye(columns))])
    return linprog(costs.ravel(), A_eq=sums, b_eq=np.r_[supply / supply.sum(), demand / demand.sum()]).fun


def random_document(random, count):
    vectors = random.normal(size=(count, 8))
    sentences = tuple("x" * length for length in random.integers(1, 200, count))
    return Document(Prepared("en", sentences, False), vectors.mean(axis=0).astype(np.float16), to_int8(vectors))


@given(st.integers(0, 10**6), st.integers(1, 12), st.integers(1, 12))
def test_smd_agrees_with_a_linear_program(seed, rows, columns):
    random = np.random.default_rng(seed)
    first, second = random_document(random, rows), random_document(random, columns)
    weights = (np.array([len(sentence) for sentence in each.sentences]) for each in (first, second))
    expected = 1 - linear_program(*weights, 1 - first.sentence_vectors @ second.sentence_vectors.T)
    assert sentence_movers_similarity(first, second) == pytest.approx(expected, abs=1e-5)
    assert sentence_movers_similarity(second, first) == pytest.approx(expected, abs=1e-5)


def test_a_long_text_is_identical_to_itself():
    document = random_document(np.random.default_rng(0), 3000)
    assert sentence_movers_similarity(document, document) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize(
    ("supply", "cost"), [([1, 1], math.nan), ([1, 1], math.inf), ([0, 0], 1), ([2, -1], 1), ([math.nan, 1], 1)]
)
def test_an_unsound_problem_has_no_distance(supply, cost):
    assert math.isnan(movers_distance(np.array(supply), np.ones(2), np.array([[1, cost], [1, 1]], dtype=float)))


def test_a_solve_that_runs_out_of_steps_has_no_distance(monkeypatch):
    monkeypatch.setattr(solver, "_MAX_PIVOTS", 2)
    assert math.isnan(movers_distance(np.ones(20), np.ones(20), np.random.default_rng(0).random((20, 20))))
