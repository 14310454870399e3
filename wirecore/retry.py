"""Waits out a server's restart."""

import logging
import time
from collections.abc import Callable
from typing import TypeVar

from wirecore.errors import UnavailableError

Result = TypeVar("Result")

log = logging.getLogger("babelwire")


def patiently(action: Callable[[], Result], seconds: float) -> Result:
    """Repeats an idempotent action while a server is unavailable."""
    deadline, pause = time.monotonic() + seconds, 0.25
    while True:
        try:
            return action()
        except UnavailableError as error:
            if time.monotonic() + pause > deadline:
                raise
            if pause == 0.25:
                log.warning("%s. Retrying for up to %d s.", error, seconds)
            time.sleep(pause)
            pause = min(pause * 2, 5)
