"""Which language a text is in: the feed's tag, unless the script says otherwise."""

import re
import unicodedata
from collections import Counter
from functools import cache

import regex
from lingua import IsoCode639_1, IsoCode639_3, Language, LanguageDetector, LanguageDetectorBuilder

from wirecore.errors import InvalidInputError

UNKNOWN = "und"

_SAMPLE = 600
_SHORT_TEXT = 120
_LANGUAGES_BY_SCRIPT = {
    "Han": "ja zh",
    "Hangul": "ko",
    "Cyrillic": "ru uk bg sr mk be kk mn ky tg tt uz",
    "Arabic": "ar fa ur ps ku ug sd",
    "Greek": "el",
    "Hebrew": "he yi",
    "Thai": "th",
    "Devanagari": "hi mr ne",
}
_NEVER_LATIN = set(" ".join(_LANGUAGES_BY_SCRIPT.values()).split()) - {"sr", "uz", "ku", "kk"}
_KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")
_SCRIPTS = {name: regex.compile(rf"\p{{{name}}}") for name in ("Latin", *_LANGUAGES_BY_SCRIPT)}
# A headline gives too little evidence to choose among all 75 languages.
_COMMON = "en de es fr it pl tr pt nl sv id vi ru uk ar fa"
_TAG = re.compile(r"([a-z]{2,3})(?:[-_][a-z0-9]+)*")
_ALIASES = {"jp": "ja", "cn": "zh", "ger": "de", "fre": "fr", "chi": "zh", "nb": "no", "nn": "no"}


def primary_subtag(tag: str | None) -> str | None:
    """ "en" from "EN", "en_US", "eng" or "English". None where the tag names no language."""
    tag = (tag or "").strip().lower()
    if not (match := _TAG.fullmatch(tag)):
        named = (language for language in Language.all() if language.name.lower() == tag)
        return next((language.iso_code_639_1.name.lower() for language in named), None)
    code = match[1]
    if len(code) == 3 and hasattr(IsoCode639_3, code.upper()):
        code = Language.from_iso_code_639_3(IsoCode639_3.from_str(code)).iso_code_639_1.name.lower()
    return None if code in (UNKNOWN, "mul", "zxx") else _ALIASES.get(code, code)


def language_code(name: str) -> str:
    """A language that a user asked for by tag or name."""
    if code := UNKNOWN if name == UNKNOWN else primary_subtag(name):
        return code
    raise InvalidInputError(f"{name[:40]!r} is not a language; use a code such as en or ja")


def identify(text: str, tag: str | None = None) -> str:
    """The same text and tag always give the same answer."""
    declared = primary_subtag(tag)
    sample = unicodedata.normalize("NFKC", text[:_SAMPLE])
    counts = Counter({name: len(pattern.findall(sample)) for name, pattern in _SCRIPTS.items()})
    kana = len(_KANA.findall(sample))
    # One such character says as much as a short word, and these languages quote Latin names freely.
    counts["Han"] = 4 * (counts["Han"] + kana)
    counts["Hangul"] *= 4
    script, letters = counts.most_common(1)[0]
    if not letters:
        return declared or _detect(sample)
    if script == "Han":
        return "ja" if kana * 40 >= letters else _japanese_or_chinese(sample, declared)
    if script != "Latin":
        return declared if declared in _LANGUAGES_BY_SCRIPT[script].split() else _detect(sample)
    own_script = sum(counts[name] for name, codes in _LANGUAGES_BY_SCRIPT.items() if declared in codes.split())
    if declared and (declared not in _NEVER_LATIN or own_script * 10 >= letters):
        return declared
    return _detect(sample)


def _japanese_or_chinese(sample: str, declared: str | None) -> str:
    """Without kana, the answer is the language whose character set holds the text."""
    han = "".join(_SCRIPTS["Han"].findall(sample))
    japanese, simplified, traditional = (
        len(han.encode(charset, "ignore")) for charset in ("shift_jis", "gb2312", "big5")
    )
    if japanese != max(simplified, traditional):
        return "ja" if japanese > max(simplified, traditional) else "zh"
    if declared in ("ja", "zh"):
        return declared
    # Japanese does not go on for long without kana.
    return "ja" if len(han) <= 20 else "zh"


def _detect(sample: str) -> str:
    latin_or_shared = regex.search(r"[\p{Latin}\p{Cyrillic}\p{Arabic}]", sample)
    detector = _detector(common_only=len(sample) < _SHORT_TEXT and bool(latin_or_shared))
    ranked = detector.compute_language_confidence_values(sample.lower())
    # Rounded, because the sums behind a confidence run in no fixed order.
    scores = {value.language.iso_code_639_1.name.lower(): round(value.value, 6) for value in ranked}
    if len(sample) < _SHORT_TEXT and "en" in scores:
        scores["en"] *= 2
    best = max(sorted(scores), key=scores.__getitem__)
    return _ALIASES.get(best, best) if scores[best] else UNKNOWN


@cache
def _detector(*, common_only: bool) -> LanguageDetector:
    if common_only:
        return LanguageDetectorBuilder.from_iso_codes_639_1(*map(IsoCode639_1.from_str, _COMMON.split())).build()
    return LanguageDetectorBuilder.from_all_languages().build()
