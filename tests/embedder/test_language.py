"""A feed's tag comes first, unless the text plainly contradicts it."""

import os
import subprocess
import sys

import pytest

from embedder.probes import probe_sentences
from embedder.text.language import identify, language_code, primary_subtag
from wirecore.errors import InvalidInputError

PROBES = {lang: " ".join(sentences) for lang, sentences in probe_sentences().items()}
NORWEGIAN = (
    "Havnen åpnet igjen tirsdag etter at streiken ble avsluttet, og de første skipene la til kai før det ble lyst. "
    "Arbeiderne fikk høyere lønn, men ledelsen sier at det vil ta flere uker å få unna køen av containere. "
    "Regjeringen ønsker ikke å kommentere avtalen før den er godkjent av medlemmene."
)


@pytest.mark.parametrize("lang", PROBES)
def test_an_article_gets_its_language_with_the_right_tag_a_wrong_one_or_none(lang):
    wrong = "it" if lang == "en" else "en"
    assert [identify(PROBES[lang], tag) for tag in (lang, wrong, None)] == [lang] * 3


@pytest.mark.parametrize(
    ("text", "tag", "lang"),
    [
        ("日銀総裁、円安警戒", None, "ja"),
        ("央行宣布下调利率", None, "zh"),
        ("港の再開は来週", "en", "ja"),
        ("ｶﾞｿﾘﾝ", None, "ja"),
        ("Kaku Motors、新型EVを発表", None, "ja"),
        ("항구가 다시 열렸다", "ja", "ko"),
        ("Банк повысил ставку", "en", "ru"),
        ("Банк підвищив ставку", "uk", "uk"),
        ("Το λιμάνι άνοιξε", None, "el"),
        ("துறைமுகம் மீண்டும் திறக்கப்பட்டது (AP)", "en", "ta"),
        ("Port reopens after the strike", "ja", "en"),
        ("Port reopens after the strike", "it", "it"),
        ("Hafen nach dem Streik wieder geöffnet", None, "de"),
        ("12:30 +1.5%", None, "und"),
        ("12:30 +1.5%", "de", "de"),
    ],
)
def test_a_headline_follows_its_tag_unless_the_script_differs(text, tag, lang):
    assert identify(text, tag) == lang


@pytest.mark.parametrize("tag", ["nb", "nn", "no"])
def test_a_close_relative_does_not_override_a_tag(tag):
    assert identify(NORWEGIAN, tag) == tag


def test_a_foreign_opening_does_not_override_a_tag():
    assert identify(f"{PROBES['en'][:280]} {PROBES['it']}", "it") == "it"


def test_a_tag_that_the_detector_does_not_know_is_kept():
    assert identify(PROBES["en"], "mi") == "mi"


def test_every_process_gives_the_same_answer():
    code = "from embedder.text.language import identify; print(*[identify('OIL FIRM IN BID TALKS') for _ in range(50)])"
    for seed in "12":
        output = subprocess.check_output([sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": seed})
        assert output.split() == [b"en"] * 50


@pytest.mark.parametrize(
    ("tag", "code"),
    [
        *((tag, "en") for tag in ("EN", " en_US ", "en-GB", "eng", "English")),
        *((tag, None) for tag in (None, "", "und", "mul", "not a language")),
        *[("jp", "ja"), ("ger", "de"), ("zh-Hant-TW", "zh"), ("nb-NO", "nb"), ("nn", "nn"), ("fil", "fil")],
    ],
)
def test_tags_are_read_as_feeds_write_them(tag, code):
    assert primary_subtag(tag) == code


def test_asking_for_something_that_is_no_language_is_refused():
    assert language_code("Japanese") == "ja"
    with pytest.raises(InvalidInputError, match="such as en or ja"):
        language_code("japanease")
