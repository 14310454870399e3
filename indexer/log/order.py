"""Which of two messages on one article is the newer."""

import logging
from collections.abc import Sequence

from wirecore.article import Article

# Within one version, what applies to a text follows it.
_RANKS = {"whole": 0, "addition": 1, "notice": 2, "embargo": 3}

log = logging.getLogger("babelwire")


def is_stamped(message: Article) -> bool:
    """Whether the sender says where it stands among the others. A publication date may be on all of them."""
    return message.version is not None or message.updated is not None


def compare(first: Article, second: Article) -> int:
    """Above zero if `first` is newer, and zero if nothing tells."""
    by_version = by_time = 0
    time_leads = "time" in (first.order, second.order)
    if first.version is not None and second.version is not None:
        by_version = (first.version > second.version) - (first.version < second.version)
    times = first.updated or first.published, second.updated or second.published
    # The same text under another publication date is a corrected date, unless that date is all that orders the feed.
    is_reissued = first.order == second.order == "time" and first.version is None
    if times[0] and times[1] and (first.updated or second.updated or first.digest != second.digest or is_reissued):
        by_time = (times[0] > times[1]) - (times[0] < times[1])
    if first.updated and second.updated and by_version * by_time < 0:
        log.info("%s: versions %s and %s disagree with their times", first.id, first.version, second.version)
    return (by_time or by_version) if time_leads else (by_version or by_time)


def is_same_version(first: Article, second: Article) -> bool:
    return first.version is not None and first.version == second.version and compare(first, second) == 0


def is_tied(first: Article, second: Article) -> bool:
    """Whether both bear one stamp, so that neither can lift what the other restricts."""
    if first.updated and second.updated:
        return compare(first, second) == 0
    if "time" in (first.order, second.order):
        return is_same_version(first, second)
    return first.version is not None and first.version == second.version


def placed(messages: Sequence[Article], incoming: Article) -> list[Article]:
    """Before the first message that must follow it. So with nothing to go by, the later arrival is the newer."""
    has_met_its_stamp = False
    for position, known in enumerate(messages):
        # What came after that stamp comes after this message too.
        if _must_follow(known, incoming) or (has_met_its_stamp and not is_tied(known, incoming)):
            return [*messages[:position], incoming, *messages[position:]]
        has_met_its_stamp = is_tied(known, incoming)
    return [*messages, incoming]


def _must_follow(known: Article, incoming: Article) -> bool:
    if known.part != incoming.part and is_tied(known, incoming):
        return _RANKS[known.part] > _RANKS[incoming.part]
    return compare(known, incoming) > 0
