"""Where derived files live, and how files are written whole."""

import os
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_cache_path

from wirecore.errors import InvalidInputError


def cache_folder() -> Path:
    """Holds only what can be made again, such as converted encoders."""
    return Path(os.environ.get("BABELWIRE_CACHE") or user_cache_path("babelwire"))


def write_atomically(path: Path, content: bytes) -> None:
    """A reader, or a crash, sees the old content or the new and never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}")
    draft.write_bytes(content)
    draft.replace(path)


@contextmanager
def draft_of(path: Path) -> Iterator[Path]:
    """For a file that a user named. The draft has the same name, and replaces it only once it is whole."""
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as scratch:
            draft = Path(scratch) / path.name
            yield draft
            draft.replace(path)
    except OSError as error:
        raise InvalidInputError(f"cannot write {path}: {error.strerror}") from error
