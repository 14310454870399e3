"""Encodes accepted articles behind a long-running process, where there are no workers to do it."""

import logging
import threading
from collections.abc import Sequence

from indexer.encoding.dispatch import Dispatcher
from indexer.generations.generations import Generations
from indexer.log.article_log import ArticleLog
from wirecore.batching import batches
from wirecore.errors import BabelwireError

log = logging.getLogger("babelwire")


class BackgroundEncoder:
    """A context manager around one thread. What it has not reached stays pending in the log."""

    def __init__(self, log: ArticleLog, generations: Generations, dispatcher: Dispatcher, sweep_seconds: float) -> None:
        self._log, self._generations = log, generations
        self._dispatcher, self._sweep_seconds = dispatcher, sweep_seconds
        self._woken, self._stopping = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._run, name="background encoder", daemon=True)

    def __enter__(self) -> "BackgroundEncoder":
        if self._dispatcher.is_local:
            self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self.wake()
        if self._thread.is_alive():
            self._thread.join()

    def wake(self) -> None:
        self._woken.set()

    def _run(self) -> None:
        while not self._stopping.is_set():
            self._woken.clear()
            try:
                for page in self._log.pages(work="pending"):
                    self._encode([record.id for record in page])
                    if self._stopping.is_set():
                        return
            except BabelwireError as error:
                log.warning("%s. Encoding will be tried again.", error)
            except Exception:  # If this thread ended, articles would be accepted and never encoded.
                log.exception("Encoding failed, and will be tried again.")
            self._woken.wait(self._sweep_seconds)

    def _encode(self, ids: Sequence[str]) -> None:
        for batch in batches(ids):
            if not self._stopping.is_set():
                self._dispatcher.submit(batch)
        self._generations.refresh()
