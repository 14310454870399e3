"""Towers: the words of a text in, one vector out."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, chain

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from reranker.lstm.subwords import SOUND_BUCKETS, pieces, sounds
from reranker.lstm.word_vectors import DIMENSIONS, Words, WordVectors

WIDTH = 256
HIDDEN = 64

_WORDS_A_RUN = 2048
_WORD_DROPOUT = 0.2
_DROPOUT = 0.1
_CACHED_WORDS = 100_000


@dataclass(frozen=True, eq=False)
class Lexicon:
    """All that a tower knows of its language before training."""

    vectors: WordVectors
    pieces: Sequence[str]

    def look_up(self, words: Words) -> tuple[Tensor, Tensor]:
        """Each word's CBOW vector, and its rank by frequency. An unknown word is zero and ranks last."""
        unknown = len(self.vectors.words)
        ranks = np.array([self.vectors.rows.get(word, unknown) for word in words], dtype=np.int64)
        found = self.vectors.matrix.take(ranks, axis=0, mode="clip") * (ranks < unknown)[:, None]
        return torch.from_numpy(found), torch.from_numpy(ranks)


class Reader(nn.Module):
    """An LSTM in one direction or both, on which padding has no effect. Packed sequences are far slower on a CPU."""

    def __init__(self, inputs: int, directions: int, max_pooled: bool) -> None:
        super().__init__()
        self.directions = nn.ModuleList(nn.LSTM(inputs, HIDDEN, batch_first=True) for _ in range(directions))
        self.max_pooled = max_pooled
        for name, bias in self.named_parameters():
            if "bias_ih" in name:
                # The forget gate starts open, so that a final state remembers the start of its text.
                nn.init.constant_(bias[HIDDEN : 2 * HIDDEN], 2.0)

    def forward(self, table: Tensor, texts: Sequence[Tensor]) -> Tensor:
        """`texts` hold row numbers of `table`. Those of like length are run together."""
        order = sorted(range(len(texts)), key=lambda number: -len(texts[number]))
        outputs, done = [], 0
        while done < len(order):
            run = [texts[number] for number in order[done : done + max(16, _WORDS_A_RUN // len(texts[order[done]]))]]
            outputs.append(self._read(table, run))
            done += len(run)
        return torch.cat(outputs)[torch.tensor(order).argsort()]

    def _read(self, table: Tensor, texts: list[Tensor]) -> Tensor:
        lengths = torch.tensor([len(text) for text in texts])
        outputs = []
        for backwards, lstm in enumerate(self.directions):
            rows = pad_sequence([text.flip(0) for text in texts] if backwards else texts, batch_first=True)
            states = lstm(functional.embedding(rows, table))[0]
            if self.max_pooled:
                is_padding = torch.arange(rows.shape[1]) >= lengths[:, None]
                outputs.append(states.masked_fill(is_padding[..., None], -1).max(dim=1).values)
            else:
                outputs.append(states[torch.arange(len(texts)), lengths - 1])
        return torch.cat(outputs, dim=1)


class FinalStateTower(nn.Module):
    """As published: fixed CBOW vectors, and the LSTM's final states."""

    def __init__(self, lexicon: Lexicon, directions: int) -> None:
        super().__init__()
        self.lexicon = lexicon
        self.reader = Reader(DIMENSIONS, directions, max_pooled=False)

    def forward(self, texts: Sequence[Words]) -> Tensor:
        distinct, rows = _numbered(texts)
        states: Tensor = self.reader(self.lexicon.look_up(distinct)[0] * DIMENSIONS**0.5 / 2, rows)
        return states


def sound_table() -> nn.EmbeddingBag:
    """Random, and shared by the languages: a name or number never seen in training still matches itself."""
    table = nn.EmbeddingBag(SOUND_BUCKETS, WIDTH, mode="sum")
    nn.init.normal_(table.weight, std=0.1)
    return table


class PooledTower(nn.Module):
    """A word is its CBOW vector, pieces and sounds. A text is its max-pooled states plus the sum of its words."""

    def __init__(self, lexicon: Lexicon) -> None:
        super().__init__()
        self.lexicon = lexicon
        self.from_cbow = nn.Linear(DIMENSIONS, WIDTH, bias=False)
        self.pieces = nn.EmbeddingBag(len(lexicon.pieces) + 1, WIDTH, mode="sum")
        self.importance = nn.Linear(DIMENSIONS, 1)
        self.reader = Reader(WIDTH, directions=2, max_pooled=True)
        self.from_states = nn.Linear(2 * HIDDEN, WIDTH, bias=False)
        nn.init.zeros_(self.pieces.weight)
        rows = {piece: row for row, piece in enumerate(lexicon.pieces)}
        self._piece_rows = lru_cache(_CACHED_WORDS)(lambda word: [rows[p] for p in pieces(word) if p in rows])
        self._sound_rows = lru_cache(_CACHED_WORDS)(sounds)

    def forward(self, texts: Sequence[Words], shared_sounds: nn.EmbeddingBag) -> Tensor:
        if self.training:
            texts = [_thinned(text) for text in texts]
        distinct, rows = _numbered(texts)
        cbow, ranks = self.lexicon.look_up(distinct)
        table = self.from_cbow(cbow) + _summed(self.pieces, list(map(self._piece_rows, distinct)))
        table = table + _summed(shared_sounds, list(map(self._sound_rows, distinct)))
        table = functional.dropout(table, _DROPOUT, self.training)
        # Rare words start out as the important ones.
        weighted = table * torch.sigmoid(self.importance(cbow) + (ranks[:, None] + 1).log() / 2 - 2)
        counts = [Counter(text.tolist()) for text in rows]
        bag = functional.embedding_bag(
            torch.tensor(list(chain(*counts))),
            weighted,
            torch.tensor([0, *accumulate(map(len, counts[:-1]))]),
            mode="sum",
            per_sample_weights=torch.tensor([times**0.5 for count in counts for times in count.values()]),
        )
        states = functional.dropout(self.reader(table, rows), _DROPOUT, self.training)
        return functional.normalize(functional.normalize(bag) + self.from_states(states) / 8)


def _numbered(texts: Sequence[Words]) -> tuple[list[str], list[Tensor]]:
    """The distinct words, and each text as positions among them."""
    numbers: dict[str, int] = {}
    flat = [numbers.setdefault(word, len(numbers)) for text in texts for word in text]
    return list(numbers), list(torch.tensor(flat).split([len(text) for text in texts]))


def _summed(table: nn.EmbeddingBag, bags: list[list[int]]) -> Tensor:
    sizes = torch.tensor([len(bag) for bag in bags])
    sums: Tensor = table(torch.tensor(list(chain(*bags)), dtype=torch.long), sizes.cumsum(0) - sizes)
    return sums / sizes.clamp(min=1).sqrt()[:, None]


def _thinned(text: Words) -> Words:
    draws = torch.rand(len(text)).tolist()
    return [word for word, draw in zip(text, draws, strict=True) if draw > _WORD_DROPOUT] or text
