from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from sentikappa.core.findings import Effect
from sentikappa.core.splits import Splits
from sentikappa.studies.leaders import Leaders
from sentikappa.studies.phrases import fresh_and_familiar
from sentikappa.studies.robustness import _outcome
from tests.support.planted import code, compared, everyday, hashtag, make, noise, run_on, study


def checks(corpus, **protocol):
    found = study("robustness", run_on(corpus, **protocol))
    return found, {check.check: check for check in found.checks}


def passing(random, label, row, target):
    """Words whose meaning turns round after 360 rows."""
    meaning = label if row < 360 else 2 - label
    words = code(row // 120 if row < 360 else 2, meaning), code(row // 40, label, 1)
    return f"{' '.join(words)} {everyday(random, label, row, target)}"


def test_later_rows_go_by_the_date_column_and_not_by_the_file():
    days = (np.datetime64("2024-01-01") + np.arange(600) // 4).astype(str).tolist()
    dated = replace(make(passing, 600), columns={"sent": days, "unclear": ["01/02/2024"] * 600})
    shuffled = dated.take(np.random.default_rng(0).permutation(600))
    found, by_name = checks(shuffled, date_column="sent")
    assert (by_name["later_rows"].rows, by_name["later_rows"].lead.sign) == (240, -1)
    assert "latest 40% by “sent” (all dates: 2024-01-01 to 2024-05-29)" in found.caveats[0]
    unclear = checks(shuffled, date_column="unclear")[1]["later_rows"]
    assert unclear.outcome == "not_tested" and "01/02/2024 could be" in unclear.reason


def test_a_lead_that_rests_on_passing_words_turns_into_a_loss_on_later_rows():
    found, by_name = checks(make(passing, 600))
    assert found.usual.lead.sign == 1
    assert by_name["later_rows"].lead.sign == by_name["later_rows"].change.sign == -1
    assert found.findings[0].startswith("It did not hold on later rows.")
    assert "last 40%" in found.caveats[0]
    assert (
        f"VADER leads linear in wκ by {-by_name['later_rows'].lead.value:.2f}" in found.caveats[0]
    )
    assert found.caveats[0].endswith(
        f"usual splits linear leads by {found.usual.lead.value:.2f}: the lead changes sides."
    )


def test_sentences_name_the_pretrained_system_where_it_is_ahead():
    def plain_words(random, label, row, target):
        return f"{everyday(random, label, row, target)}{' #tag' * (row % 2)}"

    run = run_on(make(plain_words, 120), test_size=0.9, repeats=5)
    found = study("robustness", run)
    assert found.usual.lead.value < -0.01
    assert f"usual splits VADER leads by {-found.usual.lead.value:.2f}" in found.findings[1]
    ablation = study("ablation", run)
    assert f"ith them VADER leads by {-ablation.lead.value:.2f}" in ablation.findings[1]
    said = " ".join(found.findings + ablation.findings[1:] + study("slices", run).findings)
    assert "lead of" not in said and "by -" not in said


def test_a_lead_that_rests_on_each_targets_own_words_vanishes_on_new_targets():
    found, by_name = checks(make(lambda random, label, row, x: code(x, label), 500, targets=12))
    unseen = by_name["unseen_targets"]
    assert (unseen.rows, unseen.change.sign, unseen.lead.sign) == (500, -1, 0)
    assert by_name["later_rows"].change.sign == 0
    assert ["targets that training never saw" in caveat for caveat in found.caveats] == [True]


def test_a_score_that_rests_on_near_copies_falls_on_rows_without_shared_phrases():
    def quoting(random, label, row, target):
        source = random.integers(8) if row % 2 else 100 + row
        return " ".join(code(label, source, word) for word in range(6))

    found, by_name = checks(make(quoting, 400), systems=["linear"])
    fresh = by_name["no_shared_phrases"]
    assert fresh.against.trained.value > 0.9 > 0.2 > fresh.trained.value
    assert fresh.lead.value is None
    assert "five-word run" in found.caveats[0]


def test_a_lead_that_holds_everywhere_has_no_caveat():
    found, _ = checks(make(hashtag, 300, targets=6))
    assert (found.caveats, found.evidence) == ([], False)
    assert found.findings[0].startswith("It held on later rows and on new targets.")
    assert [check.outcome for check in found.checks] == ["held", "held", "not_tested"]


def test_too_few_rows_could_not_be_tested():
    assert checks(make(hashtag, 60))[0].findings[0].startswith("It could not be tested. It needs")


def test_a_lead_that_vanishes_within_chance_is_not_said_to_hold():
    found, by_name = checks(make(hashtag, 300))
    later = by_name["later_rows"]
    later.lead, later.change = Effect(value=0.02), Effect(value=-0.9, p_value=0.2)
    assert _outcome(later, found.usual) == "not_tested"


def test_a_file_sorted_by_label_and_four_targets_are_not_checked():
    corpus = make(noise, 200, targets=4)
    _, by_name = checks(corpus.take(corpus.labels.argsort()), repeats=2)
    assert "sorted by label" in by_name["later_rows"].reason
    assert "5 or more targets" in by_name["unseen_targets"].reason


def test_later_rows_that_repeat_earlier_ones_are_not_tested():
    corpus = make(noise, 250).take(np.r_[np.arange(250), np.arange(50)])
    assert checks(corpus, repeats=2)[1]["later_rows"].rows == 70


@given(st.lists(st.lists(st.sampled_from("aAb"), max_size=8), min_size=2, max_size=12))
def test_shared_phrases_agree_with_a_plain_search(rows):
    texts = [" ".join(words) for words in rows]
    runs = [{"".join(x[at : at + 5]).lower() for at in range(len(x) - 4)} for x in rows]
    train = np.arange(len(rows))[None] % 2 == 0
    fresh, familiar = fresh_and_familiar(texts, Splits(train, ~train, 0))
    known = set().union(*runs[::2])
    assert familiar[0, 1::2].tolist() == [bool(own & known) for own in runs[1::2]]
    assert fresh[0, 1::2].tolist() == [bool(own) and not own & known for own in runs[1::2]]


def test_a_hair_of_a_gap_is_not_called_a_lead():
    leaders = Leaders("kappa", compared("linear"), compared("vader"))
    gap = Effect(value=0.006, low=-0.07, high=0.08)
    assert leaders.clause(gap, briefly=True) == "they are about level"
    assert leaders.clause(gap).startswith("linear and VADER are about level")
