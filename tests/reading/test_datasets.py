"""What a dataset keeps of its source, and the misreads that must not happen."""

import csv
import datetime
import io
import json
import tracemalloc

import pandas
import polars
import pytest
from pydantic import ValidationError

from sentikappa.datasets.language import detect_language
from sentikappa.errors import InvalidInput, TooLarge
from sentikappa.reading import (
    Audit,
    JsonRows,
    ReadOptions,
    read_rows,
)
from sentikappa.reading.contents.dataset import open_files, read_opened
from sentikappa.reading.contents.earlier_files import EarlierFile, EarlierFiles
from sentikappa.reading.contents.sheets import read_sheet
from sentikappa.reading.options import SheetOptions
from sentikappa.reading.tables.packed import Packer
from tests.support.reading import SETTINGS, as_source, labels_of, read, refusal, to_score, votes_of
from tests.support.shared import DATA, needs_corpora


def labelled(*labels):
    return "text,label\n" + "".join(f'ride number {n},"{x}"\n' for n, x in enumerate(labels))


def test_other_columns_and_unlabelled_rows_are_kept_as_written():
    content = (
        "Ticket ID,text,label,day,n,n,\n"
        "A-1,good,1,03/04/24,007,a,\nA-2,new,,, 1.50,b,\nA-3,bad,0,x,,c,"
    )
    reading = read(content)
    snapshot = reading.snapshot
    assert (labels_of(reading), snapshot.ids) == (["1", None, "0"], ["A-1", "A-2", "A-3"])
    assert {name: list(cells) for name, cells in snapshot.columns.items()} == {
        "day": ["03/04/24", "", "x"],
        "n": ["007", " 1.50", ""],
        "n_2": ["a", "b", "c"],
    }
    assert (reading.skipped.count, reading.corpus.inputs.texts) == (0, ["good", "bad"])
    assert list(read(content, keep_columns="Day").snapshot.columns) == ["day"]
    assert not read(content, keep_columns="[]").snapshot.columns
    assert refusal(content, keep_columns="week").field == "keep_columns"


def test_an_id_that_repeats_late_in_the_file_is_an_ordinary_column():
    rows = "".join(f"c{n % 1100},ride {n},{n % 2}\n" for n in range(1200))
    reading = read("customer_id,text,label\n" + rows)
    assert (reading.snapshot.ids, reading.read_as.id_column) == (None, None)
    assert reading.snapshot.columns["customer_id"][1100] == "c0"


def test_a_packed_column_is_like_a_list():
    cells, packer = [f"é😀{n}" * (n % 3) for n in range(1_010)], Packer([1])
    packer.extend(["", cell] for cell in cells)
    column = packer.finish()[1]
    assert list(column) == cells
    for rows in (0, 250, -1, slice(None), slice(240, 760), slice(5, 5), slice(900, 2_000, 7)):
        assert column[rows] == cells[rows]


def test_json_rows_keep_their_fields():
    rows = [
        {"text": "good", "label": 1, "fields": {"label": "x", "n": 1.5}},
        {"text": "new", "fields": {"id": True}},
    ]
    snapshot = read_rows(JsonRows(rows=rows, labels=[0, 1]), SETTINGS).snapshot
    assert {name: list(cells) for name, cells in snapshot.columns.items()} == {
        "label_2": ["x", ""],
        "n": ["1.5", ""],
        "id": ["", "true"],
    }
    assert (snapshot.labels.tolist(), snapshot.ids) == ([1, -1], None)


def test_a_json_key_that_first_appears_late_is_a_column():
    rows = [{"text": f"ride {n}", "label": n % 2} for n in range(1_500)]
    rows[-1]["shop"] = {"town": "Ely"}
    assert read(json.dumps(rows)).snapshot.columns["shop.town"][-2:] == ["", "Ely"]


@pytest.mark.parametrize(
    ("header", "cell"),
    [
        ("", ""),
        (",id", ",{n}"),
        (",", ",{n}"),
        (",retweet_count", ",{few}"),
        (",retweets,Ticket ID", ",{few},{n}"),
        (",when", ",2024-05-{n}"),
        (",ref", ",A{n}"),
        (",label", ","),
        (",verified,ref", ",true,A{n}"),
    ],
)
def test_a_file_with_no_labels_is_told_so_and_takes_a_scale(header, cell):
    rows = (f"the bus was late {n}{cell.format(n=n, few=n % 3)}\n" for n in range(30))
    content = f"text{header}\n{''.join(rows)}"
    assert (refusal(content).code, refusal(content).field) == ("no_labels", "labels")
    for labels in ("0,1,2", "bad,good"):
        reading = read(content, labels=labels)
        assert (labels_of(reading), len(reading.corpus)) == ([None] * 30, 0)


@pytest.mark.parametrize("header", ["label_id", "Class Index", "pct"])
def test_a_lone_other_column_of_few_values_is_the_label(header):
    content = f"text,{header}\n" + "a fine day,100\na bad day,0\n" * 3
    assert labels_of(read(content))[:2] == ["100", "0"]


def test_a_file_can_be_said_to_have_no_labels():
    reading = read("text,stars\ngood,5\nbad,1", label_column="none", labels="bad,good")
    assert (labels_of(reading), list(reading.snapshot.columns)) == ([None, None], ["stars"])
    assert "no labels" in refusal("text,firm\n" + "a fine day,Delta\na bad day,United\n" * 3).cause


def test_json_by_column_must_be_even():
    columns = {"review": ["good", "bad"], "tags": [["a"], ["b"]], "label": [1, 0]}
    assert labels_of(read(json.dumps(columns))) == ["1", "0"]
    assert "one length" in refusal(json.dumps(columns | {"label": [1, 0, 1]})).cause


def test_lines_of_prose_are_whole_texts_and_hidden_labels_are_pointed_out():
    texts = ["the bus was late, but quite clean", "a good ride, all in all", "no seats"]
    assert read("\n".join(texts), "a.txt", labels="0,1").snapshot.inputs.texts == texts
    content = "profit rose@positive\nsales fell@negative"
    assert refusal(content, "a.txt", labels="negative,positive").field == "delimiter"


@needs_corpora
@pytest.mark.parametrize("shown", [0, 600])
def test_the_airline_tweets_with_their_labels_hidden(shown):
    frame = pandas.read_csv(DATA / "real/Tweets.csv", dtype=str)
    frame.loc[~frame.index.isin(frame.sample(shown, random_state=0).index), "airline_sentiment"] = (
        ""
    )
    reading = read(frame.to_csv(index=False), labels="negative,neutral,positive")
    assert (len(reading.snapshot), len(reading.corpus)) == (14_640, shown)
    assert len(reading.snapshot.columns) == 12


def test_rows_to_add_may_have_one_label():
    scale = read(labelled(0, 1)).snapshot.scale
    opened = open_files(as_source(labelled(1)), ReadOptions(), SETTINGS)
    added = read_opened(opened, ReadOptions(), SETTINGS, scale)
    assert (added.snapshot.scale, labels_of(added)) == (scale, ["1"])
    assert refusal(labelled(1, 1), labels="0,1").code == "one_label"


def test_labellers_in_columns():
    content = "text,Ann,Bo,Cy\ngood,1,1,0\nbad,0,,NA\nnew,,,\nodd,x,x,1\nfine,1,1,x\n"
    reading = read(content, label_columns="ann,Bo,4", drop_labels="x")
    assert labels_of(reading) == ["1", "0", None, "1"]
    assert votes_of(reading)[0, "Cy"] == "0"
    assert (len(votes_of(reading)), reading.skipped.reasons[0].lines) == (6, [5])
    assert reading.read_as.label_columns == ["Ann", "Bo", "Cy"]


@pytest.mark.parametrize("id", ["id", "ticket_id"])
def test_one_line_for_each_label(id):
    content = f"{id},text,who,label\n1,ok,a,1\n2,ok,a,0\n1,ok,b,1\n2,ok,a,1\n3,no,,\n3,no,b,0\n"
    reading = read(content, labeller_column="who")
    assert votes_of(reading) == {(0, "a"): "1", (0, "b"): "1", (1, "a"): "1", (2, "b"): "0"}
    assert reading.skipped.reasons[0].lines == [3]


def test_without_ids_lines_are_one_row_by_text_and_target():
    content = "text,firm,who,label\nok,x,a,1\nok,y,a,0\nok,x,b,0\n"
    reading = read(content, labeller_column="who", target_column="firm")
    assert votes_of(reading) == {(0, "a"): "1", (0, "b"): "0", (1, "a"): "0"}
    assert (
        refusal("id,text,who,label\n1,ok,a,1\n1,no,b,0", labeller_column="who").facts["line"] == 3
    )


def sheet_lines(content):
    first = read("text,label\nfine,good\nlate,bad")
    earlier = EarlierFiles(first.snapshot.scale, "en", [EarlierFile(first.read_as, [], [])])
    return read_sheet(as_source(content), SheetOptions(), earlier, SETTINGS).lines


def test_a_file_of_labels():
    content = "index;id;text;target;label\n4;a;'@x hi;;Good.\n;;;;\n7.0;;bye;;\n"
    assert sheet_lines(content) == [
        (2, 2, "4", "a", "@x hi", "", "", "good", ()),
        (4, 4, "7.0", None, "bye", "", "", "", ()),
    ]


def test_a_sheet_of_rows_gives_its_label_column():
    content = (
        "index,id,text,label,target,label: ann,sentiment\n0,,hi,,,bad,bad\n1,,no,good,,bad,good"
    )
    assert [(x.row_index, x.label) for x in sheet_lines(content)] == [("0", ""), ("1", "good")]


def test_labels_with_no_order():
    rows = "I love it,anger\nI hate it,joy\nit is a box,fear\n" * 12
    assert "`ordered`" in refusal("text,label\n" + rows).detail
    reading = read("text,label\n" + rows, ordered=False)
    scale = reading.snapshot.scale
    assert (scale.labels, scale.ordered) == (("anger", "fear", "joy"), False)
    assert "label_order" not in {finding.kind for finding in reading.audit.findings}
    doubts = " ".join(read("text,label\n" + rows, labels="anger,fear,joy").audit.warnings)
    assert "`ordered`" in doubts
    assert "suggest" not in doubts


def test_findings_name_lasting_rows_and_older_audits_open():
    audit = read("text,label\nnew,\ngood,1\nGood,0\n").audit
    (copies,) = [finding for finding in audit.findings if finding.kind == "duplicates"]
    assert [example.index for example in copies.examples] == [2]
    stored = audit.model_dump(exclude={"findings": {"__all__": {"cause", "advice"}}})
    assert [finding.cause for finding in Audit(**stored).findings] == audit.warnings


@pytest.mark.parametrize("labels", [(3, 4, 5), (4, 5), (2, 3, 5), (1, 2, 3, 5, 9), (0, 1, 99)])
def test_numbers_that_may_not_be_the_scale_are_asked_about(labels):
    assert {"`labels`", "`drop_labels`"} <= set(
        refusal(labelled(*labels)).detail.replace(".", "").split()
    )
    assert len(read(labelled(*labels), labels=list(labels)).corpus) == len(labels)


def test_leaving_out_a_label_spares_rows_renamed_to_it():
    reading = read(labelled(0, 1, 2), drop_labels="2", label_map={1: 2})
    assert (labels_of(reading), reading.found_labels) == (["0", "2"], {"0": 1, "1": 1, "2": 1})
    assert labels_of(read(labelled(0, 1, 2), drop_labels="x", label_map={2: "x"})) == ["0", "1"]


@pytest.mark.parametrize("form", [list, json.dumps])
def test_a_label_may_hold_a_comma(form):
    labels = ["bad, very", "fine, but slow", "odd, really"]
    reading = read(labelled(*labels), labels=form(labels[:2]), drop_labels=form(labels[2:]))
    assert labels_of(reading) == labels[:2]


@pytest.mark.parametrize("gap", [2, 30, 500])
@pytest.mark.parametrize(
    "row", ["{text},{label}", "{n},{label},{text}", "{n},{text}", "{text},{town}"]
)
def test_two_stray_quotes_do_not_swallow_the_rows_between(row, gap):
    texts = [f"the screen is size {n}" for n in range(1_000)]
    texts[100], texts[100 + gap] = '"great screen', 'it measures 32"'
    lines = [
        row.format(n=n, text=text, label="" if n == 101 else n % 2, town=("Ely", "Rye")[n % 2])
        for n, text in enumerate(texts)
    ]
    content = "\n".join([row.format(n="id", text="text", label="label", town="town"), *lines])
    with pytest.raises(InvalidInput, match="line 102"):
        read(content) if "label" in row else to_score(content)
    assert [found.text for found in to_score(content.replace(",", "\t"))] == texts


def test_two_stray_quotes_in_a_lone_column():
    texts = ["text", *["fine"] * 100, '"great', *["fine"] * 50, 'is 32"', "fine"]
    with pytest.raises(InvalidInput, match="line 102"):
        to_score("\n".join(texts))


@pytest.mark.parametrize(
    "text",
    [
        "Dear team,\nthanks, really\nAnn",
        "It cost 1,000\nnot 2,000\nor so",
        "a, b\n" * 30,
        "Hi,\nno",
    ],
)
def test_a_text_of_several_lines_is_one_row(text):
    file = io.StringIO()
    csv.writer(file).writerows([("text", "label"), (text, 1), ("bad", 0), (text, "")])
    assert read(file.getvalue()).snapshot.inputs.texts == [text, "bad", text]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16", "utf-32"])
@pytest.mark.parametrize("text", ["SoftStep™ is great", "only 5 €", "ação “É” naïve"])
def test_one_sign_among_ascii(text, encoding):
    assert read((labelled(0, 1) + f"{text},1").encode(encoding)).corpus.inputs.texts[2] == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
def test_characters_whose_bytes_look_like_ascii(encoding):
    texts = ["好好好好好"[:size] + "否否否否否否😀否" + "a" * size for size in range(6)]
    file = "text,label\n" + "".join(f"{text},{row % 2}\n" for row, text in enumerate(texts))
    assert read(file.encode(encoding)).corpus.inputs.texts == texts


def test_bytes_that_fit_neither_encoding_are_refused():
    error = refusal(labelled(0, 1).encode() + "とても良い。".encode("shift_jis") + b",1")
    assert (error.field, error.facts["line"]) == ("encoding", 4)
    assert refusal(labelled(0, 1).encode("utf-16-le")).field == "encoding"


def test_the_csv_module_keeps_its_own_limit():
    assert len(read(labelled(0, 1) + "x" * 200_000 + ",1").corpus) == 3
    assert csv.field_size_limit() < 200_000


@pytest.mark.parametrize(
    ("language", "texts"),
    [
        ("en", "good|bad|ok|meh|no|nice|so so|wow|lol|yes|a"),
        ("en", "fast delivery|poor quality|excellent service|rude staff|late bus|superb hotel"),
        ("en", "omg luv it|gr8 thx|smh lol|meh tbh|yasss queen|wtf bruh|fav pizza ever|sooo cute"),
        ("en", "pasta al dente|tacos supreme|great burrito|bad lasagna|cafe latte ok|tasty paella"),
        ("en", "w1 w2 w3|word7 word9|😀|12|@maria @jose #fiesta http://a.es/hola"),
        ("es", "muy buen servicio|la comida llegó fría|no vuelvo nunca|todo perfecto gracias"),
        ("de", "sehr gutes Hotel|das Zimmer war schmutzig|nie wieder|freundliches Personal"),
        ("fr", "très bon service|la chambre était sale|je ne reviendrai pas|personnel aimable"),
        ("ar", "الخدمة ممتازة جدا|الطعام سيء ولن أعود مرة أخرى"),
        ("zh", "这家酒店很好|iPhone 非常失望"),
        ("ru", "очень хороший отель|номер был грязный"),
    ],
)
def test_the_language_is_detected(language, texts):
    assert detect_language(texts.split("|")) == language


def test_a_given_language_is_kept_and_must_exist():
    reading = read(labelled(0, 1), language=" ES")
    assert (reading.snapshot.inputs.language, reading.read_as.language_detected) == ("es", False)
    with pytest.raises(ValidationError, match="ISO 639-1"):
        ReadOptions(language="sp")


def frames():
    when = [datetime.datetime(2024, 5, 1, 9, 30), None, datetime.datetime(2024, 5, 2)]
    columns = {
        "id": [570306133677760513, 2, 3],
        "text": ["good", "NA", "bad"],
        "label": [1, None, 0],
        "town": ["Ely", None, "Rye"],
        "when": when,
        "price": [1.5, float("nan"), 0.25],
    }
    frame = pandas.DataFrame(columns).astype({"town": "category", "when": "datetime64[ns]"})
    other = polars.DataFrame(columns).cast({"town": polars.Categorical})
    return {
        "pandas": frame,
        "nullable": frame.convert_dtypes(),
        "indexed": frame.set_index("id"),
        "dicts": frame.to_dict("records"),
        "polars": other,
        "lazy": other.lazy(),
        "parquet": frame.to_parquet(),
    }


@pytest.mark.parametrize("kind", frames())
def test_frames_give_what_the_same_rows_in_a_file_give(kind, tmp_path):
    path = tmp_path / "a.csv"
    path.write_text(
        "id,text,label,town,when,price\n570306133677760513,good,1,Ely,2024-05-01 09:30:00,1.5\n"
        "2,NA,,,,\n3,bad,0,Rye,2024-05-02 00:00:00,0.25\n"
    )

    def seen(source):
        snapshot = read(source).snapshot
        fields = {name: list(cells) for name, cells in snapshot.columns.items()}
        return snapshot.inputs.texts, snapshot.ids, snapshot.labels.tolist(), snapshot.scale, fields

    assert seen(frames()[kind]) == seen(path)
    assert [list(row.cells) for row in to_score(frames()[kind])] == [
        x.cells for x in to_score(path)
    ]


@pytest.mark.parametrize("source", [7, {"text": 1}, [], pandas.DataFrame()])
def test_what_is_no_table_is_refused(source):
    assert refusal(source).field == "file"


def test_nanoseconds_anywhere_in_parquet():
    arrow, file = pytest.importorskip("pyarrow"), io.BytesIO()
    stamp, stamps = arrow.timestamp("ns"), [1_714_555_800_000_000_001, None]
    columns = {
        "text": ["good", "bad"],
        "label": [1, 0],
        "at": arrow.array(stamps, stamp),
        "took": arrow.array([1, 2], arrow.duration("ns")),
        "seen": arrow.array([[{"at": stamps[0]}], []], arrow.list_(arrow.struct({"at": stamp}))),
        "never": arrow.array([2**62, 0], arrow.timestamp("ms")),
    }
    pytest.importorskip("pyarrow.parquet").write_table(arrow.table(columns), file)
    fields = read(file.getvalue()).snapshot.columns
    assert list(fields["at"]) == ["2024-05-01 09:30:00", ""]
    assert fields["seen"][0] == '[{"at": "2024-05-01 09:30:00"}]'


WIDE = [f"c{n}" for n in range(2_000)]
SPARSE = {
    "columns": lambda: json.dumps(
        {name: {str(6 * at + n): 1 for n in range(6)} for at, name in enumerate(WIDE)}
    ),
    "records": lambda: json.dumps([{WIDE[n % 2_000]: 1} for n in range(12_000)]),
    "short lines": lambda: ",".join(["text", "label", *WIDE[2:]]) + "\ngood,1\nbad,0" * 10_000,
    "one long row": lambda: json.dumps([{"text": "a", "label": [[]] * 2_000_000}]),
}


@pytest.mark.parametrize("kind", SPARSE)
def test_a_small_file_cannot_stand_for_a_huge_table(kind):
    content = SPARSE[kind]()
    tracemalloc.start()
    with pytest.raises(TooLarge):
        read(content, delimiter="," if kind == "short lines" else None)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30e6 + 3 * len(content)
