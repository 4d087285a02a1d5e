"""Exported cells say what the table says, and do nothing else."""

import csv
import io
import re

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from sentikappa.core.findings import Effect
from sentikappa.core.phrasing import percent
from sentikappa.core.results import Estimate
from sentikappa.report.exports import FORMATS
from sentikappa.report.tables import Column, ReportTable, ranged
from tests.support.reports import cells, parse

SIGNS = st.text("ab1 \n\\`*_{}[]()#|~^$@:./<>&%!=+-;", min_size=1, max_size=20)
GAP = Effect(value=-0.12345, low=-0.2, high=-0.05, p_value=0.01)


def export(format, text):
    columns = [Column("Name"), Column("Gap in κ", "effect")]
    return FORMATS[format].write(ReportTable("gaps", "Gaps", columns, [[text, GAP]]))


@given(SIGNS)
@example("![x](y) <b>z</b> **a** &amp; `c` ~~d~~ \\|")
def test_markdown_renders_back_to_the_text(text):
    page = parse(
        MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(export("markdown", text))
    )
    assert cells(page)[1] == [" ".join(text.split()), "-0.123* (-0.200 to -0.050)"]
    assert {node.tag for node in page} == {"p", "table", "thead", "tbody", "tr", "th", "td"}


@given(SIGNS)
@example("\\input{notes} ^^5c 50% [1]")
def test_latex_has_no_command_from_a_cell(text):
    row = export("latex", text).split("\\midrule\n")[1].split("\n\\bottomrule")[0]
    cell, gap = row.split(" & ")
    assert gap == r"\shortstack[r]{$-$0.123{*}\\\scriptsize $-$0.200 to $-$0.050} \\"
    literals = r"\\text(backslash|asciitilde|asciicircum|less|greater|bar)\{\}|\\[&%$#_{}]"
    rest = re.sub(rf"{literals}|\{{[][*]\}}|\$-\$", "", cell)
    assert not set(rest) & set("\\{}$&%#_^~[\n")


def test_csv_splits_an_estimate_into_plain_numbers():
    header, row = csv.reader(io.StringIO(export("csv", "=1+1").removeprefix("\ufeff")))
    assert header == ["Name", "Gap in κ", "Gap in κ low", "Gap in κ high", "Gap in κ p_value"]
    assert row == ["'=1+1", "-0.12345", "-0.2", "-0.05", "0.01"]


@pytest.mark.parametrize(
    ("estimate", "shown"),
    [
        (Estimate(), "–"),
        (Estimate(value=-0.0001), "0.000"),
        (Estimate(value=0.5, high=0.7), "0.500 (at most 0.700)"),
        (Estimate(low=0.2), "– (at least 0.200)"),
        (Effect(value=0.1, low=0.01, high=0.2, p_value=0.06), "0.100 (0.010 to 0.200)"),
    ],
)
def test_an_estimate_shows_only_what_is_known(estimate, shown):
    assert str(ranged(estimate)) == shown


def test_a_share_is_not_rounded_to_all_or_nothing():
    shares = [0, 0.0001, 0.5, 0.123, 0.9999, 1]
    assert list(map(percent, shares)) == ["0%", "<0.1%", "50%", "12.3%", ">99.9%", "100%"]
