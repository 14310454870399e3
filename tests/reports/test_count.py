from datetime import timedelta
from xml.etree import ElementTree

import pytest

from babelwire import InvalidInputError, NewsIndex
from babelwire.search import by_meaning, ranking
from tests.reports.conftest import fill
from tests.support.command import babelwire, lines
from tests.support.servers import Service
from tests.support.stories import ids
from wirecore.times import now

FERRY = "ferry OR Fähre"


def test_counts_add_up_and_equal_the_hits(week):
    counts = week.count(match=FERRY, by=["lang", "source", "client"])
    assert (counts.total, counts.is_exact, counts.warnings) == (12, True, ())
    assert counts.by["lang"] == {"de": 4, "en": 4, "ja": 4} and counts.by["source"] == {"Kaku Wire": 6, "Reuters": 6}
    assert counts.by["client"] == {"Kaku": 6, "Mihon": 3, "(none)": 6}
    for name in ("lang", "source"):
        for value, count in counts.by[name].items():
            assert len(week.search(match=FERRY, top=100, **{name: value})) == count
    assert [week.search(match=FERRY, top=top, candidates=1).total for top in (1, 5, 50)] == [12] * 3
    assert week.count(match=FERRY, where={"client": "mihon", "desk": ["transport", "x"]}).total == 3


def test_days_are_the_users_and_empty_ones_are_zeros(week):
    in_tokyo = week.count(by="day,week", timezone="asia/tokyo")
    days = {f"2024-04-{day}": count for day, count in zip(range(10, 17), [6, 0, 0, 3, 0, 0, 3], strict=True)}
    assert list(in_tokyo.by["day"].items()) == [*days.items(), ("undated", 10)] and in_tokyo.timezone == "Asia/Tokyo"
    assert in_tokyo.by["week"] == {"2024-W15": 9, "2024-W16": 3, "undated": 10}
    in_utc = week.count(by="day", since="2024-04-08", until="2024-04-10")
    assert (in_utc.by["day"], in_utc.timezone) == ({"2024-04-08": 0, "2024-04-09": 6, "2024-04-10": 0}, "UTC")
    one_day = {"since": "2024-04-10", "until": "2024-04-10"}
    assert [week.search(**one_day, timezone=zone).total for zone in (None, "JST", "+09:00", "Tokyo")] == [0, 6, 6, 6]


def test_a_day_that_starts_at_one_o_clock_is_whole(settings):
    with NewsIndex(settings) as news:
        news.ingest({"title": "News", "published": "2024-09-08T23:30:00-03:00"}, wait=False)
        counts = news.count(by="day", since="2024-09-08", until="2024-09-08", timezone="America/Santiago")
        assert counts.by == {"day": {"2024-09-08": 1}}


def test_times_before_now(settings):
    with NewsIndex(settings) as news:
        ages = {"now": 0, "day": 24, "week": 6 * 24, "old": 9 * 24}
        news.ingest(
            ({"id": id, "title": "News", "published": now() - timedelta(hours=h)} for id, h in ages.items()), wait=False
        )
        assert ids(news.search(since="7d")) == ids(news.search(since="1W")) == ["now", "day", "week"]
        assert ids(news.search(since="Today")) == ids(news.search(since="12h")) == ["now"]
        assert ids(news.search(since="yesterday", until="yesterday")) == ["day"]
        assert len(news.count(match="absent", since="7d", by="day").by["day"]) == 8


def test_unknown_names_find_nothing_and_name_the_nearest(week):
    assert week.count(source="REUTERS").total == week.search(source=" reuters").total == 6
    for options, nearest in [
        ({"source": "Rueters"}, "Reuters"),
        ({"source": "wire"}, "Kaku Wire"),
        ({"lang": "jv"}, "ja"),
    ]:
        hits, counts = week.search(**options), week.count(**options)
        assert (hits, counts.total, counts.warnings) == ([], 0, hits.warnings)
        assert f"nearest known are {nearest}" in hits.warnings[0] and "Secret" not in hits.warnings[0]
    assert "nearest known are client" in week.count(by="clients").warnings[0]
    assert "nearest known are desk" in week.search(where={"dsk": "transport"}).warnings[0]
    assert week.count(by="secret").by == {"secret": {"(none)": 22}}


def test_shares_of_voice(week):
    counts = week.count(match=["ferry", "wheat", "zeppelin"], by="month", lang="en,ja")
    assert {name: (each.total, each.share) for name, each in counts.voices.items()} == {
        "ferry": (8, 8 / 18),
        "wheat": (10, 10 / 18),
        "zeppelin": (0, 0),
    }
    assert counts.total == 18 and counts.voices["zeppelin"].by == {"month": {"2024-04": 0}}


def test_a_text_counts_what_is_relevant_and_says_when_it_is_cut(encoded_week, monkeypatch):
    news, text = encoded_week, "Ferry fares rise"
    hits = news.search(text, top=100)
    relevant = [hit for hit in hits if hit.score >= 0.5]
    counts = news.count(text, by="lang,desk")
    assert 4 <= counts.total == len(relevant) == hits.total == news.search(text, top=1).total < len(hits)
    assert counts.by["desk"] == {"transport": counts.total} and counts.is_exact and hits.total_is_exact
    assert ids(news.search(text, where={"client": "Mihon"}, lang="en")) == ["en-2"]
    for module in (ranking, by_meaning):
        monkeypatch.setattr(module, "MAX_CANDIDATES", 2)
    cut, page = news.count(text, lang="en"), news.search(text, lang="en", top=1)
    assert not cut.is_exact and "too low" in cut.warnings[0] and not page.total_is_exact
    assert sorted(ids(news.export(text))) == sorted(ids(relevant))
    news.ingest({"title": text}, wait=False)
    assert "not encoded yet" in news.count(text).warnings[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"timezone": "Asia/Tokio"}, "Asia/Tokyo"),
        ({"where": "desk"}, "desk=labour"),
        ({"where": {"desk": []}}, "needs a value"),
        ({"by": "hour", "since": "1900-01-01"}, "more than 100,000 hours"),
        ({"match": " "}, "no word"),
        ({"min_score": 0.7}, "needs a text"),
        ({"match": [f"a{number}" for number in range(21)]}, "at most 20"),
    ],
)
def test_a_bad_option_is_named(settings, options, message):
    with NewsIndex(settings) as news, pytest.raises(InvalidInputError, match=message):
        fill(news, wait=False).count(**options)


def test_the_command_draws_and_plots(settings, tmp_path):
    with NewsIndex(settings) as news:
        expected = fill(news, wait=False).count(match=FERRY, by="lang", where="desk=transport")
    asked = ["count", "--match", FERRY, "--by", "lang", "--where", "desk=transport", "--json"]
    assert lines(babelwire(settings, *asked)) == [expected.to_dict() | {"warnings": []}]
    chart = tmp_path / "chart.svg"
    drawn = babelwire(settings, "count", "--match", FERRY, "--match", "$wheat$", "--by", "source,day", "--plot", chart)
    assert "22 articles. Days are in UTC." in drawn.stdout and "█" in drawn.stdout and "54.5%" in drawn.stdout
    assert {"$wheat$", "Kaku Wire"} <= set(ElementTree.parse(chart).getroot().itertext())
    table = babelwire(settings, "search", "--match", FERRY, "--top", 2, "--sort", "newest", "--timezone", "JST").stdout
    assert "2024-04-16" in table and "Total: 12. Days are in JST." in table


@pytest.mark.filterwarnings("error:Glyph")
def test_a_chart_can_show_japanese(week, tmp_path):
    week.count(match=["フェリー", "小麦"], by="day").plot(tmp_path / "chart.PNG")
    assert (tmp_path / "chart.PNG").read_bytes().startswith(b"\x89PNG")


def test_the_routes(settings):
    with NewsIndex(settings) as news:
        fill(news, wait=True)
    with Service(settings, "serve") as api:
        get, post = api.client.get, api.client.post
        counted = get("/v1/count", params={"match": FERRY, "by": "lang,client", "where": "client=Kaku"}).json()
        assert (
            counted
            == post("/v1/count", json={"match": FERRY, "by": ["lang", "client"], "where": {"client": "Kaku"}}).json()
        )
        assert (counted["total"], counted["by"]["lang"]) == (6, {"de": 2, "en": 2, "ja": 2})
        page = get("/v1/search", params={"match": FERRY, "top": 1}).json()
        assert (page["total"], page["total_is_exact"], page["hits"][0]["fields"]["desk"]) == (12, True, "transport")
        exported = get("/v1/export", params={"match": FERRY, "format": "csv"})
        assert exported.content.startswith(b"\xef\xbb\xbf") and exported.text.count("transport") == 12
        assert "Reuters" in post("/v1/export", json={"source": "Rueters"}).headers["babelwire-warnings"]
        for route in ("/v1/count", "/v1/export"):
            assert [get(route, params=bad).status_code for bad in ({"match": "(a"}, {"were": "a=b"})] == [400, 422]
        assert post("/v1/count", json={"where": {"desk": None}}).status_code == 400
        posted = post("/v1/articles", params={"fields": "desk"}, json={"title": "News", "desk": "a", "page": 3}).json()
        assert "page" in posted["warnings"][0] and get(f"/v1/articles/{posted['ids'][0]}").json()["fields"] == {
            "desk": "a"
        }
        verdict = post("/v1/verdicts", json={"query": "ferry", "id": "en-0", "right": True}).json()
        assert get("/v1/verdicts").json() == {"verdicts": [verdict]}
        assert api.client.delete("/v1/verdicts", params={"query": "ferry", "id": "en-0"}).json() == verdict
