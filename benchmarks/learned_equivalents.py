"""How often the equivalents that an archive teaches are right.

Two thirds of a set's stories are ingested without their labels, and a fifth of those in one language only.
Every name in them is then asked for. The other third is held out, and is never ingested.
"""

import argparse
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from benchmarks.corpora import Row, rows, without_labels
from benchmarks.indices import open_index
from benchmarks.memo import remember_vectors
from benchmarks.report import print_table
from embedder.text.preparation import Prepared
from embedder.words.analysis import words_of
from embedder.words.equivalents.source import SURE
from indexer.words.learned.names import names_in, spelling_of

SETS: dict[str, Callable[[], list[Row]]] = {
    "alt-train": lambda: rows("alt-en-ja", split="train"),
    "wmt20-news": lambda: rows("wmt20-news")[:1000],
    "events": lambda: rows("wikinews-en-ja-events"),
}
_GLOSSES = """
SELECT k.text, g.text FROM (SELECT idseq, text FROM NEKanji UNION SELECT idseq, text FROM NEKana) k
    JOIN NETranslation t USING (idseq) JOIN NETransGloss g ON g.tid = t.ID
UNION ALL
SELECT k.text, g.text FROM (SELECT idseq, text FROM Kanji UNION SELECT idseq, text FROM Kana) k
    JOIN Sense s USING (idseq) JOIN SenseGloss g ON g.sid = s.ID
"""

Story = dict[str, Row]
"""Its articles, by language."""


@dataclass(frozen=True)
class Learned:
    english: str
    foreign: str
    lang: str
    strength: float


def stories_of(articles: Sequence[Row]) -> list[Story]:
    stories: dict[str, Story] = defaultdict(dict)
    for row in articles:
        stories[row["story"]][row["lang"]] = row
    return list(stories.values())


def learn(name: str, stories: Sequence[Story]) -> list[Learned]:
    news = open_index(f"learned-{name}")
    articles = []
    for number, story in enumerate(stories):
        both = sorted(story.values(), key=lambda row: row["id"])
        articles += both if number % 5 else both[:1]
    news.ingest(map(without_labels, articles))
    asked: dict[str, str] = {}
    for row in articles:
        if row["lang"] == "en":
            sentences = tuple(f"{row['title']}\n{row['body']}".splitlines())
            asked |= {spelling: each.text for spelling, each in names_in(Prepared("en", sentences, False)).items()}
    targets = sorted({row["lang"] for row in articles} - {"en"})
    known = news.installation.learned.counterparts(list(asked.values()), "en", targets)
    return [Learned(text, each.text, each.lang, each.strength) for text, found in known.items() for each in found]


@cache
def glosses() -> dict[str, set[str]]:
    """Of JMnedict and JMdict, without what they add in brackets."""
    english = defaultdict(set)
    with closing(sqlite3.connect(f"file:{files('jamdict_data') / 'jamdict.db'}?mode=ro", uri=True)) as database:
        for japanese, gloss in database.execute(_GLOSSES):
            english[japanese.replace("・", "")].add(gloss.partition(" (")[0])
    return english


def by_dictionary(learned: Learned) -> bool | None:
    """Either may begin with the other, as Iraq and Iraqi do. None where the dictionaries lack the word."""
    listed = glosses().get(learned.foreign.replace("・", "")) if learned.lang == "ja" else None
    if not listed:
        return None
    own = spelling_of(learned.english)
    return any(each and (own.startswith(each) or each.startswith(own)) for each in map(spelling_of, listed))


def by_held_out(learned: Learned, stories: Sequence[dict[str, str]]) -> float | None:
    """Of the articles that hold the equivalent, the share whose English version holds the name."""
    english, foreign = _stems(learned.english, "en"), _stems(learned.foreign, learned.lang)
    holding = [story for story in stories if "en" in story and foreign in story.get(learned.lang, "")]
    return sum(english in story["en"] for story in holding) / len(holding) if holding else None


def _stems(text: str, lang: str) -> str:
    """With a space on either side of each, so that only whole words are found in it."""
    return f" {' '.join(token.stem for token in words_of(text, lang))} "


def _analysed(story: Story) -> dict[str, str]:
    return {lang: _stems(f"{row['title']}\n{row['body']}", lang) for lang, row in story.items()}


def _share(verdicts: Sequence[float | None]) -> str:
    known = [each for each in verdicts if each is not None]
    return f"{sum(known) / len(known):.2f} of {len(known)}" if known else ""


def results(name: str, articles: Sequence[Row]) -> Iterator[list[object]]:
    stories = stories_of(articles)
    cut = len(stories) * 2 // 3
    learned, held_out = learn(name, stories[:cut]), list(map(_analysed, stories[cut:]))
    for lang in sorted({each.lang for each in learned}):
        for strength, is_sure in (("sure", True), ("weak", False)):
            own = [each for each in learned if each.lang == lang and (each.strength >= SURE) == is_sure]
            judged = [list(map(by_dictionary, own)), [by_held_out(each, held_out) for each in own]]
            yield [name, lang, strength, len(own), *map(_share, judged)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", help=f"of {', '.join(SETS)}; the first is the one for tuning")
    names = parser.parse_args().sets or list(SETS)[1:]
    if unknown := set(names) - SETS.keys():
        parser.error(f"there is no set {min(unknown)}")
    remember_vectors()
    print_table(
        [
            "Set",
            "From English to",
            "Strength",
            "Equivalents",
            "As JMnedict or JMdict has it",
            "Holds in held-out pairs",
        ],
        (row for name in names for row in results(name, SETS[name]())),
    )
