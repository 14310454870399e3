"""Where a query's equivalents occur in some texts."""

from dataclasses import dataclass

import numpy as np

from embedder.words.positions import Joined, Places
from embedder.words.wording import Equivalent, Wording


@dataclass(frozen=True, eq=False)
class Occurrences:
    equivalent: Equivalent
    places: Places
    length: int
    """In the text's words."""


def occurrences(wording: Wording, texts: Joined) -> list[Occurrences]:
    found = texts.find([phrase for each in wording.equivalents for phrase in (*each.phrases, *each.unless)])
    occurring = []
    for equivalent in wording.equivalents:
        for phrase in equivalent.phrases:
            if phrase not in found:
                continue
            places = found[phrase]
            for barred in equivalent.unless:
                places = np.setdiff1d(places, found.get(barred, places[:0]))
            if len(places):
                occurring.append(Occurrences(equivalent, places, len(phrase.words)))
    return occurring
