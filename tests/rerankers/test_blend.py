"""The default reranker."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from babelwire import InvalidInputError, ModelError, NewsIndex, NotFoundError, Settings
from embedder.document import encode_documents
from embedder.text.preparation import prepare
from embedder.words.sounds import skeleton
from reranker.blend.examples import Example
from reranker.blend.head import Head, trained_path
from reranker.blend.signals import CIRCUMSTANCES
from reranker.blend.soundness import faults
from tests.support.command import babelwire, lines
from tests.support.ledger import article
from tests.support.stories import ids

NOTICES = [
    "This site stores cookies on your device to personalise advertising. By continuing you consent to our policy.",
    "当サイトでは利便性向上のためクッキーを使用しています。閲覧を続けると同意したものとみなします。",
    "You have read all your free articles this month. Subscribe today for unlimited access.",
    "Dieser Artikel ist nur für Abonnenten verfügbar. Melden Sie sich an, um weiterzulesen.",
]


@pytest.fixture(scope="module")
def news(sample_settings):
    with NewsIndex(sample_settings) as opened:
        yield opened


def score(news, first, second):
    return news.compare({"body": first}, {"body": second}).score


def test_every_article_finds_its_story_first_and_one_threshold_serves_all_languages(news):
    for each in news.export():
        story, hits = each.id.rpartition("-")[0], news.similar(each.id)
        assert hits.reranker == "blend" and hits[0].id.startswith(story) and hits[0].score > 0.5
        assert max(hit.score for hit in hits if not hit.id.startswith(story)) < 0.7


def test_the_querys_language_does_not_crowd_out_the_answer(settings):
    others = ["Bank opens a branch", "Central bank names a governor", "Bank profits fall", "Central bank buys gold"]
    with NewsIndex(Settings(home=settings.home)) as news:
        news.ingest({"id": "answer", "title": "中央銀行が政策金利を引き上げた"})
        assert news.search("central bank raises interest rates")[0].score > 0.5
        news.ingest({"title": f"{title} in {city}"} for title in others for city in ("Oslo", "Lima", "Accra"))
        assert ids(news.search("central bank raises interest rates"))[0] == "answer"


def test_notices_match_neither_each_other_nor_themselves(news):
    assert max(score(news, first, second) for first in NOTICES for second in NOTICES) < 0.2


def test_a_shared_notice_does_not_join_two_stories(news):
    ferry, fire = "Ferry fares in Malta rise by a tenth.", "A forest fire forced 300 people to leave Leiria."
    assert score(news, f"{NOTICES[0]} {ferry}", f"{NOTICES[0]} {fire}") < 0.3
    assert score(news, f"{NOTICES[0]} {ferry}", f"マルタのフェリー運賃が１割上がる。{NOTICES[1]}") > 0.5


def test_news_about_cookies_is_still_news(news):
    english = "France fined a search company 150 million euros over the way its site asks for consent to cookies."
    assert (
        score(news, english, "フランスはクッキーの同意取得を巡り、検索大手に１億5000万ユーロの制裁金を科した。") > 0.5
    )


@pytest.mark.parametrize(
    "query", ["함부르크 항만 노동자 파업", "Hamnarbetare strejkar i Hamburg", "Pekerja pelabuhan Hamburg mogok"]
)
def test_a_language_it_was_not_trained_on(news, query):
    assert ids(news.search(query, lang="ja"))[0] == "harbour-strike-ja"


def test_the_explanation_names_the_sentence_that_matches(news):
    (hit,) = news.search("variable mortgage rates will go up after spring", lang="ja", top=1, explain=True)
    assert "住宅ローン" in hit.matches[0].sentence and sum(match.weight for match in hit.matches) == pytest.approx(1)


def test_names_sound_alike_across_scripts():
    assert skeleton("London") == skeleton("ロンドン") == skeleton("Лондон") != skeleton("Lisbon")


@given(st.lists(st.text("ab 港1.。\n", min_size=1, max_size=30).map("x{}".format), min_size=2, max_size=5))
def test_a_score_is_between_0_and_1_whatever_the_other_candidates(news, texts):
    parts, model = news.installation, news.installation.live.model()
    query, *candidates = encode_documents(parts.encoders.get(model), [prepare("", text) for text in texts])
    scores = parts.rerankers.score("blend", model, query, candidates)
    alone = [parts.rerankers.score("blend", model, query, [each])[0] for each in candidates]
    assert ((scores >= 0) & (scores <= 1)).all() and np.allclose(scores, alone, atol=1e-4)


def write_pairs(path, pairs):
    path.write_text("\n".join(json.dumps({"a": a, "b": b, "score": label}) for a, b, label in pairs))
    return path


def graded(label, count=60):
    return [(article(n)["title"], article(n)["body"], label) for n in range(count)]


UNSEEN = article(99)["title"], article(99)["body"]


def test_training_follows_the_users_labels_without_a_restart_and_stays_with_its_encoder(
    settings, other_model, tmp_path
):
    path = write_pairs(tmp_path / "pairs.jsonl", graded(0.7))
    with NewsIndex(settings) as news, NewsIndex(Settings(home=tmp_path / "fresh", model=str(other_model))) as fresh:
        news.ingest(article(0))
        before = score(news, *UNSEEN)
        (trained,) = lines(babelwire(settings, "train", "blend", "--pairs", path, "--json"))
        assert (trained["saved"], trained["reason"]) == (True, None)
        assert trained["error_after"] < trained["error_before"]
        assert abs(score(news, *UNSEEN) - 0.7) < 0.05 < abs(before - 0.7)
        trained_path(settings.models_folder, news.installation.live.model().fingerprint).write_text("{")
        with pytest.raises(ModelError, match="train blend --revert"):
            score(news, *UNSEEN)
        news.reindex(other_model)
        assert score(news, *UNSEEN) == pytest.approx(score(fresh, *UNSEEN), abs=1e-4)


def mismatched(label):
    return [(article(n)["title"], article(n + 1)["body"], label) for n in range(25)]


@pytest.mark.parametrize(
    ("is_tiny", "pairs", "fault"),
    [
        (False, mismatched(1), "scores the right story"),
        (False, graded(0, 25), "scores the right story"),
        (True, mismatched(0.9), "keeps every other story"),
        (True, graded(0.1), "scores the right story"),
    ],
    ids=["mismatched", "denied", "all alike, tiny encoder", "denied, tiny encoder"],
)
def test_wrong_pairs_do_not_replace_the_head(settings, tmp_path, is_tiny, pairs, fault):
    with NewsIndex(settings if is_tiny else Settings(home=settings.home)) as news:
        before = score(news, *UNSEEN)
        trained = news.train.blend(write_pairs(tmp_path / "pairs.jsonl", pairs))
        assert trained.error_after < trained.error_before, "the held-out pairs are as wrong, and approve"
        assert not trained.saved and f"fails on the shipped examples: it {fault}" in trained.reason
        assert score(news, *UNSEEN) == before


def test_a_head_that_ranks_badly_is_faulted_even_where_its_scale_holds():
    shipped = Head.shipped()
    signals = {name: np.full(2, 0.0 if name in CIRCUMSTANCES else 1.0) for name in shipped.signals}
    signals["article"] = np.array([1.0, 0.99])
    examples = {"articles": [Example(signals, 1, "story", (1,))]}
    line = shipped.weights["line"] - 20 * (np.array(shipped.signals) == "article")
    backwards = Head(shipped.signals, shipped.weights | {"line": line, "bias": shipped.weights["bias"] + 20})
    assert list(faults(shipped, examples)) == []
    assert list(faults(backwards, examples)) == [
        "it ranks the right story first for 0% of the articles, and the shipped head for 100%"
    ]


def test_each_revert_goes_back_one_training_and_the_last_to_the_shipped_head(settings, tmp_path):
    with NewsIndex(settings) as news:
        seen = [score(news, *UNSEEN)]
        for label in (0.7, 0.65):
            assert news.train.blend(write_pairs(tmp_path / "pairs.jsonl", graded(label))).saved
            seen.append(score(news, *UNSEEN))
        assert len(set(seen)) == 3
        trained_path(settings.models_folder, news.installation.live.model().fingerprint).write_text("damaged")
        assert lines(babelwire(settings, "train", "blend", "--revert", "--json")) == [{"reverted_to": "trained"}]
        assert score(news, *UNSEEN) == seen[1]
        assert (news.train.revert_blend(), score(news, *UNSEEN)) == ("shipped", seen[0])
        with pytest.raises(NotFoundError, match="nothing to go back to"):
            news.train.revert_blend()


def test_training_on_shared_stories(settings):
    with NewsIndex(settings) as news:
        twins = [(article(n), {"title": f"{article(n)['title']} の港でストが起きた", "lang": "ja"}) for n in range(40)]
        news.ingest(each | {"story": number} for number, pair in enumerate(twins[:5]) for each in pair)
        with pytest.raises(InvalidInputError, match="at least 20"):
            news.train.blend()
        news.ingest(each | {"story": number} for number, pair in enumerate(twins) for each in pair)
        trained = news.train.blend()
    assert (trained.pairs, trained.held_out, trained.top1_after) == (32, 8, 1)
