"""How often a name that training never saw finds its spelling in another script, among 30,000 words."""

import tempfile
from contextlib import closing
from pathlib import Path

from benchmarks.name_pairs import LANGUAGES, SCRIPT_PAIRS, distractors, pairs, right_answers
from embedder.words.equivalents.source import SURE
from indexer.stores.sqlite.store import SqliteStore
from indexer.words.names import ArchiveNames

NAMES = 500
"""This many have their answer in the archive, and as many do not."""


def _row(archive: ArchiveNames, asking: str, answering: str, filed: set[str]) -> str:
    answers = {name: {each.title() for each in all_} for name, all_ in right_answers(asking, answering).items()}
    held_out = list(dict.fromkeys(name for name, _ in pairs(asking, answering, held_out=True)))
    present = [name for name in held_out if answers[name] & filed][:NAMES]
    absent = [name for name in held_out if not answers[name] & filed][:NAMES]

    def sure(name: str) -> list[str]:
        found = archive.counterparts([name], LANGUAGES[asking], [LANGUAGES[answering]]).get(name, [])
        return [each.text for each in found if each.strength >= SURE]

    found = sum(bool(answers[name].intersection(sure(name))) for name in present)
    misled = sum(bool(sure(name)) for name in absent)
    return f"| {asking} | {answering} | {found} of {len(present)} | {misled} of {len(absent)} |"


def report() -> None:
    print("| Typed | Archive | Found, where it is there | Another found, where it is not |\n|---|---|--:|--:|")
    for answering, lang in LANGUAGES.items():
        askers = [
            first if second == answering else second for first, second in SCRIPT_PAIRS if answering in (first, second)
        ]
        words = distractors(answering, held_out=True)
        with tempfile.TemporaryDirectory() as folder, closing(SqliteStore(Path(folder) / "index.db")) as store:
            archive = ArchiveNames(store.records)
            archive.take_texts((word, lang) for word in words)
            for asking in askers:
                print(_row(archive, asking, answering, set(words)), flush=True)


if __name__ == "__main__":
    report()
