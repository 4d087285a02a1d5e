"""A merged cell's value belongs to every row that it covers."""

import io
import zipfile

import openpyxl
import xlwt

from sentikappa.reading import ReadOptions, Upload, read_files
from sentikappa.settings import Settings


def read(name, book):
    book.save(file := io.BytesIO())
    return read_files([Upload(name, file.getvalue())], None, ReadOptions(), Settings()).snapshot


def test_groups_and_labels_fill_the_rows_that_they_span_under_a_merged_title():
    book = openpyxl.Workbook()
    rows = [
        ["Guest survey"],
        ["inn", "comment", "sentiment"],
        ["Quay", "Cold soup", "negative"],
        [None, "Damp towels", None],
        [None, "A long and happy story", "positive"],
        [None, None, None],
        [None, "Not merged", "positive"],
        ["Mill", "Kind staff", "positive"],
    ]
    for line, cells in enumerate(rows, 3):
        for column, cell in enumerate(cells, 2):
            book.active.cell(line, column, cell)
    for cells in ("B3:D3", "B5:B8", "D5:D6", "C7:C8", "D7:D8"):
        book.active.merge_cells(cells)
    snapshot = read("survey.xlsx", book)
    assert list(snapshot.columns["inn"]) == ["Quay", "Quay", "Quay", "", "Mill"]
    assert snapshot.labels.tolist() == [0, 0, 1, 1, 1]


def test_the_older_format_too():
    book = xlwt.Workbook()
    sheet = book.add_sheet("a")
    for line, cells in enumerate([("text", "label"), ("Cold soup", "bad"), ("Fine view", "good")]):
        for column, cell in enumerate(cells):
            sheet.write(line, column, cell)
    sheet.write(0, 2, "inn")
    sheet.write_merge(1, 2, 2, 2, "Quay")
    assert list(read("survey.xls", book).columns["inn"]) == ["Quay", "Quay"]


class OpenDocument(str):
    """A spreadsheet with these tables."""

    def save(self, file):
        spaces = " ".join(
            f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
            for name in ("office", "table", "text")
        )
        body = f"<office:body><office:spreadsheet>{self}</office:spreadsheet></office:body>"
        with zipfile.ZipFile(file, "w") as archive:
            archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
            archive.writestr("META-INF/manifest.xml", "<manifest/>")
            archive.writestr(
                "content.xml", f"<office:document-content {spaces}>{body}</office:document-content>"
            )


def test_libreoffices_format_too():
    def cell(text, height=1):
        span = f'table:number-rows-spanned="{height}" office:value-type="string"'
        return f"<table:table-cell {span}><text:p>{text}</text:p></table:table-cell>"

    margin = '<table:table-cell table:number-columns-repeated="2"/>'
    rows = [
        cell("text") + cell("label") + cell("inn"),
        cell("Cold soup") + cell("bad") + cell("Quay", 2),
        cell("Fine view") + cell("good") + "<table:covered-table-cell/>",
        cell("Kind staff") + cell("good"),
    ]
    table = f'<table:table-row table:number-rows-repeated="3">{margin}</table:table-row>'
    table += "".join(f"<table:table-row>{margin}{row}</table:table-row>" for row in rows)
    book = OpenDocument(f'<table:table table:name="a">{table}</table:table>')
    assert list(read("survey.ods", book).columns["inn"]) == ["Quay", "Quay", ""]
