"""Peak memory of reading, ingesting and reindexing, as the input grows tenfold."""

import gzip
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from babelwire import Settings
from benchmarks.corpora import DATA
from benchmarks.report import print_table
from tests.support.ledger import article
from tests.support.servers import environment
from tests.support.tiny_encoder import build_tiny_encoder


def peak(settings: Settings, *arguments: object) -> str:
    command = [sys.executable, "-m", "babelwire", *map(str, arguments)]
    process = subprocess.Popen(command, env=environment(settings), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    return "failed" if status else f"{usage.ru_maxrss // 1024:,}"


def results(folder: Path) -> Iterator[list[str]]:
    """Ingest and reindex use a tiny encoder, so that the rest shows."""
    first, second = (build_tiny_encoder(folder / f"model{seed}", seed=seed) for seed in (0, 1))
    ingests, reindexes = [], []
    # The first round converts the encoders.
    for count in (10, 2000, 20_000):
        settings, feed = Settings(home=folder / f"home{count}", model=str(first)), folder / "feed.jsonl"
        feed.write_text("\n".join(json.dumps(article(number)) for number in range(count)))
        ingests.append(peak(settings, "ingest", feed))
        reindexes.append(peak(settings, "reindex", "--model", second, "--force"))
    yield ["ingest, 2,000 articles", *ingests[1:]]
    yield ["reindex, 2,000 articles", *reindexes[1:]]
    reuters = b"".join(gzip.decompress(path.read_bytes()) for path in sorted((DATA / "reuters21578").glob("*.sgm.gz")))
    reads = []
    for copies in (1, 10):
        with (folder / "reuters.sgm").open("wb") as file:
            file.writelines([reuters] * copies)
        reads.append(peak(settings, "ingest", "--dry-run", folder / "reuters.sgm"))
    yield ["ingest --dry-run, Reuters-21578 as one file", *reads]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print_table(["Peak memory, MB", "Once", "Ten times as much"], results(Path(scratch)))
