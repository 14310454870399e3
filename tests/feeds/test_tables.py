"""CSV, TSV, xlsx and flat JSON, as people save them."""

import csv
import io
import json
from datetime import datetime

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.reading import read, reasons

ROWS = [
    ["id", "title", "body", "published"],
    ["1", "Ferry fares rise", 'Fares rise by 5%, "reluctantly"; soon.\nRiders object.', "2024-03-25 09:30"],
    ["2", "港の再開は来週", "港湾当局は来週の再開を発表した。作業員は職場に戻る。", "2024-03-26 00:00"],
]


def as_csv(rows, separator=",", encoding="utf-8", end="\n"):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=end).writerows(rows)
    return text.getvalue().encode(encoding)


def as_xlsx(*sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def dated(*spellings):
    return [ROWS[0], *([*row[:3], spelling] for row, spelling in zip(ROWS[1:], spellings, strict=True))]


FORMS = {
    "semicolons": as_csv(ROWS, ";"),
    "tabs": as_csv(ROWS, "\t"),
    "windows": as_csv(ROWS, ",", "utf-8-sig", "\r\n"),
    "utf-16": as_csv(ROWS, "\t", "utf-16"),
    "cp932": as_csv(ROWS, ",", "cp932"),
    "euc-jp": as_csv(ROWS, ",", "euc_jp"),
    "other names": as_csv([[" Article ID", "HEADLINE", "Full text", "Date (UTC)"], *ROWS[1:]]),
    "japanese names": as_csv([["ID", "見出し", "本文", "配信日時"], *ROWS[1:]]),
    "title rows": as_csv([["Morning export"], [], ROWS[0], ROWS[1], ["", "", "", ""], ROWS[2]]),
    "day first": as_csv(dated("25/03/2024 09:30", "26.03.2024")),
    "month names": as_csv(dated("March 25, 2024 9:30 AM", "26-Mar-2024")),
    "japanese dates": as_csv(dated("2024年3月25日 9時30分", "2024/3/26")),
    "xlsx": as_xlsx(dated(datetime(2024, 3, 25, 9, 30), datetime(2024, 3, 26))),
    "xlsx with title": as_xlsx([["Morning export"], [], *ROWS]),
    "json lines": "\n".join(json.dumps(dict(zip(ROWS[0], row, strict=True))) for row in ROWS[1:]).encode(),
}


def test_a_clean_table_is_read_whole():
    first, second = read(as_csv(ROWS))
    assert [first.id, first.title, first.body] == ROWS[1][:3]
    assert (first.to_dict()["published"], second.lang) == ("2024-03-25T09:30:00Z", "ja")


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_articles(form):
    assert read(FORMS[form]) == read(as_csv(ROWS))


@given(st.text(st.sampled_from('ab ,;"\t\n港'), max_size=30), st.sampled_from(",;\t"))
def test_any_cell_survives_quoting(text, separator):
    (article,) = read(as_csv([ROWS[0][:3], ["1", "Fares rise", text]], separator), "feed.csv")
    assert article.body == text.strip()


def test_an_ambiguous_date_needs_its_order():
    content = as_csv(dated("01/02/2024", "2024-03-26"))
    assert "--date-order" in reasons(content)
    assert read(content, date_order="dmy")[0].published.month == 2
    assert read(content, date_order="mdy", timezone="Asia/Tokyo")[0].to_dict()["published"] == "2024-01-01T15:00:00Z"


def test_unusual_columns_need_a_map():
    content = as_csv([["Ref", "Top line", "Copy", "When"], *ROWS[1:]])
    assert "--map" in reasons(content, "feed.csv")
    assert read(content, map="id=ref,title=Top line,body=Copy,published=When") == read(as_csv(ROWS))
    assert "'Kopy'" in reasons(content, "feed.csv", map="body=Kopy")


def test_a_faulty_row_costs_only_itself():
    items = read(b'id,title,body\n1,"Open quote,Text\n2,Fares rise,Text\n3,Too,many,cells\n4,Port opens,Text\n')
    assert [getattr(item, "id", None) or item.position for item in items] == ["line 2", "2", "line 4", "4"]


def test_a_sheet_of_notes_is_skipped():
    *articles, notes = read(as_xlsx([["Exported on Monday"]], ROWS))
    assert articles == read(as_csv(ROWS)) and notes.outcome == "skipped"


def test_plain_text_is_one_article():
    (article,) = read(b"Ferry fares rise\n\nFares, tolls and fees rise in May.", "note.txt")
    assert (article.title, article.body) == ("Ferry fares rise", "Fares, tolls and fees rise in May.")


def test_a_table_of_notices_needs_no_text():
    hold, release = read("id,status,version\n1,withheld,\n2,usable,3\n", "notices.csv")
    assert (hold.status, release.status, release.part) == ("withheld", "usable", "notice")


@pytest.mark.parametrize("more", [{"status": "usable", "version": 2}, {"embargo_until": "2020-01-01"}])
def test_text_under_an_unknown_name_is_not_taken_for_a_notice(more):
    assert "--map" in reasons(json.dumps({"id": "1", "copy": "Fares rise."} | more))
