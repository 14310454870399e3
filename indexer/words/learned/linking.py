"""Which names of one article may answer to which names of its partner."""

import zlib
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from embedder.document import Document
from embedder.vectors import Floats
from embedder.words.sounds import skeleton
from indexer.words.learned.names import MAX_SENTENCES, Name, names_in, spelling_of

_MAX_CANDIDATES = 4
_LEAST_PROBABILITY = 0.01
_SOUND_COLUMNS = 512
_DIAGONAL_PULL = 0.03
# Log odds, fitted to what JMnedict and JMdict say of the names in ALT's train split.
_WEIGHTS = {
    "any link": -5.7,
    "share of sentences together": 2.1,
    "times together": 0.9,
    "distance in the sentence": -1.7,
    "alike in sound": 5.8,
    "sound the same": 2.2,
    "both have a sound": -0.7,
    "both whole": 0.7,
    "as many words": 0.7,
    "parallel": 1.8,
}


class Sighting(NamedTuple):
    """A name in one article."""

    context: int
    candidates: dict[str, float]
    """The partner's names that it may answer to, as written, each with its probability."""


def sightings(first: Document, second: Document) -> tuple[dict[str, Sighting], dict[str, Sighting]]:
    """By the spelling of each one's names, except those with a word that both spell alike."""
    left, right = names_in(first.text), names_in(second.text)
    shared = left.keys() & right.keys()
    left, right = _without(shared, left), _without(shared, right)
    if not (left and right):
        return {}, {}
    signs = _signs(list(left.values()), list(right.values()), _alignment(first, second))
    odds = np.exp(np.sum([weight * signs[sign] for sign, weight in _WEIGHTS.items()], axis=0))
    # A link competes with every other link of either name, and with there being none.
    probabilities = odds / (1 + odds.sum(axis=0) + odds.sum(axis=1, keepdims=True) - odds)
    return _best(left, right, probabilities), _best(right, left, probabilities.T)


def _without(spellings: set[str], names: dict[str, Name]) -> dict[str, Name]:
    return {
        spelling: name
        for spelling, name in names.items()
        if spellings.isdisjoint([spelling, *map(spelling_of, name.spoken)])
    }


def _alignment(first: Document, second: Document) -> Floats:
    """1 where each sentence is the other's nearest, and a half where one is, which lets two answer to one."""
    cosines = first.sentence_vectors[:MAX_SENTENCES] @ second.sentence_vectors[:MAX_SENTENCES].T
    rows, columns = (np.linspace(0, 1, size) for size in cosines.shape)
    cosines = cosines - _DIAGONAL_PULL * np.abs(rows[:, None] - columns)
    aligned: Floats = np.mean([cosines == cosines.max(axis, keepdims=True) for axis in (0, 1)], axis=0)
    return aligned


def _signs(left: Sequence[Name], right: Sequence[Name], aligned: Floats) -> dict[str, Floats]:
    """Each has a row for a left name and a column for a right one."""

    def of_both(combine: np.ufunc, values: Sequence[Sequence[float]]) -> Floats:
        combined: Floats = combine.outer(*(np.array(each, float) for each in values))
        return combined

    sides = (left, right)
    left_places, right_places = _places(left, aligned.shape[0]), _places(right, aligned.shape[1])
    in_left, in_right = np.sign(left_places), np.sign(right_places)
    together = in_left @ aligned @ in_right.T
    sentences = of_both(np.add, [[len(name.places) for name in side] for side in sides])
    squares = left_places**2 @ aligned @ in_right.T + in_left @ aligned @ (right_places**2).T
    squared_distance = (squares - 2 * left_places @ aligned @ right_places.T) / np.maximum(together, 0.5)
    sound = _sound_likeness(left, right)
    is_heard = of_both(np.minimum, [[all(name.spoken) for name in side] for side in sides])
    share = np.minimum(2 * together / sentences, 1)
    return {
        "any link": np.ones_like(together),
        "share of sentences together": share,
        "times together": np.log(together + 0.1),
        "distance in the sentence": np.sqrt(np.abs(squared_distance)),
        "alike in sound": sound,
        "sound the same": sound**3,
        "both have a sound": is_heard,
        "both whole": of_both(np.minimum, [[name.is_whole for name in side] for side in sides]),
        "as many words": of_both(np.equal, [[len(name.spoken) for name in side] for side in sides]),
        "parallel": np.full_like(together, (aligned == 1).sum() / (max(aligned.shape) + 1)),
    }


def _places(names: Sequence[Name], sentences: int) -> Floats:
    places = np.zeros((len(names), sentences), np.float32)
    for row, name in enumerate(names):
        places[row, list(name.places)] = list(name.places.values())
    return places


def _sound_likeness(left: Sequence[Name], right: Sequence[Name]) -> Floats:
    """By shared consonants and pairs of them, so that the family name may come first or last."""
    first, second = _sounds(left), _sounds(right)
    shared: Floats = 2 * first @ second.T / (first.sum(axis=1, keepdims=True) + second.sum(axis=1) + 1)
    return shared


def _sounds(names: Sequence[Name]) -> Floats:
    sounds = np.zeros((len(names), _SOUND_COLUMNS), np.float32)
    for row, name in enumerate(names):
        sounds[row, [column for word in name.spoken if word for column in _sound_columns(word)]] = 1
    return sounds


@lru_cache(50_000)
def _sound_columns(word: str) -> list[int]:
    consonants = skeleton(word)
    pieces = [*consonants, *map("".join, pairwise(f" {consonants} "))]
    return [zlib.crc32(piece.encode()) % _SOUND_COLUMNS for piece in pieces]


def _best(names: dict[str, Name], others: dict[str, Name], probabilities: Floats) -> dict[str, Sighting]:
    texts = [name.text for name in others.values()]
    best = {}
    for (spelling, name), row in zip(names.items(), probabilities, strict=True):
        likeliest = np.argsort(-row, kind="stable")[:_MAX_CANDIDATES]
        candidates = {texts[at]: round(float(row[at]), 2) for at in likeliest if row[at] >= _LEAST_PROBABILITY}
        best[spelling] = Sighting(name.context, candidates)
    return best
