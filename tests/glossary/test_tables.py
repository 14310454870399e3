"""Glossary tables as people save them."""

import csv
import io
import zipfile
from datetime import date

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from babelwire import GlossaryEntry, InvalidInputError
from babelwire.glossary import files
from babelwire.glossary.table import EntryRow, TableReader

ROWS = [["Bank of Japan", "日本銀行; 日銀"], ["Kaku, Inc.", "カク株式会社"]]
ENTRIES = [GlossaryEntry("Bank of Japan", ("日本銀行", "日銀")), GlossaryEntry("Kaku, Inc.", ("カク株式会社",))]


def read(content, **options):
    return TableReader(**options).read(io.BytesIO(content.encode() if isinstance(content, str) else content), "f")


def entries(content, **options):
    return [row.entry if isinstance(row, EntryRow) else str(row) for row in read(content, **options).rows]


def delimited(rows, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue()


def xlsx(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title == "hidden" else "visible"
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp932"])
def test_separators_encodings_titles_and_empty_rows(separator, encoding):
    header = [" ENGLISH ", "日本語"]
    rows = [["Our names, as of May; in English"], [], header, ROWS[0], ["", " "], header, ROWS[1], []]
    assert entries(delimited(rows, separator).encode(encoding)) == ENTRIES


@pytest.mark.parametrize(
    "header",
    [
        "Term,Aliases",
        "term,equivalents",
        "Source,Target",
        "en-US,ja_JP",
        "EN,JP",
        "English name,Japanese translation",
        "Englisch,Japanisch",
        "英語名,日本語表記",
        "用語,訳語",
        "Ｎａｍｅ (official),Alias 1",
    ],
)
def test_usual_headers(header):
    assert entries(f"{header}\n{delimited(ROWS)}") == ENTRIES


def test_other_columns_are_named_and_not_read():
    table = read(
        "No,ID,Source,Japanese,English,Japanese notes,Japanese (blocked)\n1,a7,wire,アップル,Apple,会社,りんご"
    )
    assert table.rows == [EntryRow("line 2", GlossaryEntry("アップル", ("Apple",), ("りんご",)))]
    assert "'No', 'ID', 'Source', 'Japanese notes'." in table.warnings[0]


def test_unknown_headers_are_not_guessed_at():
    with pytest.raises(InvalidInputError, match=r"'Client', 'Local'.*--map.*--no-header"):
        read(delimited([["Client", "Local"], *ROWS]))
    content = delimited([["Client", "Local", "German"], *[[*row, "Firma"] for row in ROWS]])
    for map in ("term=client,equivalents=Local", {"term": "Client", "equivalents": ["Local"]}):
        assert entries(content, map=map) == ENTRIES
    assert entries(content, map="term=Client")[0] == GlossaryEntry("Bank of Japan", ("Firma",))
    assert entries(delimited(ROWS, "\t"), header=False) == entries(delimited(ROWS), header=False) == ENTRIES
    for map in ("term=Customer,equivalents=Local", "title=Client", "term"):
        with pytest.raises(InvalidInputError, match="--map"):
            read(content, map=map)


def test_a_comma_separates_only_when_asked():
    content = 'Term,Aliases\n"Kaku, Inc.","Kaku, KKI"'
    assert entries(content)[0].equivalents == ("Kaku, KKI",) and "--split-commas" in read(content).warnings[0]
    assert entries(content, split_commas=True) == [GlossaryEntry("Kaku, Inc.", ("Kaku", "KKI"))]


def test_a_bad_row_costs_only_itself():
    faulty = ['"open,x', "Kaku, Inc.,カク,x,y", ",orphan", "a,b,B", f"long,{'x' * 201}", "NHK,ＮＨＫ", "todo,n/a,-"]
    found = entries("\n".join(["Term,Aliases,Blocked,,", "first,1st", *faulty, "AC/DC,ACDC / エーシーディーシー"]))
    assert found[0].term == "first" and found[-1] == GlossaryEntry("AC/DC", ("ACDC", "エーシーディーシー"))
    outcomes = ["rejected"] * 5 + ["skipped"] * 2
    assert [each.split(": ")[:2] for each in found[1:-1]] == [[f"line {n}", each] for n, each in enumerate(outcomes, 3)]


def test_every_visible_sheet_of_a_workbook():
    found = entries(
        xlsx(
            about=[["Ask the desk"]],
            names=[["Names"], [], [None, "English", "Japanese"], *[[None, *row] for row in ROWS]],
            codes=[["Term", "Aliases"], ["Toyota", 7203.0], ["MARCH1", date(2024, 3, 1)], ["UN", "国連\n国際連合"]],
            hidden=[["Term", "Aliases"], ["old", "stale"]],
        )
    )
    assert found[0].startswith("sheet about, row 1: skipped") and found[4].startswith("sheet codes, row 3: rejected")
    assert found[1:4] == [*ENTRIES, GlossaryEntry("Toyota", ("7203",))]
    assert found[5:] == [GlossaryEntry("UN", ("国連", "国際連合"))]


def test_what_is_no_table_or_too_large_is_refused(monkeypatch):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as written:
        written.writestr("content.xml", "<a/>")
    book, text = xlsx(names=[["en", "ja"], *ROWS]), delimited([["en", "ja"], *ROWS])
    for content, reason in [("\n,\n", "empty"), (book[:900], "readable"), (archive.getvalue(), "save it as")]:
        with pytest.raises(InvalidInputError, match=reason):
            read(content)
    for limit, content in [("MAX_BYTES", text), ("MAX_ROWS", text), ("MAX_ROWS", book), ("MAX_UNPACKED_BYTES", book)]:
        with monkeypatch.context() as patch, pytest.raises(InvalidInputError, match=r"split it|unpacks"):
            patch.setattr(files, limit, 2)
            read(content)


names = st.from_regex(r'[a-zé港カд][a-zé港カд,"\'.=&-]{0,8}', fullmatch=True)


@given(st.lists(st.lists(names, min_size=2, max_size=2, unique=True), min_size=1, max_size=5), st.sampled_from(",;\t|"))
def test_what_is_saved_is_read_back(rows, separator):
    expected = [GlossaryEntry(term, (alias,)) for term, alias in rows]
    assert entries(delimited([["Term", "Alias"], *rows], separator)) == expected


@given(st.sampled_from([b"", b"en,ja\n", b"\xff\xfe", b"PK\3\4"]), st.binary(max_size=60), st.booleans())
def test_any_bytes_give_storable_rows_or_a_message(start, rest, header):
    try:
        found = read(start + rest, header=header)
    except InvalidInputError as error:
        assert str(error).encode().startswith(b"f: ")
    else:
        assert all(str(row).encode() for row in found.rows)
