"""A row for each target that a text mentions."""

import pytest

from sentikappa.errors import TooLarge
from sentikappa.reading import JsonRows, ReadOptions, read_rows, read_source
from tests.support.reading import SETTINGS, as_source, labels_of, read, refusal

WORDS = {"Acme, Inc": ["acme"], "bags": ["bag*", "luggage"]}
PLAIN = (
    "Ticket ID,text,town\n"
    "A1,Acme lost my baggage,Ely\nA2,a handbag,Rye\nA3,,Rye\nA4,@acme and ACME again,Deal\n"
)
ASKED = {"each_target": WORDS, "labels": "bad,good"}


def test_each_name_that_a_text_mentions_has_a_row():
    reading = read(PLAIN, **ASKED)
    snapshot = reading.snapshot
    assert snapshot.inputs.targets() == [("Acme, Inc",), ("bags",), ("Acme, Inc",)]
    assert snapshot.inputs.questions()[1] == ("Acme lost my baggage", ("bags", "bag*", "luggage"))
    assert (snapshot.ids, list(snapshot.columns["town"])) == (
        ["A1", "A1", "A4"],
        ["Ely", "Ely", "Deal"],
    )
    assert {x.reason: x.lines for x in reading.skipped.reasons} == {
        "mentions no target": [3],
        "no text": [4],
    }
    assert len(set(snapshot.all_rows.groups[:2])) == 1


def test_a_limit_counts_the_rows_that_are_made():
    reading = read(PLAIN, **ASKED, limit=2)
    assert (len(reading.snapshot), reading.skipped.count) == (2, 0)


def test_json_rows_are_split_too():
    body = JsonRows(
        rows=[{"text": "Acme and Zenith"}], each_target=["Zenith", "Acme"], labels="0,1"
    )
    assert read_rows(body, SETTINGS).snapshot.inputs.targets() == [("Zenith",), ("Acme",)]


def test_a_label_for_a_whole_text_is_refused():
    content = "text,stars\nAcme was fine,5\nAcme was late,1\n"
    assert refusal(content, each_target="Acme").code == "label_for_whole_text"
    reading = read(content, each_target="Acme", label_column="none", labels="bad,good")
    assert (labels_of(reading), list(reading.snapshot.columns)) == ([None, None], ["stars"])


@pytest.mark.parametrize(
    ("content", "fields"),
    [
        ("text,of,label\nmy luggage,Bags,0\nmy bag,bags,1\n", {"target_column": "of"}),
        ("index,id,text,label,target\n0,,my luggage,0,bags\n1,,my bag,1,bags\n", {}),
    ],
)
def test_rows_that_have_targets_keep_them_and_gain_their_words(content, fields):
    reading = read(content, each_target=WORDS, **fields)
    assert (labels_of(reading), reading.audit.rows_mentioning_target) == (["0", "1"], 2)


@pytest.mark.parametrize("fields", [{"each_target": "Zenith"}, {"target": "Acme"}])
def test_a_list_that_cannot_apply_is_refused(fields):
    assert refusal(PLAIN, **ASKED | fields).field == "each_target"


def test_repeated_texts_are_held_to_the_size_limit():
    names = [f"n{number}" for number in range(50)]
    settings = SETTINGS.model_copy(update={"max_request_bytes": 5_000})
    options = ReadOptions(each_target=names, labels="0,1")
    with pytest.raises(TooLarge):
        read_source(as_source("text\n" + " ".join(names)), options, settings)
