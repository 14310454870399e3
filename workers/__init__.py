"""The Celery app and its tasks. No other package knows Celery."""
