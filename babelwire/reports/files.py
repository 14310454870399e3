"""An export as CSV, xlsx or JSON Lines, a piece at a time."""

import codecs
import csv
import io
import re
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from itertools import chain
from pathlib import Path
from typing import Any

from babelwire.reports.exporting import Exported, Listing
from babelwire.reports.table import Cell, Table
from wirecore.batching import batches
from wirecore.errors import InvalidInputError
from wirecore.files import draft_of
from wirecore.json_lines import json_line
from wirecore.progress import Progress, silent

MEDIA_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "jsonl": "application/x-ndjson",
}
ROWS_A_SHEET = 1_048_575

_ROWS_A_PIECE = 200
_FILE_PIECE = 1 << 20
_STARTS_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_WIDTHS = {"published": 25, "day": 11, "lang": 5, "title": 60, "sentence": 80, "body": 80}
_USUAL_WIDTH = 16


@dataclass(frozen=True)
class Export:
    articles: int
    warnings: tuple[str, ...]


def format_of(name: str) -> str:
    """From a file's name, or from the format's own."""
    format = name.rpartition(".")[2].lower().replace("ndjson", "jsonl")
    if format not in MEDIA_TYPES:
        raise InvalidInputError(f"an export is .csv, .xlsx or .jsonl, not {name[-60:]!r}")
    return format


class ExportFile:
    """Iterating gives its bytes, once."""

    def __init__(self, listing: Listing, format: str, progress: Progress = silent) -> None:
        self._listing, self._format = replace(listing, rows=self._counted(listing.rows, progress)), format
        self._table, self._articles = Table(self._listing), 0

    def __iter__(self) -> Iterator[bytes]:
        if self._format == "jsonl":
            return (b"".join(map(_json_line, some)) for some in batches(self._listing.rows, _ROWS_A_PIECE))
        return _csv(self._table) if self._format == "csv" else _xlsx(self._table)

    @property
    def report(self) -> Export:
        """Once it has been read."""
        of_cells = () if self._format == "jsonl" else self._table.warnings()
        return Export(self._articles, (*self._listing.warnings, *of_cells))

    def save(self, path: Path) -> Export:
        """Replaces the file only once the new one is whole."""
        with draft_of(path) as draft, draft.open("wb") as file:
            file.writelines(self)
        return self.report

    def _counted(self, rows: Iterator[Exported], progress: Progress) -> Iterator[Exported]:
        for some in batches(rows, _ROWS_A_PIECE):
            yield from some
            self._articles += len(some)
            progress("Exporting", self._articles, None)


def _json_line(exported: Exported) -> bytes:
    values = exported.article.to_dict() | {"sentence": exported.sentence}
    return json_line(values if exported.score is None else values | {"score": exported.score})


def _csv(table: Table) -> Iterator[bytes]:
    # Without a byte order mark, Excel reads it in the system's own encoding.
    encoder = codecs.getincrementalencoder("utf-8-sig")()
    header: list[Cell] = list(table.header)
    for rows in batches(chain([header], table), _ROWS_A_PIECE):
        text = io.StringIO()
        # Quoted, so that no cell starts after a semicolon where that is the separator.
        csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_never_formula, row) for row in rows)
        yield encoder.encode(text.getvalue())


def _never_formula(cell: Cell) -> Cell:
    return f"'{cell}" if isinstance(cell, str) and _STARTS_FORMULA.match(cell) else cell


def _xlsx(table: Table) -> Iterator[bytes]:
    from xlsxwriter import Workbook

    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile(dir=scratch) as file:
        options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True, "default_date_format": "yyyy-mm-dd"}
        book = Workbook(file, options)
        sheet = _sheet(book, table.header)
        for number, row in enumerate(table):
            if number and number % ROWS_A_SHEET == 0:
                sheet = _sheet(book, table.header)
            for column, cell in enumerate(row):
                _write(sheet, number % ROWS_A_SHEET + 1, column, cell)
        book.close()
        file.seek(0)
        yield from iter(lambda: file.read(_FILE_PIECE), b"")


def _sheet(book: Any, header: list[str]) -> Any:
    sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
    sheet.freeze_panes(1, 0)
    for column, name in enumerate(header):
        sheet.set_column(column, column, _WIDTHS.get(name, _USUAL_WIDTH))
        _write_text(sheet, 0, column, name, bold)
    return sheet


def _write(sheet: Any, row: int, column: int, cell: Cell) -> None:
    if isinstance(cell, int | float):
        sheet.write_number(row, column, cell)
    # Excel has no earlier dates.
    elif isinstance(cell, date) and cell.year > 1900:
        sheet.write_datetime(row, column, cell)
    elif cell:
        _write_text(sheet, row, column, str(cell))


def _write_text(sheet: Any, row: int, column: int, text: str, *style: Any) -> None:
    # XlsxWriter takes a text of this shape for its own markup, and would not escape it.
    is_like_markup = text.startswith("<r>") and text.endswith("</r>")
    sheet.write_string(row, column, f"{text} " if is_like_markup else text, *style)
