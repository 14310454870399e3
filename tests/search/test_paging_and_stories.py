"""Order, pages and one hit a story."""

import random
from dataclasses import replace
from itertools import count

import pytest

from babelwire import InvalidInputError, NewsIndex, UnavailableError
from tests.support.ledger import article
from tests.support.servers import free_port
from tests.support.stories import STORIES, ids


def pages(news, text, between=lambda: None, **options):
    found, cursor = [], None
    while True:
        found += (page := news.search(text, cursor=cursor, **options))
        between()
        if not (cursor := page.next):
            return ids(found)


@pytest.mark.parametrize("reranker", ["blend", "none"])
def test_pages_reach_every_article_once_by_cursor_or_by_offset(any_settings, reranker):
    options = {"top": 7, "candidates": 10, "reranker": reranker}
    with NewsIndex(any_settings) as news:
        news.ingest(map(article, range(60)))
        by_cursor = pages(news, "harbour", **options)
        by_offset = [hit.id for at in range(0, 63, 7) for hit in news.search("harbour", offset=at, **options)]
    assert by_cursor == by_offset and sorted(by_cursor) == [article(number)["id"] for number in range(60)]


def test_a_better_article_arriving_shifts_no_page(settings):
    with NewsIndex(settings) as news:
        news.ingest(map(article, range(20)))
        before = pages(news, "harbour reopened", top=6)
        assert pages(news, "harbour reopened", lambda: news.ingest({"title": "harbour reopened"}), top=6) == before


def test_filters_and_order(settings):
    with NewsIndex(settings) as news:
        news.ingest(STORIES)
        assert {hit.lang for hit in news.search("strike", not_lang="en")} == {"ja", "de"}
        assert ids(news.search("Harbour strike halts container traffic", min_score=0.5)) == ["strike"]
        assert pages(news, "strike", sort="newest", min_score=0, top=1) == ["rates", "wire/ja/港", "strike", "quake"]
        assert ids(news.search("Harbour strike halts container traffic", sort="newest")) == ["wire/ja/港", "strike"]
        for faulty in ({"cursor": "!"}, {"sort": "oldest"}, {"offset": -1}, {"min_score": float("nan")}):
            with pytest.raises(InvalidInputError):
                news.search("strike", **faulty)


def test_translations_collapse_under_one_hit(sample_settings):
    with NewsIndex(sample_settings) as news:
        hits = news.search("dock workers strike", collapse=True, top=50)
    groups = [{each.id for each in (hit, *hit.others)} for hit in hits]
    assert groups[0] == {f"harbour-strike-{lang}" for lang in ("en", "ja", "de", "fr")} and len(groups) <= 15
    assert sum(map(len, groups)) == 36 and all(len({id[:-3] for id in group}) == 1 for group in groups)


def test_reprints_collapse_but_not_across_weeks_and_a_killed_one_is_not_listed(settings):
    dates = {"first": "2024-03-01", "reprint": "2024-03-02", "killed": "2024-03-02", "later": "2024-06-01"}
    with NewsIndex(settings) as news:
        news.ingest(STORIES[0] | {"id": id, "published": day} for id, day in dates.items())
        news.ingest([STORIES[1] | {"story": "s"}, STORIES[3] | {"story": "s"}])
        news.ingest({"id": "killed", "status": "canceled"}, wait=False)
        groups = [sorted(ids([hit, *hit.others])) for hit in news.search("harbour strike", collapse=True)]
    assert sorted(groups) == [["first", "reprint"], ["later"], ["quake", "rates"]]


@pytest.mark.parametrize("options", [{}, {"reranker": "none"}, {"sort": "newest", "min_score": 0}])
def test_arrivals_and_removals_between_pages_repeat_and_skip_nothing(any_settings, options):
    chance, numbers = random.Random(0), count(100)
    with NewsIndex(any_settings) as news:
        news.ingest(article(number) | {"published": f"2024-03-{number % 28 + 1:02}"} for number in range(40))
        kept = {article(number)["id"] for number in range(40)}

        def churn():
            if (number := next(numbers)) < 105:
                news.ingest(article(10 * number + each) for each in range(3))
                kept.difference_update(news.delete(chance.sample(sorted(kept), 2)))

        found = pages(news, "harbour reopened", churn, top=5, candidates=5, **options)
    assert len(found) == len(set(found)) and kept <= set(found)


def test_a_cursor_outlasts_a_change_of_generation_and_of_reranker(settings, other_model):
    with NewsIndex(settings) as news:
        news.ingest(map(article, range(12)))
        first = news.search("harbour", top=4)
        news.reindex(other_model, force=True)
        second = news.search("harbour", top=4, cursor=first.next)
        third = news.search("harbour", top=4, cursor=second.next, reranker="none")
    assert len(set(ids(first + second + third))) == 12
    assert not first.warnings and "has changed" in second.warnings[0] and "has changed" in third.warnings[0]


def test_filters_judge_the_current_revision_before_it_is_encoded(any_settings):
    with NewsIndex(any_settings) as news:
        news.ingest(STORIES)
        news.ingest(STORIES[0] | {"source": "paper", "published": "2024-04-01"}, wait=False)
        for stale in ({"source": "wire"}, {"until": "2024-03-02"}):
            assert ids(news.search("harbour strike", **stale)) == ["wire/ja/港"]


def test_with_the_rerank_service_away_nothing_is_judged_on_the_wrong_scale(settings):
    with NewsIndex(replace(settings, reranker_url=f"http://127.0.0.1:{free_port()}")) as news:
        news.ingest(each | {"story": "s"} for each in STORIES)
        assert news.search("harbour strike").reranker == "none"
        assert news.search("harbour strike", reranker="none", min_score=0.1)
        for needs_its_scores in (
            lambda: news.search("harbour strike", min_score=0.5),
            lambda: news.search("harbour strike", sort="newest"),
            lambda: news.evaluate("blend"),
        ):
            with pytest.raises(UnavailableError, match="reranker"):
                needs_its_scores()
