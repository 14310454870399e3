"""The two ends of a span of time, as people type them."""

import re
import unicodedata
from datetime import datetime, timedelta, tzinfo

from wirecore.times import FOREVER, now, parse_time

_AGO = re.compile(r"(\d{1,5}) ?(h|hours?|d|days?|w|weeks?)(?: ago)?")
_HOURS = {"h": 1, "d": 24, "w": 7 * 24}
_DAYS_AGO = {"today": 0, "yesterday": 1, "今日": 0, "昨日": 1}


def is_relative(value: object) -> bool:
    return _typed(value) in _DAYS_AGO or bool(_AGO.fullmatch(_typed(value)))


def parse_start(value: object, zone: tzinfo) -> datetime:
    """Also 12h, 7d or 2w before now, and the start of today or yesterday in `zone`."""
    if ago := _AGO.fullmatch(_typed(value)):
        return now() - timedelta(hours=int(ago[1]) * _HOURS[ago[2][0]])
    if _typed(value) in _DAYS_AGO:
        value = now().astimezone(zone).date() - timedelta(days=_DAYS_AGO[_typed(value)])
    return parse_time(value, zone)


def parse_end(value: object, zone: tzinfo) -> datetime:
    """A bare day includes all of that day, however long it is in `zone`."""
    moment = parse_start(value, zone)
    if ":" in str(value) or moment.year in (1, FOREVER.year):
        return moment
    day = moment.astimezone(zone).date()
    is_bare_day = moment == parse_time(day, zone)
    return parse_time(day + timedelta(days=1), zone) - timedelta(microseconds=1) if is_bare_day else moment


def _typed(value: object) -> str:
    return unicodedata.normalize("NFKC", str(value)[:100]).strip().lower()
