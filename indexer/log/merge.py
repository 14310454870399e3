"""Every rule on what replaces what.

Where messages carry a version or a time, any order of arrival ends in the same article.
"""

import logging
from dataclasses import replace
from datetime import datetime
from functools import cmp_to_key

from indexer.log.record import Record
from wirecore.article import Article
from wirecore.times import FOREVER

_REMEMBERED_DIGESTS = 50
_MAX_MESSAGES = 200

log = logging.getLogger("babelwire")


def merge(current: Record | None, incoming: Article, accepted: datetime) -> Record | None:
    """The next revision, or None where `incoming` changes nothing."""
    if incoming.status == "withheld" and not incoming.body:
        incoming = replace(incoming, part="notice")
    messages = _merged_messages(current, incoming)
    if current and messages == current.messages:
        return None
    digests = (*(current.digests if current else ()), *incoming.digests, *[incoming.digest] * incoming.has_text)
    return Record(
        messages=messages,
        revision=current.revision + 1 if current else 1,
        accepted=accepted,
        digests=tuple(dict.fromkeys(reversed(digests)))[:_REMEMBERED_DIGESTS][::-1],
        token=current.token if current else None,
    )


def deletion(current: Record) -> Article:
    """The message that deletes an article as it stands."""
    return replace(current.messages[-1], status="deleted", digests=current.digests)


def _merged_messages(current: Record | None, incoming: Article) -> tuple[Article, ...]:
    is_tombstone = incoming.status in ("canceled", "deleted")
    if current is None:
        return (_without_text(incoming) if is_tombstone else incoming,)
    latest = current.messages[-1]
    if latest.status == "canceled":
        return current.messages
    if incoming.status == "canceled":
        return (_without_text(incoming),)
    if incoming.status == "deleted":
        order = _compare(incoming, latest)
        is_stale = order < 0 or (order == 0 and latest.status == "deleted")
        return current.messages if is_stale else (_without_text(incoming),)
    if latest.status == "deleted":
        return (incoming,) if _undoes_delete(incoming, latest, current.digests) else current.messages

    if any(_same_version(incoming, known) and incoming.part == known.part for known in current.messages):
        return current.messages
    # The sort is stable, so with nothing to go by, the later arrival wins.
    others = [known for known in current.messages if not _is_repeat(incoming, known)]
    messages = _still_relevant(sorted([*others, incoming], key=cmp_to_key(_reading_order)))
    # Agencies reset the creation time on each version.
    dates = [message.published for message in (*current.messages, incoming) if message.published]
    if dates and (incoming.version is not None or incoming.updated):
        messages = [replace(message, published=min(dates)) for message in messages]
    return tuple(messages)


def _undoes_delete(incoming: Article, tombstone: Article, digests: tuple[str, ...]) -> bool:
    if not incoming.has_text:
        return False
    if incoming.digest in digests:
        # Another publication date alone does not make the deleted text newer.
        return _compare(replace(incoming, published=None), tombstone) > 0
    return _compare(incoming, tombstone) >= 0 and not _same_version(incoming, tombstone)


def _is_repeat(incoming: Article, known: Article) -> bool:
    """A stored message may have been given an earlier version's publication time."""
    return known == (replace(incoming, published=known.published) if incoming.updated else incoming)


def _reading_order(first: Article, second: Article) -> int:
    """Within one version, a notice or an addition follows the text that it applies to."""
    if _same_version(first, second):
        return (first.part != "whole") - (second.part != "whole")
    return _compare(first, second)


def _still_relevant(messages: list[Article]) -> list[Article]:
    """The last whole text and what followed it, after the last dated embargo if that came earlier."""
    base = max((at for at, message in enumerate(messages) if message.part == "whole"), default=0)
    kept = [messages[base], *messages[base + 1 :][-_MAX_MESSAGES:]]
    embargoes = [at for at, message in enumerate(messages) if message.embargo_until not in (None, FOREVER)]
    if embargoes and embargoes[-1] < base:
        return [replace(_without_text(messages[embargoes[-1]]), part="notice"), *kept]
    return kept


def _without_text(message: Article) -> Article:
    return Article(
        message.id,
        published=message.published,
        updated=message.updated,
        version=message.version,
        status=message.status,
        embargo_until=message.embargo_until,
        order=message.order,
        scope=message.scope,
    )


def _same_version(first: Article, second: Article) -> bool:
    return first.version is not None and first.version == second.version and _compare(first, second) == 0


def _compare(first: Article, second: Article) -> int:
    """Above zero if `first` is newer, and zero if nothing tells."""
    by_version = by_time = 0
    if first.version is not None and second.version is not None:
        by_version = (first.version > second.version) - (first.version < second.version)
    times = first.updated or first.published, second.updated or second.published
    # The same text under another publication date is a corrected date, not an older version.
    if times[0] and times[1] and (first.updated or second.updated or first.digest != second.digest):
        by_time = (times[0] > times[1]) - (times[0] < times[1])
    if first.updated and second.updated and by_version * by_time < 0:
        log.info("%s: versions %s and %s disagree with their times", first.id, first.version, second.version)
    return (by_time or by_version) if "time" in (first.order, second.order) else (by_version or by_time)
