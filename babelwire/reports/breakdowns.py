"""From the name of a breakdown to what the word index is asked, and from its answer to rows."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import tzinfo
from typing import Self

from babelwire.reports.counts import NONE
from babelwire.reports.periods import UNITS, slots_for
from indexer.log.labels import CODE_LABELS, field_labels
from indexer.words.dimensions import Column, Dimension, Labels, Tally
from wirecore.own_fields import OWN_PREFIX, key_of

_BUILT_IN: dict[str, Dimension] = {"lang": Column("lang"), "source": Column("source"), "code": Labels(CODE_LABELS)}
_ALSO = {"language": "lang", "codes": "code", "date": "day"}


@dataclass(frozen=True)
class Breakdown:
    name: str
    """As it was asked for."""
    dimension: Dimension
    unit: str | None = None
    own_field: str | None = None

    @classmethod
    def named(cls, name: str, zone: tzinfo) -> Self:
        """fields.day is an own field even where day is not."""
        if unit := unit_of(name):
            return cls(name, slots_for(unit, zone), unit=unit)
        if dimension := _BUILT_IN.get(_usual(name)):
            return cls(name, dimension)
        own = name.removeprefix(OWN_PREFIX)
        return cls(name, Labels(field_labels(own)), own_field=own)

    def rows(self, tally: Tally, total: int) -> dict[str, int]:
        """Spellings that one filter finds are one row, under the commonest of them."""
        spellings: dict[str, dict[str, int]] = defaultdict(dict)
        for name, count in tally.items():
            if name:
                spellings[key_of(name)][str(name)] = count
        merged = {max(sorted(each), key=each.__getitem__): sum(each.values()) for each in spellings.values()}
        rows = dict(sorted(merged.items(), key=lambda row: (-row[1], row[0])))
        without = total - tally.get("", 0) if isinstance(self.dimension, Labels) else tally.get(None, 0)
        return rows | ({NONE: rows.get(NONE, 0) + without} if without else {})


def unit_of(name: str) -> str | None:
    return _usual(name) if _usual(name) in UNITS else None


def _usual(name: str) -> str:
    return _ALSO.get(key_of(name), key_of(name))
