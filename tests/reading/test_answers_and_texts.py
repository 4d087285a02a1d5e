import pytest

from app.settings import Settings
from sentikappa.errors import InvalidInput
from sentikappa.reading import (
    JsonRows,
    PredictionOptions,
    TextOptions,
    Upload,
    read_predictions,
    read_rows,
    read_texts,
)


def predictions(content, ids="abc"):
    rows = [{"id": key, "text": f"what {key} said", "label": at - 1} for at, key in enumerate(ids)]
    corpus = read_rows(JsonRows(rows=rows), Settings()).corpus
    file = Upload("a.csv", content.encode())
    labels, *how, _ = read_predictions(file, corpus, PredictionOptions(), Settings())
    return labels.tolist(), *how


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("1\n\n-1\n", ([2, -1, 0], False, "position")),
        ("prediction\nPositive\nneutral\nneg\n\n", ([2, 1, 0], True, "position")),
        ("id,label,predicted\nc,1,0\na,-1,1\nb,0,\n", ([2, -1, 1], False, "id")),
        ("[1, 0, -1]", ([2, 1, 0], False, "position")),
        (",0\n0,1\n1,0\n2,-1\n", ([2, 1, 0], False, "position")),
        (",prediction\n0,1\n1,0\n2,-1\n", ([2, 1, 0], False, "position")),
        ("text,acme\nWhat a said,1\nb said,0\nwhat c said,1\n", ([2, 1, 2], False, "position")),
    ],
)
def test_answers(content, expected):
    assert predictions(content) == expected


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("1\n0\n", "2 answers"),
        ("id,label\na,1\na,0\nc,1\n", "repeated"),
        ("id,label\na,1\nz,0\nc,1\n", "unknown"),
        ("1\n0\n7\n", "Line 3"),
        ("id,label,acme\na,-1,1\nb,0,0\nc,1,1\n", "'label', 'acme'"),
        ("text,prediction\nwhat a said,1\nwhat c said,0\nwhat b said,1\n", "from answer 2 on"),
    ],
)
def test_answers_refused(content, cause):
    with pytest.raises(InvalidInput, match=cause):
        predictions(content)


def by_id(ids, given, header="id"):
    lines = (f"{id};{label}" for id, label in zip(given.split(), (1, -1, 0), strict=True))
    return predictions("\n".join([f"{header};prediction", *lines]), ids.split())


@pytest.mark.parametrize("header", ["id", "key"])
@pytest.mark.parametrize(
    ("ids", "given"),
    [
        ("1 2 3", "3.0 1.0 2.0"),
        ("1 2 3", "3,00 1,00 2"),
        ("1.0 2.0 3.0", "3 1 2"),
        ("1 1.0 1.00", "1.00 1 1.0"),
        ("1.1 1.10 01", "01 1.1 1.10"),
    ],
)
def test_ids_match_as_whole_numbers_but_stay_distinct(ids, given, header):
    assert by_id(ids, given, header) == ([0, 1, 2], False, "id")


@pytest.mark.parametrize(
    ("ids", "given"),
    [
        ("1 1.0 2", "2.0 1 1.0"),
        ("1 2 3", "3.000 1 2"),
        ("1 2 03", "3.0 1 2"),
        ("1 2 570306133677760512", "570306133677760512.0 1 2"),
    ],
)
def test_ids_that_may_be_others_are_unknown(ids, given):
    with pytest.raises(InvalidInput, match="line 2 is unknown"):
        by_id(ids, given)


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.txt", "good, really\n\nbad, really\n\n", ["good, really", "", "bad, really"]),
        ("a.txt", "bad review\nfine\n", ["bad review", "fine"]),
        ("a.csv", 'text\n"good, really"\nbad\n', ["good, really", "bad"]),
        ("a.csv", "id,text\n1,good\n2,\n", ["good", ""]),
        ("a.csv", "Great\nit came late again\n", ["Great", "it came late again"]),
        ("a.csv", "Too slow\nlate\nvery clean bus\n", ["Too slow", "late", "very clean bus"]),
        ("a.csv", "7,Slow\n8,it came late again\n", ["Slow", "it came late again"]),
        ("a.txt", "Slow\nit came late again\n", ["Slow", "it came late again"]),
        ("a.json", '["good", "bad"]', ["good", "bad"]),
    ],
)
def test_texts(name, content, expected):
    _, rows = read_texts(Upload(name, content.encode()), TextOptions(), Settings())
    assert [row.text for row in rows] == expected


@pytest.mark.parametrize(
    "header",
    [
        "Verbatim",
        "Q7_open",
        "Customer feedback",
        "What did you think of the ride today?",
        "What could we improve? (optional)",
        "Please tell us about your trip.",
    ],
)
@pytest.mark.parametrize("before", [("", "", ""), ("Who,", "Ann,", "Bo,")])
def test_an_unusual_header_is_asked_about(header, before):
    texts = ["it came late again", "a very clean bus"]
    content = "\n".join(map("".join, zip(before, [header, *texts], strict=True)))

    def read(**fields):
        _, rows = read_texts(Upload("a.csv", content.encode()), TextOptions(**fields), Settings())
        return [row.text for row in rows]

    if not (before[0] and header == "Customer feedback"):  # Beside another name, it is plain.
        with pytest.raises(InvalidInput, match="`header_row=1`"):
            read()
    assert read(header_row=1) == read(text_column=header) == texts
    assert read(header_row=0) == [header, *texts]
