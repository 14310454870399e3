"""Short queries made from the train splits, to train and validate the blend on. No dictionary gives a label.

A query is taken from an article. An article is relevant when its parallel version in the query's language has it.
`python -m benchmarks.short_training` prints samples.
"""

import hashlib
import json
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Literal

from wordfreq import get_frequency_dict

from benchmarks.corpora import DATA, WORK, scrambled
from benchmarks.mentions import Line, Mentions, mentions, stories_of
from benchmarks.short_wording import NAMES, Wording, wordings
from embedder.words.folding import folded

Pool = Literal["alt", "wmt"]

MOST_RELEVANT = 60
_CASE_ENDING = re.compile("([еыиую]|[ое]м|ах|ов|[eyiuęą]|em|ach|ów)$")
SHARES = {
    "place": 0.17,
    "person": 0.11,
    "surname": 0.08,
    "organisation": 0.09,
    "acronym": 0.06,
    "number": 0.03,
    "topic": 0.18,
    "phrase": 0.14,
    "name and topic": 0.14,
}


@dataclass(frozen=True)
class ShortAsk:
    text: str
    lang: str
    kind: str
    """One of SHARES, or "absent"."""
    pool: Pool
    wanted: str
    grades: dict[str, float]
    """Of the pool's relevant articles in `wanted`, from 0.7 for a passing mention to 1."""
    story: str
    """The same for every ask with this wording, so that none is both trained and validated on."""


@dataclass(frozen=True)
class Direction:
    pool: Pool
    lang: str
    wanted: str
    size: int


DIRECTIONS = [
    Direction("alt", "en", "ja", 2700),
    Direction("wmt", "en", "ja", 300),
    Direction("alt", "ja", "en", 2500),
    *(Direction("wmt", "en", wanted, 160) for wanted in ("de", "pl", "ru", "zh")),
    Direction("alt", "en", "en", 400),
    Direction("wmt", "en", "en", 200),
    Direction("alt", "ja", "ja", 400),
]
ALIGNED = [Direction("wmt", lang, "en", 180) for lang in ("de", "pl", "ru", "zh")]


def short_asks() -> list[ShortAsk]:
    kept = WORK / f"short-asks-{_version_of_rules()}.json"
    if not kept.exists():
        WORK.mkdir(parents=True, exist_ok=True)
        kept.write_text(json.dumps([asdict(ask) for ask in _made()]))
    held_out = _test_queries()
    asks = [ShortAsk(**fields) for fields in json.loads(kept.read_text())]
    return [ask for ask in asks if ask.story not in held_out]


def _version_of_rules() -> str:
    names = ("short_training.py", "short_wording.py", "mentions.py")
    return hashlib.sha256(b"".join(Path(__file__).with_name(name).read_bytes() for name in names)).hexdigest()[:12]


def _test_queries() -> set[str]:
    files = (DATA / "short-queries").glob("*.jsonl")
    return {_key(json.loads(line)["query"]) for file in files for line in file.read_text("utf-8").splitlines()}


def _key(text: str) -> str:
    return " ".join(map(folded, unicodedata.normalize("NFKC", text).split()))


def _made() -> Iterator[ShortAsk]:
    for way in DIRECTIONS:
        for kind, share in SHARES.items():
            yield from _mostly_broad(_present(way, kind), round(way.size * share * 0.78))
        yield from islice(_absent(way), way.size // 4)
    for way in ALIGNED:
        yield from _aligned(way)


def _mostly_broad(asks: Iterator[ShortAsk], count: int) -> list[ShortAsk]:
    """Left alone, most asks would have one relevant article."""
    drawn = list(islice(asks, 3 * count))
    broad = [ask for ask in drawn if len(ask.grades) > 1][: count * 4 // 5]
    narrow = [ask for ask in drawn if len(ask.grades) == 1]
    rest = [ask for ask in drawn if len(ask.grades) > 1][len(broad) :]
    return [*broad, *narrow, *rest][:count]


def _ask(way: Direction, wording: Wording, grades: dict[str, float]) -> ShortAsk:
    text = " ".join(wording.parts)
    # Not those that are another word in lower case, as US is.
    if scrambled(text + way.wanted) < "3" and not any(part.isupper() and len(part) < 4 for part in wording.parts):
        text = text.lower()
    return ShortAsk(text, way.lang, wording.kind if grades else "absent", way.pool, way.wanted, grades, _key(text))


@cache
def _offered(pool: Pool, lang: str) -> dict[str, list[Wording]]:
    """By kind, in a fixed shuffled order that favours what several stories offer. A text has one kind."""
    counts = Counter(each for found in wordings(pool, lang).values() for each in found)
    commonest = {each.parts: each for each in sorted(counts, key=lambda each: (counts[each], each))}
    by_kind = defaultdict(list)
    for each in sorted(commonest.values(), key=lambda each: _luck(*each.parts) / min(counts[each], 5) ** 2):
        by_kind[each.kind].append(each)
    return by_kind


def _luck(*texts: str) -> int:
    return int(scrambled(" ".join(texts)), 16)


def _lines_with(wording: Wording, source: Mentions) -> list[Line]:
    """Loose words count where they stand in one line or in neighbouring ones."""
    first, *others = (source.find(part, wording.kind in ("place", "name and topic")) for part in wording.parts)
    for lines in others:
        near = {Line(line.story, line.number + step) for line in lines for step in (-1, 0, 1)}
        first = [line for line in first if line in near]
    return first


def _grades(lines: Iterable[Line], searched: Mentions) -> dict[str, float]:
    numbers = defaultdict(list)
    for line in lines:
        if line.story in searched.articles:
            numbers[line.story].append(line.number)
    grades = {}
    for story, found in numbers.items():
        article = searched.articles[story]
        is_in_lead = min(found) <= bool(article["title"])
        by_count = (0.85, 1.0, 1.0) if is_in_lead else (0.7, 0.8, 0.9)
        grades[article["id"]] = by_count[min(len(found), 3) - 1]
    return grades


def _present(way: Direction, kind: str) -> Iterator[ShortAsk]:
    source, searched = mentions(way.pool, way.lang), mentions(way.pool, way.wanted)
    for wording in _turned(_offered(way.pool, way.lang)[kind], way):
        lines = _lines_with(wording, source)
        grades = _grades(lines, searched)
        if 1 <= len(grades) <= MOST_RELEVANT and _is_well_labelled(wording, lines, way):
            yield _ask(way, wording, grades)


def _turned(offered: list[Wording], way: Direction) -> list[Wording]:
    """The small directions would otherwise all ask the same."""
    if way.size >= 1000:
        return offered
    return [
        each
        for _, each in sorted((_luck(*each.parts, way.wanted) * (at + 50), each) for at, each in enumerate(offered))
    ]


def _is_well_labelled(wording: Wording, lines: list[Line], way: Direction) -> bool:
    """Not a vague word, which is translated in many ways, nor one of several words for a thing, as 米国 is."""
    if way.lang == way.wanted or wording.kind not in ("topic", "place"):
        return True
    searched = mentions(way.pool, way.wanted)
    alignment = searched.aligned_with(set(lines))
    if alignment is None:
        return wording.kind == "place"
    missed = stories_of(alignment.lines) - stories_of(lines)
    return alignment.agreement >= 0.5 and len(missed) <= max(1, len(stories_of(lines) & searched.articles.keys()) / 2)


def _absent(way: Direction) -> Iterator[ShortAsk]:
    offered = _offered("wmt" if way.pool == "alt" else "alt", way.lang)
    queued = [
        (place / share, wording)
        for kind, share in SHARES.items()
        for place, wording in enumerate(
            islice((each for each in _turned(offered[kind], way) if _is_absent(each, way)), way.size // 12)
        )
    ]
    return (_ask(way, wording, {}) for _, wording in sorted(queued))


def _is_absent(wording: Wording, way: Direction) -> bool:
    source, searched = mentions(way.pool, way.lang), mentions(way.pool, way.wanted)
    if len(wording.parts) == 1 and any(each.has_trace_of(wording.parts[0]) for each in (source, searched)):
        return False
    words = [word for part in wording.parts for word in part.replace("・", " ").split()]
    holding = [stories_of(source.find(word, is_place=True)) & searched.articles.keys() for word in words]
    if wording.kind == "person" and len(words) == 2 and _stands_alone(words[1], holding[1], way):
        return False
    return not set.intersection(*holding)


def _stands_alone(surname: str, stories: set[str], way: Direction) -> bool:
    """Whether a story has the surname without another given name, and so may mean this person."""
    people = wordings(way.pool, way.lang)
    return not all(
        any(each.kind == "person" and surname in each.parts[0] for each in people[story]) for story in stories
    )


def _aligned(way: Direction) -> Iterator[ShortAsk]:
    """Other languages have no rules of their own. They ask with the word that stands where an English one does.

    That English word also judges the stories that lack a version in the query's language.
    """
    source, english = mentions("wmt", way.lang), mentions("wmt", "en")
    offered = [each for kind in (*NAMES, "topic") for each in _offered("wmt", "en")[kind] if " " not in each.parts[0]]
    present, absent = dict[str, ShortAsk](), dict[str, ShortAsk]()
    for wording in sorted(offered, key=lambda each: _luck(*each.parts, way.lang)):
        lines = _lines_with(wording, english)
        text = _counterpart(wording, set(lines), source)
        if not text:
            continue
        unjudged = [line for line in lines if line.story not in source.articles]
        grades = _grades([*source.find(text), *unjudged], english)
        if 1 <= len(grades) <= MOST_RELEVANT:
            present[text] = _ask(way, Wording(wording.kind, (text,)), grades)
        if _is_absent(wording, Direction("alt", "en", "en", 0)):
            absent[text] = _ask(replace(way, pool="alt"), Wording(wording.kind, (text,)), {})
    yield from islice(present.values(), way.size * 3 // 4)
    yield from islice(absent.values(), way.size // 4)


def _counterpart(wording: Wording, lines: set[Line], source: Mentions) -> str | None:
    alignment = source.aligned_with(lines)
    if alignment is None or alignment.agreement < 0.85 or len(alignment.term) < 2:
        return None
    frequencies = get_frequency_dict(source.lang)
    if source.lang == "zh":
        return alignment.term if alignment.term in frequencies else None
    tokens = [token for line in alignment.lines for token in source.tokens[line] if token.stem == alignment.term]
    # The shortest form is most often the one without a case ending.
    text = min((token.text for token in tokens), key=lambda text: (len(text), -frequencies.get(text.lower(), 0), text))
    if wording.kind == "acronym":
        return text if text.isupper() else None
    if wording.kind != "surname" and _CASE_ENDING.search(text) and source.lang != "de":
        return None
    is_capital_due = wording.kind != "topic" or source.lang == "de"
    return text if text[0].isupper() == is_capital_due else None


if __name__ == "__main__":
    groups = defaultdict(list)
    for ask in short_asks():
        groups[ask.lang, ask.wanted, ask.kind].append(f"{ask.text} ({len(ask.grades)})")
    for (lang, wanted, kind), texts in groups.items():
        print(f"{lang} to {wanted}, {kind}, {len(texts)}: {', '.join(sorted(texts, key=scrambled)[:20])}")
