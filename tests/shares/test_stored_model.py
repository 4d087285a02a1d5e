"""Shares with a model that was trained earlier."""

import numpy as np
import pytest

import sentikappa
from sentikappa.errors import InvalidInput
from sentikappa.pipelines.shares.report.methods import methods

WORDS = [["awful", "late", "cold"], ["parcel", "today", "street"], ["lovely", "quick", "warm"]]
LABELS = ["negative", "neutral", "positive"]


def month(seed, size, chances, labelled=1.0):
    """Rows whose words mostly tell their labels, and the true share of negative ones."""
    random = np.random.default_rng(seed)
    truth = random.choice(3, size, p=chances)
    shown = np.where(random.random(size) < 0.9, truth, random.integers(3, size=size))
    rows = [
        {
            "text": f"{random.choice(WORDS[kind])} n{random.integers(10**9)}",
            "label": LABELS[label] if random.random() < labelled else "",
        }
        for kind, label in zip(shown, truth, strict=True)
    ]
    return rows, np.mean(truth == 0)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    rows, path = month(0, 300, [0.3, 0.3, 0.4])[0], tmp_path_factory.mktemp("m") / "m.sentikappa"
    sentikappa.fit(rows, system="linear").save(path)
    return rows, f"model:{path}"


def test_a_new_month_needs_only_a_small_sample(trained):
    rows, truth = month(1, 2_000, [0.6, 0.2, 0.2], labelled=0.025)
    results = sentikappa.shares(rows, system=trained[1], labelled_at_random=True)
    share = results.overall.shares["negative"]
    assert share.low < truth < share.high
    assert results.overall.worth > 1.8 * results.overall.sampled_count
    assert "trained earlier" in methods(results) and not results.notes


def test_rows_that_it_learnt_from_and_their_copies_are_no_sample(trained):
    learnt, unlabelled = trained[0], month(2, 700, [0.3, 0.3, 0.4], labelled=0)[0]
    copies = [row | {"text": row["text"].upper() + "!"} for row in learnt[:20]]
    rows = np.random.default_rng(0).permutation([*learnt, *copies, *unlabelled]).tolist()
    results = sentikappa.shares(rows, system=trained[1], labelled_at_random=True)
    assert (results.labelling.learnt_count, results.overall.sampled_count) == (320, 0)
    assert str(results).startswith("The shares are not measured yet")


def test_the_rest_of_the_sample_speaks_for_the_rest_of_the_rows(trained):
    others = month(3, 700, [0.3, 0.3, 0.4], labelled=0.1)[0]
    rows = np.random.default_rng(0).permutation([*trained[0], *others]).tolist()
    results = sentikappa.shares(rows, system=trained[1], labelled_at_random=True)
    count = sum(bool(row["label"]) for row in others)
    assert results.overall.measured and results.overall.sampled_count == count
    assert {row["inclusion_probability"] for row in results.rows()} == {1, count / 700}


@pytest.mark.parametrize("period", ["month", None])
def test_a_new_months_sample_does_not_stand_in_for_the_one_that_it_learnt_from(trained, period):
    random = np.random.default_rng(0)
    rest = month(7, 1_200, [0.3, 0.3, 0.4], labelled=0)[0]
    old = [row | {"date": "2025-01-15"} for row in random.permutation([*trained[0], *rest])]
    new, truth = month(8, 500, [0.7, 0.1, 0.2], labelled=0.2)
    rows = [*old, *(row | {"date": "2025-02-15"} for row in new)]
    if period:
        random.shuffle(rows)
    results = sentikappa.shares(rows, system=trained[1], period=period, labelled_at_random=True)
    assert not results.overall.measured
    assert results.labelling.unreached_count == pytest.approx(1_200, abs=0 if period else 20)
    corrected = [x["corrected_negative"] for x in results.rows() if x["date"] == "2025-02-15"]
    assert np.mean(corrected) == pytest.approx(truth, abs=0.06)
    if period:
        share = results.groups[-1].shares["negative"].value
        assert str(results).startswith(f"In Feb 2025, about {share:.0%} of the texts are negative")


@pytest.mark.parametrize(
    ("column", "old", "new"),
    [("date", ["28/12/2024", "03/01/2025"], ["17/01/2025", "01/02/2025"]), ("shop", "B", "AC")],
)
def test_nor_does_it_where_the_shares_are_not_asked_by_that_column(trained, column, old, new):
    random, chances = np.random.default_rng(0), [0.3, 0.3, 0.4]
    rest, later = month(7, 1_200, chances, labelled=0)[0], month(8, 1_000, chances, labelled=0.2)[0]
    rows = [row | {column: str(random.choice([*old]))} for row in [*trained[0], *rest]]
    rows += [row | {column: str(random.choice([*new]))} for row in later]
    random.shuffle(rows)
    results = sentikappa.shares(rows, system=trained[1], labelled_at_random=True)
    assert (results.overall.measured, results.labelling.unreached_count) == (False, 1_200)


def test_what_is_left_of_a_sample_is_none_if_the_model_learnt_by_label(tmp_path):
    rows, truth = month(9, 3_000, [0.3, 0.3, 0.4], labelled=0.1)
    sentikappa.fit(rows, system="linear", drop_labels=["neutral"]).save(tmp_path / "m")
    results = sentikappa.shares(rows, system=f"model:{tmp_path / 'm'}", labelled_at_random=True)
    share = results.overall.shares["negative"]
    assert not results.overall.measured and share.low < truth < share.high
    assert "labels are unlike the rest" in results.notes[0]


def test_stock_phrases_that_it_knows_from_elsewhere_leave_the_sample_whole(trained):
    random = np.random.default_rng(0)
    praise = [row for row in trained[0] if row["label"] == "positive"]
    rows = [row | {"label": row["label"] * (random.random() < 0.3)} for row in praise * 2]
    rows += month(10, 1_000, [0.7, 0.2, 0.1], labelled=0.3)[0]
    random.shuffle(rows)
    results = sentikappa.shares(rows, system=trained[1], labelled_at_random=True)
    assert results.labelling.unreached_count == results.labelling.copied_count


def test_errors_on_new_texts_are_not_put_on_copies_of_what_it_learnt(trained):
    """The new texts are all negative, whatever their words."""
    new = month(6, 900, [0.3, 0.3, 0.4], labelled=0.2)[0]
    new = [row | {"label": row["label"] and "negative"} for row in new]
    praise = next(row for row in trained[0] if row["label"] == "positive")
    rows = np.random.default_rng(0).permutation([*new, *[praise | {"label": ""}] * 90]).tolist()
    results = sentikappa.shares(rows, labels=LABELS, system=trained[1], labelled_at_random=True)
    share = results.overall.shares["negative"]
    assert share.low <= 900 / 990 <= share.high and results.labelling.copied_count == 90


def test_a_model_of_polarities_serves_for_stars(trained):
    stars = {"negative": 1, "neutral": 3, "positive": 5, "": None}
    rows, truth = month(4, 1_000, [0.5, 0.2, 0.3], labelled=0.1)
    rows = [row | {"label": stars[row["label"]]} for row in rows]
    results = sentikappa.shares(
        rows, labels=[1, 2, 3, 4, 5], system=trained[1], labelled_at_random=True
    )
    assert results.overall.shares["1"].low < truth < results.overall.shares["1"].high


def test_models_that_cannot_serve_are_refused(trained, tmp_path):
    rows = month(5, 60, [0.3, 0.3, 0.4], labelled=0.5)[0]
    sentikappa.fit(trained[0], system="vader").save(tmp_path / "vader")
    moods = [row | {"label": row["label"] and row["label"][:3]} for row in rows]
    for data, options, code in [
        (rows, {"system": f"model:{tmp_path / 'vader'}"}, "not_a_trained_system"),
        (rows, {"system": f"model:{tmp_path / 'missing'}"}, "invalid_input"),
        (moods, {"system": trained[1], "ordered": False}, "labels_differ"),
    ]:
        with pytest.raises(InvalidInput) as raised:
            sentikappa.shares(data, **options)
        assert (raised.value.code, raised.value.field) == (code, "system")
