"""The report and its tables, through a real server."""

import csv
import io

import pytest

from sentikappa.core.results import Verdict
from sentikappa.evaluation.titles import title_of
from sentikappa.studies.registry import STUDIES
from tests.support.calls import by_name, finish, metrics, ok, refused, start, upload
from tests.support.corpora import jargon
from tests.support.reports import (
    LABELS,
    MARKUP,
    PRETRAINED,
    TRAINED,
    cells,
    marked_up_experiment,
    parse,
    saved_files,
)

KAPPAS = ("kappa", "weighted_kappa", "quadratic_kappa", "penalized_kappa")


@pytest.fixture(scope="module")
def id(client):
    return marked_up_experiment(client)


@pytest.fixture(scope="module")
def page(client, id):
    response = client.get(f"/experiments/{id}/report")
    assert response.headers["content-type"] == "text/html; charset=utf-8"
    return parse(response.text)


def written(estimate, digits=3):
    value, low, high = (estimate[part] for part in ("value", "low", "high"))
    interval = "" if low is None else f" {low:z.{digits}f} to {high:z.{digits}f}"
    return f"{value:z.{digits}f}{interval}"


def test_the_report_shows_the_numbers_of_the_metrics_document(client, id, page):
    results = metrics(client, id)
    verdict = Verdict(**results["verdict"])
    assert verdict.with_titles[verdict.summary] in page.one("lede").text
    for caveat in verdict.caveats:
        assert verdict.with_titles.get(caveat, caveat) in page.one("caution").text
    kappas = {row[0]: row[1:5] for row in cells(page.one("table-kappas"))}
    chart = page.one("ranking")
    charted = {a.text: b.text for a, b in zip(chart.all("name"), chart.all("value"), strict=True)}
    matrices = {x.one("figcaption").text: cells(x.one("tbody")) for x in page.all("matrix")}
    assert next(iter(charted)) == title_of(results["verdict"]["best"][0])
    for system in results["systems"]:
        name = title_of(system["name"])
        assert kappas[name] == [written(system[metric]) for metric in KAPPAS]
        assert charted[name] == written(system["weighted_kappa"], 2)
        for shown, stored in zip(matrices[name], system["confusion_matrix"], strict=True):
            assert list(map(float, shown[1:])) == pytest.approx(stored, abs=0.051)


def test_every_study_has_its_findings_and_its_chart(client, id, page):
    for name in STUDIES:
        section = page.one(name)
        findings = ok(client.get(f"/experiments/{id}/analyses/{name}"))["findings"]
        assert [item.text for item in section.all("li")] == findings
        assert section.one("chart").all("svg") and section.all("table")


def test_markup_stays_text(page):
    assert not page.all("blink") and not page.all("script")
    assert not any("onclick" in node.attributes for node in page)
    assert f"name{MARKUP}" in page.one("kicker").text
    assert PRETRAINED in page.one("learning_curve").one("legend").text
    assert all(label in page.one("bars").text for label in LABELS)
    assert TRAINED in page.one("ranking").text
    assert f"0{MARKUP}" in page.one("slices").one("chart").text
    assert MARKUP in page.one("context").all("blockquote")[0].one("p").text


def test_the_file_refers_to_nothing_outside_itself(page):
    ids = {f"#{node.attributes['id']}" for node in page if "id" in node.attributes}
    targets = [node.attributes[x] for node in page for x in ("href", "src") if x in node.attributes]
    assert targets and all(target in ids or target.startswith("data:") for target in targets)
    assert "url(" not in page.one("style").text and "@import" not in page.one("style").text


def test_each_table_is_the_same_file_by_route_and_by_link(client, id, page):
    names = [table["name"] for table in ok(client.get(f"/experiments/{id}/tables"))["items"]]
    linked = {name: x for name, x in saved_files(page).items() if not name.endswith(".svg")}
    assert set(linked) == {f"{name}.{end}" for name in names for end in ("csv", "md", "tex")}
    for format, file in (("csv", "slices.csv"), ("markdown", "scores.md"), ("latex", "kappas.tex")):
        path = f"/experiments/{id}/tables/{file.partition('.')[0]}"
        response = client.get(path, params={"format": format})
        assert response.content == linked[file]
        assert response.headers["content-disposition"].endswith(f'-{file}"')


def test_csv_is_unrounded_and_holds_no_formula(client, id, page):
    text = client.get(f"/experiments/{id}/tables/kappas").content.decode("utf-8-sig")
    first = next(csv.DictReader(io.StringIO(text)))
    stored = by_name(metrics(client, id))[TRAINED]["weighted_kappa"]
    assert first["System"] == f"'{TRAINED}"
    assert (float(first["wκ"]), float(first["wκ low"])) == (stored["value"], stored["low"])
    for name, content in saved_files(page).items():
        if name.endswith(".csv"):
            rows = csv.reader(io.StringIO(content.decode("utf-8-sig")))
            signed = [x for row in rows for x in row if x.startswith(("=", "+", "-", "@"))]
            assert all(float(cell) <= 0 for cell in signed)


def test_a_study_added_later_joins_the_report(client):
    id = start(client, upload(client, jargon(30)), systems=["vader"])
    finish(client, id)
    assert not parse(client.get(f"/experiments/{id}/report").text).all("text_profile")
    job = ok(client.post(f"/experiments/{id}/analyses", json={"analyses": ["text_profile"]}))
    finish(client, job["id"], "study-jobs")
    saved = client.get(f"/experiments/{id}/report", params={"download": True})
    assert parse(saved.text).all("text_profile")
    assert saved.headers["content-disposition"].startswith("attachment")


def test_the_selection_of_rows_is_on_record(client):
    rows = [f"text {n},{n % 4},{('Delta', 'United', 'Delta')[n % 3]}" for n in range(120)]
    file = {"file": ("mine.csv", "\n".join(["text,label,airline", *rows]))}
    sent = {"where": "airline=Delta", "limit": 40, "label_map": '{"1": 2}', "drop_labels": "3"}
    dataset = ok(client.post("/datasets", files=file, data=sent))
    kept = sent | {"label_map": {"1": "2"}, "drop_labels": ["3"]}
    assert {name: dataset["read_as"][name] for name in sent} == kept
    id = start(client, dataset, systems=["vader"])
    finish(client, id)
    page = parse(client.get(f"/experiments/{id}/report").text)
    said = (
        "Only rows with “Delta” in the column “airline” were used. Labels were recoded: “1” as "
        "“2”. Rows labelled “3” were left out. The corpus was limited to the first 40 usable rows"
    )
    assert said in page.one("data").text and said in page.all("methods")[-1].text
    assert said in client.get(f"/ui/datasets/{dataset['id']}/about").text


def test_refusals(client, id):
    refused(client.get("/experiments/none/report"), 404)
    assert "kappas" in refused(client.get(f"/experiments/{id}/tables/none"), 404)["detail"]
    assert refused(client.get(f"/experiments/{id}/tables/kappas?format=xls"))["field"] == "format"
    unfinished = start(client, upload(client, jargon(300)), systems=["linear"], repeats=10_000)
    ok(client.post(f"/experiments/{unfinished}/cancel"))
    refused(client.get(f"/experiments/{unfinished}/report"), 409)
