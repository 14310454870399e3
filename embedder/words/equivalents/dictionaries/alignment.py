"""Links from a count of how often two words stand for the same thing."""

from collections import defaultdict
from collections.abc import Iterator

from embedder.words.equivalents.dictionaries.countries import widened
from embedder.words.equivalents.dictionaries.link import Link, zipf

Pairs = dict[tuple[str, str], float]
"""The evidence for a word and an English one. 1 is one dictionary entry that gives each first."""

_WEAKEST = 0.45


def aligned(pairs: Pairs, lang: str) -> Iterator[Link]:
    scores = {pair: evidence * _likeness(*pair, lang) for pair, evidence in pairs.items()}
    best_of_word: dict[str, float] = defaultdict(float)
    best_of_english: dict[str, float] = defaultdict(float)
    for (word, english), score in scores.items():
        best_of_word[word] = max(best_of_word[word], score)
        best_of_english[english] = max(best_of_english[english], score)
    for (word, english), score in scores.items():
        for_word, for_english = score / best_of_word[word], score / best_of_english[english]
        # Where both are phrases, they are mostly explanations.
        if for_word < 0.1 or (" " in word and " " in english and pairs[word, english] < 1):
            continue
        trust = 0.92 * min(pairs[word, english] / 2, 1) ** 0.2
        to_english = trust * for_word**0.5 * for_english**0.15
        from_english = trust * for_english**0.35 * for_word**0.4
        if max(to_english, from_english) >= _WEAKEST:
            is_distinct = zipf(word, lang) >= 3 and zipf(word, "en") < 2.3
            yield from widened([Link(word, lang, english, to_english, from_english, is_distinct=is_distinct)])


def _likeness(word: str, english: str, lang: str) -> float:
    """Words that translate each other are about as common."""
    if " " in word or " " in english:
        return 0.35
    return 1 / (1 + (zipf(word, lang) - zipf(english, "en")) ** 2)
