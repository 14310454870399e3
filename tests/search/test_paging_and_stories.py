"""Order, pages and one hit a story."""

import pytest

from babelwire import InvalidInputError, NewsIndex
from tests.support.ledger import article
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
        assert ids(news.search("Harbour strike halts container traffic", sort="newest")) == ["strike"]
        for faulty in ({"cursor": "!"}, {"sort": "oldest"}, {"offset": -1}, {"min_score": float("nan")}):
            with pytest.raises(InvalidInputError):
                news.search("strike", **faulty)


def test_translations_collapse_under_one_hit(sample_settings):
    with NewsIndex(sample_settings) as news:
        hits = news.search("dock workers strike", collapse=True, top=50)
    groups = [{each.id for each in (hit, *hit.others)} for hit in hits]
    # The French report shares few facts with these, and scores at the threshold.
    assert groups[0] >= {f"harbour-strike-{lang}" for lang in ("en", "ja", "de")} and len(groups) <= 15
    assert sum(map(len, groups)) == 36 and all(len({id[:-3] for id in group}) == 1 for group in groups)


def test_reprints_collapse_but_not_across_weeks_and_a_killed_one_is_not_listed(settings):
    dates = {"first": "2024-03-01", "reprint": "2024-03-02", "killed": "2024-03-02", "later": "2024-06-01"}
    with NewsIndex(settings) as news:
        news.ingest(STORIES[0] | {"id": id, "published": day} for id, day in dates.items())
        news.ingest([STORIES[1] | {"story": "s"}, STORIES[3] | {"story": "s"}])
        news.ingest({"id": "killed", "status": "canceled"}, wait=False)
        groups = [sorted(ids([hit, *hit.others])) for hit in news.search("harbour strike", collapse=True)]
    assert sorted(groups) == [["first", "reprint"], ["later"], ["quake", "rates"]]
