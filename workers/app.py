"""The Celery app. The queue carries ids and may lose or repeat them: the article log is the record."""

import ssl

from celery import Celery

from wirecore.settings import Settings

SYNC_TASK, SWEEP_TASK = "babelwire.sync", "babelwire.sweep"

TIME_LIMIT = 900
LONGEST_RETRY_PAUSE = 30
# A message's clock runs from its fetch: through a retry's pause, one prefetched wait and its own work.
_VISIBILITY_TIMEOUT = LONGEST_RETRY_PAUSE + 2 * TIME_LIMIT + 60


def live_queue(settings: Settings) -> str:
    return f"{settings.index_prefix}.live"


def rebuild_queue(settings: Settings) -> str:
    return f"{settings.index_prefix}.rebuild"


def make_app(settings: Settings) -> Celery:
    app = Celery("babelwire", broker=settings.redis_url, set_as_current=False)
    app.conf.update(
        # These outrank CELERY_BROKER_URL, which may be set for another application.
        broker_read_url=settings.redis_url,
        broker_write_url=settings.redis_url,
        broker_transport="workers.transport:Transport",
        # With a transport of our own, kombu no longer reads this from the scheme. Options in the URL outrank it.
        broker_use_ssl=settings.redis_url.startswith("rediss:") and {"ssl_cert_reqs": ssl.CERT_REQUIRED},
        task_default_queue=live_queue(settings),
        task_ignore_result=True,
        task_acks_late=True,
        # Requeueing has no count, so a fatal article would loop. The sweep resends it, and the log counts.
        task_reject_on_worker_lost=False,
        task_time_limit=TIME_LIMIT,
        task_publish_retry_policy={"max_retries": 1, "interval_start": 0},
        worker_prefetch_multiplier=1,
        worker_eta_task_limit=1000,
        worker_proc_alive_timeout=60,
        worker_enable_remote_control=False,
        worker_cancel_long_running_tasks_on_connection_loss=False,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_transport_options={
            "visibility_timeout": _VISIBILITY_TIMEOUT,
            # Queues are polled in the order of their names, so live work always goes first.
            "queue_order_strategy": "sorted",
            "socket_timeout": 10,
            "socket_connect_timeout": 3,
            "socket_keepalive": True,
            "health_check_interval": 10,
        },
    )
    return app
