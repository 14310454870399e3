"""Real agencies' files, against their model-made labels."""

import json
from itertools import permutations

import pytest

from babelwire import NewsIndex, NotFoundError
from indexer.feeds.items import Problem
from indexer.feeds.sources import read_source
from indexer.ingest.intake import admitted

# Its label accepts no date, for a Portuguese month name.
UNDATED = "rss/rss2-latin1-uol.xml"


def collapsed(text):
    return " ".join((text or "").split())


def differences(label, path):
    items = list(admitted(read_source(path)))
    yield from (str(item) for item in items if isinstance(item, Problem) and item.outcome == "rejected")
    read = [item.to_dict() for item in items if not isinstance(item, Problem)]
    notices = sum(article["status"] in ("canceled", "withheld") for article in read)
    if (len(read) - notices, notices) != (label["articles"], label.get("notices", 0)):
        yield f"{len(read) - notices} articles and {notices} notices"
    for name, wanted in (label["first"] or {}).items() if read else ():
        found = read[0].get(name)
        if name == "body_contains":
            found = collapsed(read[0]["body"])
            agrees = collapsed(wanted) in found if wanted else not found
        elif name == "title":
            agrees = collapsed(found) == collapsed(wanted)
        else:
            is_free = (name in ("id", "lang") and not wanted) or (name, label["file"], found) == (
                "published",
                UNDATED,
                None,
            )
            agrees = found == wanted or is_free
        if not agrees:
            yield f"{name} is {str(found)[:100]!r}, not {wanted!r}"


def test_every_file_agrees_with_its_label(shared):
    labels = list(map(json.loads, (shared / "feeds" / "expected.jsonl").read_text().splitlines()))
    found = [(label["file"], each) for label in labels for each in differences(label, shared / "feeds" / label["file"])]
    assert len(labels) > 90 and found == []


@pytest.mark.parametrize(
    ("pattern", "word", "says"),
    [
        ("newsml-g2/reuters-kill-*", "Illinois flooding", None),
        ("mrn/series-*", "Sydney Christmas", "Sydney lit up"),
        ("ninjs/v?-simple-text.json", "cruise ship", "Costa Concordia"),
        ("made/g2-ja-*", "架空精機", None),
        ("made/g2-ja-[123]*", "架空精機", "２１０億円"),
        ("made/newsml1-ja-sjis-*", "架空電機", None),
        ("made/newsml1-ja-sjis-[12]*", "架空電機", "盛岡市"),
        ("made/ninjs3-*", "harbour", "Tuesday"),
        ("made/ninjs3-[12]*", "harbour", None),
    ],
)
def test_a_series_ends_in_one_state_in_every_order(shared, any_settings, pattern, word, says):
    messages = [next(admitted(read_source(path))) for path in sorted((shared / "feeds").glob(pattern))]
    orders = list(permutations(messages))
    with NewsIndex(any_settings) as news:
        # Each order runs under an id of its own, one message a call.
        for arrivals in zip(*orders, strict=True):
            news.ingest(each.to_dict() | {"id": f"{each.id}/{number}"} for number, each in enumerate(arrivals))
        hits, exported = news.search(word, top=50), list(news.export())
        assert len(hits) == len(exported) == (len(orders) if says else 0)
        assert all(says in hit.article.body and hit.article.version == messages[-1].version for hit in hits)
        if not says:
            with pytest.raises(NotFoundError):
                news.get(f"{messages[0].id}/0")
