"""Which generations exist, and which one is live. One small document, changed by compare-and-set."""

import secrets
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any, Self

from embedder.model_files import ModelRef
from indexer.stores.base import Store
from wirecore.errors import ConfigurationError, NotFoundError
from wirecore.times import iso, now

FORMAT_VERSION = 1

_NAME = "catalog"


@dataclass(frozen=True)
class Generation:
    """One encoder's searchable index."""

    name: str
    model: ModelRef
    dimensions: int
    created: str

    @classmethod
    def new(cls, model: ModelRef, dimensions: int) -> Self:
        # Never reused, so a late task cannot write into a later generation.
        return cls(f"g{now():%Y%m%d}_{secrets.token_hex(3)}", model, dimensions, iso(now()))


@dataclass(frozen=True)
class Catalog:
    generations: dict[str, Generation]
    active: str
    previous: str | None = None
    mirror: str | None = None
    """About to become active, so live writes go to it as well."""

    @property
    def live(self) -> Generation:
        return self.generations[self.active]

    def to_dict(self) -> dict[str, Any]:
        return {"format": FORMAT_VERSION, **asdict(self)}

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Self:
        if stored["format"] > FORMAT_VERSION:
            raise ConfigurationError(f"this index has format {stored['format']}, from a newer babelwire; upgrade")
        generations = {
            name: Generation(**generation | {"model": ModelRef(**generation["model"])})
            for name, generation in stored["generations"].items()
        }
        return cls(generations, stored["active"], stored["previous"], stored["mirror"])


def read_catalog(store: Store) -> Catalog | None:
    stored, _ = store.read_state(_NAME)
    return Catalog.from_dict(stored) if stored else None


def require_catalog(store: Store) -> Catalog:
    if catalog := read_catalog(store):
        return catalog
    raise _no_index(store)


def start_catalog(store: Store, first: Generation) -> None:
    """Does nothing where another process got there first."""
    store.create()
    store.create_generation(first.name, first.dimensions)
    store.write_state(_NAME, Catalog({first.name: first}, first.name).to_dict(), None)
    if first.name not in require_catalog(store).generations:
        store.drop_generation(first.name)


def update_catalog(store: Store, change: Callable[[Catalog], Catalog]) -> Catalog:
    while True:
        stored, token = store.read_state(_NAME)
        if not stored:
            raise _no_index(store)
        changed = change(Catalog.from_dict(stored))
        if store.write_state(_NAME, changed.to_dict(), token):
            return changed


def _no_index(store: Store) -> NotFoundError:
    return NotFoundError(f"nothing has been ingested here yet ({store.description}); run: babelwire ingest PATH")
