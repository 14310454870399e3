"""`bilstm` and `siamese`, on an invented pair of languages in which each word has one translation."""

import json
import random
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from babelwire import NewsIndex, Settings
from babelwire.training.lstm import train_bilstm, train_siamese, word_neighbours
from embedder.document import Document
from embedder.text.preparation import Prepared
from reranker.base import Context
from reranker.lstm.alignment import align
from reranker.lstm.bilstm import BiLstmReranker
from reranker.lstm.history import training_curves
from reranker.lstm.model import Model
from reranker.lstm.scoring import Scorer
from reranker.lstm.subwords import sounds
from reranker.lstm.towers import Reader
from tests.support.command import babelwire, lines
from tests.support.long_texts import MB, longest, traced
from wirecore.errors import InvalidInputError, ModelError, NotFoundError

ENGLISH = "port ship strike bank rate storm river bridge train school court vote coal steel rice fish gold oil tax army"
JAPANESE = "港湾 船舶 争議 銀行 金利 台風 河川 橋梁 列車 学校 裁判 投票 石炭 鉄鋼 白米 鮮魚 黄金 石油 税金 軍隊"
DICTIONARY = list(zip(ENGLISH.split(), JAPANESE.split(), strict=True))


def invented(count, seed, sentences=1):
    """Pairs of an English and a Japanese body."""
    draw = random.Random(seed)
    for _ in range(count):
        story = [list(zip(*draw.sample(DICTIONARY, draw.randint(4, 7)), strict=True)) for _ in range(sentences)]
        yield (
            "\n".join(" ".join(en).capitalize() + "." for en, _ in story),
            "\n".join("と".join(ja) + "。" for _, ja in story),
        )


def write_pairs(path, pairs, languages=("en", "ja")):
    sides = ([{"lang": lang, "body": body} for lang, body in zip(languages, pair, strict=True)] for pair in pairs)
    with path.open("a") as file:
        file.writelines(json.dumps({"a": a, "b": b}) + "\n" for a, b in sides)
    return path


def document(lang, body):
    return Document(Prepared(lang, tuple(body.split("\n")), False), np.ones(1), np.ones((1, 1)))


def reranker_of(settings):
    return BiLstmReranker(Context(settings, None, None))


def train(settings, path, **options):
    with NewsIndex(settings) as news:
        return train_bilstm(news.installation.settings, news.installation.log, path, **options)


@pytest.fixture(scope="module")
def trained(tmp_path_factory, tiny_model):
    """Trained on short pairs only."""
    settings = Settings(home=tmp_path_factory.mktemp("trained"), model=str(tiny_model), threads=1)
    train(settings, write_pairs(settings.home / "pairs.jsonl", invented(150, 0)), epochs=3)
    return settings


@pytest.fixture
def copied(trained, settings):
    shutil.copytree(trained.models_folder, settings.models_folder)
    return settings


@pytest.fixture(scope="module")
def unseen():
    english, japanese = zip(*invented(30, 1), strict=True)
    return [document("en", body) for body in english], [document("ja", body) for body in japanese]


def test_unseen_texts_find_their_partners_in_either_direction(trained, unseen):
    reranker, (english, japanese) = reranker_of(trained), unseen
    scores = np.array([reranker.score(query, english) for query in japanese])
    assert (scores.argmax(axis=1) == range(30)).sum() >= 27
    assert scores.min() > 0 and scores.max() < 1 and len(set(scores[0])) == 30
    assert np.median(scores) < 0.5 < np.median(scores.diagonal())
    assert reranker.score(english[0], japanese) == pytest.approx(scores[:, 0], rel=1e-4)


def test_the_short_network_serves_long_queries_when_it_is_the_only_one(trained, unseen):
    query = document("ja", "\n".join(unseen[1][0].sentences * 30))
    assert reranker_of(trained).score(query, unseen[0]).argmax() == 0


def test_unsupported_and_wordless_candidates_have_no_score(trained, unseen):
    pool = [document("de", "Der Hafen"), unseen[0][0], unseen[1][1], document("en", "…")]
    assert np.isnan(reranker_of(trained).score(unseen[1][0], pool)).tolist() == [True, False, True, True]


@pytest.mark.parametrize("text", ["Ferry fares rise in Porto", "La Paz protests", "Rio Tinto", "Toyota"])
def test_a_headline_mistaken_for_another_language_is_read_in_the_trained_one(trained, unseen, text):
    mistaken, known = (reranker_of(trained).score(document(lang, text), unseen[1]) for lang in ("pt", "en"))
    assert np.isfinite(known).all() and mistaken.tolist() == known.tolist()


def test_a_missing_model_names_its_cure(trained, settings, unseen):
    with pytest.raises(ModelError, match="not trained; run: babelwire train bilstm"):
        reranker_of(settings).score(unseen[1][0], unseen[0])
    for text in ("Der Hafen", "Streik im Hafen", "Der Hafen ist seit Mittwoch geschlossen"):
        with pytest.raises(ModelError, match=r"not for de with en.*babelwire train bilstm --pairs"):
            reranker_of(trained).score(document("de", text), unseen[0])


@pytest.mark.parametrize(("lang", "cure"), [("de", "train bilstm --pairs"), ("en", "--lang")])
def test_a_trained_querys_unsupported_candidates_are_no_error_and_compare_names_the_cure(trained, unseen, lang, cure):
    assert np.isnan(reranker_of(trained).score(unseen[0][0], [document(lang, "Hamburg")])).all()
    with NewsIndex(trained) as news:
        sides = ({"body": "Hamburg", "lang": each} for each in ("en", lang))
        comparison = news.compare(*sides, reranker="bilstm")
    assert comparison.reranker == "none" and cure in comparison.warnings[0]


def test_a_search_with_no_supported_candidate_names_the_cure(copied):
    with NewsIndex(copied) as news:
        news.ingest({"id": "alone", "lang": "de", "title": "Streik im Hafen"})
        hits = news.search("港湾の争議", reranker="bilstm")
    assert (hits.reranker, len(hits)) == ("none", 1)
    assert "not for ja with de" in hits.warnings[0] and "train bilstm --pairs" in hits.warnings[0]


def test_scoring_lists_no_folder_and_still_notices_a_first_model(trained, settings, unseen, monkeypatch):
    reranker = reranker_of(settings)
    with pytest.raises(ModelError):
        reranker.score(unseen[1][0], unseen[0])
    shutil.copytree(trained.models_folder, settings.models_folder)
    monkeypatch.delattr("reranker.lstm.bilstm.manifest_paths")
    assert reranker.score(unseen[1][0], unseen[0]).argmax() == 0


def test_long_candidates_are_read_a_few_at_a_time_and_left_packed(trained, unseen):
    reranker, query = reranker_of(trained), unseen[1][0]
    reranker.score(query, unseen[0])
    blob = longest(0, 2).to_bytes()
    candidates = [Document.from_bytes(blob) for _ in range(200)]
    left, peak = traced(lambda: reranker.score(query, candidates))
    # Unpacked, they are 100 MB.
    assert left < MB and peak < 70 * MB


@pytest.mark.parametrize(("pattern", "content"), [("*.json", '{"format": 99}'), ("*.json", "["), ("*.safetensors", "")])
def test_a_damaged_model_names_its_cure(copied, unseen, pattern, content):
    next((copied.models_folder / "bilstm").glob(pattern)).write_text(content)
    with pytest.raises(ModelError, match=r"cannot read the model.*babelwire train bilstm"):
        reranker_of(copied).score(unseen[1][0], unseen[0])


def test_a_running_reranker_follows_retraining_and_the_seed_decides_the_model(copied, unseen, tmp_path):
    reranker, path, seen = reranker_of(copied), write_pairs(tmp_path / "few.jsonl", invented(20, 2)), []
    seen.append(reranker.score(unseen[1][0], unseen[0]).tolist())
    for seed in (1, 2, 1):
        train(copied, path, epochs=1, seed=seed)
        seen.append(reranker.score(unseen[1][0], unseen[0]).tolist())
    assert seen[0] != seen[1] != seen[2] and seen[3] == seen[1]
    assert len(list(copied.models_folder.glob("bilstm/*.safetensors"))) == 1


def test_threads_sharing_a_small_cache_get_the_same_scores(trained, unseen):
    model = Model.load(trained.models_folder / "bilstm" / "en-ja.json")
    pool, queries = ([each.text for each in side] for side in unseen)
    roomy, small = Scorer(model), Scorer(model, capacity=7)
    with ThreadPoolExecutor(4) as threads:
        scores = np.array(list(threads.map(lambda query: small.score(query, pool), queries)))
    assert scores == pytest.approx(np.array([roomy.score(query, pool) for query in queries]), rel=1e-4)
    # With the towers gone, only the cache can answer.
    model.networks["short"].towers = None
    assert roomy.score(queries[0], pool) == pytest.approx(scores[0], rel=1e-4)
    with pytest.raises(TypeError):
        small.score(queries[0], pool)


@pytest.mark.parametrize("recipe", ["contrastive", "paper"])
def test_indexed_stories_train_both_lengths_and_the_archive_adds_words(settings, recipe):
    articles = [
        {"id": f"{lang}{number}", "lang": lang, "body": body, "story": f"s{number}"}
        for number, pair in enumerate(invented(12, 3, sentences=12))
        for lang, body in zip(("en", "ja"), pair, strict=True)
    ]
    with NewsIndex(settings) as news:
        news.ingest([*articles, {"id": "alone", "lang": "en", "title": "Typhoon shuts the port"}], wait=False)
        short, long = train_bilstm(news.installation.settings, news.installation.log, recipe=recipe, epochs=1)
        assert len(word_neighbours(news.installation.settings.models_folder, " Typhoon", "English", top=3)) == 3
        with pytest.raises(NotFoundError):
            word_neighbours(news.installation.settings.models_folder, "zebra", "en")
    assert (long.training_pairs, long.validation_pairs) == (10, 2)
    assert (short.training_pairs, short.validation_pairs) == (120, 24)
    curves = training_curves(settings.models_folder)
    assert list(curves) == ["bilstm en-ja short", "bilstm en-ja long"]
    assert curves["bilstm en-ja short"] == [{"epoch": 1, "top1": short.top1, "top5": short.top5, "top10": short.top10}]


def test_too_few_pairs_are_refused_and_the_old_model_stays(copied, tmp_path):
    before = training_curves(copied.models_folder)
    with pytest.raises(InvalidInputError, match="too few pairs"):
        train(copied, write_pairs(tmp_path / "three.jsonl", invented(3, 0)))
    with pytest.raises(InvalidInputError, match="two languages"):
        train(copied, write_pairs(tmp_path / "one.jsonl", [("A port", "A harbour")], ("en", "en")))
    assert training_curves(copied.models_folder) == before


def test_the_command_trains_and_search_uses_the_model(settings, tmp_path):
    pairs = list(invented(60, 4))
    path = write_pairs(tmp_path / "pairs.jsonl", pairs[:30])
    write_pairs(path, [pair[::-1] for pair in pairs[30:]], ("ja", "en"))
    (report,) = lines(babelwire(settings, "train", "bilstm", "--pairs", path, "--epochs", 3, "--json"))
    assert (report["languages"], report["training_pairs"] + report["validation_pairs"]) == ("en-ja", 60)
    found = lines(babelwire(settings, "neighbours", "銀行", "--lang", "ja", "--top", 4, "--json"))
    assert len(found) == 4 and {row["word"] for row in found} <= {*JAPANESE.split(), "と"} - {"銀行"}
    with NewsIndex(settings) as news:
        news.ingest({"id": str(number), "lang": "en", "body": pair[0]} for number, pair in enumerate(pairs[:8]))
        assert news.search(pairs[5][1], lang="en", reranker="bilstm")[0].id == "5"


def test_siamese_translates_and_then_reads_both_sides_alike(settings, tmp_path, unseen):
    from reranker.lstm.siamese import SiameseReranker
    from tests.support.tiny_translator import build_tiny_translator

    settings = replace(settings, translator=str(build_tiny_translator(tmp_path / "translator")))
    reranker, english = SiameseReranker(Context(settings, None, None)), unseen[0]
    with pytest.raises(ModelError, match="babelwire train siamese"):
        reranker.score(english[0], english)
    path = write_pairs(tmp_path / "pairs.jsonl", [(body, body) for body, _ in invented(40, 5)], ("en", "en"))
    write_pairs(path, [("The harbour is closed.", "Der Hafen ist geschlossen.")], ("en", "de"))
    with NewsIndex(settings) as news:
        assert train_siamese(news.installation.settings, news.installation.log, path, epochs=2)[0].languages == "en"
    scores = reranker.score(english[0], english)
    assert scores[0] == pytest.approx(1, abs=1e-4) and 0 < scores[1:].min() <= scores[1:].max() < 0.99
    assert reranker.score(english[1], english[:1]) == pytest.approx(scores[1], rel=1e-4)


@given(st.lists(st.integers(1, 12), min_size=1, max_size=20), st.booleans())
def test_a_texts_states_do_not_depend_on_its_batch(lengths, max_pooled):
    torch.manual_seed(0)
    reader, table = Reader(4, 2, max_pooled), torch.randn(9, 4)
    texts = [torch.randint(9, (length,)) for length in lengths]
    assert torch.allclose(reader(table, texts)[-1], reader(table, texts[-1:])[0], atol=1e-5)


@given(st.lists(st.integers(20, 200), min_size=1, max_size=40))
def test_sentences_of_proportional_lengths_align_one_to_one(lengths):
    first, second = ["a" * 2 * length for length in lengths], ["b" * length for length in lengths]
    assert align(first, second) == [([a], [b]) for a, b in zip(first, second, strict=True)]


def test_alignment_joins_a_split_sentence_and_refuses_unrelated_shapes():
    first, second = ["a" * 200, "b" * 60, "c" * 50, "d" * 150], ["A" * 100, "B" * 55, "D" * 75]
    assert align(first, second) == [(first[:1], second[:1]), (first[1:3], second[1:2]), (first[3:], second[2:])]
    assert align(["a" * 100] * 20, second) == []


@pytest.mark.parametrize(("ours", "theirs"), [("london", "ロンドン"), ("london", "лондон"), ("25,000", "25000")])
def test_names_and_numbers_sound_alike_across_scripts(ours, theirs):
    assert sounds(ours) == sounds(theirs) != sounds("madrid")
