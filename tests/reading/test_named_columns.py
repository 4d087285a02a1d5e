"""Every column that a file has can be named, and a title is no header."""

import json

import pandas as pd
import pytest

from sentikappa.errors import InvalidInput
from tests.support.reading import labels_of, read, refusal, to_score, votes_of


def test_an_argilla_question_by_the_file_s_own_name():
    rows = [
        {"text": f"ride {n}"}
        | {"sentiment.responses": [label, label], "sentiment.responses.users": ["a", "b"]}
        | {"quality.responses": ["good"], "quality.responses.users": ["a"]}
        for n, label in enumerate(["negative", "positive"])
    ]
    reading = read(json.dumps(rows), label_column="sentiment.responses")
    assert (labels_of(reading), len(votes_of(reading))) == (["negative", "positive"], 4)


def test_a_tool_s_other_columns_stay_where_they_are_named():
    rows = [
        {"text": f"ride {n}", "label": "positive", "answer": answer, "_input_hash": n}
        for n, answer in enumerate(["accept", "reject"])
    ]
    reading = read(json.dumps(rows), label_column="answer", labels="reject,accept")
    assert labels_of(reading) == ["accept", "reject"]


def test_a_deeply_nested_key():
    rows = [{"text": "a ride", "a": {"b": {"c": {"d": {"e": n}}}}} for n in (0, 1)]
    assert labels_of(read(json.dumps(rows), label_column="a.b.c.d.e")) == ["0", "1"]


def test_a_survey_s_question_by_its_wording():
    content = (
        "ResponseId,Q1,Q2\nResponse ID,Tell us more,How was it?\n"
        '"{""ImportId"":""a""}",,\nR1,a fine day,1\nR2,a bad day,0\n'
    )
    assert read(content, label_column="How was it?").read_as.label_column == "Q2"


@pytest.mark.parametrize("mark", ";,")
@pytest.mark.parametrize(
    "title", ["Guest feedback{} spring wave", "Hotel reviews{} final score", "Survey{} all hotels"]
)
@pytest.mark.parametrize(
    "header", ["What did you think?|Stars", "Answer given|Rating|Hotel", "text|label|town"]
)
def test_a_title_that_holds_the_delimiter_is_no_header(mark, title, header):
    rows = [f"the room was number {n}|{n % 5 + 1}|Ely" for n in range(20)]
    width = header.count("|") + 1
    lines = [mark.join(line.split("|")[:width]) for line in [header, *rows]]
    content = "\n".join([title.format(mark), *lines])
    assert (read(content).read_as.header_row, len(read(content).corpus)) == (2, 20)
    assert len(to_score(content)) == 20


def test_a_title_over_unknown_names_and_no_labels_is_asked_about():
    rows = "".join(f"Branch {n} of ours;the room was number {n}\n" for n in range(40))
    content = f"Guest feedback; spring\nWhere;What happened\n{rows}"
    assert refusal(content, labels="0,1").facts["line"] == 2


def test_a_plain_name_tells_the_header_from_a_title_as_wide():
    content = "Guest feedback;spring\nHow was it?;Rating\na fine day;1\na bad day;0\nso so;0"
    assert labels_of(read(content)) == ["1", "0", "0"]


def test_a_header_may_have_spaces_that_the_rows_lack():
    assert labels_of(read("text; label\na fine day;1\na bad day;0\nso so;0")) == ["1", "0", "0"]


def test_a_position_counts_the_file_s_own_columns():
    content = (
        "text,sentiment.responses,sentiment.responses.users,sentiment.suggestion\n"
        "a fine day,['positive'],['a'],negative\na bad day,['negative'],['a'],positive\n"
    )
    assert labels_of(read(content, label_column="2")) == ["positive", "negative"]
    assert labels_of(read(content, label_column="4")) == ["negative", "positive"]


def test_argilla_s_lists_of_strings_in_parquet():
    labels = ["negative", "positive"] * 3
    frame = pd.DataFrame(
        {
            "text": [f"ride {n}" for n in range(6)],
            "sentiment.responses": [[label] for label in labels],
            "sentiment.responses.users": [["a"]] * 6,
            "source": [{"site": f"site {n}", "tags": ["x"]} for n in range(6)],
        }
    )
    reading = read(frame.to_parquet(row_group_size=4), label_column="sentiment.responses")
    assert labels_of(reading) == labels
    assert json.loads(reading.snapshot.columns["source"][5]) == {"site": "site 5", "tags": ["x"]}


@pytest.mark.parametrize("title", ["Survey; May", "What our guests told us in the spring of 2024"])
def test_a_lone_column_s_header_below_a_title_is_pointed_out(title):
    content = f"{title}\n\ncomment\nThe room was clean\nNobody answered the phone\n"
    with pytest.raises(InvalidInput) as caught:
        to_score(content)
    assert (caught.value.code, caught.value.facts["line"]) == ("unsure_header", 3)
    assert len(to_score(content, header_row=3)) == 2
