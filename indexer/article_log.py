"""The article log: the truth from which every generation is derived."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any, Literal

from indexer.merge import deletion, merge
from indexer.record import Record, Work
from indexer.stores.base import Store
from wirecore.article import Article
from wirecore.times import now

Outcome = Literal["new", "updated", "unchanged", "withdrawn"]

_PAGE = 500


class ArticleLog:
    def __init__(self, store: Store) -> None:
        self._store = store

    def accept(self, articles: Sequence[Article]) -> tuple[list[Outcome], list[str]]:
        """Stores the articles durably. Returns what became of each, and the ids that await encoding."""
        outcomes: list[Outcome] = ["unchanged"] * len(articles)
        positions: dict[str, list[int]] = {}
        for position, article in enumerate(articles):
            positions.setdefault(article.id, []).append(position)

        def merged(id: str, stored: Record | None) -> Record | None:
            current = stored
            for position in positions[id]:
                following = merge(current, articles[position], now())
                outcomes[position] = _outcome(current, following)
                current = following or current
            if stored and current and current.messages == stored.messages:
                for position in positions[id]:
                    outcomes[position] = "unchanged"
                return None
            return current

        records = self._update(list(positions), merged)
        return outcomes, [record.id for record in records if record.work == "pending"]

    def delete(self, ids: Sequence[str]) -> list[str]:
        """Returns the ids that were there to delete."""
        deleted: dict[str, bool] = {}

        def tombstone(id: str, current: Record | None) -> Record | None:
            following = merge(current, deletion(current), now()) if current else None
            deleted[id] = following is not None
            return following

        self._update(list(dict.fromkeys(ids)), tombstone)
        return [id for id, done in deleted.items() if done]

    def mark(self, records: Sequence[Record], **changes: Any) -> None:
        """Notes the progress of work, except where a newer revision has arrived."""
        revisions = {record.id: record.revision for record in records}
        self._update(
            list(revisions),
            lambda id, current: replace(current, **changes) if current and current.revision == revisions[id] else None,
        )

    def pages(
        self, after: str = "", work: Work | None = None, before: datetime | None = None
    ) -> Iterator[list[Record]]:
        """Every record accepted before the call, in the order of ids."""
        self._store.refresh()
        while page := self._store.scan_log(after, _PAGE, work, before):
            yield page
            after = page[-1].id

    def visible_articles(self) -> Iterator[Article]:
        return (record.article for page in self.pages() for record in page if record.is_visible)

    def _update(self, ids: list[str], change: Callable[[str, Record | None], Record | None]) -> list[Record]:
        """Read, change and compare-and-set, again for each id that loses a race."""
        settled = []
        while ids:
            stored = self._store.read_log(ids)
            changes = {id: change(id, stored.get(id)) for id in ids}
            settled += [stored[id] for id, record in changes.items() if record is None and id in stored]
            changed = [record for record in changes.values() if record]
            results = list(zip(changed, self._store.write_log(changed) if changed else [], strict=True))
            settled += [record for record, written in results if written]
            ids = [record.id for record, written in results if not written]
        return settled


def _outcome(current: Record | None, following: Record | None) -> Outcome:
    if following is None or (current and following.article == current.article):
        return "unchanged"
    if following.article.status != "usable":
        return "withdrawn"
    return "updated" if current and current.article.has_text else "new"
