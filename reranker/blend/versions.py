"""A user's heads for one encoder: the one in use, and those that it replaced."""

import shutil
from pathlib import Path
from typing import Literal

from filelock import FileLock

from reranker.blend.head import Head, trained_path
from wirecore.errors import NotFoundError
from wirecore.files import write_atomically


class TrainedHeads:
    """Safe between processes. A search sees one whole head at every moment."""

    def __init__(self, models_folder: Path, fingerprint: str) -> None:
        self._current = trained_path(models_folder, fingerprint)
        self._earlier = self._current.with_suffix(".earlier")
        self._lock = FileLock(self._current.with_suffix(".lock"))

    def replace(self, head: Head) -> None:
        with self._lock:
            if self._current.exists():
                write_atomically(self._earlier / f"{self._newest() + 1}.json", self._current.read_bytes())
            else:
                # The head in use was removed by hand, so the one before this is the shipped one.
                shutil.rmtree(self._earlier, ignore_errors=True)
            head.save(self._current)

    def revert(self) -> Literal["trained", "shipped"]:
        """Drops the head in use, and says which kind is back."""
        with self._lock:
            if not self._current.exists():
                raise NotFoundError("there is nothing to go back to: the blend uses the shipped head for this encoder")
            if newest := self._newest():
                (self._earlier / f"{newest}.json").replace(self._current)
                return "trained"
            self._current.unlink()
            return "shipped"

    def _newest(self) -> int:
        return max((int(path.stem) for path in self._earlier.glob("*.json") if path.stem.isdecimal()), default=0)
