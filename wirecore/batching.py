"""Work in pieces of a bounded size."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

BATCH_ARTICLES = 16

Item = TypeVar("Item")


def batches(items: Iterable[Item], size: int = BATCH_ARTICLES) -> Iterator[list[Item]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch
