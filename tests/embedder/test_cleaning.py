"""Wire furniture goes, and the news stays. The stories are invented."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from embedder.text.cleaning import clean_paragraphs, clean_title, for_encoding, instrument_codes
from embedder.text.preparation import news_sample, prepare


@pytest.mark.parametrize(
    ("title", "cleaned"),
    [
        ("UPDATE 2-Kaku Motors <KAKU.T> lifts forecast", "Kaku Motors lifts forecast"),
        ("CORRECTED-UPDATE 1-Port reopens", "Port reopens"),
        ("訂正-焦点：港の再開は来週", "港の再開は来週"),
        ("COVID-19 cases fall", "COVID-19 cases fall"),
        ("U.S.-China talks resume", "U.S.-China talks resume"),
    ],
)
def test_a_headline_loses_only_its_tags_and_codes(title, cleaned):
    assert clean_title(title) == cleaned


@pytest.mark.parametrize(
    ("body", "paragraphs"),
    [
        (
            "(Adds quotes)\nBy Ann Example\nOSLO, May 3 (Reuters) - The port reopened.\nShips came back.\n"
            "($1 = 10 crowns)\n(Reporting by Ann Example; Editing by Bo Sample)",
            ["The port reopened.", "Ships came back."],
        ),
        ("［東京　３日　ロイター］ - 港が再開した。\n（山田例子　編集：佐藤例）", ["港が再開した。"]),
        ("The port (shut since May) reopened (at last)", ["The port (shut since May) reopened (at last)"]),
    ],
)
def test_a_body_loses_only_its_dateline_and_sign_offs(body, paragraphs):
    assert clean_paragraphs(body) == paragraphs


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_hard_wrapped_lines_are_rejoined(newline):
    lines = [
        "Kaku Motors said on Tuesday that it would build a second plant",
        "near the harbour, where land is cheap and ships can dock all",
        "year round.",
        "    Work starts in May.",
    ]
    assert clean_paragraphs(newline.join(lines)) == [" ".join(lines[:3]), "Work starts in May."]


def test_codes_are_listed_once_in_order():
    assert instrument_codes("<KAKU.T> and ＜7203.T＞, <b>not this</b>, <KAKU.T>") == ["KAKU.T", "7203.T"]


def test_an_article_of_furniture_has_nothing_to_encode():
    assert news_sample("***", "(Reporting by Desk)") == ""
    assert prepare("***", "(Reporting by Desk)").sentences == ()


@pytest.mark.parametrize("unreadable", ["\0", "\ud83d"])
def test_an_unreadable_character_loses_none_of_the_text_around_it(unreadable):
    text = prepare(f"Port{unreadable}reopens", f"Ships{unreadable}came back.")
    assert text.sentences == ("Port reopens", "Ships came back.")


def test_width_and_shouting_are_folded_for_encoding_only():
    assert for_encoding("ｶﾞｿﾘﾝ３％") == "ガソリン3%"
    assert for_encoding("OIL FIRM IN BID TALKS") == "Oil firm in bid talks"
    assert for_encoding("OPEC") == "OPEC"
    assert prepare("ｶﾞｿﾘﾝ価格が下落", "").sentences == ("ｶﾞｿﾘﾝ価格が下落",)


def test_a_body_of_countless_fragments_keeps_them_all_in_fewer_sentences():
    fragments = [f"Lot {number}" for number in range(12_000)]
    sentences = prepare("", "\n".join(fragments), "en").sentences
    assert len(sentences) <= 5000
    assert " ".join(sentences) == " ".join(fragments)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.text(st.characters()), st.text(st.characters()))
def test_any_text_prepares_to_encodable_sentences(title, body):
    text = prepare(title, body)
    assert bool(text.sentences) == bool(news_sample(title, body))
    assert all(any(map(str.isalnum, sentence.encode().decode())) for sentence in text.sentences)
