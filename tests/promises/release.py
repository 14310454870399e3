"""The files in released/. The two feeds are invented; scripts/pin_release.sh has ba29816 write the rest."""

import json
import random
from pathlib import Path

FOLDER = Path(__file__).parent / "released"
ARCHIVE, ANSWERS, SURFACE = FOLDER / "stored.tar.xz", FOLDER / "answers.json", FOLDER / "surface.json"
FEED = FOLDER / "feed.jsonl"
LATER_FEED = FOLDER / "later_feed.jsonl"
"""Came after the reindex, so the previous generation lacks its articles."""

HIDDEN = {
    "killed": "zeppelin",
    "killed-later": "walrus",
    "deleted": "ペンギン",
    "held": "quince",
    "held-unversioned": "marzipan",
    "embargoed": "xylophone",
    "embargoed-open": "潜水艇",
}
"""Each hidden article, with a word that only it has."""


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def write_pairs(path, score=1):
    english = "ferry fares harbour strike bank rate van brake".split()
    japanese = "フェリー 運賃 港 スト 銀行 金利 バン ブレーキ".split()
    picks = [random.Random(seed).sample(range(len(english)), 4) for seed in range(40)]
    sides = [(" ".join(english[at] for at in pick), "の".join(japanese[at] for at in pick)) for pick in picks]
    pairs = [{"a": {"body": a, "lang": "en"}, "b": {"body": b, "lang": "ja"}, "score": score} for a, b in sides]
    path.write_text("".join(json.dumps(pair) + "\n" for pair in pairs))
    return path
