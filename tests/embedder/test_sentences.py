"""Sentence splitting. The sentences are invented."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from embedder.text.preparation import prepare
from embedder.text.sentences import split_sentences

EXAMPLES = [
    ("en", ["Kaku Corp. Chief Executive A. Example met U.S. Treasury staff on Jan. 5.", "Shares rose 1.5%."]),
    ("en", ["It was sold to Kaku Inc.", "The price was secret.", '"Why not?" she asked.', "No. 2 plant shut."]),
    ("ja", ["社長は「需要は強い。増産する」と述べた。", "株価は３．５％上げた。"]),
    ("ja", ["「増産する。」と述べた。", "本当か？", "港は再開した。"]),
    ("de", ["Dr. Muster kam am 3. Mai mit ca. 40 Mio. Euro.", "Das war z. B. für Kaku genug."]),
    ("es", ["El Sr. Ejemplo viajó a EE. UU. el lunes.", "¿Volverá pronto?", "Nadie lo sabe."]),
    ("fr", ["M. Exemple et Mme. Modèle ont signé.", "« C'est fini ! »", "Le port rouvre."]),
    ("it", ["Il dott. Esempio ha firmato l'art. 5 ieri.", "Il porto riapre."]),
    ("pl", ["Prof. Przykład mieszka przy ul. Długiej, m.in. latem.", "Port otwarto w 2020 r.", "Statki wróciły."]),
    ("ru", ["А. С. Примеров живёт на ул. Морской в г. Пример.", "Порт открыт."]),
    ("tr", ["Prof. Dr. Örnek 3. Köprü'yü açtı.", "İhracat yüzde 1,5 arttı."]),
    ("ar", ["ارتفعت الأسعار 1.5 في المئة.", "هل يفتح الميناء؟", "قال د. مثال إنه سيفتح."]),
    ("zh", ["他说：“需求很强。我们将增产”，随后离开。", "股价上涨3.5%！", "港口重开了。"]),
]


def alphanumerics(text):
    return "".join(filter(str.isalnum, text))


@pytest.mark.parametrize(("lang", "sentences"), EXAMPLES)
def test_abbreviations_decimals_and_quotations_stay_whole(lang, sentences):
    space = "" if lang in ("ja", "zh") else " "
    assert split_sentences(space.join(sentences), lang) == sentences


def test_an_unclosed_quotation_swallows_nothing():
    text = prepare("", "社長は「需要は強い。増産する。\n港が再開した。船が戻った」。", "ja")
    assert text.sentences == ("社長は「需要は強い。", "増産する。", "港が再開した。", "船が戻った」。")


def test_the_last_sentence_of_a_long_article_stands_alone():
    sentences = prepare("", "輸出が増えた。" * 3000 + "最後に港が再開した。").sentences
    assert sentences == ("輸出が増えた。",) * 3000 + ("最後に港が再開した。",)


# At this size, work that grows with the square of the length would not finish.
@pytest.mark.parametrize("unit", ["あ", "a", ".", "「", "「あ」", "A. ", "word ", " ", "(", "。", "(了)", "\n"])
def test_very_long_repetitive_input_is_cut_into_short_sentences(unit):
    body = "Start " + unit * (200_000 // len(unit)) + " end"
    sentences = prepare("", body, "en").sentences
    assert max(map(len, sentences)) <= 600
    assert alphanumerics("".join(sentences)) == alphanumerics(body)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    st.lists(
        st.sampled_from([*"。．.!?！「」“”（）»… ,、aZ3３あ港я؟", " Mr", " U.S", "x" * 300]) | st.text(max_size=5)
    ),
    st.sampled_from(sorted({lang for lang, _ in EXAMPLES})),
)
def test_no_letter_or_digit_is_lost_or_repeated(parts, lang):
    paragraph = "".join(parts)
    assert alphanumerics("".join(split_sentences(paragraph, lang))) == alphanumerics(paragraph)
