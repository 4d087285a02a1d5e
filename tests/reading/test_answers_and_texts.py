import pytest

from app.errors import InvalidInput
from app.reading import (
    JsonRows,
    PredictionOptions,
    TextOptions,
    Upload,
    read_predictions,
    read_rows,
    read_texts,
)
from app.settings import Settings

ROWS = [{"id": key, "text": key, "label": at - 1} for at, key in enumerate("abc")]


def predictions(content):
    corpus = read_rows(JsonRows(rows=ROWS), Settings()).corpus
    file = Upload("a.csv", content.encode())
    labels, *how = read_predictions(file, corpus, PredictionOptions(), Settings())
    return labels.tolist(), *how


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("1\n\n-1\n", ([2, -1, 0], False, "position")),
        ("prediction\nPositive\nneutral\nneg\n\n", ([2, 1, 0], True, "position")),
        ("id,label,predicted\nc,1,0\na,-1,1\nb,0,\n", ([2, -1, 1], False, "id")),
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
    ],
)
def test_answers_refused(content, cause):
    with pytest.raises(InvalidInput, match=cause):
        predictions(content)


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.txt", "good, really\n\nbad, really\n\n", ["good, really", "", "bad, really"]),
        ("a.txt", "bad review\nfine\n", ["bad review", "fine"]),
        ("a.csv", 'text\n"good, really"\nbad\n', ["good, really", "bad"]),
        ("a.csv", "id,text\n1,good\n2,\n", ["good", ""]),
        ("a.json", '["good", "bad"]', ["good", "bad"]),
    ],
)
def test_texts(name, content, expected):
    rows = read_texts(Upload(name, content.encode()), TextOptions(), Settings())
    assert [row.text for row in rows] == expected
