"""Where derived files live, and how they are written."""

import os
import uuid
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder() -> Path:
    """Holds only what can be made again, such as converted encoders."""
    return Path(os.environ.get("BABELWIRE_CACHE") or user_cache_path("babelwire"))


def write_atomically(path: Path, content: bytes) -> None:
    """A reader, or a crash, sees the old content or the new and never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}")
    draft.write_bytes(content)
    draft.replace(path)
