"""Links from a count of how often two words stand for the same thing."""

from collections import defaultdict
from collections.abc import Iterator

from embedder.words.equivalents.dictionaries.countries import widened
from embedder.words.equivalents.dictionaries.link import Link, zipf

Pairs = dict[tuple[str, str], float]
"""The evidence for a word and an English one. 1 is one dictionary entry that gives each first."""

_WEAKEST = 0.35


def aligned(pairs: Pairs, lang: str) -> Iterator[Link]:
    best_of_word: dict[str, float] = defaultdict(float)
    best_of_english: dict[str, float] = defaultdict(float)
    for (word, english), evidence in pairs.items():
        best_of_word[word] = max(best_of_word[word], evidence)
        best_of_english[english] = max(best_of_english[english], evidence)
    for (word, english), evidence in pairs.items():
        for_word, for_english = evidence / best_of_word[word], evidence / best_of_english[english]
        # Where both are phrases, they are mostly explanations.
        if max(for_word, for_english) < 0.3 or (" " in word and " " in english and evidence < 1):
            continue
        trust = 0.92 * min(evidence / 2, 1) ** 0.2
        to_english = trust * for_word**0.45 * for_english**0.2
        from_english = trust * for_english**0.3 * for_word**0.4
        if max(to_english, from_english) >= _WEAKEST:
            is_distinct = zipf(word, lang) >= 3 and zipf(word, "en") < 2.3
            yield from widened([Link(word, lang, english, to_english, from_english, is_distinct=is_distinct)])
