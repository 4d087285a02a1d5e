"""Random corpora in each format come back the same; damaged and oversized files are refused."""

import csv
import gzip
import io
import json
import random
import zipfile
from contextlib import suppress
from functools import partial
from xml.sax.saxutils import quoteattr

import openpyxl
import pytest
import xlwt

from sentikappa.errors import InvalidInput, TooLarge
from sentikappa.reading import ReadOptions, Upload, check_body_rows, read_files
from sentikappa_service.settings import Settings

WORDS = [
    "good",
    "bad,",
    '"so"',
    "a;b",
    "x|y",
    "café",
    "😀",
    "#tag",
    "1",
    "two\nlines",
    "NA",
    "it's",
]


def delimited(rows, delimiter, encoding="utf-8", header=True, **dialect):
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter, **dialect).writerows([("text", "label")] * header + rows)
    return file.getvalue().encode(encoding)


def records(rows):
    return [{"text": text, "label": label} for text, label in rows]


def xlsx(rows, corner="C3"):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in [("text", "label"), *rows]:
        book.active.append(row)
    book.active[corner] = "note"
    book.save(file)
    return file.getvalue()


def xls(rows):
    book, file = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("a")
    for line, row in enumerate([("text", "label"), *rows]):
        for column, cell in enumerate(row):
            sheet.write(line, column, cell)
    book.save(file)
    return file.getvalue()


def by_column(rows):
    """As `DataFrame.to_json` writes by default."""
    columns = zip(["text", "label"], zip(*rows, strict=True), strict=True)
    return json.dumps({name: dict(enumerate(cells)) for name, cells in columns}).encode()


def ods(rows):
    cell = '<table:table-cell office:value-type="string" office:string-value={}/>'
    body = "".join(
        f"<table:table-row>{''.join(cell.format(quoteattr(str(v))) for v in row)}</table:table-row>"
        for row in [("text", "label"), *rows]
    )
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="a">{body}</table:table>')
    return file.getvalue()


def parquet(rows):
    arrow, file = pytest.importorskip("pyarrow"), io.BytesIO()
    pytest.importorskip("pyarrow.parquet").write_table(arrow.Table.from_pylist(records(rows)), file)
    return file.getvalue()


def zipped(data):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.csv", data)
    return file.getvalue()


WRITERS = {
    **{f"{d!r} {h}": partial(delimited, delimiter=d, header=h) for d in ",;\t|" for h in (1, 0)},
    "quoted": partial(delimited, delimiter=",", quoting=csv.QUOTE_ALL),
    "utf-16": partial(delimited, delimiter="\t", encoding="utf-16"),
    "gzip": lambda rows: gzip.compress(delimited(rows, ",")),
    "zip": lambda rows: zipped(delimited(rows, ",")),
    "json": lambda rows: json.dumps(records(rows), indent=1).encode(),
    "wrapped json": lambda rows: json.dumps({"data": records(rows)}).encode(),
    "jsonl": lambda rows: "\n".join(map(json.dumps, records(rows))).encode(),
    "json by column": by_column,
    "json split": lambda rows: json.dumps({"columns": ["text", "label"], "data": rows}).encode(),
    "xlsx": xlsx,
    "xls": xls,
    "ods": ods,
    "parquet": parquet,
}


def corpus(draw):
    return [
        (" ".join(draw.choices(WORDS, k=draw.randint(3, 9))), row % 3 - 1)
        for row in range(draw.randint(3, 30))
    ]


def read(data, **limits):
    return read_files([Upload("file", data)], None, ReadOptions(), Settings(**limits)).corpus


@pytest.mark.parametrize("kind", WRITERS)
def test_round_trip(kind):
    draw = random.Random(kind)
    for _ in range(3 if kind in ("xlsx", "xls", "ods") else 15):
        rows = corpus(draw)
        found = read(WRITERS[kind](rows))
        assert list(zip(found.inputs.texts, found.labels - 1, strict=True)) == rows


@pytest.mark.parametrize("kind", WRITERS)
def test_damage_is_read_or_refused(kind):
    draw = random.Random(kind)
    whole = WRITERS[kind](corpus(draw))
    for _ in range(5 if kind in ("xlsx", "xls", "ods") else 40):
        data = bytearray(whole)
        for _ in range(draw.randint(1, 4)):
            at = draw.randrange(len(data) + 1)
            data[at : at + draw.choice([0, 1, 1, 9, 400])] = draw.choices(
                b'",\t\r\n[{}\0\xff1', k=1
            )
        with suppress(InvalidInput):
            found = read(bytes(data))
            assert len("".join(found.inputs.texts).encode()) >= len(found) > 1


@pytest.mark.parametrize("pack", [gzip.compress, zipped])
def test_the_size_limit_holds_after_unpacking(pack):
    with pytest.raises(TooLarge):
        read(pack(b"a" * 2_000_000), max_request_bytes=1_000_000)


@pytest.mark.parametrize("corner", ["XFD1048576", "AF1048576"])
def test_a_sparse_huge_sheet_is_refused(corner):
    with pytest.raises(TooLarge):
        read(xlsx([("good", 1), ("bad", 0)], corner))


@pytest.mark.parametrize("limit", [{"max_rows": 2}, {"max_text_characters": 3}, {"max_labels": 2}])
def test_limits(limit):
    with pytest.raises(InvalidInput, match="limit"):
        read(b"text,label\ngood,2\nfine,1\nbad,0\n", **limit)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-32", "base64", "rot13", "undefined", "x"])
def test_an_encoding_that_cannot_read_the_file_is_refused(encoding):
    data = delimited(corpus(random.Random(0)), ",", encoding="utf-32-le")
    with pytest.raises(InvalidInput, match="`encoding`"):
        read_files([Upload("file", data)], None, ReadOptions(encoding=encoding), Settings())


@pytest.mark.parametrize("kind", ["jsonl", "json", "gzip"])
def test_the_row_limit_counts_only_the_rows_that_are_taken(kind):
    rows = [(f"a fine day {row}", row % 2) for row in range(6)]
    file = Upload("file", WRITERS[kind](rows))
    assert len(read(file.data, max_rows=6)) == 6
    assert len(read_files([file], None, ReadOptions(limit=5), Settings(max_rows=5)).corpus) == 5
    with pytest.raises(TooLarge):
        read(file.data, max_rows=5)


@pytest.mark.parametrize("end", [b"\n", b"\r\n", b"\r"])
@pytest.mark.parametrize("encoding", [None, "utf-8"])
def test_a_stray_byte_is_refused_with_its_line(end, encoding):
    data = end.join([b"text,label", "a “fine” day,1".encode(), b"bad caf\xe9,0", b"good,1"])
    with pytest.raises(InvalidInput, match="Line 3 is not valid utf-8"):
        read_files([Upload("file", data)], None, ReadOptions(encoding=encoding), Settings())


def test_lines_that_are_no_rows_do_not_count_toward_the_limit():
    data = b'My survey\n\ntext,label\n"a\nfine\nday",1\n\n , \n,,\nbad day,0\n\n'
    assert len(read(data, max_rows=2)) == 2


def test_too_many_rows_are_refused_before_any_is_looked_at():
    with pytest.raises(TooLarge, match="more rows"):
        read(b"text,label\ntoo long,1\na,0\nb,1\n", max_rows=2, max_text_characters=3)


@pytest.mark.parametrize("indent", [None, 1])
def test_a_body_s_rows_are_counted_whatever_their_texts_hold(indent):
    rows = records([('{"text": "a"}, {"text"', 1), ("ends in {", 0), ("\\{ ", 1)])
    body = json.dumps({"rows": rows}, indent=indent).encode()
    check_body_rows(body, Settings(max_rows=3))
    with pytest.raises(TooLarge):
        check_body_rows(body, Settings(max_rows=2))
