"""Embedded indices that outlive a run, and share one folder of trained models."""

from functools import cache
from typing import Any

from babelwire import NewsIndex, Settings
from benchmarks.corpora import WORK

MODELS = WORK / "bilstm" / "models"


@cache
def open_index(name: str, **settings: Any) -> NewsIndex:
    home = WORK / "indices" / name
    for folder in (home, MODELS):
        folder.mkdir(parents=True, exist_ok=True)
    if not (home / "models").is_symlink():
        (home / "models").symlink_to(MODELS)
    return NewsIndex(Settings.from_environment(home=home, elasticsearch_url="", redis_url="", **settings))
