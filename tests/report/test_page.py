"""Reports of odd runs, the methods paragraph, and where marks fall."""

import math
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import sentikappa
from sentikappa.core.results import Estimate
from sentikappa.report.axes import linear_axis
from sentikappa.report.tables import Column, ReportTable
from tests.support.corpora import jargon
from tests.support.reports import cells, parse


def report_of(pairs, **fields):
    rows = [{"text": text, "label": label} for text, label in pairs]
    defaults = {"systems": ["linear", "vader"], "repeats": 3, "language": "en"}
    return sentikappa.compare(rows, **defaults | fields).report


def across(node, attribute="x"):
    return float(node.attributes[attribute].removesuffix("%"))


@pytest.mark.parametrize(
    ("label_count", "fields", "said", "unsaid"),
    [
        (
            3,
            {"seed": 7},
            ["3 stratified random 60/40", "Nadeau", "bootstrap", "Holm", "middle", "seed was 7"],
            ["bands", "thesis", "unanswered"],
        ),
        (2, {"systems": ["vader"]}, ["upper label", "bootstrap"], ["split", "Nadeau", "Holm"]),
        (5, {"test_size": 0.75, "strip": ["urls"]}, ["25/75", "equal bands", "links were"], []),
        (5, {"scale": "polarity"}, ["(0, 1, 2, 3, 4) was collapsed", "3 labels"], ["bands"]),
        (3, {"systems": ["linear"], "repeats": 1}, ["no interval"], ["Nadeau", "bootstrap"]),
        (
            3,
            {"systems": ["random_forest"], "preset": "thesis"},
            ["plain random", "test rows included", "trees = 10,", "penalized"],
            ["kept on one side"],
        ),
    ],
)
def test_the_methods_say_what_was_done(label_count, fields, said, unsaid):
    report = report_of(jargon(60, label_count), **fields)
    paragraph = parse(report.html()).one("main").all("p")[-1].text
    provenance = report.results.provenance
    said = [*said, provenance.data_sha256, f"numpy {provenance.versions['numpy']}"]
    assert [words for words in said if words not in paragraph] == []
    assert [words for words in unsaid if words in paragraph] == []


def test_an_undefined_score_is_a_dash_with_its_reason():
    pairs = [(f"good {row}", "positive" if row else "negative") for row in range(12)]
    report = report_of(pairs, systems=["linear"], repeats=1, analyses=["all"])
    kappa, page = report.results.systems[0].kappa, parse(report.html())
    assert kappa.value is None
    assert cells(page.one("table-kappas"))[1] == ["linear", *["–"] * 6]
    assert "no score" in page.one("h1").text and kappa.reason in page.one("ranking").text
    assert not page.one("ranking").one("dots").all("mark")


@pytest.mark.parametrize("only", ["linear", "vader"])
def test_studies_of_one_kind_of_system_name_no_missing_rival(only):
    pairs = [(text + " #tag" * (row % 2), label) for row, (text, label) in enumerate(jargon(120))]
    page = parse(report_of(pairs, systems=[only], analyses=["all"]).html())
    assert "None" not in page.one("main").text
    assert "Trained − pretrained" not in cells(page.one("table-slices"))[0]


def test_marks_fall_where_the_axes_say():
    report = report_of(jargon(200), analyses=["learning_curve"])
    (found,) = report.studies["learning_curve"].break_even
    found.labels, found.status = Estimate(value=40, low=20), "passes"
    page = parse(report.html())

    ranking = page.one("ranking").one("dots")
    ticks = {tick.text: across(tick) for tick in ranking.all("text")}
    for system, mark in zip(report.results.systems, ranking.all("mark"), strict=True):
        value = (across(mark) - ticks["0"]) / (ticks["1"] - ticks["0"])
        assert value == pytest.approx(system.weighted_kappa.value, abs=0.002)

    curve = page.one("curve")
    sizes = {tick.text: across(tick) for tick in curve.all("text") if tick.text in ("10", "100")}
    decades = (across(curve.one("mark")) - sizes["10"]) / (sizes["100"] - sizes["10"])
    assert decades + 1 == pytest.approx(math.log10(40), abs=0.01)
    assert across(curve.one("mark"), "y") == across(curve.one("level"), "y1")
    assert across(curve.one("interval"), "x2") == 100  # A range with no end runs to the edge.


@pytest.mark.parametrize("status", ["undecided", "behind"])
def test_a_break_even_is_not_shown_unless_the_trained_system_passes(status):
    report = report_of(jargon(60), analyses=["learning_curve"])
    (found,) = report.studies["learning_curve"].break_even
    found.labels, found.status = Estimate(value=20, reason="The range may begin below 10."), status
    section = parse(report.html()).one("learning_curve")
    assert cells(section.one("table-break_even"))[1][2] == "–"
    assert not section.all("mark") and not section.all("interval")
    assert "range" not in section.text and "reak-even" not in section.text


@pytest.mark.parametrize(
    ("chosen", "notes"), [(["linear", "vader"], 1), (["vader", "textblob"], 0)]
)
def test_two_scores_of_a_pretrained_system_are_explained(chosen, notes):
    scores = parse(report_of(jargon(60), systems=chosen).html()).one("scores")
    assert scores.text.count("need not equal the difference") == notes


def test_studies_are_named_plainly_and_quote_no_row_twice():
    report = report_of(jargon(200), analyses=["context", "text_profile"])
    first, *others = (term for term in report.studies["context"].terms if term.examples)
    others[0].examples = first.examples[:1]
    page = parse(report.html())
    quoted = [quote.one("footer").text for quote in page.one("context").all("blockquote")]
    assert len({footer.partition("·")[2] for footer in quoted}) == len(quoted) > 1
    assert page.one("context").one("h2").text in page.one("nav").text
    assert cells(page.one("table-elements"))[-1][0] == "any of the three"


def test_doubt_about_the_order_of_labels_is_on_the_first_screen():
    pairs = [(f"{('lovely', 'awful')[row % 2]} {row}", row % 2) for row in range(40)]
    caution = parse(report_of(pairs, systems=["vader"]).html()).one("caution")
    assert "do not rise along the scale" in caution.text and "`" not in caution.text


def test_the_size_does_not_follow_the_corpus():
    small, large = (len(report_of(jargon(n), systems=["vader"]).html()) for n in (100, 5_000))
    assert large < 1.05 * small


@given(st.lists(st.floats(-1_000, 1_000), max_size=5))
def test_an_axis_holds_zero_and_every_value(values):
    axis = linear_axis(values)
    assert all(0 <= axis.at(value) <= 100 for value in [*values, *axis.marked])
    assert 0 in axis.marked and 2 <= len(axis.marked) <= 6


def test_footnotes_say_nothing_twice():
    rows = [
        [Estimate(reason="Too few.")],
        [Estimate(reason="Too few.")],
        [Estimate(reason="No range.")],
    ]
    table = ReportTable("name", "Title", [Column("Score", "estimate")], rows)
    assert table.footnotes() == ["Too few.", "No range."]


def compared(**fields):
    """Rows with a split, an author, a private column, a second labeller and a tool's answers."""
    names = fields.pop("names", ("negative", "neutral", "positive"))
    rows = [
        {
            "text": text,
            "label": names[label],
            "again": names[label if row % 5 else 0],
            "acme_sentiment_cloud": names[label if row % 2 else 1],
            "split": ("train", "test")[row % 7 > 3],
            "author": f"author {row // 6}",
            "email": f"secret{row}@example.org",
        }
        for row, (text, label) in enumerate(jargon(240))
    ]
    defaults = {"systems": ["linear", "column:acme_sentiment_cloud"], "language": "en"}
    if "label_columns" not in fields:
        defaults["label_column"] = "label"
    return sentikappa.compare(rows, text_column="text", **defaults | fields)


@pytest.mark.parametrize(
    ("fields", "said", "unsaid"),
    [
        (
            {"test_where": "split=test"},
            ["fitted once, on the 138 training rows", "fixed test set of 102 rows", "bootstrap"],
            ["Nadeau", "test parts", "whole corpus", "60/40"],
        ),
        (
            {"split_by": "author", "repeats": 3},
            ["each value of “author” kept on one side", "split by “author”"],
            ["stratified", "author 1"],
        ),
        (
            {"names": ("anger", "fear", "joy"), "ordered": False, "repeats": 3},
            ["unordered labels", "Cohen's kappa"],
            ["wκ", "pκ", "neutral", "ordered scale", "ordinal"],
        ),
        (
            {"label_columns": ["label", "again"], "repeats": 3},
            ["Your labellers, with each other", "label and again", "Krippendorff's ordinal α"],
            ["second person"],
        ),
    ],
)
def test_the_report_follows_the_design_and_shows_no_code_or_other_column(fields, said, unsaid):
    text = parse(compared(analyses=["all"], **fields).report.html()).one("main").text
    assert [words for words in said if words not in text] == []
    assert [x for x in [*unsaid, "secret", "column:", "`", "None"] if x in text] == []


def test_the_verdict_names_systems_as_the_request_did_and_the_page_by_title():
    results = compared(repeats=3, analyses=["learning_curve"])
    page = parse(results.report.html())
    assert "column:acme_sentiment_cloud" in results.verdict.summary
    assert "column “acme_sentiment_cloud”" in page.one("lede").text
    # The name is too long to stand beside its line, and is not cut.
    assert page.one("rival").text == "A"
    assert "A column “acme_sentiment_cloud”" in page.one("learning_curve").one("legend").text


def test_a_study_that_found_nothing_is_one_closed_line():
    page = parse(report_of(jargon(60), analyses=["ablation", "text_profile"]).html())
    assert (page.one("ablation").tag, page.one("text_profile").tag) == ("details", "section")
    assert "open" not in page.one("ablation").attributes


def test_a_separate_test_dataset_is_named_and_credited_with_its_rows(tmp_path):
    pairs = jargon(150)
    for name, part in {"march.csv": pairs[:100], "april.csv": pairs[100:]}.items():
        (tmp_path / name).write_text("text,label\n" + "".join(f"{a},{b}\n" for a, b in part))
    results = sentikappa.compare(
        tmp_path / "march.csv", test_dataset=tmp_path / "april.csv", systems=["linear", "vader"]
    )
    page = parse(results.report.html())
    source = "50 labelled rows from “april.csv”, after training on 100 from “march.csv”"
    assert source in page.one("main").all("p")[-1].text
    assert "tested on 50 labelled rows of april.csv" in page.one("kicker").text
    assert "tested on “april.csv”" in page.one("settings").text


def test_rows_are_not_called_texts_where_a_text_has_several():
    rows = [
        {"text": f"{text} ann bob", "target": target, "label": (label + turn) % 3}
        for text, label in jargon(60)
        for turn, target in enumerate(["ann", "bob"])
    ]
    results = sentikappa.compare(rows, systems=["linear", "vader"], repeats=3, language="en")
    said = parse(results.report.html()).one("main").text
    assert "120 labelled rows" in said and "With only 60 different texts" in said
    assert not re.search(r"(120|100) (labelled )?texts", said)


def test_the_audit_shows_example_rows_unfolded():
    pairs = jargon(60)
    data = parse(report_of([*pairs, pairs[0]], systems=["vader"]).html()).one("data")
    assert pairs[0][0] in data.one("blockquote").text and not data.all("details")


def test_the_methods_quote_what_a_system_says_of_its_method():
    report = report_of(jargon(60), systems=["vader"])
    (system,) = report.results.systems
    system.method, system.model = "The prompt was “Rate <this>”.", "chat-1"
    paragraph = parse(report.html()).one("main").all("p")[-1].text
    assert system.method in paragraph and 'model = "chat-1"' in paragraph
