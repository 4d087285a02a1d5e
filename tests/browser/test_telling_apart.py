"""Experiments, models and labelled files that differ also look different."""

import pytest
from playwright.sync_api import expect

from sentikappa_service.examples import EXAMPLE, example_rows
from tests.support import calls
from tests.support.browsing import press, unfold
from tests.support.calls import ok, refused

SMALL = {"systems": ["linear", "vader"], "repeats": 3}


def finished(client, dataset, **fields):
    return calls.experiment(client, dataset, **SMALL | fields)["experiment_id"]


def correct_a_label(client, dataset):
    path = f"/datasets/{dataset['id']}"
    row = ok(client.get(f"{path}/rows", params={"limit": 1}))["items"][0]
    other = next(label for label in dataset["labels"] if label != row["label"])
    labels = [{"index": row["index"], "label": other}]
    ok(client.post(f"{path}/labels", json={"labeller": "final", "labels": labels}))


def name_it(page, kind, name):
    unfold(page, f"ame this {kind}")
    page.get_by_label("Its name").fill(name)
    press(page, "Save the name")


def test_an_experiment_and_its_model_go_by_the_names_given(page, client):
    id = finished(client, calls.upload(client))
    page.goto(f"/ui/experiments/{id}")
    name_it(page, "experiment", " March <b>run ")
    expect(page.locator(".eyebrow")).to_contain_text("March <b>run")
    page.goto("/ui/experiments")
    expect(page.locator(f"#experiment-{id} a")).to_have_text("March <b>run")
    assert ok(client.patch(f"/experiments/{id}", json={"title": None}))["title"] is None

    model = calls.model(client, experiment_id=id, title="First")
    page.goto(f"/ui/models/{model['id']}")
    expect(page.locator("h1")).to_have_text("First")
    name_it(page, "model", "In use since March")
    expect(page.locator("h1")).to_have_text("In use since March")
    page.goto("/ui/models")
    expect(page.get_by_role("link", name="In use since March")).to_be_visible()


@pytest.mark.parametrize("name", [" ", "\u00a0\u200b"])
def test_nothing_is_named_by_spaces_alone(client, name):
    dataset = calls.upload(client)
    refused(client.patch(f"/datasets/{dataset['id']}", json={"name": name}))
    refused(client.post("/experiments", json={"dataset_id": dataset["id"], "title": name}))


def test_side_by_side_runs_from_old_to_new_under_different_headings_also_in_print(page, client):
    dataset = calls.upload(client)
    ids = [finished(client, dataset, preset="quick"), finished(client, dataset)]
    correct_a_label(client, dataset)
    ids += [finished(client, dataset, title="Corrected")]
    ids += [finished(client, dataset) for _ in range(3)]
    page.goto("/ui/comparison?" + "&".join(f"experiments={id}" for id in reversed(ids)))
    headings = page.locator(".across thead th")
    links = [link.get_attribute("href") for link in headings.locator("a").all()]
    assert [link.rpartition("/")[2] for link in links] == ids
    quick, plain, corrected, *_ = said = headings.all_inner_texts()
    assert len(set(said)) == len(ids)
    assert "Quick" in quick and "Quick" not in plain and "on earlier labels" in plain
    assert "3. Corrected" in corrected and "on the current labels" in corrected

    page.emulate_media(media="print")
    page.set_viewport_size({"width": 700, "height": 1000})  # About the printed width of A4.
    edges = "cells => cells.map(cell => cell.getBoundingClientRect().right)"
    assert max(page.locator(".across tbody td").evaluate_all(edges)) <= 700


def test_a_change_to_the_test_dataset_outdates_its_experiment(page, client):
    rows = example_rows()
    march, april = (calls.upload(client, rows[n::2], name=x) for n, x in enumerate(["Mar", "Apr"]))
    id = finished(client, march, test_dataset_id=april["id"])
    page.goto(f"/ui/experiments/{id}")
    expect(page.locator(".eyebrow")).to_contain_text("tested on Apr")
    expect(page.locator("#moved-on")).to_have_count(0)
    correct_a_label(client, april)
    page.reload()
    expect(page.locator("#moved-on")).to_contain_text("labels of Apr have changed")
    expect(page.get_by_role("button", name="Run it again")).to_be_visible()
    page.goto("/ui/experiments")
    expect(page.locator(f"#experiment-{id}")).to_contain_text("tested on “Apr”")
    expect(page.locator(f"#experiment-{id}")).to_contain_text("on earlier labels")


def test_a_second_slice_joins_the_first(page, client):
    rows = [
        row | {"fields": {"depot": "ab"[n % 2], "shift": "xy"[n // 2 % 2]}}
        for n, row in enumerate(example_rows())
    ]
    id = finished(client, calls.upload(client, rows), slice_by=["depot"])
    page.goto(f"/ui/experiments/{id}")
    unfold(page, "Ask more")
    page.locator('[name="slice_by"][value="shift"]').check()
    with page.expect_response("**/studies"):
        press(page, "Add to the report")
    calls.finish(client, ok(client.get("/study-jobs"))["items"][0]["id"], "study-jobs")
    page.goto(f"/experiments/{id}/report")
    expect(page.locator("#slices")).to_contain_text("whose “depot” is")
    expect(page.locator("#slices")).to_contain_text("whose “shift” is")


def test_a_labelled_file_shows_its_confidence_limit(page, client):
    model = calls.model(client, dataset_id=calls.upload(client)["id"], system="linear")
    files = {"file": (EXAMPLE.name, EXAMPLE.read_bytes())}
    path = f"/models/{model['id']}/scorings"
    scoring = ok(client.post(path, files=files, data={"min_confidence": 0.7}))
    calls.finish(client, scoring["id"], "scorings")
    page.goto(f"/ui/models/{model['id']}")
    expect(page.locator("main")).to_contain_text("left blank under 70% sure")
    page.get_by_role("link", name=EXAMPLE.name).last.click()
    expect(page.locator("main")).to_contain_text("under 70% sure of were left blank")
