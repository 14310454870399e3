"""Hands work to the workers."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import redis
from kombu.exceptions import KombuError

from wirecore.errors import ConfigurationError, UnavailableError, first_line
from wirecore.settings import Settings
from wirecore.urls import without_credentials
from workers.app import SWEEP_TASK, SYNC_TASK, live_queue, make_app, rebuild_queue
from workers.transport import is_full


class QueueFullError(UnavailableError):
    """Redis takes no new message."""


class QueueDispatcher:
    is_local = False

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._app = make_app(settings)
        try:
            self._redis = redis.Redis.from_url(settings.redis_url, socket_timeout=10, socket_connect_timeout=3)
        except ValueError as error:
            raise ConfigurationError(f"check BABELWIRE_REDIS_URL: {first_line(error)}") from error

    def check(self) -> None:
        with self._translated_errors():
            self._redis.ping()

    def submit(self, ids: Sequence[str], generation: str | None = None) -> None:
        queue = rebuild_queue(self._settings) if generation else live_queue(self._settings)
        with self._translated_errors():
            # Fails at once, where Celery would spend seconds reconnecting for every batch.
            self._redis.ping()
            self._app.send_task(SYNC_TASK, (list(ids), generation), queue=queue)

    def submit_sweep_if_due(self) -> None:
        """Workers take turns: whoever gets the lease sends the sweep."""
        with self._translated_errors():
            if self._redis.set(f"{self._settings.index_prefix}.sweep", 1, nx=True, ex=self._settings.sweep_seconds):
                self._app.send_task(SWEEP_TASK, (time.time(),))

    @contextmanager
    def _translated_errors(self) -> Iterator[None]:
        address = without_credentials(self._settings.redis_url)
        try:
            yield
        except redis.AuthenticationError as error:
            raise ConfigurationError(f"Redis at {address} refused the password in BABELWIRE_REDIS_URL") from error
        except (redis.RedisError, KombuError, OSError) as error:
            if is_full(error):
                raise QueueFullError(f"Redis at {address} is full; free some memory, or raise its maxmemory") from error
            raise UnavailableError(
                f"cannot reach Redis at {address}; start it, or check BABELWIRE_REDIS_URL"
            ) from error
