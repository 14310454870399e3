"""`NewsIndex.train`. Each method imports torch only when it is called."""

from os import PathLike
from typing import TYPE_CHECKING

from babelwire.installation import Installation
from wirecore.progress import Progress, silent

if TYPE_CHECKING:
    from babelwire.training.blend import TrainedBlend
    from babelwire.training.encoder import TrainedEncoder
    from babelwire.training.lstm import TrainedNetwork

PairsFile = str | PathLike[str] | None


class Trainer:
    """Without a pairs file, the pairs are the indexed articles that share a story."""

    def __init__(self, installation: Installation) -> None:
        self._parts = installation

    def bilstm(
        self,
        pairs: PairsFile = None,
        *,
        recipe: str = "contrastive",
        epochs: int | None = None,
        seed: int = 0,
        progress: Progress = silent,
    ) -> "list[TrainedNetwork]":
        from babelwire.training.lstm import train_bilstm

        return train_bilstm(self._parts, pairs, recipe=recipe, epochs=epochs, seed=seed, progress=progress)

    def blend(self, pairs: PairsFile = None, *, seed: int = 0, progress: Progress = silent) -> "TrainedBlend":
        from babelwire.training.blend import train_blend

        return train_blend(self._parts, pairs, seed, progress)

    def encoder(
        self,
        pairs: PairsFile = None,
        *,
        output: str | PathLike[str] | None = None,
        model: str | PathLike[str] | None = None,
        epochs: int = 1,
        limit: int = 20_000,
        learning_rate: float = 2e-5,
        seed: int = 0,
        progress: Progress = silent,
    ) -> "TrainedEncoder":
        from babelwire.training.encoder import train_encoder
        from embedder.fine_tuning import Schedule

        return train_encoder(self._parts, pairs, output, model, limit, Schedule(epochs, learning_rate, seed), progress)

    def siamese(
        self, pairs: PairsFile = None, *, epochs: int | None = None, seed: int = 0, progress: Progress = silent
    ) -> "list[TrainedNetwork]":
        from babelwire.training.lstm import train_siamese

        return train_siamese(self._parts, pairs, epochs=epochs, seed=seed, progress=progress)
