"""The learned part: a straight line through the signals, and one hidden layer to bend it."""

import json
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Self

import numpy as np

from embedder.vectors import Floats
from reranker.blend.signals import Signals
from wirecore.errors import ModelError, first_line
from wirecore.files import write_atomically

FORMAT = 1


def trained_path(models_folder: Path, fingerprint: str) -> Path:
    """A user's head belongs to one encoder, and so follows its generation."""
    return models_folder / "blend" / f"{fingerprint}.json"


@dataclass(frozen=True, eq=False)
class Head:
    signals: tuple[str, ...]
    weights: dict[str, Floats]

    @classmethod
    def shipped(cls) -> Self:
        return cls.load(Path(str(files("reranker.blend") / "head.json")))

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            stored = json.loads(path.read_bytes())
            if stored["format"] != FORMAT:
                raise ValueError(f"it has format {stored['format']}, and this version reads {FORMAT}")
            return cls(tuple(stored["signals"]), {name: np.array(each) for name, each in stored["weights"].items()})
        except (OSError, ValueError, LookupError, TypeError) as error:
            cure = "babelwire train blend --revert"
            raise ModelError(f"cannot read {path} ({first_line(error)}); run: {cure}") from error

    def save(self, path: Path) -> None:
        weights = {name: np.round(each.astype(float), 5).tolist() for name, each in self.weights.items()}
        write_atomically(path, json.dumps({"format": FORMAT, "signals": self.signals, "weights": weights}).encode())

    def table(self, signals: Signals) -> Floats:
        return np.stack([signals[name] for name in self.signals], axis=1)

    def logits(self, table: Floats) -> Floats:
        weights = self.weights
        hidden = np.tanh(table @ weights["hidden"] + weights["hidden_bias"])
        logits: Floats = table @ weights["line"] + hidden @ weights["output"] + weights["bias"]
        return logits
