"""Where Word Mover's Distance gets its vectors: a Numberbatch file, or the encoder."""

import gzip
import hashlib
import logging
import re
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Protocol

import numpy as np
from cachetools import LRUCache
from filelock import FileLock
from numpy.typing import NDArray

from embedder.vectors import to_int8
from reranker.base import Context
from wirecore.disk_cache import DiskCache
from wirecore.errors import ModelError, first_line
from wirecore.files import cache_folder

CompactVectors = dict[str, NDArray[np.int8]]

_CACHED_WORDS = 300_000

log = logging.getLogger("babelwire")


class WordSource(Protocol):
    def vectors(self, words: Sequence[str], lang: str) -> CompactVectors:
        """Leaves out the words that it does not know."""
        ...


class EncodedWords:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._known: LRUCache[str, NDArray[np.int8]] = LRUCache(_CACHED_WORDS)
        self._lock = threading.Lock()

    def vectors(self, words: Sequence[str], lang: str) -> CompactVectors:
        with self._lock:
            found = {word: self._known[word] for word in words if word in self._known}
            if missing := [word for word in words if word not in found]:
                found.update(zip(missing, to_int8(self._context.encoder.encode(missing)), strict=True))
                self._known.update({word: found[word] for word in missing})
            return {word: found[word] for word in words}


class Numberbatch:
    """The word2vec text format, plain or gzip. A term is /c/LANG/word or, in the English-only file, a bare word."""

    def __init__(self, path: Path) -> None:
        try:
            status = path.stat()
            name = hashlib.sha256(f"{path.resolve()} {status.st_size} {status.st_mtime_ns}".encode()).hexdigest()[:16]
            converted = cache_folder() / "word-vectors" / f"{name}.db"
            with FileLock(converted.with_suffix(".lock")):
                if not converted.exists():
                    log.warning("Indexing the word vectors in %s. This happens once.", path)
                    DiskCache(converted.with_suffix(".draft")).write(_terms(path))
                    converted.with_suffix(".draft").rename(converted)
        except (OSError, EOFError, ValueError) as error:
            raise ModelError(f"cannot read {path} ({first_line(error)}); check BABELWIRE_WORD_VECTORS") from error
        self._stored = DiskCache(converted)

    def vectors(self, words: Sequence[str], lang: str) -> CompactVectors:
        """A word that its own language lacks is tried as English, as names often are."""
        spellings = {word: re.sub(r"\d{2,}", lambda digits: "#" * len(digits[0]), word) for word in words}
        found = self._stored.read({f"/c/{code}/{term}" for term in spellings.values() for code in (lang, "en")})
        blobs = {word: found.get(f"/c/{lang}/{term}") or found.get(f"/c/en/{term}") for word, term in spellings.items()}
        return {word: np.frombuffer(blob, np.int8) for word, blob in blobs.items() if blob}


def _terms(path: Path) -> Iterator[tuple[str, bytes]]:
    width = 0
    with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rt", encoding="utf-8-sig") as lines:
        for number, line in enumerate(lines, 1):
            term, *values = line.rstrip().replace("\t", " ").split(" ")
            is_header = not width and term.isdecimal() and len(values) == 1
            # Texts are read word by word, so phrases would never be asked for.
            if not term or is_header or "_" in term:
                continue
            width = width or len(values)
            if len(values) != width or width < 2:
                raise ValueError(f"line {number} has {len(values)} values, where a term and {width or 'its'} are due")
            if np.isfinite(vector := np.array(values, np.float32)).all():
                yield term if term.startswith("/c/") else f"/c/en/{term}", to_int8(vector).tobytes()
    if not width:
        raise ValueError("it holds no vectors")
