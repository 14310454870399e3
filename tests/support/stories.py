"""Invented articles that several tests share."""

STORIES = [
    {
        "id": "strike",
        "lang": "en",
        "title": "Harbour strike halts container traffic",
        "body": "Dock workers walked out on Monday. Forty ships are waiting outside the port.",
        "published": "2024-03-01T09:00:00Z",
        "source": "wire",
    },
    {
        "id": "rates",
        "lang": "en",
        "title": "Central bank raises interest rates",
        "body": "The policy rate rose by a quarter point. Kaku Motors <KAKU.T> fell.",
        "published": "2024-03-05T09:00:00Z",
        "source": "paper",
    },
    {
        "id": "wire/ja/港",
        "lang": "ja",
        "title": "港湾ストでコンテナ輸送が停止",
        "body": "港湾労働者が月曜日にストに入った。４０隻が沖合で待機している。",
        "published": "2024-03-01T23:30:00Z",
        "source": "wire",
    },
    {"id": "quake", "lang": "de", "title": "Erdbeben stoppt Chipfabrik", "body": "Die Fabrik bleibt geschlossen."},
]


def ids(hits):
    return [hit.id for hit in hits]
