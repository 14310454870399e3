"""Finds a model's files and says exactly which model they are."""

import hashlib
import json
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from embedder.preparation import PREPARATION_VERSION
from wirecore.errors import ModelError, first_line
from wirecore.files import cache_folder, write_atomically

# Documentation, and copies of the weights for other runtimes.
_IRRELEVANT = ["onnx/*", "openvino/*", "eval/*", ".*", "*/.*", "LICENSE*", "training.json"]
_IRRELEVANT += [f"*.{suffix}" for suffix in ("md", "onnx", "h5", "ot", "msgpack", "gguf", "png", "jpg")]


@dataclass(frozen=True)
class ModelRef:
    """A hub name pinned to a revision, or an absolute folder with no revision."""

    name: str
    revision: str | None
    fingerprint: str


def identify_model(name: str) -> ModelRef:
    folder = locate(name)
    if Path(name).expanduser().is_dir():
        return ModelRef(str(folder), None, fingerprint(folder))
    return ModelRef(name, folder.name, fingerprint(folder))


def verified_folder(model: ModelRef) -> Path:
    folder = locate(model.name, model.revision)
    if (found := fingerprint(folder)) != model.fingerprint:
        raise ModelError(
            f"the files of {model.name} have changed (fingerprint {found}, but the index was built with "
            f"{model.fingerprint}); restore them, or run: babelwire reindex --model {model.name}"
        )
    return folder


def locate(name: str, revision: str | None = None) -> Path:
    """A local folder, downloaded first if `name` is on the Hugging Face hub."""
    path = Path(name).expanduser()
    if path.is_dir():
        return path.resolve()
    if path.is_absolute() or name.startswith("."):
        raise ModelError(f"the model folder {name} is not on this machine; copy or mount it at that path")

    from huggingface_hub import list_repo_files, snapshot_download

    repository = name if "/" in name else f"sentence-transformers/{name}"
    try:
        cached = Path(snapshot_download(repository, revision=revision, local_files_only=True, allow_patterns="*.none"))
        if (_download_record(cached)).exists():
            return cached
    except (OSError, ValueError):
        pass
    try:
        has_safetensors = "model.safetensors" in list_repo_files(repository, revision=revision)
        ignored = [*_IRRELEVANT, "pytorch_model.bin"] if has_safetensors else _IRRELEVANT
        folder = Path(snapshot_download(repository, revision=revision, ignore_patterns=ignored))
    except Exception as error:  # The hub client's errors have no common base.
        raise ModelError(f"cannot download the model {name}: {first_line(error)}") from error
    write_atomically(_download_record(folder), b"")
    return folder


def fingerprint(folder: Path) -> str:
    """Covers weights, tokenizer, pooling, prompts and text preparation, but not the engine."""
    files = {path.relative_to(folder).as_posix(): path for path in sorted(folder.rglob("*")) if path.is_file()}
    ignored = [*_IRRELEVANT, "pytorch_model.bin"] if "model.safetensors" in files else _IRRELEVANT
    files = {name: path for name, path in files.items() if not any(fnmatch(name, glob) for glob in ignored)}
    if not files.keys() & {"modules.json", "config.json"}:
        raise ModelError(f"{folder} is not a model folder: it has no modules.json or config.json")
    return _digest([PREPARATION_VERSION, {name: _file_digest(path) for name, path in files.items()}])


def _download_record(snapshot: Path) -> Path:
    """Exists once a download is complete, which the hub's cache does not record."""
    return cache_folder() / "downloads" / _digest(str(snapshot))


def _file_digest(path: Path) -> str:
    status = path.stat()
    memo = cache_folder() / "digests" / _digest([str(path), status.st_size, status.st_mtime_ns, status.st_ctime_ns])
    if memo.exists():
        return memo.read_text()
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    if status.st_size > 1_000_000:
        write_atomically(memo, digest.encode())
    return digest


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]
