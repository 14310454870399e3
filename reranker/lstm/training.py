"""From the pairs of one language pair to its model."""

import copy
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

import torch

from reranker.labelled import LEAST_MATCH, Pair, split_pairs
from reranker.lstm.alignment import sentence_pairs
from reranker.lstm.fitting import Example, fit
from reranker.lstm.model import Model
from reranker.lstm.networks import Network, build_network
from reranker.lstm.recipes import MAX_WORDS, Length, Recipe
from reranker.lstm.subwords import common_pieces
from reranker.lstm.towers import Lexicon
from reranker.lstm.word_vectors import WordVectors, opening_words
from wirecore.errors import InvalidInputError
from wirecore.progress import Progress

MIN_PAIRS = 8

_VALIDATION_SHARE = 0.05
_MIN_VALIDATION = 20
# Fewer pairs than this would make a network worse than the other length's.
_MIN_SHARE_OF_A_LENGTH = 0.01


class TooFewPairsError(InvalidInputError):
    """Nothing could be learnt or validated."""


def train_model(
    pairs: Sequence[Pair], vectors_for: Callable[[str], WordVectors], recipe: Recipe, seed: int, progress: Progress
) -> Model:
    """Every pair has the same two languages, in alphabetical order."""
    languages = pairs[0].first.lang, pairs[0].second.lang
    share = min(0.2, max(_VALIDATION_SHARE, _MIN_VALIDATION / len(pairs)))
    # A pair's sentences stay on its side of the split.
    training, validation = map(examples_by_length, split_pairs(pairs, share, seed))
    least = max(MIN_PAIRS, _MIN_SHARE_OF_A_LENGTH * sum(map(len, training.values())))
    lengths = [length for length, examples in training.items() if _can_teach(examples, least)]
    if not lengths:
        raise TooFewPairsError(
            f"{'-'.join(languages)} has too few pairs: training needs {MIN_PAIRS + 2} that match, from several stories;"
            " run: babelwire mine > pairs.jsonl, and give --pairs pairs.jsonl"
        )
    lexicons = {}
    for side, lang in enumerate(dict.fromkeys(languages)):
        texts = (example.second if side else example.first for example in training[lengths[0]])
        lexicons[lang] = Lexicon(vectors_for(lang), common_pieces(texts) if recipe.name == "contrastive" else [])
    networks: dict[Length, Network] = {}
    records: dict[Length, dict[str, Any]] = {}
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        for length in lengths:
            if networks and recipe.refines_short:
                networks[length] = copy.deepcopy(networks["short"])
                recipe = replace(recipe, epochs=-(-recipe.epochs // 4), learning_rate=recipe.learning_rate / 10)
            else:
                networks[length] = build_network(recipe.name, list(lexicons.values()))
            stage = f"Training {'-'.join(lexicons)} on {length} texts"
            curve, kept = fit(networks[length], training[length], validation[length], recipe, stage, progress)
            counts = {"training_pairs": len(training[length]), "validation_pairs": len(validation[length])}
            records[length] = counts | {"kept_epoch": kept, "epochs": curve}
    return Model(recipe.name, lexicons, networks, records)


def examples_by_length(pairs: Iterable[Pair]) -> dict[Length, list[Example]]:
    """A long pair also gives the short pairs that it holds."""
    found: dict[Length, list[Example]] = {"short": [], "long": []}
    for pair in pairs:
        whole = _example(pair, "long")
        if max(len(whole.first), len(whole.second)) <= MAX_WORDS["short"]:
            found["short"].append(whole)
        else:
            found["long"].append(whole)
            found["short"] += [_example(part, "short") for part in sentence_pairs(pair)] if pair.is_match else []
    return {length: [each for each in examples if each.first and each.second] for length, examples in found.items()}


def _example(pair: Pair, length: Length) -> Example:
    first, second = (opening_words(text, MAX_WORDS[length]) for text in (pair.first, pair.second))
    return Example(first, second, pair.score, pair.story)


def _can_teach(examples: Sequence[Example], least: float) -> bool:
    stories = [example.story for example in examples if example.label >= LEAST_MATCH]
    return len(stories) >= least and len(set(stories)) > 1
