"""Other tools' exports, and our own."""

import json
from collections import Counter

import pytest

from sentikappa.report.spreadsheet import csv_text
from tests.support.reading import labels_of, read, refusal, to_score, votes_of
from tests.support.shared import DATA, needs_corpora

CASES = json.loads((DATA / "cases/expected.json").read_text()) if DATA.is_dir() else {}
REFUSED = {"arff.arff", "missing-code.csv"}


def lines(*records):
    return "\n".join(map(json.dumps, records))


@needs_corpora
@pytest.mark.parametrize("name", CASES)
def test_shared_cases(name):
    case, data = CASES[name], (DATA / "cases" / name).read_bytes()
    if name in REFUSED:
        assert case["or_422_naming"] in refusal(data, name).detail
        return
    if case["as"] == "scoring":
        texts = [row.text for row in to_score(data, name)]
    else:
        reading = read(data, name, **case["fields"])
        texts, counts = reading.corpus.inputs.texts, Counter(labels_of(reading))
        found = [(label, counts[label]) for label in reading.snapshot.scale.labels]
        assert found == list(case["label_counts"].items())
        assert reading.snapshot.inputs.language == case.get("language", "en")
    assert (len(texts), texts[0]) == (case["row_count"], case["first_text"])


def test_label_studio_gives_each_annotator_s_label():
    def annotation(who, stars, **more):
        note = {"from_name": "why", "type": "textarea", "value": {"text": ["because"]}}
        rating = {"from_name": "q", "type": "rating", "value": {"rating": stars}}
        return {"completed_by": who, "result": [note, rating], **more}

    tasks = [
        ("a fine day", [annotation(1, 3), annotation({"id": 2, "email": "b@x"}, 2)]),
        ("a bad day", [annotation(1, 1), annotation(2, 3, was_cancelled=True)]),
        ("not yet seen", []),
    ]
    reading = read(
        json.dumps(
            [
                {"id": at, "data": {"text": text, "label": "3"}, "annotations": annotations}
                for at, (text, annotations) in enumerate(tasks)
            ]
        )
    )
    assert votes_of(reading) == {(0, "1"): "3", (0, "b@x"): "2", (1, "1"): "1"}
    assert (len(reading.snapshot), reading.read_as.tool) == (3, "Label Studio")


@pytest.mark.parametrize(
    "content",
    [
        "annotation_id,annotator,id,sentiment,text\n"
        "1,a,7,Positive,a fine day\n2,b,7,Negative,a fine day\n3,a,8,Negative,a bad day\n,,9,,new",
        "HITId,WorkerId,AssignmentStatus,Title,Input.tweet,Answer.q.label\n"
        "h1,a,Approved,Rate this short text,a fine day,Positive\n"
        "h1,b,Submitted,Rate this short text,a fine day,Negative\n"
        "h2,a,Approved,Rate this short text,a bad day,Negative\n"
        "h3,c,Rejected,Rate this short text,new,Positive\n",
        lines(
            *(
                {"text": text, "_input_hash": 1, "accept": [label], "answer": answer}
                | {"_annotator_id": who, "options": [{"id": "positive"}, {"id": "negative"}]}
                for text, who, label, answer in [
                    ("a fine day", "a", "positive", "accept"),
                    ("a fine day", "b", "negative", "accept"),
                    ("a bad day", "a", "negative", "accept"),
                    ("new", "a", "negative", "ignore"),
                ]
            )
        ),
        lines(
            *(
                {"text": text, "q.responses": labels, "q.responses.users": users}
                | {"q.suggestion": "positive"}
                for text, labels, users in [
                    ("a fine day", ["positive", "negative"], ["a", "b"]),
                    ("a bad day", ["negative"], ["a"]),
                    ("new", None, None),
                ]
            )
        ),
    ],
    ids=["Label Studio", "Mechanical Turk", "Prodigy", "Argilla"],
)
def test_labellers_in_exports(content):
    reading = read(content)
    assert votes_of(reading) == {(0, "a"): "positive", (0, "b"): "negative", (1, "a"): "negative"}
    assert reading.snapshot.inputs.texts == ["a fine day", "a bad day", "new"]


@pytest.mark.parametrize(
    "header",
    [
        "Finished,ResponseId,Q1,Q2\nFinished,Response ID,Your rating,Comments\n",
        'Finished,ResponseId,Q1,Q2\nFinished,Response ID,Stars,Text\n"{""ImportId"":""a""}",,,\n',
        "Respondent ID,Collector ID,Q1,Q2\n,,Response,Open-Ended Response\n",
    ],
)
def test_a_survey_s_further_header_rows_are_no_rows(header):
    content = header + "1,R_1,1,the bus was late\n2,R_2,2,the bus was clean\n"
    assert labels_of(read(content, label_column="Q1")) == ["1", "2"]
    assert [row.text for row in to_score(content)] == ["the bus was late", "the bus was clean"]


@pytest.mark.parametrize("delimiter", ",\t")
def test_backslashes_before_quotes(delimiter):
    content = 'text|label\n"so \\"fast\\", a \\\\ b"|1\n"size 32\\""|0\nslow|0\n'
    texts = read(content.replace("|", delimiter)).snapshot.inputs.texts
    assert texts == ['so "fast", a \\ b', 'size 32"', "slow"]


def test_our_own_export_reads_back_as_the_same_texts():
    texts = ["@acme late", "=1+1", "'=1+1", "'tis fine", "- no", "-1", "\tx", "''@a"]
    rows = [[at, f"@{at}", text, at % 2] for at, text in enumerate(texts)]
    content = csv_text([["index", "id", "text", "label"], *rows])
    snapshot = read(content).snapshot
    assert (snapshot.inputs.texts, snapshot.ids[0]) == (texts, "@0")
    assert [row.text for row in to_score(content)] == texts
    assert read("text,label\n'@acme' he said,1\nno,0").snapshot.inputs.texts[0] == "'@acme' he said"
