"""`sentikappa.shares`, which runs the pipeline that the service and the command run."""

import csv
import re
from collections import Counter
from html import unescape

import numpy as np
import pandas as pd
import pytest

from sentikappa.core.arrays import UNANSWERED
from sentikappa.core.sampling import Sample
from sentikappa.core.shares import Grouping
from sentikappa.core.systems import Prediction
from sentikappa.errors import InvalidInput, UpstreamFailure
from sentikappa.interface.shares import shares
from sentikappa.pipelines.shares import plans
from sentikappa.pipelines.shares.cross_prediction import cross_predict
from sentikappa.pipelines.shares.report.page import report
from sentikappa_service.examples import SHARES_EXAMPLE
from tests.support.tiny_encoder import tiny_environment

with SHARES_EXAMPLE.open(encoding="utf-8", newline="") as _file:
    ROWS = list(csv.DictReader(_file))
LABELLED = [row for row in ROWS if row["label"]]


def measure(rows=ROWS, **options):
    return shares(rows, **{"labelled_at_random": True, "system": "linear"} | options)


def changed(column, value, rows=ROWS):
    return [row | {column: value(place, row)} for place, row in enumerate(rows)]


def words_of(results):
    return unescape(re.sub(r"<style>.*?</style>|<[^>]*>", " ", report(results), flags=re.DOTALL))


@pytest.fixture(scope="module")
def example():
    return measure(by="depot", period="month")


def test_the_example_shows_its_change_and_its_worst_depot(example):
    real = [x for x in example.differences if x.real and x.label == "negative"]
    rises = [x.a["date"] for x in real if list(x.a) == ["date"] and x.difference.value > 0]
    assert rises == ["2025-04"]
    assert all("Riverside" in (x.a["depot"], x.b["depot"]) for x in real if list(x.a) == ["depot"])
    words = words_of(example)
    assert "From Mar 2025 to Apr 2025, negative rose" in words
    assert "More texts are negative for Riverside" in words
    assert example.overall.worth > example.overall.sampled_count == len(LABELLED)
    assert example.notes == []


def test_each_grouping_covers_all_rows_and_each_group_sums_to_one(example):
    sizes = Counter()
    for x in example.groups:
        sizes[tuple(x.group)] += x.row_count
        assert sum(share.value for share in x.shares.values()) == pytest.approx(1)
        assert all(0 <= y.low <= y.value <= y.high <= 1 for y in x.shares.values())
    assert sizes == dict.fromkeys([("depot",), ("date",), ("depot", "date")], len(ROWS))


def test_differences_are_a_minus_b_and_only_between_neighbouring_periods(example):
    found = {tuple(x.group.items()): x.shares for x in example.groups}
    for x in example.differences:
        a, b = (found[tuple(group.items())][x.label].value for group in (x.a, x.b))
        assert x.difference.value == pytest.approx(a - b)
        if "date" in x.a:
            assert int(x.a["date"][-2:]) - int(x.b["date"][-2:]) == 1
            assert x.a.get("depot") == x.b.get("depot")
    assert len(example.differences) == 3 * (3 + 5 + 3 * 5)


def test_a_fully_labelled_frame_is_counted_as_pandas_counts_it():
    frame = pd.DataFrame(LABELLED).assign(date=lambda x: pd.to_datetime(x.date))
    results = shares(frame, by=["depot"], period={"column": "date", "unit": "quarter"})
    table = pd.DataFrame(results.records()).query("grouping == 'depot and quarter'")
    quarters = frame.date.dt.to_period("Q").dt.strftime("%Y-Q%q")
    expected = pd.crosstab([frame.depot, quarters], frame.label, normalize="index").stack()
    for figure in ("share", "low", "high"):
        assert table.set_index(["depot", "date", "label"])[figure].to_dict() == pytest.approx(
            expected.to_dict()
        )
    assert (results.system, results.labels_needed) == (None, [])
    assert "counted, not estimated" in str(results)


def test_holms_adjustment_multiplies_the_smallest_p_value_by_the_number_of_pairs():
    def smallest(rows):
        found = shares(rows, by="depot").differences
        return min(x.p_value for x in found if x.label == "negative")

    two = [row for row in LABELLED if row["depot"] != "Old Town"]
    assert smallest(LABELLED) == pytest.approx(3 * smallest(two))


def test_labels_not_drawn_at_random_stand_only_for_themselves(caplog):
    results = measure(labelled_at_random=False, by="depot")
    share, known = results.overall.shares["negative"], Counter(row["label"] for row in ROWS)
    assert share.low == pytest.approx(known["negative"] / len(ROWS))
    assert share.high == pytest.approx((known["negative"] + known[""]) / len(ROWS))
    assert "A batch would settle it" in share.reason
    assert str(results).startswith("The shares are not measured yet")
    assert not any(x.real for x in results.differences)
    assert "labelled_at_random" in caplog.text
    assert {(x.measured, x.sampled_count, x.worth) for x in [results.overall, *results.groups]} == {
        (False, 0, 0)
    }
    assert {row["share"] for row in results.records()} == {None}
    assert 'class="bar' not in report(results)


def test_the_guess_without_a_sample_hardly_depends_on_the_seed():
    guesses = [
        measure(labelled_at_random=False, seed=seed).overall.shares["negative"].value
        for seed in range(4)
    ]
    assert max(guesses) - min(guesses) < 0.02


@pytest.mark.parametrize("unit", ["month", "day"])
def test_a_month_without_labels_is_not_measured_and_no_change_is_denied(unit):
    rows = changed("label", lambda _, row: row["label"] * (row["date"] < "2025-06"))
    results = measure(rows, period=unit)
    late = [x for x in results.groups if x.group["date"] >= "2025-06"]
    assert late and not any(x.measured or x.sampled_count for x in late)
    assert all(x.p_value is None for x in results.differences if x.a["date"] >= "2025-06")
    if unit == "month":
        assert not results.overall.measured and results.groups[-2].measured
        assert "Jun 2025 is not measured yet" in words_of(results)
        assert "Jun 2025: " not in report(results) and "May 2025: " in report(results)


def test_labels_that_bunch_up_in_the_file_are_called_out():
    first_rows = LABELLED + [row for row in ROWS if not row["label"]]
    assert "spread over the file too unevenly" in measure(first_rows).notes[0]


def test_a_file_with_as_many_labels_for_each_group_is_weighted_by_group():
    random = np.random.default_rng(0)
    shops = random.permutation(["small"] * 200 + ["large"] * 1_800)
    truth = np.where(random.random(2_000) < np.where(shops == "small", 0.9, 0.1), "bad", "good")
    labelled = random.random(2_000) < np.where(shops == "small", 0.5, 0.055)
    rows = [
        {
            "text": f"note {place}",
            "shop": shops[place],
            "label": truth[place] if labelled[place] else "",
        }
        for place in range(2_000)
    ]
    results = measure(rows, by="shop", label_column="label")
    share = results.overall.shares["bad"]
    assert share.low < np.mean(truth == "bad") < share.high < share.low + 0.15
    assert results.labelling.weighted_by == ["shop"] and "post-stratified" in words_of(results)


def test_rows_of_a_dropped_kind_do_not_move_the_shares():
    kinds = [("awful", "negative"), ("lovely", "positive"), ("awful advert", "spam")]
    rows = [
        {"text": f"{text} {place}", "label": label * (place % 5 == 0)}
        for place in range(400)
        for text, label in kinds
    ]
    results = measure(rows, drop_labels=["spam"])
    assert results.overall.shares["negative"].value == pytest.approx(0.5)
    assert results.system is None and "counted" not in str(results)


def test_ordered_labels_lead_with_the_lowest():
    words = {"negative": "bad", "neutral": "ok", "positive": "ok"}
    rows = changed("label", lambda _, row: words[row["label"]], LABELLED)
    results = shares([*rows, {**rows[0], "label": "good"}], labels=["bad", "ok", "good"])
    assert "of the texts have the label “bad”" in str(results)


def test_copies_add_nothing_to_a_difference_or_a_wider_interval():
    once, thrice = (shares(LABELLED * x, by="depot", population="wider") for x in (1, 3))
    for a, b in zip(once.differences, thrice.differences, strict=True):
        assert b.difference.low == pytest.approx(a.difference.low, abs=0.01)
    assert thrice.overall.net.low == pytest.approx(once.overall.net.low, abs=0.01)


class Memory:
    """Knows the label of each row that it was trained on, and nothing else."""

    def fit(self, rows, labels, label_count, seed):
        fit = Memory()
        fit.known = dict(zip(rows.tolist(), np.eye(label_count)[labels], strict=True))
        return fit

    def predict(self, rows):
        return Prediction(None, np.array([self.known.get(x, [0.5, 0.5]) for x in rows.tolist()]))


def test_no_row_is_predicted_from_its_own_label_but_groups_are_learnt():
    random, groups = np.random.default_rng(0), np.arange(2_000) % 2
    drawn = random.random(2_000) < 0.2
    labels = np.where(drawn, random.random(2_000) < 0.15 + 0.7 * groups, UNANSWERED)
    sample = Sample.of_file(drawn, True)

    def predicted(*groupings):
        return cross_predict(Memory(), labels.astype(np.int8), 2, sample, groupings, 0)[:, 1]

    assert predicted() == pytest.approx(0.5, abs=0.08)
    assert predicted(Grouping(groups, 2)) == pytest.approx(0.15 + 0.7 * groups, abs=0.08)
    assert predicted(Grouping(np.arange(2_000) // 50, 40)) == pytest.approx(0.5, abs=0.15)


@pytest.mark.parametrize("labelled", [1, 2, 5])
@pytest.mark.parametrize("system", ["linear", "random_forest"])
def test_a_handful_of_labels_gives_wide_intervals(labelled, system):
    rows = LABELLED[:labelled] + [row for row in ROWS if not row["label"]][:40]
    results = measure(rows, labels=["negative", "neutral", "positive"], by="depot", system=system)
    assert all(x.high - x.low > 0.3 for x in results.overall.shares.values())
    assert "Methods" in words_of(results) and not str(results).startswith("About")


def test_another_tools_answers_make_labels_worth_more_unless_they_leak(monkeypatch):
    for name, value in tiny_environment().items():
        monkeypatch.setenv(name, value)

    def informed(rows):
        system = {"name": "hybrid", "informed_by": ["column:vendor"]}
        return measure(rows, label_column="label", system=system)

    answered = changed("vendor", lambda _, row: row["label"], LABELLED)
    rows = changed("label", lambda place, row: row["label"] * (place % 3 == 0), answered)
    results = informed(rows)
    assert results.overall.worth > 1.5 * measure(rows, label_column="label").overall.worth
    assert "informed by column “vendor”" in words_of(results) and not results.notes
    leaked = informed(changed("vendor", lambda _, row: row["label"]))
    assert "they are no random sample" in leaked.notes[0] and not leaked.overall.measured


def test_the_default_falls_back_to_linear_but_a_named_system_does_not(monkeypatch, tmp_path):
    monkeypatch.setenv("SENTIKAPPA_ENTAILMENT_MODEL", str(tmp_path / "missing"))
    results = measure(system=None)
    assert results.system.system == "linear" and "The model is linear" in results.notes[0]
    with pytest.raises(UpstreamFailure):
        measure(system="hybrid")
    monkeypatch.setattr(plans, "MOST_TEXTS_FOR_LANGUAGE_MODELS", 200)
    assert "slow on over 200 different texts" in measure(system=None).notes[0]


def test_rows_without_a_date_are_in_no_period():
    rows = changed("date", lambda place, row: row["date"] if place % 10 else "n/a", LABELLED)
    results = shares(rows, period={"column": "date", "unit": "year"})
    assert [(x.group, x.row_count) for x in results.groups] == [({"date": "2025"}, 180)]
    assert results.notes == ["No period has the 20 texts without a date in date."]
    assert "All the dates are in 2025, so there is no other year" in words_of(results)


def test_ratings_without_a_comment_are_named_and_can_be_counted():
    rows = changed("text", lambda place, row: row["text"] if place % 4 else "", LABELLED)
    assert "leave out 50 rows without a text" in shares(rows).notes[0]
    filled = shares(changed("text", lambda place, row: row["text"] or f"#{place}", rows))
    known = Counter(row["label"] for row in LABELLED)
    assert filled.overall.net.value == pytest.approx((known["positive"] - known["negative"]) / 200)
    assert not filled.notes


def test_the_spreadsheet_has_each_periods_net_share():
    frame = pd.DataFrame(LABELLED)
    table = pd.DataFrame(shares(frame, period="month").records()).query("grouping == 'month'")
    scores = frame.label.map({"negative": -1, "neutral": 0, "positive": 1})
    expected = scores.groupby(frame.date.str[:7]).mean().to_dict()
    assert dict(zip(table.date, table.net, strict=True)) == pytest.approx(expected)


def test_the_methods_claim_no_share_without_labels():
    rows = changed("label", lambda *_: "")
    words = words_of(shares(rows, period="month", topics=["app"]))
    assert "we measured no label's share" in words and "labels were compared" not in words


def test_an_interval_that_excludes_zero_beside_chance_is_explained(example):
    results = example.model_copy(deep=True)
    for x in results.differences:
        x.p_value = 0.07
    assert re.search(r"may be chance \(a change of −\d+ to −\d+ .* p = 0.07", words_of(results))


@pytest.mark.parametrize("by", ["depot", "target"])
def test_the_targets_can_group(by):
    results = shares(LABELLED, target_column="depot", by=by)
    assert {x.group[by]: x.row_count for x in results.groups} == Counter(
        row["depot"] for row in LABELLED
    )


def test_only_the_largest_groups_are_compared():
    results = shares(changed("shop", lambda place, _: str(place % 50), LABELLED), by="shop")
    assert (len(results.groups), len(results.differences)) == (50, 3 * 30 * 29 // 2)
    assert "only the 30 with the most texts are compared" in results.notes[0]


@pytest.mark.parametrize(
    ("rows", "options", "code", "field"),
    [
        (ROWS, {"by": "region"}, "unknown_column", "by"),
        (ROWS, {"period": {"column": "depot", "unit": "day"}}, "not_dates", "period"),
        (ROWS, {"period": "fortnight"}, "invalid_fields", "period"),
        (ROWS, {"by": "date", "period": "day"}, "invalid_input", "by"),
        (ROWS, {"system": "vader"}, "not_a_trained_system", "system"),
        (
            changed("sent", lambda _, row: row["date"]),
            {"period": "day"},
            "date_column_unclear",
            "period",
        ),
        (
            changed("date", lambda _, row: row["date"][:7]),
            {"period": "week"},
            "dates_too_coarse",
            "period",
        ),
        (
            changed("date", lambda x, _: f"0{x % 9 + 1}/03/2025"),
            {"period": "day"},
            "ambiguous_dates",
            "date_order",
        ),
        (
            changed("ticket", lambda x, _: f"T{x}", LABELLED * 51),
            {"by": "ticket"},
            "too_many_groups",
            "by",
        ),
        (changed("label", lambda *_: ""), {"labels": ["bad", "good"]}, "no_labelled_rows", "data"),
    ],
)
def test_refusals_name_what_to_change(rows, options, code, field):
    with pytest.raises(InvalidInput) as raised:
        measure(rows, **options)
    assert (raised.value.code, raised.value.field) == (code, field)


def test_the_order_of_dates_can_be_given():
    rows = changed("date", lambda place, _: f"0{place % 2 + 1}/03/2025", LABELLED)
    months = [x.group["date"] for x in shares(rows, period="month", date_order="mdy").groups]
    assert months == ["2025-01", "2025-02"]


def test_the_report_quotes_no_text_and_keeps_values_as_text(tmp_path):
    trap = "<script>alert(1)</script>"
    rows = changed("depot", lambda _, row: row["depot"].replace("Riverside", trap), LABELLED)
    results = shares(
        changed("note", lambda *_: "private", rows), by="depot", period="month", name=trap
    )
    results.save_report(tmp_path / "shares.html")
    page = (tmp_path / "shares.html").read_text(encoding="utf-8")
    assert "<script" not in page and trap in unescape(page)
    assert "private" not in page and not any(row["text"] in unescape(page) for row in rows)
    assert results._repr_html_().startswith("<iframe") and "<h1" not in results._repr_html_()
