"""One dictionary's links, analysed and written to a file of their own. `compiling` runs this as a program."""

import gc
import math
import sqlite3
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from embedder.words.analysis import joined, words_of
from embedder.words.equivalents.balance import Balance
from embedder.words.equivalents.dictionaries.countries import is_country
from embedder.words.equivalents.dictionaries.link import Link

WEAKEST = 0.15


class Row(NamedTuple):
    english_key: str
    english_form: str
    english: str
    lang: str
    key: str
    form: str | None
    """Only of a word that is recognised in a query of any language."""
    word: str
    to_english: float
    from_english: float
    weight: float | None
    """A link loses strength as it lags behind the weightiest for the same English word."""
    most_lag: float


def stage(path: Path, links: Iterable[Link]) -> None:
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.executescript(f"PRAGMA journal_mode = OFF; CREATE TABLE staged ({', '.join(Row._fields)})")
        connection.executemany(f"INSERT INTO staged VALUES ({', '.join('?' * len(Row._fields))})", _rows(links))


def key_and_form(text: str, lang: str) -> tuple[str, str]:
    words = words_of(text, lang)
    return joined(word.stem for word in words), joined(word.form for word in words)


def _rows(links: Iterable[Link]) -> Iterator[Row]:
    analysed = cache(key_and_form)

    @cache
    def in_english(text: str) -> tuple[str, str]:
        # Phrases are many and their words few.
        words = [analysed(word, "en") for word in text.split()]
        return " ".join(key for key, _ in words if key), " ".join(form for _, form in words if form)

    for link in map(Balance().balanced, links):
        if max(link.to_english, link.from_english) < WEAKEST:
            continue
        english_key, english_form = in_english(link.english)
        key, form = analysed(link.word, link.lang)
        if english_key and key:
            yield Row(
                english_key,
                english_form,
                link.english,
                link.lang,
                key,
                form if link.is_distinct else None,
                link.word,
                link.to_english,
                link.from_english,
                _weight(link),
                _most_lag(link),
            )


def _weight(link: Link) -> float | None:
    return None if link.frequency is None else link.frequency + 3 * math.log10(max(link.from_english, 0.1))


def _most_lag(link: Link) -> float:
    """A long name means the one thing, however rare this spelling of it is. Countries have too many."""
    is_name = not link.english.islower() and len(link.english) > 2 and not is_country(link.english)
    return 1.2 if is_name and (len(link.word) >= 4 or " " in link.english) else math.inf


if __name__ == "__main__":
    # Millions of objects live to the end, and the collector would keep going through them.
    gc.disable()
    _, reader, target = sys.argv
    stage(Path(target), import_module(reader).links())
