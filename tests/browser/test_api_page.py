"""A newcomer does the whole job from the OpenAPI page, offline, with its own examples."""

import json

from playwright.sync_api import expect

from sentikappa_service.examples import EXAMPLE, example_rows


def operation(page, name):
    block = page.locator(f'.opblock[id$="-{name}"]')
    block.locator(".opblock-summary-control").click()
    expect(block.get_by_role("button", name="Execute")).to_be_visible()
    return block


def execute(block, status):
    """The answer, as the page shows it."""
    block.get_by_role("button", name="Execute").click()
    shown = block.locator(".live-responses-table tbody")
    body = shown.locator(".highlight-code pre").inner_text()
    assert shown.locator(".response-col_status").inner_text() == str(status), body
    return json.loads(body)


def test_from_upload_to_verdict(page):
    page.goto("/docs")
    upload = operation(page, "upload_dataset")
    from_json = execute(upload, 201)
    upload.get_by_label("Request content type").select_option("multipart/form-data")
    upload.locator('tr[data-property-name="file"] input').set_input_files(EXAMPLE)
    dataset = execute(upload, 201)
    assert (from_json["read_as"]["format"], dataset["name"]) == ("rows", EXAMPLE.name)
    assert from_json["row_count"] == dataset["row_count"] == len(example_rows())

    start = operation(page, "start_experiment")
    example = json.loads(start.locator("textarea").input_value())
    start.locator("textarea").fill(json.dumps(example | {"dataset_id": dataset["id"]}))
    id = execute(start, 202)["id"]

    follow = operation(page, "follow_experiment")
    follow.get_by_placeholder("id", exact=True).fill(id)
    follow.get_by_placeholder("wait").fill("600")
    assert execute(follow, 200)["status"] == "succeeded"

    metrics = operation(page, "get_metrics")
    metrics.get_by_placeholder("id", exact=True).fill(id)
    results = execute(metrics, 200)
    assert len(results["systems"]) == 4
    assert results["verdict"]["best"][0] in results["verdict"]["summary"]
