import json
import random

import pytest

from babelwire import InvalidInputError, NewsIndex
from babelwire.pairs.loading import load_pairs
from tests.support.command import babelwire, lines


def bilingual_feed(stories):
    """To the tiny encoder, texts with the same made-up words are translations."""
    rng = random.Random(0)

    def sentence():
        return " ".join("".join(rng.choices("abcdefghijklmnopqrstuvwxyz", k=3)) for _ in range(4)).capitalize()

    for number in range(stories):
        title, body = sentence(), f"{sentence()} ok.\n{sentence()} ok.\n{sentence()} ok."
        for lang in ("en", "de"):
            yield {"id": f"{lang}{number}", "lang": lang, "title": title, "body": body, "published": "2024-03-01"}


def test_mined_pairs_are_the_translations_and_train_reads_them(any_settings, tmp_path):
    feed = list(bilingual_feed(12))
    late, killed = feed[0] | {"published": "2024-04-01"}, feed[2] | {"status": "canceled"}
    with NewsIndex(any_settings) as news:
        news.ingest([late, feed[1], killed, *feed[3:-1]])
        mined = lines(babelwire(any_settings, "mine"))
        articles = {(pair["a"]["id"], pair["b"]["id"]) for pair in mined if pair["kind"] == "article"}
        assert articles == {(f"de{number}", f"en{number}") for number in range(2, 11)}
        assert {pair["kind"] for pair in mined} == {"article", "headline", "sentence"}
        assert len(list(news.mine(kind="article", days=60))) == len(articles) + 1

        (tmp_path / "pairs.jsonl").write_text("".join(json.dumps(pair) + "\n" for pair in mined))
        pairs = load_pairs(news.installation.log, tmp_path / "pairs.jsonl")
    assert len(pairs) == len(mined) and all(pair.first.sentences == pair.second.sentences for pair in pairs)


def test_mining_one_language_names_the_cause(settings):
    with NewsIndex(settings) as news:
        news.ingest(bilingual_feed(2))
        with pytest.raises(InvalidInputError, match="two languages"):
            list(news.mine(lang="en"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Port\tHafen\nonly one side\n", "line 2: a pair is"),
        ('{"a": "Port", "b": "Hafen", "score": 4}', "from 0"),
        ("", "no pairs"),
    ],
)
def test_a_faulty_pairs_file_names_the_line(settings, tmp_path, content, message):
    (tmp_path / "pairs").write_text(content)
    with pytest.raises(InvalidInputError, match=message):
        load_pairs(NewsIndex(settings).installation.log, tmp_path / "pairs")
