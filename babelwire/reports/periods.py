"""Hours, days, weeks and months in the user's time zone."""

import math
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta, tzinfo
from functools import lru_cache

from indexer.words.dimensions import Slots, Tally
from wirecore.errors import InvalidInputError

UNITS = ("hour", "day", "week", "month")
UNDATED = "undated"
MAX_PERIODS = 100_000

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_HOUR, _DAY = 3600, 86_400
_SECONDS = {"hour": _HOUR, "day": _DAY, "week": 7 * _DAY, "month": 30 * _DAY}
_SHORTEST_SLOT = 900


@lru_cache(100)
def slots_for(unit: str, zone: tzinfo) -> Slots:
    """The longest that never straddle two periods, at any offset that the zone has had since 1970."""
    moments = (_EPOCH + timedelta(days=day) for day in range(0, 70 * 365, 20))
    offsets = {moment.astimezone(zone).utcoffset() or timedelta() for moment in moments}
    first, *others = {round(offset.total_seconds() / _SHORTEST_SLOT) * _SHORTEST_SLOT for offset in offsets}
    length = math.gcd(_HOUR if unit == "hour" else _DAY, *(offset - first for offset in others))
    return Slots(length, -first % length)


def periods(unit: str, zone: tzinfo, slots: Tally, since: datetime | None, until: datetime | None) -> list[str]:
    """In order and without gaps, over these slots and from `since` to `until` where those are given."""
    moments = [start for start in slots if isinstance(start, int)]
    moments += (int(each.timestamp()) for each in (since, until) if each)
    if not moments:
        return []
    first, last = min(moments), max(moments)
    if (last - first) / _SECONDS[unit] > MAX_PERIODS:
        raise InvalidInputError(f"that is more than {MAX_PERIODS:,} {unit}s; narrow it with since and until")
    return list(dict.fromkeys(_period(moment, unit, zone) for moment in _steps(first, last, unit)))


def by_period(unit: str, zone: tzinfo, slots: Tally, shown: list[str]) -> dict[str, int]:
    counts = dict.fromkeys(shown, 0)
    for start, count in slots.items():
        if isinstance(start, int):
            period = _period(start, unit, zone)
            counts[period] = counts.get(period, 0) + count
    return counts | ({UNDATED: slots[None]} if slots.get(None) else {})


def _steps(first: int, last: int, unit: str) -> Iterator[int]:
    """Short enough to miss no period that a change of the clocks has shortened."""
    yield from range(first, last, _SECONDS[unit] // 2)
    yield last


def _period(seconds: int, unit: str, zone: tzinfo) -> str:
    try:
        moment = (_EPOCH + timedelta(seconds=seconds)).astimezone(zone)
    except OverflowError as error:
        raise InvalidInputError("a date lies at the edge of the calendar; narrow it with since and until") from error
    if unit == "hour":
        # With its offset, since an hour comes twice when the clocks go back.
        return moment.replace(minute=0, second=0).isoformat(timespec="minutes")
    if unit == "week":
        return "{:04}-W{:02}".format(*moment.isocalendar())
    return moment.date().isoformat()[: 7 if unit == "month" else None]
