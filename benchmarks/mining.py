"""`mine` on ALT with the stories hidden and Japanese Wikinews as noise."""

import argparse
from collections.abc import Iterator

from babelwire import NewsIndex, Settings
from babelwire.pairs.mining import DEFAULT_MARGIN
from benchmarks.corpora import WORK, rows, without_labels
from benchmarks.memo import remember_vectors
from benchmarks.report import print_table


def results(tuning: bool) -> Iterator[list[object]]:
    stories = {row["id"]: row["story"] for row in rows("alt-en-ja")}
    if tuning:
        # The train split, where a quarter of each language's articles have lost their partner.
        english, japanese = (rows("alt-en-ja", split="train", lang=lang) for lang in ("en", "ja"))
        articles, partners = english[:710] + japanese[178:], 532
    else:
        articles, partners = rows("alt-en-ja") + rows("jawikinews"), len(stories) // 2
    with NewsIndex(Settings(home=WORK / "indices" / ("mining-train" if tuning else "mining"))) as news:
        news.ingest(map(without_labels, articles))
        for margin in (0.0, 0.2, 0.25, 0.3, 0.35, 0.4, 0.5) if tuning else (DEFAULT_MARGIN,):
            found = list(news.mine(kind="article", margin=margin))
            right = sum(stories.get(pair["a"]["id"], "a") == stories.get(pair["b"]["id"], "b") for pair in found)
            yield [margin, len(articles), len(found), f"{right / len(found):.3f}", f"{right / partners:.3f}"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuning", action="store_true", help="several margins, on the train split")
    remember_vectors()
    print_table(["Margin", "Articles", "Pairs", "Precision", "Recall"], results(parser.parse_args().tuning))
