"""Splits a paragraph of news into sentences, in time linear in its length."""

import re
from collections.abc import Iterator

_ABBREVIATIONS = {
    language: frozenset(words.split())
    for language, words in {
        "en": "mr mrs ms dr prof sen sens rep reps gov gen lt col maj capt sgt cpl pvt adm cmdr rev hon pres supt det"
        " st mt ft jr sr messrs corp inc co cos ltd plc bros dept univ assn ave blvd vs v approx est e.g i.e"
        " jan feb mar apr jun jul aug sep sept oct nov dec calif fla ariz colo conn mich minn okla tenn",
        "de": "dr prof hr fr st nr bzw ca vgl ggf inkl evtl mio mrd sog str abs art tel jh dipl ing co bspw mind",
        "es": "sr sra srta sres dr dra prof lic ing gral av avda núm art pág ud uds dña sto sta ee ee.uu",
        "fr": "mm mme mmes mlle dr pr me st ste av bd art cf env janv févr avr juil sept oct nov déc",
        "it": "sig sigg dott dr prof avv ing on sen art pag gen mons",
        "pl": "prof dr hab inż mgr ul al pl ks św gen płk im tzw tj np m.in ok godz nr art woj tys proc ds red",
        "ru": "гг ул им проф акад ген св тыс обл пос стр см напр англ",
        "tr": "prof dr doç yrd av op uzm sn st org gen alb mah cad sok no vb örn bkz",
    }.items()
}
# These close a sentence as often as not, so the next word decides.
_COMPANY_ENDINGS = frozenset(["corp", "inc", "co", "cos", "ltd", "plc", "jr", "sr"])
_OPENERS = frozenset(
    "The A An It Its He His She Her They Their We I This That These Those There But And However In On At As If"
    " When While After Meanwhile Shares".split()
)
_BEFORE_NUMBERS = frozenset(["no", "nos", "fig", "vol", "art", "pp"])
_ORDINAL_LANGUAGES = frozenset(["de", "tr", "pl", "cs", "da", "no", "nb", "nn", "fi", "hu"])
_CLOSERS = {"「": "」", "『": "』", "（": "）", "“": "”"}
_QUOTE_MARK = re.compile("[「」『』（）“”]")
_LONGEST_QUOTE = 200
_STOP = re.compile(r"""(?:[。｡！？]|(?<![0-9０-９Ａ-Ｚ])．)+[」』）”’]*|[.!?…؟।]+(?: ?»|["'”’“)\]])*""")
_WORD_BEFORE = re.compile(r"[\w.]*\Z")
_WORD_AFTER = re.compile(r" +[\"'“‘«(¿¡]*(\w*)")
_INITIALS = re.compile(r"(?:[^\W\d]{1,2}\.)*[^\W\d]")
_CJK = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uff66-\uff9f]")
_LONGEST_SENTENCE = 600
_LONGEST_CJK_SENTENCE = 240


def split_sentences(paragraph: str, lang: str) -> list[str]:
    """Every letter and digit of the paragraph is in exactly one sentence. Overlong ones are cut up."""
    ends = [*_sentence_ends(paragraph, lang), len(paragraph)]
    sentences = (paragraph[start:end].strip() for start, end in zip([0, *ends], ends, strict=False))
    return [piece for sentence in sentences for piece in _pieces(sentence) if any(map(str.isalnum, piece))]


def _sentence_ends(paragraph: str, lang: str) -> Iterator[int]:
    quoted = _quoted_positions(paragraph)
    for stop in _STOP.finditer(paragraph):
        if not stop[0][0].isascii() and stop[0][0] not in "…؟।":
            # 「増産する。」と述べた goes on after the bracket.
            goes_on = stop[0][-1] in "」』）" and paragraph.startswith(("と", "な", "の", "を", "、"), stop.end())
            if not quoted[stop.end() - 1] and not goes_on:
                yield stop.end()
        elif _ends_spaced_sentence(paragraph, stop, lang):
            yield stop.end()


def _quoted_positions(paragraph: str) -> bytearray:
    """Marks the insides of brackets that close soon, so an unclosed one swallows nothing."""
    quoted = bytearray(len(paragraph))
    opened: dict[str, int] = {}
    for mark in _QUOTE_MARK.finditer(paragraph):
        if mark[0] in _CLOSERS:
            opened[_CLOSERS[mark[0]]] = mark.start()
        elif (start := opened.pop(mark[0], None)) is not None and mark.start() - start <= _LONGEST_QUOTE:
            quoted[start : mark.start()] = b"\1" * (mark.start() - start)
    return quoted


def _ends_spaced_sentence(paragraph: str, stop: re.Match[str], lang: str) -> bool:
    after = _WORD_AFTER.match(paragraph, stop.end())
    if not after or after[1][:1].islower():
        return False
    if stop[0] != ".":
        return True
    before = _WORD_BEFORE.search(paragraph, max(0, stop.start() - 20), stop.start())
    word, following = before[0] if before else "", after[1]
    folded = word.lower()
    if word.isdigit():
        return not (lang in _ORDINAL_LANGUAGES and len(word) <= 2)
    if folded in _BEFORE_NUMBERS and following[:1].isdigit():
        return False
    if lang == "pl" and word == "r":
        return True
    if folded in _COMPANY_ENDINGS or _INITIALS.fullmatch(word):
        return following in _OPENERS and not paragraph.startswith(".", after.end())
    return folded not in _ABBREVIATIONS.get(lang, _ABBREVIATIONS["en"])


def _pieces(sentence: str) -> Iterator[str]:
    limit = _LONGEST_CJK_SENTENCE if _CJK.search(sentence) else _LONGEST_SENTENCE
    start = 0
    while len(sentence) - start > limit:
        window = (start + limit // 2, start + limit)
        pause = max(sentence.rfind(mark, *window) for mark in (", ", "; ", "、", "，", "。", "،"))
        cut = 1 + (pause if pause > 0 else sentence.rfind(" ", *window)) or window[1]
        yield sentence[start:cut].strip()
        start = cut
    yield sentence[start:].strip()
