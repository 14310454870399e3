"""The ranking tasks: queries, the pool that each searches, and the answers."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from benchmarks.corpora import Row, rows, without_labels

NTREX_LANGUAGES = ("ja", "de", "es", "fr", "it", "pl", "ru", "tr", "ar", "zh")


@dataclass(frozen=True)
class Ask:
    """With an id, the query is that indexed article."""

    text: str
    relevant: frozenset[str]
    id: str = ""
    languages: tuple[str, ...] = ()


@dataclass(frozen=True)
class Task:
    """`articles` go into the index named `index`. Those with a source in `sources` are the pool."""

    name: str
    index: str
    articles: list[Row]
    sources: tuple[str, ...]
    asks: list[Ask]


def whole_text(row: Row) -> str:
    return f"{row['title']}\n{row['body']}".strip()


def alt_tasks() -> Iterator[Task]:
    english, japanese = (rows("alt-en-ja", split="test", lang=lang) for lang in ("en", "ja"))
    archive = [_tagged(row, f"{row['lang']}-{row['split']}") for row in rows("alt-en-ja")]
    en, ja = "en-test", "ja-test"

    def asks(texts: list[str], partners: list[Row]) -> list[Ask]:
        return [
            Ask(text, frozenset([row["id"]]), "", (row["lang"],)) for text, row in zip(texts, partners, strict=True)
        ]

    articles = asks([row["body"] for row in japanese], english)
    yield Task(
        "article", "alt", archive, (en,), [replace(a, id=row["id"]) for a, row in zip(articles, japanese, strict=True)]
    )
    leads = [_tagged(row, en) | {"body": _lines(row, 0, 1)} for row in english]
    yield Task("lead", "alt-leads", leads, (en,), asks([_lines(row, 0, 1) for row in japanese], english))
    headlines = asks([row["url_title"] for row in english], japanese)
    yield Task("headline", "alt", archive, (ja,), headlines)
    yield Task("mixed", "alt", archive, (ja, "en-train"), [replace(ask, languages=()) for ask in headlines])
    yield Task("detail", "alt", archive, (ja,), asks([_lines(row, -1, None) for row in english], japanese))
    tails = [_tagged(row, en) | {"body": _lines(row, 3, None)} for row in english]
    yield Task("same event", "alt-tails", tails, (en,), asks([_lines(row, 0, 3) for row in japanese], english))


def unseen_tasks() -> Iterator[Task]:
    """Sets that nothing was trained or tuned on. ntrex's articles are indexed without their headlines."""
    bodies = [_tagged(row, row["lang"]) | {"title": ""} for row in rows("ntrex")]
    for lang in NTREX_LANGUAGES:
        for asked, found in (("en", lang), (lang, "en")):
            partners = zip(rows("ntrex", lang=asked), rows("ntrex", lang=found), strict=True)
            asks = [Ask(a["title"], frozenset([b["id"]]), "", (found,)) for a, b in partners if a["title"]]
            yield Task(f"ntrex {asked}-{found}", "ntrex", bodies, (found,), asks)
    blurbs = rows("wikipedia-itn")
    languages = sorted({row["lang"] for row in blurbs})
    asks = [
        Ask(
            row["body"],
            frozenset(
                other["id"] for other in rows("wikipedia-itn", story=row["story"]) if other["lang"] != row["lang"]
            ),
            row["id"],
            tuple(lang for lang in languages if lang != row["lang"]),
        )
        for row in blurbs
    ]
    yield Task("wikipedia-itn", "itn", [_tagged(row, "itn") for row in blurbs], ("itn",), asks)


def _tagged(row: Row, source: str) -> Row:
    return without_labels(row) | {"source": source}


def _lines(row: Row, start: int, stop: int | None) -> str:
    return "\n".join(row["body"].split("\n")[start:stop])
