"""The public dictionaries as one SQLite file in the cache."""

import hashlib
import logging
import math
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock

from embedder.words.analysis import ANALYSIS_VERSION, joined, words_of
from embedder.words.equivalents.balance import Balance
from embedder.words.equivalents.dictionaries import (
    buckwalter,
    cedict,
    cldr,
    countries,
    edinet,
    geonames,
    jmdict,
    jmdict_glosses,
    jmnedict,
    multiwordnet,
)
from embedder.words.equivalents.dictionaries.link import Link, frequencies
from embedder.words.languages import described_languages
from wirecore.files import cache_folder

COMPILE_VERSION = 2
"""Raise it when the same packages would give another file."""
READERS = (jmdict, jmnedict, edinet, cedict, buckwalter, jmdict_glosses, multiwordnet, cldr, countries, geonames)
WEAKEST = 0.15

log = logging.getLogger("babelwire")

_STAGE = """
    PRAGMA journal_mode = OFF;
    CREATE TEMP TABLE staged (
        english_key, english_form, english, lang, key, form, word, to_english, from_english,
        weight, is_distinct, most_lag);
"""
# `lag` is how many powers of ten rarer a link is than the commonest for the same English word.
_FINISH = f"""
    CREATE TABLE links (
        english_key TEXT, lang TEXT, word TEXT, english TEXT, key TEXT, form TEXT, to_english INT, from_english INT,
        PRIMARY KEY (english_key, lang, word, english)) WITHOUT ROWID;
    INSERT INTO links
    SELECT english_key, lang, word, english, key, max(iif(is_distinct, form, NULL)),
        round(100 * max(to_english * max(1 - (1.05 - to_english) * max(lag - 0.5, 0), 0.55 * to_english + 0.05))),
        round(100 * max(from_english * max(1 - 0.25 * max(lag - 0.3, 0), 0.3)))
    FROM (
        SELECT *, min(coalesce(max(weight) OVER (PARTITION BY english_form, lang) - weight, 0), most_lag) AS lag
        FROM staged)
    GROUP BY english_key, lang, word, english;
    CREATE INDEX by_word ON links (key, lang) WHERE to_english >= {round(100 * WEAKEST)};
    CREATE INDEX by_form ON links (form) WHERE form IS NOT NULL;
"""


def compiled() -> Path:
    """Compiles it if need be. Other processes wait for that."""
    path = cache_folder() / "dictionaries" / f"{_digest()}.sqlite"
    if path.exists():
        return path
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            log.warning("Compiling the dictionaries. This happens once and takes about a minute.")
            write(path, (link for reader in READERS for link in reader.links()))
    return path


def write(path: Path, links: Iterable[Link]) -> None:
    draft = path.with_suffix(".draft")
    draft.unlink(missing_ok=True)
    with closing(sqlite3.connect(draft)) as connection:
        connection.executescript(_STAGE)
        connection.executemany("INSERT INTO staged VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", _rows(links))
        connection.executescript(_FINISH)
    frequencies.cache_clear()
    draft.replace(path)


def key_and_form(text: str, lang: str) -> tuple[str, str]:
    words = words_of(text, lang)
    return joined(word.stem for word in words), joined(word.form for word in words)


def _rows(links: Iterable[Link]) -> Iterator[tuple[str | float | None, ...]]:
    analysed = lru_cache(50_000)(key_and_form)
    for link in map(Balance().balanced, links):
        strength = max(link.to_english, link.from_english)
        if strength < WEAKEST:
            continue
        english, word = analysed(link.english, "en"), analysed(link.word, link.lang)
        weight = None if link.frequency is None else link.frequency + 3 * math.log10(max(link.from_english, 0.1))
        if english[0] and word[0]:
            strengths = link.to_english, link.from_english
            yield (
                *english,
                link.english,
                link.lang,
                *word,
                link.word,
                *strengths,
                weight,
                link.is_distinct,
                _most_lag(link),
            )


def _most_lag(link: Link) -> float:
    """A long name means the one thing, however rare this spelling of it is."""
    is_long_name = not link.english.islower() and len(link.word) >= 4
    return 1.2 if is_long_name else 9


def _digest() -> str:
    packages = sorted({"wordfreq", *(reader.PACKAGE for reader in READERS)})
    made_of = COMPILE_VERSION, ANALYSIS_VERSION, described_languages(), [version(name) for name in packages]
    return hashlib.sha256(repr(made_of).encode()).hexdigest()[:16]
