"""Fine-tunes a sentence-transformers model to tell each text's partner from the others in its batch."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
from sentence_transformers import SentenceTransformer
from torch.nn import functional

from embedder.engines.torch_engine import prompts_of
from wirecore.errors import InvalidInputError
from wirecore.progress import Progress

MAX_TOKENS = 128

_BATCH = 32
_SHARPNESS = 30
_WARM_UP = 0.1


class Example(NamedTuple):
    query: str
    answer: str
    story: str
    kind: str
    """A batch holds one kind, so that neither language nor length gives the partner away."""


@dataclass(frozen=True)
class Schedule:
    epochs: int
    learning_rate: float
    seed: int

    def __post_init__(self) -> None:
        if self.epochs < 1 or not 0 < self.learning_rate <= 1:
            raise InvalidInputError("epochs must be at least 1, and the learning rate above 0 and at most 1")


def fine_tune(model: SentenceTransformer, examples: Sequence[Example], schedule: Schedule, progress: Progress) -> None:
    torch.manual_seed(schedule.seed)
    shuffler, prompts = random.Random(schedule.seed), prompts_of(model)
    steps = [batch for _ in range(schedule.epochs) for batch in _batches(examples, shuffler)]
    # The word table is most of a multilingual model. Training it would move only the words of these pairs.
    if hasattr(model[0], "auto_model"):
        model[0].auto_model.get_input_embeddings().requires_grad_(False)
    weights = [each for each in model.parameters() if each.requires_grad]
    optimizer = torch.optim.AdamW(weights, schedule.learning_rate, fused=True)
    pace = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / (_WARM_UP * len(steps) + 1), 1 - step / (len(steps) + 1))
    )
    window, model.max_seq_length = model.max_seq_length, min(model.max_seq_length or MAX_TOKENS, MAX_TOKENS)
    model.train()
    for number, batch in enumerate(steps, 1):
        queries = _vectors(model, [each.query for each in batch], prompts["query"])
        answers = _vectors(model, [each.answer for each in batch], prompts["document"])
        is_no_rival = [[a is not b and (a.story == b.story or a.answer == b.answer) for b in batch] for a in batch]
        scores = (_SHARPNESS * queries @ answers.T).masked_fill(torch.tensor(is_no_rival, device=model.device), -1e4)
        partners = torch.arange(len(batch), device=model.device)
        optimizer.zero_grad()
        (functional.cross_entropy(scores, partners) + functional.cross_entropy(scores.T, partners)).backward()
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        optimizer.step()
        pace.step()
        progress("Training", number, len(steps))
    model.max_seq_length = window
    model.eval()


def _batches(examples: Sequence[Example], shuffler: random.Random) -> Iterator[list[Example]]:
    batches = []
    for kind in sorted({each.kind for each in examples}):
        # Roughly by length, which saves padding.
        some = [each for each in examples if each.kind == kind]
        some.sort(key=lambda each: len(each.query) * shuffler.uniform(0.8, 1.2))
        batches += [some[start : start + _BATCH] for start in range(0, len(some), _BATCH)]
    shuffler.shuffle(batches)
    return (batch for batch in batches if len(batch) > 1)


def _vectors(model: SentenceTransformer, texts: list[str], prompt: str) -> torch.Tensor:
    features = model.preprocess(texts, prompt=prompt or None)
    features = {name: each.to(model.device) if torch.is_tensor(each) else each for name, each in features.items()}
    with torch.autocast(model.device.type, torch.bfloat16, enabled=_has_bfloat16(model.device)):
        return functional.normalize(model(features)["sentence_embedding"].float())


def _has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))
