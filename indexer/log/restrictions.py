"""Holds and embargoes. Only a newer message lifts one: where none is newer, the stricter wins."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from indexer.log.order import is_stamped, is_tied
from wirecore.article import Article
from wirecore.times import FOREVER


@dataclass(frozen=True)
class Restrictions:
    is_held: bool = False
    has_open_embargo: bool = False
    """One with no end, which lasts until a newer message lacks it."""
    dated_by: Article | None = None
    """The message that gave an embargo its end. That covers newer messages too, until one names another end."""

    @property
    def dated_embargo(self) -> datetime | None:
        return self.dated_by.embargo_until if self.dated_by else None

    @property
    def embargo_until(self) -> datetime | None:
        return FOREVER if self.has_open_embargo else self.dated_embargo


def restricts(message: Article) -> bool:
    return message.status == "withheld" or message.embargo_until is not None


def is_bare_restriction(message: Article) -> bool:
    """A hold or an embargo with no stamp. It applies to the article as it stands, and lifts nothing."""
    is_hold = message.part == "notice" and (message.status == "withheld" or message.embargo_until == FOREVER)
    return (is_hold or message.part == "embargo") and not is_stamped(message)


def restrictions_of(messages: Iterable[Article]) -> Restrictions:
    """What is in force after these messages, oldest first."""
    state, last_stamped = Restrictions(), None
    for message in messages:
        only_adds = is_bare_restriction(message) or (last_stamped is not None and is_tied(last_stamped, message))
        stays_held = state.is_held and (only_adds or message.part == "embargo")
        state = Restrictions(
            is_held=message.status == "withheld" or stays_held,
            has_open_embargo=message.embargo_until == FOREVER or (state.has_open_embargo and only_adds),
            dated_by=_dating(state.dated_by, message, only_adds),
        )
        last_stamped = message if is_stamped(message) else last_stamped
    return state


def _dating(earlier: Article | None, message: Article, only_adds: bool) -> Article | None:
    if message.embargo_until is None or message.embargo_until == FOREVER:
        return earlier
    if not (earlier and earlier.embargo_until and only_adds):
        return message
    is_newer = is_stamped(earlier) and is_stamped(message) and not is_tied(earlier, message)
    return message if is_newer or message.embargo_until > earlier.embargo_until else earlier
