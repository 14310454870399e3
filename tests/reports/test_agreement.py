"""For random archives, expressions and filters, count, export and paged search agree with a plain scan."""

import random
from collections import Counter
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from babelwire import NewsIndex
from indexer.stores.elastic import tallies, words
from tests.support.stories import ids

# Invented, so that each is its own stem and has no equivalent.
WORDS = ["zorg", "plimk", "vrub", "klax", "drof", "snib"]
ZONES = ["UTC", "Asia/Tokyo", "America/New_York", "Asia/Kathmandu", "Australia/Lord_Howe"]
START = datetime(2024, 3, 1, tzinfo=UTC)


def some_article(chance, number):
    def text(most):
        return " ".join(chance.choices(WORDS, k=chance.randint(1, most)))

    fields = {"desk": chance.choice(["labour", "Labour", "trade", None]), "client": chance.sample("KMN", number % 3)}
    return {
        "id": f"a{number}",
        "title": text(2),
        "body": text(6),
        "lang": chance.choice(["en", "en", "id"]),
        "published": START + timedelta(minutes=chance.randrange(45 * 1440)) if number % 7 else None,
        "source": chance.choice(["Wire", "WIRE", "Paper", None]),
        "codes": chance.sample(["1.T", "2.T", "3.T"], chance.randint(0, 2)),
        "fields": fields,
    }


def some_match(chance, depth=2):
    """As typed, and as a test of an article."""
    kind = chance.choice(["word", "phrase", "prefix", "title"] + ["and", "or", "not"] * depth)
    word, other = chance.choices(WORDS, k=2)
    if kind == "word":
        return word, lambda each: word in f"{each.title} {each.body}"
    if kind == "phrase":
        return f'"{word} {other}"', lambda each: f"{word} {other}" in f"{each.title}|{each.body}"
    if kind == "prefix":
        return f"{word[:3]}*", lambda each: word in f"{each.title} {each.body}"
    if kind == "title":
        return f"title:{word}", lambda each: word in each.title
    (first, has_first), (second, has_second) = some_match(chance, depth - 1), some_match(chance, depth - 1)
    if kind == "not":
        return f"(NOT {first})", lambda each: not has_first(each)
    joined = all if kind == "and" else any
    return f"({first} {kind.upper()} {second})", lambda each: joined([has_first(each), has_second(each)])


def some_filters(chance, zone):
    day = (START + timedelta(days=chance.randrange(40))).date()
    choices = [
        ({"lang": "en"}, lambda each: each.lang == "en"),
        ({"not_lang": "en"}, lambda each: each.lang != "en"),
        ({"source": "wire"}, lambda each: each.source in ("Wire", "WIRE")),
        ({"code": "2.t"}, lambda each: "2.T" in each.codes),
        ({"since": str(day)}, lambda each: each.published and each.published.astimezone(zone).date() >= day),
        ({"until": str(day)}, lambda each: each.published and each.published.astimezone(zone).date() <= day),
        (
            {"where": {"Desk": "LABOUR", "client": ["K", "M"]}},
            lambda each: (
                each.fields.get("desk", "").lower() == "labour" and {"K", "M"} & {*each.fields.get("client", [])}
            ),
        ),
    ]
    chosen = chance.sample(choices, chance.randint(0, 2))
    options = {name: value for some, _ in chosen for name, value in some.items()}
    return options, lambda each: all(admits(each) for _, admits in chosen)


def keys(article, zone):
    local = article.published and article.published.astimezone(zone)
    return {
        "lang": [article.lang],
        "source": [article.source or "(none)"],
        "code": article.codes or ["(none)"],
        "desk": [article.fields.get("desk", "(none)")],
        "client": article.fields.get("client", ["(none)"]),
        "hour": [local.replace(minute=0).isoformat(timespec="minutes") if local else "undated"],
        "day": [f"{local:%Y-%m-%d}" if local else "undated"],
        "week": [f"{local:%G-W%V}" if local else "undated"],
        "month": [f"{local:%Y-%m}" if local else "undated"],
    }


def paged(news, **options):
    pages = [news.search(top=25, **options)]
    while pages[-1].next:
        pages.append(news.search(top=25, cursor=pages[-1].next, **options))
    return pages


def test_count_export_and_search_agree_with_a_plain_scan(any_settings, monkeypatch):
    monkeypatch.setattr(tallies, "_BUCKETS", 150)
    monkeypatch.setattr(words, "_SCANNED_AT_ONCE", 30)
    chance = random.Random(0)
    with NewsIndex(any_settings) as news:
        news.ingest((some_article(chance, number) for number in range(110)), wait=False)
        hiding = [{"status": "canceled"}, {"status": "withheld"}, {"embargo_until": "2099-01-01"}]
        news.ingest(({"id": f"a{number}"} | hiding[number % 3] for number in range(12)), wait=False)
        news.ingest((some_article(chance, number) for number in range(100, 110)), wait=False)
        archive = list(news.export())
        assert len(archive) == 98
        for name in ZONES * 5:
            zone = ZoneInfo(name)
            (match, has_words), (filters, passes) = some_match(chance), some_filters(chance, zone)
            options = filters | {"match": match, "literal": True, "timezone": name}
            expected = [each for each in archive if has_words(each) and passes(each)]
            pages, counts = paged(news, **options), news.count(by=list(keys(archive[0], zone)), **options)
            assert sorted(id for page in pages for id in ids(page)) == sorted(ids(expected)), options
            assert sorted(ids(news.export(**options))) == sorted(ids(expected)), options
            assert (counts.total, pages[0].total, pages[0].total_is_exact) == (len(expected), len(expected), True)
            for by, rows in counts.by.items():
                scanned = Counter(key.lower() for each in expected for key in keys(each, zone)[by])
                assert {key.lower(): count for key, count in rows.items() if count} == scanned, (by, options)
