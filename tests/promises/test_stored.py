"""What ba29816 stored opens whole, through the public API alone."""

import pytest

from babelwire import NewsIndex, NotFoundError
from embedder.encoder import Encoder
from tests.promises.release import FEED, HIDDEN, LATER_FEED, json_lines

# Processors differ in how they round a quantised encoder's sums.
TOLERANCE = 0.01


@pytest.fixture
def news(released_settings):
    with NewsIndex(released_settings) as opened:
        yield opened


@pytest.fixture
def encoded(monkeypatch):
    """Every text that is encoded as a document."""
    seen, encode = [], Encoder.encode

    def noting_encode(self, texts, role="document", **options):
        if role == "document":
            seen.extend([*texts, *options.get("openings", ())])
        return encode(self, texts, role, **options)

    monkeypatch.setattr(Encoder, "encode", noting_encode)
    return seen


def assert_has(found, recorded):
    """A later release may add fields."""
    assert {name: found[name] for name in recorded} == recorded


def assert_articles(articles, recorded):
    for article, fields in zip(articles, recorded, strict=True):
        assert_has(article.to_dict(), fields)


def assert_searches(news, recorded):
    for search in recorded:
        hits = getattr(news, search["method"])(search["subject"], **search["options"])
        assert hits.reranker == search["options"]["reranker"]
        assert {hit.id: hit.score for hit in hits} == pytest.approx(search["hits"], abs=TOLERANCE), search


def assert_hidden(news):
    for id, word in HIDDEN.items():
        for read in (news.get, news.similar):
            with pytest.raises(NotFoundError):
                read(id)
        shown = [*(hit.article for hit in news.search(word, top=50)), *news.export()]
        assert not [each.id for each in shown if each.id == id or word in f"{each.title} {each.body}".lower()]


def stored_among(texts, answers):
    """The blend encodes probes of its own, which are no articles."""
    titles = [article["title"] for article in answers["export"]]
    return {title for title in titles if any(title in text for text in texts)}


def test_it_opens_whole_and_answers_as_it_did_without_encoding_again(news, released_answers, encoded):
    status = news.status()
    assert_has(status.to_dict(), released_answers["status"])
    for found, recorded in zip(status.generations, released_answers["generations"], strict=True):
        assert_has(found, recorded)
    assert_articles(news.export(), released_answers["export"])
    assert_articles(news.export(all=True), released_answers["backup"])
    assert_searches(news, released_answers["searches"])
    assert encoded == []
    assert news.search("Dock workers strike at Kaku harbour")[0].id == "strike-en"
    assert_hidden(news)
    assert not stored_among(encoded, released_answers)


def test_the_trained_models_score_as_they_did(news, released_answers, encoded):
    for each in released_answers["comparisons"]:
        comparison = news.compare(each["first"], each["second"], reranker=each["reranker"])
        assert comparison.reranker == each["reranker"]
        assert comparison.score == pytest.approx(each["score"], abs=TOLERANCE), each
    assert not stored_among(encoded, released_answers)


def test_a_replay_of_its_feeds_changes_nothing(news, released_answers, encoded):
    for feed in (FEED, LATER_FEED):
        assert news.ingest(feed).unchanged == len(feed.read_text().splitlines())
    assert encoded == []
    assert_articles(news.export(), released_answers["export"])
    assert_hidden(news)


def test_it_takes_new_articles_and_rolls_back(news, released_answers, encoded):
    title = "Night trains return to the coast"
    report = news.ingest([{"id": "trains", "title": title}, {"id": "held", "version": 3, "title": "Brewer buys farm"}])
    assert report.new + report.updated == 2 and title in encoded
    assert news.search(title)[0].id == "trains" and news.get("held").version == 3
    news.delete(["trains", "held"])

    (previous,) = (each["name"] for each in released_answers["generations"] if each["role"] == "previous")
    assert news.rollback().generation == previous
    arrived_later = {item["title"] for item in json_lines(LATER_FEED.read_text()) if "title" in item}
    assert stored_among(encoded, released_answers) == arrived_later
    assert_searches(news, released_answers["searches_after_rollback"])
    assert_hidden(news)


def test_its_backup_is_restored_with_its_internals(any_settings, released_files):
    backup = released_files / "backup.jsonl"
    messages = json_lines(backup.read_text())
    assert {"order", "scope", "part", "digests"} <= {name for message in messages for name in message}
    with NewsIndex(any_settings) as news:
        assert not news.ingest(backup).problems
        assert_articles(news.export(all=True), messages)
        assert "300 workers" in news.get("nS1").body
        news.ingest([FEED, LATER_FEED])
        assert_hidden(news)
