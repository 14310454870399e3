"""The JSON half of a saved model: what it is, and how its training went. Reading it needs no torch."""

import json
from pathlib import Path
from typing import Any

from wirecore.errors import ModelError, first_line

FORMAT = 1
RERANKERS = ("bilstm", "siamese")


def manifest_path(models_folder: Path, reranker: str, *languages: str) -> Path:
    """The same for either order of the languages."""
    return models_folder / reranker / f"{'-'.join(sorted(set(languages)))}.json"


def manifest_paths(models_folder: Path, reranker: str) -> list[Path]:
    return sorted((models_folder / reranker).glob("*.json"))


def read_manifest(path: Path) -> dict[str, Any]:
    try:
        manifest: dict[str, Any] = json.loads(path.read_bytes())
        if manifest["format"] != FORMAT:
            raise ValueError(f"it has format {manifest['format']}, and this version reads {FORMAT}")
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise unreadable(path, error) from error
    return manifest


def unreadable(path: Path, error: Exception) -> ModelError:
    return ModelError(f"cannot read the model {path} ({first_line(error)}); run: babelwire train {path.parent.name}")


def training_curves(models_folder: Path) -> dict[str, list[dict[str, float]]]:
    """For each trained network, a row an epoch: `epoch`, and `top1`, `top5` and `top10` as shares of validation."""
    return {
        f"{reranker} {path.stem} {length}": network["epochs"]
        for reranker in RERANKERS
        for path in manifest_paths(models_folder, reranker)
        for length, network in read_manifest(path)["networks"].items()
        if network["epochs"]
    }
