"""An index's state, read without loading a model."""

from dataclasses import asdict, dataclass
from typing import Any, Self

from indexer.catalog import Generation, read_catalog
from indexer.stores.base import Store
from wirecore.times import iso


@dataclass(frozen=True)
class Status:
    store: str
    articles: int
    """Usable, and not under embargo."""
    languages: dict[str, int]
    embargoed: int
    withdrawn: int
    backlog: int
    """Accepted, and not yet encoded."""
    oldest_waiting: str | None
    quarantined: int
    generation: Generation | None

    @classmethod
    def of(cls, store: Store) -> Self:
        catalog = read_catalog(store)
        store.refresh()
        summary = store.summarize_log()
        visible, usable = sum(summary.visible_by_language.values()), summary.by_status.get("usable", 0)
        return cls(
            store=store.description,
            articles=visible,
            languages=dict(sorted(summary.visible_by_language.items(), key=lambda pair: (-pair[1], pair[0]))),
            embargoed=usable - visible,
            withdrawn=sum(summary.by_status.values()) - usable,
            backlog=summary.by_work.get("pending", 0),
            oldest_waiting=iso(summary.oldest_pending) if summary.oldest_pending else None,
            quarantined=summary.by_work.get("quarantined", 0),
            generation=catalog.live if catalog else None,
        )

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)
