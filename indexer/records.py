"""Small JSON values by name: the catalog, followers' places, and what users wrote."""

from collections.abc import Callable, Iterator
from typing import Any, Protocol

USERS = "user/"
"""The prefix of what cannot be rebuilt from the article log, and so goes into a backup."""

_PAGE = 500


class RecordStore(Protocol):
    def read(self, name: str) -> tuple[Any, Any]:
        """The value and its token, or (None, None)."""

    def write(self, name: str, value: Any, token: Any) -> bool:
        """False, with nothing written, where someone else wrote since `token` was read."""

    def delete(self, name: str) -> None: ...

    def scan(self, prefix: str, after: str, limit: int) -> dict[str, Any]:
        """Values by name, in the order of names. Sees every write that has returned."""


def update_record(records: RecordStore, name: str, change: Callable[[Any], Any]) -> Any:
    """`change` gets the value, or None, and is called again where another writer got in between."""
    while True:
        stored, token = records.read(name)
        changed = change(stored)
        if changed == stored or records.write(name, changed, token):
            return changed


def records_under(records: RecordStore, prefix: str) -> Iterator[tuple[str, Any]]:
    after = ""
    while page := records.scan(prefix, after, _PAGE):
        yield from page.items()
        after = next(reversed(page))
