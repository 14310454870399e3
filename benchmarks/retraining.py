"""The loop mine, train encoder, reindex on ALT's train split, by the commands that docs/operations.md shows."""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from babelwire import NewsIndex, Settings
from benchmarks.corpora import rows, without_labels
from benchmarks.memo import remember_vectors
from tests.support.servers import environment


def main(folder: Path, stories: int) -> None:
    settings = Settings(home=folder)
    remember_vectors()
    with NewsIndex(settings) as news:
        news.ingest(map(without_labels, rows("alt-en-ja", split="train")[: 2 * stories]))
    pairs, model = folder / "pairs.jsonl", folder / "tuned"

    def run(*arguments: object, **output: object) -> None:
        print("\n$ babelwire", *arguments, flush=True)
        start, command = time.perf_counter(), [sys.executable, "-m", "babelwire", *map(str, arguments)]
        subprocess.run(command, env=environment(settings), check=True, **output)
        print(f"{time.perf_counter() - start:.0f} s", flush=True)

    with pairs.open("w") as file:
        run("mine", "--kind", "article", stdout=file)
    run("train", "encoder", "--pairs", pairs, "--output", model)
    run("reindex", "--model", model)
    run("rollback")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stories", type=int, default=300, help="up to 888")
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), parser.parse_args().stories)
