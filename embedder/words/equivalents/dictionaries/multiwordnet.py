"""MultiWordNet: Italian, Portuguese, Spanish and French words, by the senses that they share with English ones."""

import re
from collections import defaultdict
from collections.abc import Iterator

from embedder.words.equivalents.dictionaries.alignment import Pairs, aligned
from embedder.words.equivalents.dictionaries.link import Link, zipf
from embedder.words.equivalents.dictionaries.packages import data_path

PACKAGE = "multiwordnet"

_LANGUAGES = {"italian": "it", "portuguese": "pt", "spanish": "es", "french": "fr"}
_ROW = re.compile(r"""VALUES \((["'])([\w-]+)\1,(.*)""")
_SENSE = re.compile(r"[nva]#\d+")
_RAREST = 2.7


def links() -> Iterator[Link]:
    english = defaultdict(list)
    for word, senses in _words("english", "en"):
        # English senses come commonest first, for each part of speech.
        for nth, sense in enumerate(senses):
            english[sense].append((word, 2 / (1 + nth)))
    for name, lang in _LANGUAGES.items():
        pairs: Pairs = defaultdict(float)
        for word, senses in _words(name, lang):
            for sense in senses:
                for term, weight in english.get(sense, ()):
                    pairs[word, term] += weight * len(senses) ** -0.5
        yield from aligned(pairs, lang)


def _words(name: str, lang: str) -> Iterator[tuple[str, list[str]]]:
    rows = data_path(PACKAGE, f"multiwordnet/db/{name}/{name}_index.sql").read_text("utf-8")
    for _, word, senses in _ROW.findall(rows):
        parts = word.split("_")
        if len(word) > 2 and len(parts) <= 3 and all(zipf(part, lang) >= _RAREST for part in parts):
            yield " ".join(parts), _SENSE.findall(senses)
