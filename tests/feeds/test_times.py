"""Time zones, by name and by offset."""

import sys
import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest

from wirecore.errors import InvalidInputError
from wirecore.times import iso, parse_time

NOON = {
    "": 12,
    "Z": 12,
    "GMT": 12,
    "UTC": 12,
    "UT": 12,
    "JST": 3,
    "EST": 17,
    "+0200": 10,
    "GMT+9": 3,
    "-0300 (BRT)": 15,
}


def read(zone):
    try:
        return iso(parse_time(f"Mon, 25 Mar 2024 12:00:00 {zone}"))
    except InvalidInputError:
        return None


@pytest.mark.parametrize("zone", NOON)
def test_a_zone_is_read(zone):
    assert read(zone) == f"2024-03-25T{NOON[zone]:02}:00:00Z"


@pytest.mark.filterwarnings("ignore")
def test_an_unknown_zone_is_refused_in_every_thread():
    filters, interval = list(warnings.filters), sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(8) as pool:
            readings = set(pool.map(read, ["XYZ", "JST"] * 500))
    finally:
        sys.setswitchinterval(interval)
    assert (readings, warnings.filters) == ({None, "2024-03-25T03:00:00Z"}, filters)
