"""A row for each object of a list, and Watson's stored replies."""

import json

import pandas
import pytest

import sentikappa
from sentikappa.errors import InvalidInput
from sentikappa.reading import PredictionOptions, read_answers
from tests.support.reading import SETTINGS, as_source, labels_of, read, refusal, to_score

TARGETS = "sentiment.targets"
TEXTS = ["Acme beats Zenith by a mile", "Zenith was on time today", "Acme, ACME and acme again"]


def reply(text, key="analyzed_text", **scores):
    found = [
        {"text": name, "score": score, "label": ["neutral", "positive", "negative"][sign]}
        for name, score in scores.items()
        for sign in [(score > 0) - (score < 0)]
    ]
    usage = {"text_units": 1, "text_characters": len(text), "features": 1}
    document = {"score": 0.2, "label": "positive" if "mile" in text else "negative"}
    sentiment = {"document": document, "targets": found}
    return {key: text, "usage": usage, "language": "en", "sentiment": sentiment}


REPLIES = [
    reply(TEXTS[0], Acme=0.8, Zenith=-0.6),
    reply(TEXTS[1]),
    reply(TEXTS[2], Acme=0.1, ACME=-0.9, acme=0),
]


def lines(records):
    return "\n".join(map(json.dumps, records))


def test_each_object_is_a_row_beside_its_parent():
    records = [
        {
            "review_id": 7,
            "review": "good food but slow",
            "aspects": [
                {"term": "food", "polarity": "positive"},
                {"term": "slow", "polarity": "negative", "at": {"from": 14}},
            ],
        },
        {"review_id": 8, "review": "we went on a Friday"},
    ]
    reading = read(lines(records), "a.jsonl", rows_from="aspects", target_column="aspects.term")
    snapshot = reading.snapshot
    assert (labels_of(reading), snapshot.ids) == (["positive", "negative"], ["7", "7"])
    assert snapshot.inputs.targets() == [("food",), ("slow",)]
    assert list(snapshot.columns["aspects.at.from"]) == ["", "14"]
    assert [(x.reason, x.lines) for x in reading.skipped.reasons] == [("nothing in 'aspects'", [2])]
    assert len(read(lines(records[:1]), "a.jsonl", rows_from="aspects").corpus) == 2
    assert len(to_score(lines(records), "a.jsonl", rows_from="aspects")) == 3


@pytest.mark.parametrize("name", ["nothing", "language"])
def test_a_column_without_lists_is_refused_with_those_that_have_them(name):
    error = refusal(lines(REPLIES), rows_from=name)
    assert (error.field, error.facts["candidates"]) == ("rows_from", [TARGETS])


@pytest.mark.parametrize("wrapped", [False, True])
def test_watson_s_replies_are_a_dataset(wrapped):
    records = [{"text": x["analyzed_text"], "result": x} for x in REPLIES] if wrapped else REPLIES
    reading = read(lines(records), rows_from="result." * wrapped + TARGETS)
    assert reading.snapshot.inputs.questions()[:2] == [
        (TEXTS[0], ("Acme",)),
        (TEXTS[0], ("Zenith",)),
    ]
    assert (labels_of(reading)[:2], reading.read_as.tool) == (["positive", "negative"], "Watson")
    whole = read(lines(records))
    assert (labels_of(whole), whole.snapshot.inputs.texts) == (
        ["positive", "negative", "negative"],
        TEXTS,
    )


def test_replies_about_targets_alone_ask_for_rows_from_and_need_their_texts():
    records = [x | {"sentiment": {"targets": x["sentiment"]["targets"]}} for x in REPLIES]
    assert refusal(lines(records)).field == "rows_from"
    bare = [{key: x[key] for key in ("usage", "language", "sentiment")} for x in REPLIES]
    assert refusal(lines(bare), rows_from=TARGETS).field == "text_column"


def answers(records, snapshot, rows_from=TARGETS, **fields):
    options = PredictionOptions(rows_from=rows_from, **fields)
    found = read_answers(as_source(lines(records)), snapshot, options, SETTINGS)
    return found.labels.tolist(), found.matched_by


def dataset(**fields):
    content = "id\ttext\n" + "".join(f"t{n}\t{text}\n" for n, text in enumerate(TEXTS))
    return read(content, labels="negative,neutral,positive", **fields).snapshot


def test_each_row_takes_the_strongest_answer_for_its_own_target():
    snapshot = dataset(each_target={"first": ["acm*"], "second": ["zenith"]})
    wanted = [2, 0, -1, 0]
    assert answers(REPLIES[::-1], snapshot) == (wanted, "text")
    by_id = [x | {"id": f"t{n}", "analyzed_text": None} for n, x in enumerate(REPLIES)]
    assert answers([{k: v for k, v in x.items() if v} for x in by_id], snapshot) == (wanted, "id")
    apart = [reply(TEXTS[0], Zenith=-0.6), *REPLIES[1:], reply(TEXTS[0], Acme=0.8)]
    assert answers(apart, snapshot) == (wanted, "text")


def test_an_answer_about_another_target_is_no_answer():
    assert answers(REPLIES, dataset(target="@zenith"))[0] == [0, -1, -1]
    with pytest.raises(InvalidInput, match="rows have none"):
        answers(REPLIES, dataset())


def test_rows_with_targets_take_the_answers_about_them_unasked():
    snapshot = dataset(each_target=["Acme", "Zenith"])
    assert answers(REPLIES, snapshot, None)[0] == [2, 0, -1, 0]
    assert answers(REPLIES, dataset(target="zenith"), None)[0] == [0, -1, -1]
    whole = {"label_column": "sentiment.document.label"}
    assert answers(REPLIES, dataset(target="zenith"), None, **whole)[0] == [2, 0, 0]
    assert answers(REPLIES, dataset(), None)[0] == [2, 0, 0]
    assert answers([reply(text) for text in TEXTS], dataset(target="zenith"), None)[0] == [2, 0, 0]


def test_replies_about_none_of_the_targets_are_refused_with_their_own():
    with pytest.raises(InvalidInput, match="They are about 'Acme', 'Zenith'"):
        answers(REPLIES, dataset(target="Acme Air"), None)


def test_the_audit_points_to_a_column_that_says_whom_each_label_is_about():
    rows = [(TEXTS[0], "ann", "Acme", "positive"), (TEXTS[0], "bo", "Zenith", "negative")]

    def causes(rows, **fields):
        content = "\n".join(map("\t".join, [("text", "agent", "firm", "label"), *rows]))
        findings = read(content, **fields).audit.findings
        return [x.cause for x in findings if x.kind == "unnamed_target_column"]

    assert "differ in 'firm'" in causes(rows)[0]
    assert not causes(rows, target_column="firm")
    assert not causes([(text, agent, "Acme", label) for text, agent, _, label in rows])


@pytest.mark.parametrize("key", ["", "watson"])
@pytest.mark.parametrize("column", ["label", "stars", "verdict"])
def test_watson_s_label_is_not_taken_for_people_s(key, column):
    truth, own = ["negative", "neutral", "positive"], f"{key}.sentiment.document.label".strip(".")
    records = [{column: x, **({key: y} if key else y)} for x, y in zip(truth, REPLIES, strict=True)]
    error = refusal(lines(records))
    assert (error.field, error.facts["candidates"]) == ("label_column", [column, own])
    assert labels_of(read(lines(records), label_column=column)) == truth
    assert labels_of(read(lines(records), label_column=own))[0] == "positive"
    assert answers(records, dataset(), None)[0] == [2, 0, 0]


def test_the_rest_of_a_call_is_no_rival_to_its_label():
    request = {"features": {"sentiment": {"document": True}}}
    more = {"emotion": {"document": {"emotion": {"joy": 0.2}}}, "categories": [{"label": "/air"}]}
    records = [{"request": request, "response": x | more, "firm": "Acme"} for x in REPLIES]
    assert labels_of(read(lines(records))) == ["positive", "negative", "negative"]


def failure(text, **more):
    return {"text": text, "error": "Too Many Requests", "code": 429, **more}


@pytest.mark.parametrize("key", ["text", "analyzed_text", "id"])
@pytest.mark.parametrize("step", [1, -1])
def test_a_retry_counts_and_not_the_error_beside_it(key, step):
    ids = [{"id": f"t{n}"} if key == "id" else {} for n in range(3)]
    answered = [reply(TEXTS[n], "text" if key == "id" else key, Acme=0.5) | ids[n] for n in (0, 1)]
    records = [*(failure(TEXTS[n], **ids[n]) for n in (0, 0, 1, 2)), *answered][::step]
    assert answers(records, dataset(), None)[0] == [2, 0, -1]
    assert answers(records, dataset(target="acme"), None)[0] == [2, 2, -1]
    reading = read(lines(records))
    assert reading.snapshot.inputs.texts[::step] == [TEXTS[2], *TEXTS[:2]]
    assert labels_of(reading)[::step] == [None, "positive", "negative"]
    assert reading.skipped.count == 3


def test_a_failed_call_about_another_row_with_that_text_stays():
    records = [reply(text, "text") | {"id": n} for n, text in enumerate(TEXTS)]
    assert labels_of(read(lines([failure(TEXTS[0], id=9), *records])))[:2] == [None, "positive"]


@pytest.mark.parametrize("write", [dict, json.dumps, str])
@pytest.mark.parametrize("wrappers", [[], ["result"], ["result", "body"]])
def test_replies_are_read_under_any_keys_and_from_cells(write, wrappers):
    replies = [x | {"analyzed_text": "it's cut"} for x in REPLIES]
    for key in wrappers:
        replies = [{key: x, "status": 200} for x in replies]
    records = [{"text": TEXTS[0], "response": "Timed out"}] * 25
    records += [{"text": x, "response": write(y)} for x, y in zip(TEXTS, replies, strict=True)]
    content = lines(records) if write is dict else pandas.DataFrame(records).to_csv(index=False)
    for snapshot, wanted in ((dataset(), [2, 0, 0]), (dataset(target="zenith"), [0, -1, -1])):
        found = read_answers(as_source(content), snapshot, PredictionOptions(), SETTINGS)
        assert found.labels.tolist() == wanted
    assert labels_of(read(content)) == ["positive", "negative", "negative"]


def test_cells_of_replies_stay_whole_beside_labels_and_are_no_column_of_answers():
    frame = pandas.DataFrame({"text": TEXTS, "label": [1, 0, 1], "reply": map(json.dumps, REPLIES)})
    assert list(read(frame).snapshot.columns) == ["reply"]
    with pytest.raises(InvalidInput, match="a whole reply of Watson's"):
        sentikappa.compare(pandas.concat([frame] * 9), systems=["column:reply"])
    frame.loc[1, "reply"] = frame.reply[1][:-9]
    with pytest.raises(InvalidInput, match="line 2, the reply in 'reply' is damaged"):
        read_answers(frame, dataset(), PredictionOptions(), SETTINGS)
