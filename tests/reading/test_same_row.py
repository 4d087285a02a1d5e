"""The rule by which added rows, sheets and answers find their rows."""

import numpy as np
import pytest

from sentikappa.errors import InvalidInput
from sentikappa.reading import PredictionOptions, read_answers
from sentikappa.reading.matching.keys import is_damaged_copy, target_key, text_key
from sentikappa.reading.matching.rows import (
    RowNames,
    RowsInMemory,
    check_texts,
    match_by_id,
    match_by_text,
)
from tests.support.reading import SETTINGS, as_source, read


def named(*rows):
    """Each row is its id, its text and its target."""
    ids, texts, targets = zip(*rows, strict=True)
    return RowNames(ids, texts, [target_key((target,)) for target in targets])


def found(matches):
    return [matches.rows_of(line) for line in range(len(matches.rows))]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Late,\r\nagain!", " late again"),
        ("See https://t.co/a1", "see http://t.co/b2"),
        ("ОЧЕНЬ плохо…", "очень  плохо"),
        ("服务很好。", "服务很好"),
        ("cafe\u0301 don’t", "Café don't"),
        ("Good ❤\ufe0f", "good ❤"),
    ],
)
def test_texts_that_are_the_same(one, other):
    assert text_key(one) == text_key(other) != ""


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (":)", ":("),
        ("5/5", "55"),
        ("The flight 😀", "The flight 😡"),
        ("хорошо", "плохо"),
        ("कम", "काम"),
        ("https://t.co/a1", "https://t.co/b2"),
    ],
)
def test_texts_that_differ(one, other):
    assert text_key(one) != text_key(other)


@pytest.mark.parametrize("text", ["El niño llegó tarde 😡 otra vez", "Автобус опять опоздал"])
def test_what_a_spreadsheet_does_to_a_text_is_told_from_another_text(text):
    misread = text.encode().decode("cp1252", "replace")
    for copy in (text[:12], misread, misread[:15], text.encode("ascii", "replace").decode()):
        assert is_damaged_copy(copy, text), copy
    for other in ("La niña llegó pronto", "Водитель был вежлив"):
        assert not is_damaged_copy(other, text)


def test_the_target_and_then_the_text_choose_among_rows_with_one_id():
    rows = [
        ("1", "a", "Acme"),
        ("1", "a", "Bolt"),
        ("2", "b", "x"),
        ("2", "c", "x"),
        ("3", "d", ""),
    ]
    lines = named(
        ("1", "", "bolt"), ("1", "a", ""), ("2", "C!", "x"), ("3.0", "e", ""), ("4", "d", "")
    )
    assert found(match_by_id(lines, RowsInMemory(named(*rows)))) == [[1], [0, 1], [3], [4], []]


def test_a_text_finds_its_copies_but_never_a_row_with_another_id():
    rows = [(None, "Great!", "a"), (None, "great", "a"), (None, "Great", "b"), ("7", "Late", "a")]
    lines = named(
        (None, "GREAT", "a"), (None, "great", ""), ("8", "Late", "a"), (None, "late", "a")
    )
    assert found(match_by_text(lines, RowsInMemory(named(*rows)))) == [[0, 1], [0, 1, 2], [], [3]]


def test_a_line_with_another_rows_text_is_told_from_damaged_and_strange_ones():
    texts = ["服务很好", "服务很差", "=so late", "A long and winding complaint", "Fine"]
    known = RowsInMemory(named(*((None, text, "") for text in texts)))
    lines = ["服务很差", "服务很差。", "#NAME?", "A long and wind", "Something else"]
    check = check_texts(lines, np.arange(5), known)
    assert (check.moved, check.unlike) == ({0: 1}, [4])


def answers(content, dataset):
    read_back = read_answers(as_source(content), dataset.snapshot, PredictionOptions(), SETTINGS)
    return read_back.labels.tolist(), read_back.matched_by


@pytest.mark.parametrize(("key", "matched_by"), [("id", "id"), ("text", "text")])
def test_answers_about_several_targets_of_one_text_may_come_in_any_order(key, matched_by):
    rows = [
        (n, firm, (n + at) % 2) for n in range(7, 13) for at, firm in enumerate(["Acme", "Bolt"])
    ]
    lines = [f"r{n},Both firms had order {n},{firm},{label}" for n, firm, label in rows]
    dataset = read("\n".join(["id,text,firm,label", *lines]), target_column="firm")
    place = ["id", "text"].index(key)
    sent = [",".join([x.split(",")[place], *x.split(",")[2:]]) for x in reversed(lines)]
    content = "\n".join([f"{key},entity,prediction", *sent])
    assert answers(content, dataset) == ([label for _, _, label in rows], matched_by)


def test_answers_are_refused_at_a_line_whose_id_and_text_name_different_rows():
    lines = [
        f"r{n},Поездка номер {'абвгдежзик'[n % 10] * (1 + n // 10)},{n % 2}" for n in range(99)
    ]
    dataset = read("\n".join(["id,text,label", *lines]))
    lines[40] = "r40" + lines[41].removeprefix("r41")
    with pytest.raises(InvalidInput, match="line 42 "):
        answers("\n".join(["id,text,prediction", *lines]), dataset)
