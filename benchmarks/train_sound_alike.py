"""Fits embedder/words/equivalents/sound_alike.json: a logistic regression for each pair of scripts.

A name's wrong answers are the words that look most like it among 30,000. Its right one is there half of the time.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from importlib.resources import files

from rapidfuzz import fuzz, process
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

from benchmarks import held_out_names
from benchmarks.name_pairs import SCRIPT_PAIRS, distractors, pairs, right_answers
from embedder.words.equivalents.sound_alike import comparisons, rough_spelling, sound_keys

CREDIT = (
    "Fitted on JMnedict (Electronic Dictionary Research and Development Group, CC BY-SA 4.0), "
    "GeoNames (geonames.org, CC BY 4.0) and wordfreq's lists (Robyn Speer, CC BY-SA 4.0)."
)
NAMES = 14_000
"""In each direction."""
RIVALS = 4
CHANCE_OF_PRESENCE = 0.5


def examples(asking: str, answering: str, half: int) -> Iterator[tuple[list[str], bool]]:
    filed = defaultdict(dict)
    for word in distractors(answering, held_out=False):
        for key in sound_keys(word):
            filed[key][word] = rough_spelling(word)
    answers = right_answers(asking, answering)
    for name, answer in pairs(asking, answering, held_out=False)[half::2][:NAMES]:
        right = {each.title() for each in answers[name]}
        near = {word: rough for key in sound_keys(name) for word, rough in filed[key].items() if word not in right}
        rivals = [word for _, _, word in process.extract(rough_spelling(name), near, scorer=fuzz.ratio, limit=RIVALS)]
        for word in [answer, *rivals]:
            if ways := comparisons(name, word):
                yield ways[0], word == answer


def fitted(first: str, second: str) -> dict[str, float]:
    clues, labels = zip(*examples(first, second, 0), *examples(second, first, 1), strict=True)
    counter = CountVectorizer(analyzer=list, min_df=5)
    model = LogisticRegression(l1_ratio=1, C=0.6, solver="liblinear", fit_intercept=False, tol=0.003, random_state=0)
    model.fit(counter.fit_transform(clues), labels, [CHANCE_OF_PRESENCE if label else 1 for label in labels])
    weights = zip(counter.get_feature_names_out(), model.coef_[0], strict=True)
    kept = {clue: round(float(weight), 2) for clue, weight in weights if abs(weight) >= 0.03}
    print(first, second, dict(Counter(labels)), len(kept), "weights", flush=True)
    return kept


if __name__ == "__main__":
    table = {"credit": CREDIT, "weights": {" ".join(scripts): fitted(*scripts) for scripts in SCRIPT_PAIRS}}
    path = files("embedder.words.equivalents") / "sound_alike.json"
    path.write_text(json.dumps(table, separators=(",", ":")) + "\n", encoding="utf-8")
    held_out_names.report()
