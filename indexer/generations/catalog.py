"""Which generations exist, and which one is live. One small document, changed by compare-and-set."""

import secrets
from collections.abc import Callable, Collection
from dataclasses import asdict, dataclass, replace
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
class Job:
    """A reindex or a rollback that has not ended."""

    generation: str
    is_new: bool
    """Whether the generation was made for this job, and so goes if the job is cancelled."""
    owner: str | None = None
    heartbeat: float = 0
    stage: str = "Starting"
    done: int = 0
    total: int | None = None
    seconds_left: int | None = None
    after: str = ""
    built: int = 0
    """How many ids there are up to `after`. All of them have been built."""
    problem: str | None = None


@dataclass(frozen=True)
class Catalog:
    generations: dict[str, Generation]
    active: str
    previous: str | None = None
    mirror: str | None = None
    """About to become active, so live writes go to it as well."""
    job: Job | None = None
    """Here, so that one write both checks that it was not cancelled and switches."""
    last_outcome: str | None = None
    dropping: tuple[str, ...] = ()
    """No longer generations, but their data may remain."""

    @property
    def live(self) -> Generation:
        return self.generations[self.active]

    @property
    def written(self) -> list[Generation]:
        """Where live writes go."""
        return [self.generations[name] for name in (self.active, self.mirror) if name]

    def without(self, names: Collection[str]) -> Self:
        return replace(
            self,
            generations={name: each for name, each in self.generations.items() if name not in names},
            previous=None if self.previous in names else self.previous,
            dropping=(*self.dropping, *names),
        )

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
        plain = {name: stored[name] for name in ("active", "previous", "mirror", "last_outcome")}
        return cls(generations, job=stored["job"] and Job(**stored["job"]), dropping=tuple(stored["dropping"]), **plain)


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


def finish_dropping(store: Store) -> None:
    if names := require_catalog(store).dropping:
        for name in names:
            store.drop_generation(name)
        update_catalog(store, lambda old: replace(old, dropping=tuple(set(old.dropping) - set(names))))


def _no_index(store: Store) -> NotFoundError:
    return NotFoundError(f"nothing has been ingested here yet ({store.description}); run: babelwire ingest PATH")
