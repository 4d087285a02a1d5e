"""A study or a system is one module and one registry line: a copy of the source gets just those."""

import re
import shutil
from pathlib import Path

import pytest

from tests.support.calls import experiment, ok, upload
from tests.support.reports import cells, parse
from tests.support.service import Service

_ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    folder = tmp_path_factory.mktemp("extended")
    shutil.copytree(_ROOT / "sentikappa", folder / "source/sentikappa")
    additions = (
        ("studies", "added_study", "registry.py"),
        ("systems", "added_system", "pretrained.py"),
    )
    for package, module, listing in additions:
        home = folder / "source/sentikappa" / package
        shutil.copy(_ROOT / f"tests/support/{module}.py", home)
        listed, count = re.subn(
            r"^_\w+: list\[.*= \[$",
            rf"from sentikappa.{package}.{module} import ADDED\n\g<0>ADDED,",
            (home / listing).read_text(),
            flags=re.MULTILINE,
        )
        assert count == 1
        (home / listing).write_text(listed)
    service = Service(folder, PYTHONPATH=f"{folder / 'source'}:{_ROOT}").start()
    yield service.client
    service.stop()


def test_they_reach_the_api_the_report_and_the_pages(client):
    rows = [(f"{row:03} {(':(', 'so', ':)')[row % 3]}", row % 3 - 1) for row in range(60)]
    dataset = upload(client, rows, language="en")
    results = experiment(client, dataset, systems=["smiley_count"], analyses=["text_length"])
    route, finding = f"/experiments/{results['experiment_id']}", "longest text has 6 characters"

    assert results["systems"][0]["kappa"]["value"] == 1
    assert ok(client.get(f"{route}/analyses/text_length"))["longest"] == 6
    assert ok(client.get(f"{route}/analyses"))["items"][0]["longest"] == 6
    assert "TextLength" in ok(client.get("/openapi.json"))["components"]["schemas"]
    assert client.get(f"{route}/tables/length").text.split()[1] == "6"

    report = parse(client.get(f"{route}/report").text)
    assert report.one("text_length").one("h2").text == "How long are the texts?"
    assert cells(report.one("table-length")) == [["Longest"], ["6"]]
    assert "smiley counter (goes by the smileys" in report.all("methods")[-1].text

    choices, verdict = (client.get(f"/ui{x}").text for x in (f"/datasets/{dataset['id']}", route))
    assert "smiley counter" in choices and "smiley counter" in verdict
    assert "How long are the texts?" in verdict and finding in verdict
