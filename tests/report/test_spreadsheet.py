import csv
import io
from email.message import Message

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentikappa.errors import InvalidInput
from sentikappa.report import workbook
from sentikappa.report.spreadsheet import csv_chunks, csv_text, unescape_formula
from sentikappa.report.workbook import write_xlsx
from sentikappa_service.api.downloads import attachment

TEXTS = ["=1+1", "@bus", " 007 ", "https://example.org", "<r>a & b</r>", "{=A1}", "é😀\nsecond"]


def sheets(rows):
    file = io.BytesIO()
    write_xlsx(rows, file)
    return list(openpyxl.load_workbook(file))


def test_a_workbook_keeps_texts_as_texts_and_numbers_as_numbers():
    [sheet] = sheets([["text", "n", "none"], *([text, 0.5, None] for text in TEXTS)])
    assert list(sheet.values)[1:] == [(text, 0.5, None) for text in TEXTS]
    assert {cell.data_type for cell in sheet["A"]} == {"s"}


def test_nothing_is_cut_to_fit_a_workbook(monkeypatch):
    monkeypatch.setattr(workbook, "_EXCEL_ROWS", 3)
    found = [[cell for (cell,) in sheet.values] for sheet in sheets([["n"], [1], [2], [3]])]
    assert found == [["n", 1, 2], ["n", 3]]
    with pytest.raises(InvalidInput, match="row 1 has 32,768 characters"):
        sheets([["text"], ["a" * 32_768]])


@given(st.text("'=-1 \ta", max_size=5))
def test_escaping_a_formula_can_be_undone(cell):
    [[written]] = csv.reader([csv_text([[cell]])])
    assert not written.lstrip().startswith("=")
    assert unescape_formula(written) == cell


def test_chunks_add_up_to_the_whole_csv():
    rows = [[n, TEXTS[n % len(TEXTS)]] for n in range(4_001)]
    assert b"".join(csv_chunks(rows)).decode() == csv_text(rows)


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("Tweets.csv", "Tweets-rows.csv"),
        ("may 2.5.csv.gz", "may-2-5-rows.csv"),
        ("reseñas 评论.xlsx", "reseñas-评论-rows.csv"),
        ('../a"\r\nSet-Cookie: b\u202e', "a-Set-Cookie-b-rows.csv"),
        ("😀", "sentikappa-rows.csv"),
    ],
)
def test_a_download_is_named_after_its_source(source, name):
    header = attachment(source, "-rows.csv")["Content-Disposition"]
    assert header.isascii() and header.isprintable()
    message = Message()
    message["Content-Disposition"] = f"attachment; {header.split('; ')[-1]}"
    assert message.get_filename() == name
