"""Trains the head: to put a query's partner first, and to give a score that means the same everywhere."""

from collections.abc import Sequence

import numpy as np
import torch
from torch.nn import functional

from embedder.vectors import Floats
from reranker.blend.examples import RIVALS, Example
from reranker.blend.head import Head
from reranker.blend.signals import CIRCUMSTANCES

_HIDDEN = 48
_BATCH = 256
_DECAY = 2e-5
_PULL_TO_START = 0.02
# A rival may be on a related story, which a graded pair would not score zero. So the grades set the scale.
_RIVAL_WEIGHT, _PARTNER_WEIGHT, _GRADED_WEIGHT = 0.04, 0.5, 12.0
_SHARPNESS = 3.0


def new_head(signals: Sequence[str], seed: int) -> Head:
    random = np.random.default_rng(seed)
    weights: dict[str, Floats] = {
        "line": np.zeros(len(signals)),
        "bias": np.zeros(1),
        "hidden": random.normal(size=(len(signals), _HIDDEN)) * 0.3,
        "hidden_bias": np.zeros(_HIDDEN),
        "output": random.uniform(size=_HIDDEN) * 0.2,
    }
    return Head(tuple(signals), weights)


def fit(start: Head, examples: Sequence[Example], *, steps: int, seed: int, stay_near: bool = False) -> Head:
    """With `stay_near`, few examples adjust a trained head instead of replacing what it knows."""
    tables = np.zeros((len(examples), RIVALS + 1, len(start.signals)), np.float32)
    counts = np.zeros(tables.shape[:2], np.float32)
    for number, example in enumerate(examples):
        rows = start.table(example.signals)
        tables[number, : len(rows)], counts[number, : len(rows)] = rows, (1, *example.rival_weights)
    all_tables, all_counts = torch.from_numpy(tables), torch.from_numpy(counts)
    all_labels = torch.tensor([example.label for example in examples], dtype=torch.float32)
    anchors = {name: torch.tensor(each, dtype=torch.float32) for name, each in start.weights.items()}
    weights = {name: each.clone().requires_grad_() for name, each in anchors.items()}
    # More likeness never lowers a score, which keeps the head sound on texts and encoders that it has not met.
    is_evidence = torch.tensor([name not in CIRCUMSTANCES for name in start.signals])
    optimizer = torch.optim.Adam(weights.values(), 0.01 if stay_near else 0.03)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, steps)
    for chosen in torch.randint(len(examples), (steps, _BATCH), generator=torch.Generator().manual_seed(seed)):
        table, stands_for, labels = all_tables[chosen], all_counts[chosen], all_labels[chosen]
        hidden = torch.tanh(table @ weights["hidden"] + weights["hidden_bias"])
        logits = table @ weights["line"] + hidden @ weights["output"] + weights["bias"]
        ranking = -(_SHARPNESS * logits + (stands_for + 1e-30).log()).log_softmax(dim=1)[:, 0]
        own = functional.binary_cross_entropy_with_logits(logits[:, 0], labels, reduction="none")
        own = own * torch.where(stands_for[:, 1] > 0, _PARTNER_WEIGHT, _GRADED_WEIGHT)
        rivals = (functional.softplus(logits) * stands_for.clamp(max=1))[:, 1:].sum(dim=1)
        if stay_near:
            penalty = _PULL_TO_START * sum((weights[name] - anchors[name]).square().sum() for name in weights)
        else:
            penalty = _DECAY * sum(weights[name].square().sum() for name in ("hidden", "output"))
        optimizer.zero_grad()
        ((ranking + own + _RIVAL_WEIGHT * rivals).mean() + penalty).backward()
        optimizer.step()
        schedule.step()
        with torch.no_grad():
            for name in ("line", "hidden"):
                weights[name][is_evidence] = weights[name][is_evidence].clamp(min=0)
            weights["output"].clamp_(min=0)
    return Head(start.signals, {name: each.detach().numpy() for name, each in weights.items()})


def figures(head: Head, examples: Sequence[Example]) -> tuple[float | None, float]:
    """The share of partners that come first, and the mean squared error of the labelled scores."""
    logits = [head.logits(head.table(example.signals)) for example in examples]
    firsts = [each[0] > each[1:].max() for each in logits if len(each) > 1]
    errors = []
    for each, example in zip(logits, examples, strict=True):
        scores = 1 / (1 + np.exp(-each))
        errors += [(scores[0] - example.label) ** 2, *np.sort(scores[1:])[-1:] ** 2]
    return round(float(np.mean(firsts)), 3) if firsts else None, round(float(np.mean(errors)), 4)
