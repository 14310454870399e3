import csv
import json
import tracemalloc
from datetime import datetime

import openpyxl
import pytest

from babelwire import InvalidInputError, NewsIndex
from babelwire.reports import exporting, files
from babelwire.reports.table import CUT_NOTICE, MAX_CELL
from tests.reports.conftest import fill
from tests.support.command import babelwire, lines
from tests.support.stories import ids

FORMULAS = ["=1+1", "+1", "-1", "@SUM(A1)", "＝1+1", "{=1+1}", "<r><t>a</t></r>", "a;=1+1", "_x0041_\x07"]


def read_table(path):
    if path.suffix == ".csv":
        with path.open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))
    rows = []
    for sheet in openpyxl.load_workbook(path):
        assert not [cell for row in sheet.rows for cell in row if cell.data_type == "f"]
        header, *others = sheet.values
        rows += [dict(zip(header, row, strict=True)) for row in others]
    return rows


def test_every_format_has_every_match_with_its_fields_and_sentence(week, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "ROWS_A_SHEET", 3)
    for name in ("a.csv", "a.xlsx", "a.jsonl"):
        path = tmp_path / name
        assert week.export_to(path, match="ferry", lang="en,ja", timezone="Asia/Tokyo").articles == 8
        rows = list(map(json.loads, path.read_text().splitlines())) if "json" in name else read_table(path)
        by_id = {row["id"]: row for row in rows}
        assert list(by_id) == ["en-3", "ja-3", "en-2", "ja-2", "en-0", "en-1", "ja-0", "ja-1"]
        assert [by_id[id]["sentence"] for id in ("en-0", "ja-0")] == ["The ferry costs more.", "フェリーは高くなる。"]
        assert "secret" not in str(rows).lower()
        if "json" in name:
            assert by_id["en-2"]["fields"] == {"desk": "transport", "client": ["Kaku", "Mihon"]}
        else:
            assert (by_id["en-2"]["client"], by_id["en-2"]["published"]) == ("Kaku; Mihon", "2024-04-13T08:00:00+09:00")
            assert by_id["en-2"]["day"] == ("2024-04-13" if "csv" in name else datetime(2024, 4, 13))
    assert (tmp_path / "a.csv").read_bytes().startswith(b"\xef\xbb\xbf")


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
def test_a_cell_is_never_a_formula_and_never_too_long(settings, tmp_path, name):
    articles = [
        {"id": f"a{at}", "title": f"{text}", "body": "News", "fields": {"=name": -5}}
        for at, text in enumerate(FORMULAS)
    ]
    with NewsIndex(settings) as news:
        news.ingest(
            [*articles, {"id": "long", "body": "News " + "😀" * 20_000, "fields": {"title": "own"}}], wait=False
        )
        report = news.export_to(tmp_path / name, match="news")
    *rows, long = read_table(tmp_path / name)
    if name == "a.csv":
        assert [row["title"] for row in rows] == [f"'{text}" for text in FORMULAS[:5]] + FORMULAS[5:]
        assert rows[0]["'=name"] == "-5"
    else:
        assert [row["title"].strip() for row in rows[:-1]] == FORMULAS[:-1] and rows[0]["=name"] == -5
    assert long["body"].endswith(CUT_NOTICE) and len(long["body"].encode("utf-16-le")) <= 2 * MAX_CELL
    assert long["fields.title"] == "own" and "too long for a cell" in report.warnings[0]


def test_changes_during_an_export_hide_or_keep_an_article(week, monkeypatch):
    monkeypatch.setattr(exporting, "_READ_AT_ONCE", 1)
    articles = week.export(match="ferry", lang="en")
    assert next(articles).id == "en-3"
    week.delete("en-2")
    week.ingest([{"id": "en-0", "title": "Tram fares rise"}, {"id": "en-1", "title": "Ferry fares fall"}], wait=False)
    assert [each.title for each in articles] == ["Ferry fares fall"]


def test_memory_stays_flat(settings, tmp_path, monkeypatch):
    monkeypatch.setattr(exporting, "_READ_AT_ONCE", 20)
    monkeypatch.setattr(files, "_ROWS_A_PIECE", 20)
    with NewsIndex(settings) as news:
        articles = ({"id": str(n), "title": "Ferry", "body": "x" * 9000, "source": "ab"[n < 40]} for n in range(440))
        news.ingest(articles, wait=False)

        def peak(source):
            tracemalloc.start()
            news.export_to(tmp_path / "a.csv", match="ferry", source=source)
            most = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            return most

        news.count(match="ferry")
        assert peak("a") < 2 * peak("b")


def test_the_command_and_what_it_refuses(settings, tmp_path):
    with NewsIndex(settings) as news:
        whole = [each.to_dict() for each in fill(news, wait=False).export()]
        with pytest.raises(InvalidInputError, match=r"\.csv, \.xlsx or \.jsonl"):
            news.export_to(tmp_path / "a.xls")
        with pytest.raises(InvalidInputError, match="cannot write"):
            news.export_to(tmp_path / "absent" / "a.csv")
        assert ids(news.export(match="wheat 3")) == ["other-3"]
    assert lines(babelwire(settings, "export")) == whole and "fields" not in whole[-1]
    assert [row["id"] for row in lines(babelwire(settings, "export", "--match", "wheat 3"))] == ["other-3"]
    babelwire(settings, "export", "--where", "client=Mihon", "--output", tmp_path / "A.XLSX")
    assert len(read_table(tmp_path / "A.XLSX")) == 3
    assert babelwire(settings, "export", "--all", "--lang", "ja", check=False).returncode == 2
