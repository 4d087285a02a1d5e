import random

import pytest

from sentikappa.core.scale import Scale
from sentikappa.errors import InvalidInput
from sentikappa.reading import PredictionOptions, encode_answers, read_answers
from tests.support.reading import SETTINGS, as_source, read, to_score

WORDS = ["late", "clean", "bus", "driver", "rude", "seat", "fare", "stop", "warm", "door", "bell"]


def answers(content, reading, **fields):
    options = PredictionOptions(**fields)
    found = read_answers(as_source(content), reading.snapshot, options, SETTINGS, reading.origin)
    return found.labels.tolist(), found.as_polarity, found.matched_by


def predictions(content, ids="abc"):
    rows = [{"id": key, "text": f"what {key} said", "label": at - 1} for at, key in enumerate(ids)]
    return answers(content, read(rows))


def rides():
    draw = random.Random(0)
    return [
        {
            "n": n,
            "ref": f"R_{draw.randrange(10**8):08}",
            "text": " ".join(draw.sample(WORDS, 4)) + f" x{n}!",
        }
        | {
            "label": draw.randrange(3),
            "town": draw.choice(["Ely", "Rye"]),
            "said": draw.randrange(3),
        }
        for n in range(60)
    ]


def table(rows, **columns):
    """Each column is a header and a pattern."""
    lines = (",".join(cell.format(**row) for cell in columns.values()) for row in rows)
    return "\n".join([",".join(columns), *lines])


def by_ref(rows):
    return sorted(rows, key=lambda row: row["ref"])


@pytest.mark.parametrize("id", ["Response ID", "Ticket ID", "ResponseId", "customer_id"])
@pytest.mark.parametrize("where", [None, "town=Ely"])
def test_answers_in_another_order_are_matched_by_any_id(id, where):
    rows = rides()
    dataset = table(rows, **{id: "{ref}"}, text="{text}", label="{label}", town="{town}")
    expected = [row["said"] for row in rows if not where or row["town"] == "Ely"]
    for header in (id, "key"):
        file = table(by_ref(rows), **{header: "{ref}", "Vendor sentiment": "{said}"})
        assert answers(file, read(dataset, where=where)) == (expected, False, "id")


def test_answers_are_matched_by_an_id_among_the_other_columns():
    rows = rides()
    reading = read(table(rows, id="{n}", order_id="{ref}", text="{text}", label="{label}"))
    file = table(by_ref(rows), order_id="{ref}", sentiment="{said}")
    assert answers(file, reading) == ([row["said"] for row in rows], False, "id")


@pytest.mark.parametrize("clean", [str, lambda text: text.upper().strip("!")])
@pytest.mark.parametrize("more", [{}, {"id": "{place}"}])
def test_answers_are_matched_by_text_even_where_ids_were_counted_anew(clean, more):
    rows = rides()
    reading = read(table(rows, id="{n}", text="{text}", label="{label}"))
    moved = [x | {"text": clean(x["text"]), "place": at} for at, x in enumerate(by_ref(rows))]
    file = table(moved, **more, input="{text}", prediction="{said}")
    assert answers(file, reading) == ([row["said"] for row in rows], False, "text")


@pytest.mark.parametrize(
    "columns",
    [
        {"Response ID": "{ref}"},
        {"key": "{ref}"},
        {"id": "{n}"},
        {"": "{n}"},
        {"text": "{text:.18}"},
    ],
)
def test_position_is_refused_where_something_speaks_against_it(columns):
    reading = read(table(rides(), text="{text}", label="{label}"))
    with pytest.raises(InvalidInput) as refusal:
        answers(table(by_ref(rides()), **columns, prediction="{said}"), reading)
    assert refusal.value.code == "other_order"
    if "Response ID" not in columns:
        found = answers(table(rides(), **columns, prediction="{said}"), reading)
        assert found == ([row["said"] for row in rides()], False, "position")


@pytest.mark.parametrize("columns", [{}, {"": "{n}"}, {"text": "{text}"}])
@pytest.mark.parametrize("fields", [{"where": "town=Ely"}, {"limit": 20}, {"drop_labels": "1"}])
def test_answers_for_the_whole_original_file(columns, fields):
    rows = [row | {"id": row["n"] + 1} for row in rides()]
    reading = read(table(rows, id="{id}", text="{text}", label="{label}", town="{town}"), **fields)
    kept = [rows[int(id) - 1] for id in reading.snapshot.ids]
    words = ["negative", "neutral", "positive"]
    rows = [row | {"word": words[row["said"]]} for row in rows]
    found = answers(table(rows, **columns, prediction="{word}"), reading)
    matched_by = "text" if "text" in columns else "position"
    assert found == ([row["said"] for row in kept], True, matched_by)


@pytest.mark.parametrize(
    ("content", "expected"),
    [("0\n1\n", [0, -1, 1]), ("0\n1\n1\n", [0, 1, 1]), ("id,label\nc,0\na,1", [1, -1, 0])],
)
def test_unlabelled_rows_need_no_answer(content, expected):
    assert answers(content, read("id,text,label\na,good,1\nb,new,\nc,bad,0"))[0] == expected


@pytest.mark.parametrize("cells", [["Negative", "neutral", "pos", ""], ["-1", "0", "1.0", "NA"]])
@pytest.mark.parametrize(
    "scale", ["very negative,negative,neutral,positive,very positive", "1,2,3,4,5", "-2,-1,0,1,2"]
)
def test_three_way_answers_are_polarities_on_any_longer_scale(cells, scale):
    labels, as_polarity = encode_answers(cells, Scale(tuple(scale.split(","))))
    assert (labels.tolist(), as_polarity) == ([0, 1, 2, -1], True)


def test_other_answers_are_the_scale_s_own():
    assert not encode_answers(["0", "1"], Scale(tuple("01234")))[1]
    assert encode_answers(["2", "1"], Scale(("1 - poor", "2 - good")))[0].tolist() == [1, 0]
    with pytest.raises(InvalidInput, match="Row 2 has the answer 'positive'"):
        encode_answers(["joy", "positive"], Scale(("fear", "joy"), ordered=False))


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
    assert [row.text for row in to_score(content, name)] == expected


def test_a_lone_column_is_the_texts_unless_it_is_numbers():
    assert [row.text for row in to_score('text\nso\tgood\n"a, b"')] == ["so\tgood", "a, b"]
    with pytest.raises(InvalidInput, match="No column looks like the text"):
        to_score("id\n1\n2\n")


def test_two_columns_with_the_same_texts_need_no_choice():
    twice = "text,comment\nLate once more,Late once more\nA fine ride,A fine ride\n"
    assert [row.text for row in to_score(twice)] == ["Late once more", "A fine ride"]
    with pytest.raises(InvalidInput, match="Several columns could be the text"):
        to_score(twice.replace("ride\n", "driver\n"))


def test_a_file_to_score_keeps_every_row_and_column():
    rows = to_score("Ticket ID,text,n\nA,good,007\n\n,,\nB,,2\nC,bad\n\n,,\n")
    blank = ["", "", ""]
    cells = [["A", "good", "007"], blank, blank, ["B", "", "2"], ["C", "bad", ""]]
    assert [row.cells for row in rows] == cells
    assert [row.text for row in to_score(["good", None, ""])] == ["good", "", ""]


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
        return [row.text for row in to_score(content, **fields)]

    if not (before[0] and header == "Customer feedback"):  # Beside another name, it is plain.
        with pytest.raises(InvalidInput, match="`header_row` to 1"):
            read()
    assert read(header_row=1) == read(text_column=header) == texts
    assert read(header_row=0) == [header, *texts]


@pytest.mark.parametrize(
    ("header", "id"),
    [("Case Number", "{n}7"), ("url", "https://a.example/{ref}"), ("Respondent", "{n}")],
)
def test_any_column_that_both_files_share_can_name_the_rows(header, id):
    rows = by_ref(rides())
    dataset = read(table(rows, text="{text}", label="{label}", **{header: id}))
    found = answers(table(rides(), prediction="{said}", **{header: id}), dataset)
    assert found == ([row["said"] for row in rows], False, "id")


@pytest.mark.parametrize(
    "column", [{"task": "row-{n}"}, {"Line": "{n}"}, {"doc": "{ref}.txt"}, {"input": "{text:.24}"}]
)
def test_a_column_that_shows_another_order_is_refused(column):
    rows = [row | {"text": f"{row['text']} and so on and on"} for row in rides()]
    dataset = read(table(rows, text="{text}", label="{label}"))
    with pytest.raises(InvalidInput) as refusal:
        answers(table(by_ref(rows), prediction="{said}", **column), dataset)
    assert refusal.value.code == "other_order"


def test_a_count_of_the_answers_is_not_taken_for_shuffled_ids():
    dataset = read(table(by_ref(rides()), id="{n}", text="{text}", label="{label}"))
    file = table(rides(), row="{n}", prediction="{said}")
    with pytest.raises(InvalidInput, match="id_column"):
        answers(file, dataset)
    assert answers(file, dataset, id_column="row")[2] == "id"


def test_one_damaged_byte_does_not_turn_utf8_into_another_encoding():
    with pytest.raises(InvalidInput, match="Line 3"):
        to_score("text\nUn café 😀\n".encode() + b"cut \xf0\x9f\n")
