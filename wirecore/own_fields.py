"""The fields that a user or a wire adds to an article, such as desk or client."""

import math
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, time

from wirecore.text import storable

Value = str | int | float | bool
Fields = dict[str, Value | list[Value]]

OWN_PREFIX = "fields."
"""Marks an own field among columns and breakdowns, where its bare name would mean something else."""

WIRE_FIELDS = frozenset({"subjects", "urgency", "byline"})

MAX_FIELDS = 50
MAX_NAME_CHARACTERS = 100
MAX_VALUES = 200
MAX_VALUE_CHARACTERS = 1000
MAX_CHARACTERS = 20_000
"""Of all the values of one article."""


class NotGiven(Fields):
    """Empty, and unlike {} it does not clear the fields of an article whose text is sent again."""


@dataclass
class Sifted:
    kept: Fields = field(default_factory=dict)
    faults: list[str] = field(default_factory=list)


class _UnfitError(Exception):
    pass


def sifted(given: object) -> Sifted:
    """Never raises, since a field must not cost its article. An empty value is no value."""
    if not isinstance(given, Mapping):
        return Sifted(NotGiven(), [f"fields must be an object of names and values, not {type(given).__name__}"])
    result, room = Sifted(), MAX_CHARACTERS
    for name, value in given.items():
        if len(result.kept) == MAX_FIELDS or len(result.faults) == MAX_FIELDS:
            result.faults.append(f"fields after the first {MAX_FIELDS} are left out")
            break
        try:
            name, checked = _name(name), _checked(value)
            size = sum(len(str(each)) for each in values_of(checked))
            if size > room:
                raise _UnfitError(f"an article's fields hold at most {MAX_CHARACTERS:,} characters")
        except _UnfitError as error:
            result.faults.append(f"the field {str(name)[:40]!r} is left out: {error}")
            continue
        if size:
            result.kept[name], room = checked, room - size
    return result


def values_of(value: Value | list[Value]) -> list[Value]:
    return value if isinstance(value, list) else [value]


def text_of(value: Value) -> str:
    """On one line. 3.0 is 3, as a spreadsheet would have it."""
    if isinstance(value, bool):
        return str(value).lower()
    return " ".join(str(int(value) if isinstance(value, float) and value.is_integer() else value).split())


def key_of(value: Value) -> str:
    """What a name, a value or a source is compared by: not its width, letter case or spacing."""
    return " ".join(unicodedata.normalize("NFKC", text_of(value)).casefold().split())


def _name(given: object) -> str:
    name = storable(str(given)).strip()
    if not 0 < len(name) <= MAX_NAME_CHARACTERS:
        raise _UnfitError(f"a name has from 1 to {MAX_NAME_CHARACTERS} characters")
    return name


def _checked(given: object) -> Value | list[Value]:
    if not isinstance(given, list | tuple):
        return _value(given)
    if len(given) > MAX_VALUES:
        raise _UnfitError(f"it has more than {MAX_VALUES} values")
    return [value for value in map(_value, given) if value != ""]


def _value(given: object) -> Value:
    if given is None or (isinstance(given, float) and math.isnan(given)):
        return ""
    if isinstance(given, date | time):
        return given.isoformat().removesuffix("T00:00:00")
    if isinstance(given, str):
        if len(given) > MAX_VALUE_CHARACTERS:
            raise _UnfitError(f"a value has more than {MAX_VALUE_CHARACTERS:,} characters")
        return storable(given) if given.strip() else ""
    if not isinstance(given, int | float):
        raise _UnfitError(f"a value is text, a number, true or false, not {type(given).__name__}")
    if abs(given) > 1e300:
        raise _UnfitError("the number is too large")
    return given
