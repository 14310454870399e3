"""The three networks: two towers each, a score from 0 to 1, and a loss."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from reranker.labelled import LEAST_MATCH
from reranker.lstm.towers import HIDDEN, WIDTH, FinalStateTower, Lexicon, PooledTower, sound_table
from reranker.lstm.word_vectors import Words

_TEMPERATURE = 0.07
_MARGIN = 0.2


class Network(nn.Module):
    """Side 0 reads the first language in alphabetical order, and side 1 the second."""

    def encode(self, side: int, texts: Sequence[Words]) -> Tensor:
        """A row a text. Each text has at least one word."""
        raise NotImplementedError

    def score(self, first: Tensor, second: Tensor) -> Tensor:
        """Row by row, in float64 so that scores near 0 or 1 stay distinct."""
        raise NotImplementedError

    def loss(self, first: Tensor, second: Tensor, labels: Tensor, unrelated: Tensor) -> Tensor:
        """Squared error on each pair and on one random negative. `unrelated[i, j]` says that j can be i's negative."""
        return self._squared_error(first, second, labels, unrelated, torch.rand(unrelated.shape))

    def _squared_error(
        self, first: Tensor, second: Tensor, labels: Tensor, unrelated: Tensor, appeal: Tensor
    ) -> Tensor:
        negatives = appeal.masked_fill(~unrelated, -torch.inf).argmax(dim=1)
        errors = (self.score(first, second) - labels) ** 2
        return (errors + self.score(first, second[negatives]) ** 2 * unrelated.any(dim=1)).mean()


class ContrastiveNetwork(Network):
    """The towers learn to pick a text's partner out of the batch. The head learns to regress their outputs to 0-1."""

    def __init__(self, lexicons: Sequence[Lexicon]) -> None:
        super().__init__()
        self.towers = nn.ModuleList(map(PooledTower, lexicons))
        self.sounds = sound_table()
        self.head = nn.Sequential(nn.Linear(2 * WIDTH, 32), nn.ReLU(), nn.Linear(32, 1))
        self.slope = nn.Parameter(torch.tensor(1.0))

    def encode(self, side: int, texts: Sequence[Words]) -> Tensor:
        vectors: Tensor = self.towers[side](texts, self.sounds)
        return vectors

    def score(self, first: Tensor, second: Tensor) -> Tensor:
        product = first * second
        correction = self.head(torch.cat([product, (first - second).abs() / WIDTH**0.5], dim=-1))[..., 0]
        return torch.sigmoid((12 * self.slope * (product.sum(dim=-1) - 0.3) + correction).double())

    def loss(self, first: Tensor, second: Tensor, labels: Tensor, unrelated: Tensor) -> Tensor:
        cosines, own = first @ second.T, torch.eye(len(first))
        logits = ((cosines - _MARGIN * own) / _TEMPERATURE).masked_fill(~unrelated & (own == 0), -torch.inf)
        misses = -(functional.log_softmax(logits, dim=0).diag() + functional.log_softmax(logits, dim=1).diag())
        # The head meets the hardest negatives, as it will among a search's candidates.
        regression = self._squared_error(first.detach(), second.detach(), labels, unrelated, cosines.detach())
        return (misses * labels * (labels >= LEAST_MATCH)).mean() + regression


class PaperNetwork(Network):
    """The four final states through one hidden layer. Without that layer every query would get the same order."""

    def __init__(self, lexicons: Sequence[Lexicon]) -> None:
        super().__init__()
        self.towers = nn.ModuleList(FinalStateTower(lexicon, directions=2) for lexicon in lexicons)
        self.head = nn.Sequential(nn.Linear(4 * HIDDEN, 4 * HIDDEN), nn.ReLU(), nn.Linear(4 * HIDDEN, 1))

    def encode(self, side: int, texts: Sequence[Words]) -> Tensor:
        states: Tensor = self.towers[side](texts)
        return states

    def score(self, first: Tensor, second: Tensor) -> Tensor:
        return torch.sigmoid(self.head(torch.cat([first, second], dim=-1))[..., 0].double())


class SiameseNetwork(Network):
    """The Manhattan LSTM: one LSTM for both sides, and exp(-L1 distance)."""

    def __init__(self, lexicons: Sequence[Lexicon]) -> None:
        super().__init__()
        self.tower = FinalStateTower(lexicons[0], directions=1)

    def encode(self, side: int, texts: Sequence[Words]) -> Tensor:
        # At full scale every untrained score is near zero, where the squared error has no gradient.
        states: Tensor = self.tower(texts) / 8
        return states

    def score(self, first: Tensor, second: Tensor) -> Tensor:
        return torch.exp(-(first - second).abs().sum(dim=-1).double())


def build_network(recipe: str, lexicons: Sequence[Lexicon]) -> Network:
    return {"contrastive": ContrastiveNetwork, "paper": PaperNetwork, "siamese": SiameseNetwork}[recipe](lexicons)
