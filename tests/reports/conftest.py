"""An invented week's coverage: 12 matches in three languages and two sources, 10 others, and hidden matches."""

import pytest

from babelwire import NewsIndex

_TITLES = {"en": "Ferry fares rise", "ja": "フェリーの運賃が上がる", "de": "Die Fähre wird teurer"}
_BODIES = {"en": "It rains today. The ferry costs more.", "ja": "今日は雨だ。フェリーは高くなる。", "de": "Es regnet."}
MATCHES = [
    {
        "id": f"{lang}-{number}",
        "lang": lang,
        "title": _TITLES[lang],
        "body": _BODIES[lang],
        "source": ["Reuters", "Kaku Wire"][number % 2],
        "published": f"2024-04-{[10, 10, 13, 16][number]}T08:00:00+09:00",
        "fields": {"desk": "transport", "client": ["Kaku", "Mihon"][: number % 3]},
    }
    for lang in _TITLES
    for number in range(4)
]
OTHERS = [{"id": f"other-{number}", "lang": "en", "title": f"Wheat harvest {number} begins"} for number in range(10)]
HIDDEN = [{"status": "canceled"}, {"status": "withheld"}, {"embargo_until": "2099-01-01"}]


def fill(news, wait):
    secret = MATCHES[0] | {"body": "Secret ferry plan.", "source": "Secret Wire", "fields": {"secret": "yes"}}
    news.ingest([*MATCHES, *OTHERS, *(secret | {"id": f"hidden-{at}"} for at in range(3))], wait=wait)
    news.ingest([{"id": f"hidden-{at}"} | each for at, each in enumerate(HIDDEN)], wait=False)
    return news


@pytest.fixture
def week(any_settings):
    """Not encoded."""
    with NewsIndex(any_settings) as news:
        yield fill(news, wait=False)


@pytest.fixture
def encoded_week(any_settings):
    with NewsIndex(any_settings) as news:
        yield fill(news, wait=True)
