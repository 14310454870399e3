import json
import random

import ir_measures
import pytest
from hypothesis import given
from hypothesis import strategies as st

from babelwire import InvalidInputError, NewsIndex
from babelwire.evaluation.metrics import Answer, decision_figures, first_page_figures, graded_figures, ranking_figures
from babelwire.evaluation.trec import write_runs
from reranker import registry
from tests.support.command import babelwire, lines
from tests.support.stories import STORIES, ids
from tests.training.test_mining import bilingual_feed


@given(st.integers(0, 10**6))
def test_figures_agree_with_trec_eval_on_the_written_run(tmp_path_factory, seed):
    rng, folder = random.Random(seed), tmp_path_factory.mktemp("run")
    pool = [f"story {number}%" for number in range(30)]
    answers = [
        Answer(f"q {number}", frozenset(rng.sample(pool, 2)), [(id, -at) for at, id in enumerate(rng.sample(pool, 15))])
        for number in range(7)
    ]
    write_runs({"ours": answers}, folder)
    qrels, run = (
        ir_measures.read_trec_qrels(str(folder / "qrels.txt")),
        ir_measures.read_trec_run(str(folder / "ours.run")),
    )
    theirs, ours = (
        ir_measures.calc_aggregate([ir_measures.RR, ir_measures.Success @ 5], qrels, run),
        ranking_figures(answers),
    )
    assert (ours["mrr"], ours["top5"] / 7) == pytest.approx((theirs[ir_measures.RR], theirs[ir_measures.Success @ 5]))


@given(st.integers(0, 10**6))
def test_graded_ndcg_agrees_with_trec_eval_on_the_written_run(tmp_path_factory, seed):
    rng, folder = random.Random(seed), tmp_path_factory.mktemp("run")
    pool, answers = [f"story {number}%" for number in range(30)], []
    for number in range(7):
        grades = {id: rng.randint(1, 4) for id in rng.sample(pool, rng.randint(1, 15))}
        ranking = [(id, -at) for at, id in enumerate(rng.sample(pool, rng.randint(1, 15)))]
        answers.append(Answer(f"q {number}", frozenset(grades), ranking, grades))
    write_runs({"ours": answers}, folder)
    assert first_page_figures(answers)["ndcg10"] == pytest.approx(their_ndcg(folder / "qrels.txt", folder / "ours.run"))


def their_ndcg(qrels, run):
    measure = ir_measures.nDCG @ 10
    return measure.calc_aggregate(ir_measures.read_trec_qrels(str(qrels)), ir_measures.read_trec_run(str(run)))


@pytest.mark.parametrize(("threshold", "strong", "weak"), [(None, 2 / 3, 2 / 4), (0.7, 1 / 3, 3 / 4), (0, 1, 1 / 4)])
def test_a_score_at_the_threshold_is_strong_and_only_ten_hits_count(threshold, strong, weak):
    filler = [(f"other {number}", 0.2) for number in range(7)]
    found = Answer("found", frozenset("abcd"), [("a", 0.9), ("b", 0.5), ("c", 0.4), *filler, ("d", 0.1)])
    rankings = [[], [("a", 0.49)], [("a", 0.5), ("b", 0.1)], [("a", 0.8)]]
    figures = first_page_figures([found, *(Answer("absent", frozenset(), each) for each in rankings)], threshold)
    assert (figures["relevant_strong"], figures["absent"], figures["absent_weak"]) == (strong, 4, weak)


def test_a_tie_counts_against_the_partner():
    assert Answer("q", frozenset("a"), [("a", 1.0), ("b", 1.0), ("c", 0.5)]).rank == 2


def test_precision_and_recall_count_matches_that_were_never_returned():
    figures = decision_figures([[(0.9, True), (0.8, False)], [(0.2, True)]], matches=4, threshold=0.5)
    assert (figures["precision"], figures["recall"], figures["f1"]) == pytest.approx((1 / 2, 1 / 4, 1 / 3))


def test_a_constant_score_has_no_correlation():
    assert graded_figures([0.5, 0.5], [0.0, 1.0])["pearson"] is None


def test_rerankers_stand_side_by_side_with_runs_and_plots(settings, tmp_path):
    with NewsIndex(settings) as news:
        news.ingest(article | {"story": article["id"][2:]} for article in bilingual_feed(6))
    options = ["--reranker", "none,smd", "--runs", tmp_path, "--plots", tmp_path]
    rows = lines(babelwire(settings, "evaluate", *options, "--json"))
    assert [(row["languages"], row["reranker"], row["top1"]) for row in rows] == [
        (languages, reranker, count)
        for languages, count in (("all", 12), ("de-en", 6), ("en-de", 6))
        for reranker in ("none", "smd")
    ]
    assert len((tmp_path / "smd.run").read_text().splitlines()) == 12 * 6
    assert (tmp_path / "top-n-by-reranker.png").read_bytes().startswith(b"\x89PNG")
    assert {"median", "ndcg10", "absent_weak"} <= set(babelwire(settings, "evaluate").stdout.split())


def test_trec_queries_search_the_index(settings, tmp_path):
    (tmp_path / "queries").write_text("1\tharbour strike\n\n2\tharbour strike\n", encoding="utf-8-sig")
    (tmp_path / "qrels").write_text("1 0 strike 1\n2 0 absent 2\n2 0 strike 0\n")
    with NewsIndex(settings) as news:
        news.ingest(STORIES)
        (row,) = news.evaluate("none", queries=tmp_path / "queries", qrels=tmp_path / "qrels")
        assert (row["queries"], row["top1"], row["missed"], row["mrr"]) == (2, 1, 1, 0.5)
        with pytest.raises(InvalidInputError, match="share a story"):
            news.evaluate()


def test_absent_queries_and_grades_add_figures_and_change_no_other(any_settings, tmp_path):
    queries, qrels = tmp_path / "queries", tmp_path / "graded"
    queries.write_text("1\tharbour strike\n")
    qrels.write_text("1 0 strike 1\n1 0 quake 3\n2 0 strike 0\n")
    with NewsIndex(any_settings) as news:
        news.ingest(STORIES)
        (before,) = news.evaluate("none", queries=queries, qrels=qrels)
        queries.write_text("1\tharbour strike\n2\tpiano recital\n3\tピアノの演奏会\n", encoding="utf-8")
        (after,) = news.evaluate("none", queries=queries, qrels=qrels, runs=tmp_path)
        (strict,) = news.evaluate("none", queries=queries, qrels=qrels, threshold=2, limit=1)
        (lax,) = news.evaluate("none", queries=queries, qrels=qrels, threshold=-2)
    assert (before["absent"], before["absent_weak"]) == (0, None)
    assert after == before | {"absent": 2, "absent_weak": after["absent_weak"]}
    assert (tmp_path / "qrels.txt").read_text() == "1 0 quake 3\n1 0 strike 1\n"
    assert after["ndcg10"] == pytest.approx(their_ndcg(tmp_path / "qrels.txt", tmp_path / "none.run"))
    assert (strict["queries"], strict["absent"], strict["absent_weak"], strict["relevant_strong"]) == (1, 1, 1, 0)
    assert (lax["absent_weak"], lax["relevant_strong"]) == (0, 1)


def test_qrels_for_other_queries_are_refused(settings, tmp_path):
    (tmp_path / "queries").write_text("q1\tharbour strike\n")
    (tmp_path / "qrels").write_text("1 0 strike 1\n")
    with NewsIndex(settings) as news, pytest.raises(InvalidInputError, match="no query has a known answer"):
        news.evaluate(queries=tmp_path / "queries", qrels=tmp_path / "qrels")


def test_pairs_are_ranked_or_correlated_without_an_index(settings, tmp_path):
    feed, path = list(bilingual_feed(6)), tmp_path / "pairs.jsonl"
    same = [{"a": a, "b": b} for a, b in zip(feed[::2], feed[1::2], strict=True)]
    other = [{"a": a, "b": b, "score": 0} for a, b in zip(feed[::2], feed[3::2], strict=False)]
    with NewsIndex(settings) as news:
        path.write_text(json.dumps(same))
        assert news.evaluate("smd", pairs=path)[0]["top1"] == 6
        path.write_text(json.dumps(same + other))
        (row,) = news.evaluate("smd", pairs=path)
    assert row["pearson"] > 0.9 and row["f1"] == 1


def test_another_package_adds_a_reranker_through_its_entry_point(settings, tmp_path, monkeypatch, request):
    (tmp_path / "shortest.py").write_text(
        "class Shortest:\n    def __init__(self, context): pass\n"
        "    def score(self, query, candidates): return [-len(''.join(each.sentences)) for each in candidates]\n"
    )
    (info := tmp_path / "shortest-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: shortest\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[babelwire.rerankers]\nshortest = shortest:Shortest\n")
    monkeypatch.syspath_prepend(tmp_path)
    registry._added.cache_clear()
    request.addfinalizer(registry._added.cache_clear)
    with NewsIndex(settings) as news:
        news.ingest(STORIES)
        assert ids(news.search("harbour strike", reranker="shortest", top=2)) == ["wire/ja/港", "quake"]


def test_pairs_of_one_story_are_not_each_others_rivals(settings, tmp_path):
    rows = [("harbour strike", "dock dispute", "s"), ("dock dispute", "harbour strike", "s"), ("quake", "quake", "t")]
    path = tmp_path / "pairs.json"
    pairs = [{"a": {"lang": "en", "body": a}, "b": {"lang": "en", "body": b}, "story": story} for a, b, story in rows]
    path.write_text(json.dumps(pairs, indent=1), newline="\r\n")
    NewsIndex(settings).evaluate("none", pairs=path, runs=tmp_path)
    asked = [tuple(line.split()[0:3:2]) for line in (tmp_path / "none.run").read_text().splitlines()]
    assert sorted(pair for pair in asked if pair[0] != "a3") == [("a1", "b1"), ("a1", "b3"), ("a2", "b2"), ("a2", "b3")]
