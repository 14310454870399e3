"""Words, and the keyword terms made of them."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from embedder.words.tokens import content_words, words


@pytest.mark.parametrize(
    ("text", "lang", "expected"),
    [
        ("港が再開した。", "ja", ["港", "が", "再開", "し", "た"]),
        ("ｶﾞｿﾘﾝ価格が下落", "ja", ["ガソリン", "価格", "が", "下落"]),
        ("Kaku股价涨3.5%", "zh", ["Kaku", "股", "价", "涨", "3.5"]),
        ("Sales rose 1,200.5 in Q3.", "en", ["Sales", "rose", "1,200.5", "in", "Q3"]),
    ],
)
def test_text_is_cut_into_words(text, lang, expected):
    assert words(text, lang) == expected


def test_long_japanese_is_read_to_its_end():
    assert words("輸出が増えた。" * 3000 + "最後に港が再開した。", "ja")[-5:] == ["港", "が", "再開", "し", "た"]
    assert "".join(words("あいうえお" * 4000, "ja")) == "あいうえお" * 4000


@pytest.mark.parametrize("unreadable", ["\0", "\ud83d"])
def test_an_unreadable_character_hides_no_word(unreadable):
    assert words(f"輸出{unreadable}再開", "ja") == ["輸出", "再開"]
    assert words(f"port{unreadable}reopens", "en") == ["port", "reopens"]


def test_threads_do_not_see_each_others_words():
    nouns = ["輸出", "再開", "価格", "銀行"] * 10
    with ThreadPoolExecutor(4) as pool:
        found = pool.map(lambda noun: set(words(f"{noun}。" * 200, "ja")), nouns)
    assert list(found) == [{noun} for noun in nouns]


def test_content_words_leave_out_case_and_stop_words():
    assert content_words("The Harbour and the 10 ferries", "en") == ["harbour", "10", "ferries"]
    assert content_words("Havnen og streiken", "nb") == ["havnen", "streiken"]
