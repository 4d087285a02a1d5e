"""Each chart of both reports can be saved as an SVG file that stands alone."""

from base64 import b64decode
from xml.etree import ElementTree

import pytest

from sentikappa.core.results import Estimate
from sentikappa.interface.shares import shares
from sentikappa.pipelines.shares.report.page import report
from sentikappa.report import chart_files
from sentikappa.report.dot_charts import Dot, dot_chart
from sentikappa_service.examples import SHARES_EXAMPLE
from tests.support.reports import MARKUP, marked_up_experiment, parse

SVG = "{http://www.w3.org/2000/svg}"
SHAPES = {"svg", "title", "rect", "text", "polyline", "polygon", "circle"}


def saved_charts(node):
    links = [
        x.attributes for x in node.all("a") if x.attributes.get("download", "").endswith(".svg")
    ]
    return [ElementTree.fromstring(b64decode(x["href"].partition(",")[2])) for x in links]


def words_in(drawing):
    return [x.text for x in drawing.iter(f"{SVG}text")]


def check_every_chart_is_saved(page):
    drawn = {id(x) for name in ("dots", "plot", "bars", "matrix") for x in page.all(name)}
    saved = {
        id(x) for figure in page.all("figure") if saved_charts(figure) for x in [figure, *figure]
    }
    assert drawn and drawn <= saved
    for drawing in saved_charts(page):
        assert {x.tag.removeprefix(SVG) for x in drawing.iter()} <= SHAPES


def test_every_chart_of_an_experiment_is_saved_and_names_stay_text(client):
    page = parse(client.get(f"/experiments/{marked_up_experiment(client)}/report").text)
    check_every_chart_is_saved(page)
    assert any(MARKUP in words for x in saved_charts(page) for words in words_in(x) if words)


def test_every_chart_of_shares_is_saved_with_its_figures():
    results = shares(
        SHARES_EXAMPLE, by="depot", period="month", system="linear", labelled_at_random=True
    )
    page, share = parse(report(results)), results.overall.shares["negative"]
    check_every_chart_is_saved(page)
    (overall,) = saved_charts(page.one("overall"))
    assert f"{share.value:.0%} ({share.low:.0%} to {share.high:.0%})" in words_in(overall)


def test_a_mark_stands_where_the_axis_says():
    dot = Dot("a\x00b", Estimate(value=0.4, low=0.2, high=1), "trained")
    drawing = ElementTree.fromstring(chart_files.dots(dot_chart([dot], "Scores"), "Scores"))
    ticks = {x.text: float(x.get("x")) for x in drawing.iter(f"{SVG}text")}
    assert float(drawing.find(f"{SVG}circle").get("cx")) == pytest.approx(ticks["0.4"], abs=0.1)
