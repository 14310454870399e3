"""Names and few words as a text, with the default encoder. The articles are invented."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from babelwire import NewsIndex, Settings
from babelwire.search import by_meaning, ranking
from tests.support.command import babelwire, lines
from tests.support.servers import Service
from tests.support.stories import ids

ARTICLES = {
    "hokkaido": ("ja", "大雪で列車が運休", "北海道では朝から雪が降り続いている。"),
    "hawaii": ("ja", "ハワイで地震", "ハワイ島で強い揺れがあった。津波の心配はない。"),
    "nagoya": ("ja", "新しい美術館が開館", "名古屋市の中心部に美術館が開いた。"),
    "montenegro": ("ja", "モンテネグロで総選挙", "モンテネグロで投票が始まった。"),
    "shark": ("ja", "サメに襲われ男性けが", "海岸で泳いでいた男性がサメに襲われた。"),
    "storm": ("ja", "台風が沿岸を直撃", "強い風で漁船が流され、海岸の家が壊れた。"),
    "actor": ("ja", "俳優の架空太郎さん死去", "5月に入院していた。82歳だった。"),
    "minister": ("ja", "英首相が辞任を表明", "テリーザ・メイ首相は官邸の前で声明を読み上げた。"),
    "reactor": ("ja", "原発の運転を再開", "電力会社は点検を終えた。"),
    "coffee": ("en", "Exporters fail to agree on quotas", "Talks on coffee ended in London without a deal."),
    "sugar": ("en", "Sugar harvest falls", "Drought has cut the cane crop in Cuba."),
    "rates": ("en", "Central bank raises rates", "The policy rate rose by a quarter point."),
}


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    with NewsIndex(Settings(home=tmp_path_factory.mktemp("short"))) as news:
        news.ingest({"id": id, "lang": each[0], "title": each[1], "body": each[2]} for id, each in ARTICLES.items())
        yield news


def relevant(hits):
    return [hit.id for hit in hits if hit.score >= 0.5]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Hokkaido", "hokkaido"),
        ("nagoya", "nagoya"),
        ("shark attack", "shark"),
        ("Theresa May", "minister"),
        ("nuclear plant", "reactor"),
        ("コーヒー", "coffee"),
        ("キューバ 砂糖", "sugar"),
        ("Куба", "sugar"),
        ("古巴", "sugar"),
    ],
)
def test_a_name_or_a_few_words_find_their_article_and_no_other(archive, text, expected):
    assert relevant(archive.search(text)) == [expected]


@pytest.mark.parametrize("text", ["Okinawa", "volleyball", "nuclear submarine", "小麦", "ブラジル"])
def test_what_the_archive_lacks_gets_only_weak_hits(archive, text):
    hits = archive.search(text)
    assert hits and not relevant(hits)


def test_the_terminal_sets_weak_hits_apart(archive):
    settings = archive.installation.settings
    found = babelwire(settings, "search", "Hokkaido", "--lang", "ja", "--explain")
    before, _, after = found.stdout.partition("Weak hits")
    assert "Hokkaido = 北海道" in before and "hawaii" in after and "Hokkaido = 北海道" in found.stderr
    assert "Nothing matches" in babelwire(settings, "search", "volleyball").stderr


def test_the_rerank_service_and_the_api_give_the_same(archive):
    archive.glossary.add("Snow Country", ["北海道"])
    here = archive.search("Snow Country", explain=True)
    assert relevant(here)[0] == "hokkaido"
    with Service(archive.installation.settings, "reranker") as reranker:
        remote = replace(archive.installation.settings, reranker_url=reranker.url, reranker_timeout_ms=60_000)
        with Service(remote, "serve") as api:
            page = api.client.get("/v1/search", params={"q": "Snow Country", "explain": True}).json()
            matched = api.client.get("/v1/search", params={"match": "coffee OR sugar -Cuba"}).json()
            assert api.client.get("/v1/search", params={"match": "(coffee"}).status_code == 400
    assert [(hit["id"], hit["score"]) for hit in page["hits"]] == [(hit.id, hit.score) for hit in here]
    assert (page["words"], page["cut"], page["degraded"]) == (here.words, False, False)
    assert {"asked": "Snow Country", "found": "北海道", "origin": "glossary"} in page["hits"][0]["words"]
    assert ([hit["id"] for hit in matched["hits"]], matched["degraded"]) == (["coffee"], False)


def test_a_code_finds_its_stories_first(shared, tmp_path):
    with NewsIndex(Settings(home=tmp_path)) as news:
        news.ingest(shared / "inputs" / "39-tickers.jsonl")
        for text in ("7299", "7299.T", "<7299.T>"):
            assert set(ids(news.search(text, top=2))) == {"want-en", "want-ja"}, text
        assert set(ids(news.search("forecast", code="7299.t"))) == {"want-en", "want-ja"}


def test_a_phrase_comes_first_and_an_exclusion_holds(shared, tmp_path):
    with NewsIndex(Settings(home=tmp_path)) as news:
        news.ingest(shared / "inputs" / "40-phrase.jsonl")
        assert news.search('"port authority"')[0].id == news.search(match='"port authority"')[0].id == "phrase"
        for match in ("strike -rail", "strike NOT rail"):
            assert set(ids(news.search(match=match))) == {"dock", "teach"}


def test_the_newest_are_found_among_more_than_can_be_ranked(any_settings, monkeypatch):
    for module in (ranking, by_meaning):
        monkeypatch.setattr(module, "MAX_CANDIDATES", 20)
    start = datetime(2024, 1, 1, tzinfo=UTC)
    # The newer, the more other words, and so the further down every pool.
    bodies = ["Ferry fares rise" + " and wheat" * (number // 4) for number in range(60)]
    articles = [
        {"id": f"{n:02}", "body": body, "published": start + timedelta(days=n)} for n, body in enumerate(bodies)
    ]
    with NewsIndex(any_settings) as news:
        news.ingest(articles)
        hits = news.search("ferry", sort="newest", top=5, candidates=5, min_score=0)
        assert (ids(hits), hits.is_cut) == (["59", "58", "57", "56", "55"], False)
        hits = news.search("ferry", top=100, min_score=0)
        assert len(hits) < 60 and hits.is_cut and "may be missing" in hits.warnings[0]


def test_json_stays_one_hit_a_line(archive):
    printed = babelwire(archive.installation.settings, "search", "volleyball", "--json", "--top", 3)
    assert [set(hit) >= {"id", "score"} for hit in lines(printed)] == [True] * 3
