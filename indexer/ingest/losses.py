"""What an ingest does not keep of the articles that it accepts."""

import logging

from indexer.feeds.items import Item
from wirecore.own_fields import sifted
from wirecore.text import storable

_MAX_WARNINGS = 20
_MAX_COLUMNS = 1000

log = logging.getLogger("babelwire")


class Losses:
    """Warns of each column and each fault once, however many articles have it."""

    def __init__(self) -> None:
        self.warnings: list[str] = []
        self._columns: set[str] = set()
        self._faults: set[str] = set()

    def note(self, item: Item) -> None:
        if len(self.warnings) > _MAX_WARNINGS:
            return
        if new := [name for name in item.left_out[:_MAX_COLUMNS] if name not in self._columns]:
            self._columns.update(new)
            cure = "to keep them, name them with --fields, or put them under fields in JSON"
            self._warn(f"these columns are left out: {', '.join(name[:40] for name in new)[:1000]}; {cure}", item.file)
        given = item.fields.get("fields")
        for fault in sifted(given).faults if given not in (None, "") else ():
            if fault not in self._faults and len(self.warnings) <= _MAX_WARNINGS:
                self._faults.add(fault)
                self._warn(fault, item.file, item.position)

    def _warn(self, message: str, *where: str) -> None:
        if len(self.warnings) == _MAX_WARNINGS:
            message, where = "more columns or fields are left out than are listed here", ()
        self.warnings.append(storable(": ".join([*filter(None, where), message])))
        log.warning("%s", self.warnings[-1])
