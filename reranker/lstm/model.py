"""A trained model, and its two files: vocabularies and weights in safetensors, the rest in JSON."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from filelock import FileLock
from safetensors import SafetensorError
from safetensors import numpy as safetensors

from reranker.lstm.history import FORMAT, read_manifest, unreadable
from reranker.lstm.networks import Network, build_network
from reranker.lstm.recipes import Length
from reranker.lstm.towers import Lexicon
from reranker.lstm.word_vectors import WordVectors
from wirecore.files import write_atomically


@dataclass(frozen=True, eq=False)
class Model:
    recipe: str
    lexicons: dict[str, Lexicon]
    """By language, in alphabetical order."""
    networks: dict[Length, Network]
    """One or both."""
    records: dict[Length, dict[str, Any]]
    """How each network's training went."""

    def save(self, path: Path, **facts: Any) -> None:
        """The JSON names its weights and is replaced last, so a reader or a crash never mixes two models."""
        arrays = {}
        for lang, lexicon in self.lexicons.items():
            arrays[f"{lang}/words"], arrays[f"{lang}/pieces"] = _packed(lexicon.vectors.words), _packed(lexicon.pieces)
            arrays[f"{lang}/cbow"] = lexicon.vectors.matrix.astype(np.float16)
        for length, network in self.networks.items():
            arrays |= {f"{length}/{name}": value.half().numpy() for name, value in network.state_dict().items()}
        content = safetensors.save(arrays)
        weights = path.with_suffix(f".{hashlib.sha256(content).hexdigest()[:16]}.safetensors")
        manifest = {"format": FORMAT, "recipe": self.recipe, "languages": list(self.lexicons), "weights": weights.name}
        with FileLock(path.with_suffix(".lock")):
            write_atomically(weights, content)
            write_atomically(path, json.dumps(manifest | facts | {"networks": self.records}, indent=1).encode())
            for old in set(path.parent.glob(f"{path.stem}.*.safetensors")) - {weights}:
                old.unlink()

    @classmethod
    def load(cls, path: Path) -> Self:
        manifest = read_manifest(path)
        try:
            arrays = safetensors.load((path.parent / manifest["weights"]).read_bytes())
            lexicons = {}
            for lang in manifest["languages"]:
                vectors = WordVectors(json.loads(arrays[f"{lang}/words"].tobytes()), arrays[f"{lang}/cbow"].astype("f"))
                lexicons[lang] = Lexicon(vectors, json.loads(arrays[f"{lang}/pieces"].tobytes()))
            networks = {}
            for length in manifest["networks"]:
                networks[length] = network = build_network(manifest["recipe"], list(lexicons.values())).eval()
                network.load_state_dict(
                    {name: torch.tensor(arrays[f"{length}/{name}"]) for name in network.state_dict()}
                )
        except (OSError, SafetensorError, LookupError, ValueError, RuntimeError) as error:
            if read_manifest(path) != manifest:
                # Training replaced it between the two reads.
                return cls.load(path)
            raise unreadable(path, error) from error
        return cls(manifest["recipe"], lexicons, networks, manifest["networks"])


def _packed(strings: Sequence[str]) -> np.ndarray:
    return np.frombuffer(json.dumps(list(strings), ensure_ascii=False).encode(), np.uint8)
