# mypy: allow-untyped-calls
"""Celery's Redis transport, made to outlast a Redis that is full.

Such a Redis still hands out messages, but refuses the notes that kombu keeps on them, and that would end the worker.
The article log does not need those notes.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import redis
from kombu.transport import redis as kombu_redis
from kombu.transport import virtual


def is_full(error: BaseException | None) -> bool:
    """Whether Redis has refused a write for lack of memory, however Celery has wrapped that."""
    while error:
        if isinstance(error, redis.ResponseError) and "maxmemory" in str(error):
            return True
        error = error.__cause__ or error.__context__
    return False


@contextmanager
def _unless_full() -> Iterator[None]:
    try:
        yield
    except redis.ResponseError as error:
        if not is_full(error):
            raise


class _Deliveries(kombu_redis.QoS):
    def append(self, message: Any, delivery_tag: str) -> None:
        with _unless_full():
            super().append(message, delivery_tag)
            return
        virtual.QoS.append(self, message, delivery_tag)

    def ack(self, delivery_tag: str) -> None:
        # One by one, because a full Redis refuses any transaction, even one that frees memory.
        with self.channel.conn_or_acquire() as client:
            client.zrem(self.unacked_index_key, delivery_tag)
            client.hdel(self.unacked_key, delivery_tag)
        virtual.QoS.ack(self, delivery_tag)

    def reject(self, delivery_tag: str, requeue: bool = False) -> None:
        with _unless_full():
            super().reject(delivery_tag, requeue)
            return
        self.ack(delivery_tag)

    def restore_visible(self, *arguments: Any, **options: Any) -> None:
        with _unless_full():
            super().restore_visible(*arguments, **options)

    def restore_by_tag(self, *arguments: Any, **options: Any) -> None:
        with _unless_full():
            super().restore_by_tag(*arguments, **options)


class _Channel(kombu_redis.Channel):
    QoS = _Deliveries

    def _size(self, queue: str) -> int:
        with _unless_full():
            return int(super()._size(queue))
        return 0

    def _has_queue(self, queue: str, **options: Any) -> bool:
        with _unless_full():
            return bool(super()._has_queue(queue, **options))
        return False

    def _queue_bind(self, *arguments: Any) -> None:
        """Tasks are sent straight to their queue, and need no binding."""
        with _unless_full():
            super()._queue_bind(*arguments)


class Transport(kombu_redis.Transport):
    Channel = _Channel
