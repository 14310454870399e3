"""Loads models behind a service's start, so that it is alive at once and ready when they are."""

import logging
from collections.abc import Callable
from threading import Thread

from wirecore.errors import BabelwireError, UnavailableError

log = logging.getLogger("babelwire")


class WarmUp:
    def __init__(self, load: Callable[[], object]) -> None:
        self._load = load
        self._problem: str | None = "the models are loading"
        self._thread = self._started()

    def check(self) -> None:
        """After a failure, each check starts another try."""
        if self._problem:
            if not self._thread.is_alive():
                self._thread = self._started()
            raise UnavailableError(self._problem)

    def _started(self) -> Thread:
        thread = Thread(target=self._run, daemon=True)
        thread.start()
        return thread

    def _run(self) -> None:
        try:
            self._load()
            self._problem = None
        except BabelwireError as error:
            if str(error) != self._problem:
                log.warning("Not ready: %s", error)
            self._problem = str(error)
