"""Case, spacing and a leading `@` make no other target."""

import pytest

import sentikappa
from sentikappa.core.corpus import with_words
from sentikappa.reading.matching.keys import target_key
from sentikappa.systems import tokens

SPELLINGS = ["united", "United", " united", "@united", "@United "]
READING = {"target_column": "firm", "label_column": "label", "language": "en"}


def rows(*spellings):
    """Only the target tells the label."""
    firms = [spellings[at // 2 % len(spellings)] if at % 2 else "delta" for at in range(80)]
    return [
        {"text": f"flight {at // 2}", "firm": x, "label": "good" if x == "delta" else "bad"}
        for at, x in enumerate(firms)
    ]


def answers(model, targets):
    return model.predict(["a flight"] * len(targets), targets=targets)


@pytest.mark.parametrize("system", ["linear", "random_forest"])
@pytest.mark.parametrize("learnt", [["united"], ["@united"], SPELLINGS])
def test_a_model_answers_the_same_for_every_spelling(system, learnt):
    model = sentikappa.fit(rows(*learnt), system, **READING)
    first, *others = answers(model, SPELLINGS)
    assert first.label == "bad"
    assert others == [first] * len(others)
    assert answers(model, ["@Delta"])[0].label == "good"


@pytest.mark.parametrize("system", ["linear", "random_forest"])
def test_a_model_that_learnt_the_spellings_apart_answers_each_as_it_did(system, monkeypatch):
    learnt = [x | {"firm": x["firm"].replace("delta", "united")} for x in rows("@united")]
    with monkeypatch.context() as patch:
        patch.setattr(tokens, "name_key", str.lower)  # As version 0.2 had it.
        apart = sentikappa.fit(learnt, system, **READING)
        alone = sentikappa.fit(rows("@united"), system, **READING)
        before = answers(apart, ["@united", "united"]), answers(alone, ["@united"])
    assert [x.label for x in before[0]] == ["bad", "good"]
    assert answers(apart, ["@united", "united"]) == before[0]
    assert answers(alone, SPELLINGS) == before[1] * len(SPELLINGS)


def test_shares_and_summaries_have_one_group_for_a_target():
    given, expected = rows("@united", "United", "United", "united"), {"delta": 40, "United": 40}
    groups = sentikappa.shares(given, by=["target"], **READING).groups
    assert {x.group["target"]: x.row_count for x in groups} == expected
    model = sentikappa.fit(given, "linear", **READING)
    summary = model.predict_table(given, target_column="firm")
    assert {x.target: x.row_count for x in summary.by_target} == expected


def test_a_name_has_its_words_in_any_spelling():
    words = {"bags": ["luggage"]}
    assert with_words(("@Bags",), words) == ("bags", "luggage")


def test_a_later_file_may_spell_a_rows_target_otherwise():
    assert {target_key((name,)) for name in SPELLINGS} == {"united"}
