"""A model's page and a labelled file's page, as a person uses them."""

import re
from pathlib import Path

from playwright.sync_api import expect

from sentikappa import load
from tests.support import calls
from tests.support.calls import ok
from tests.support.labelling import give, indices, truth

PHONE = {"width": 360, "height": 740}
_CODE = re.compile(r"[a-z]_[a-z]|`|uploaded:|\b(GET|POST) /|/models/")


def is_plain_and_fits(page):
    for summary in page.locator("main summary").all():
        summary.click()
    assert not _CODE.search(page.locator("main").inner_text())
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def saved(page, link):
    with page.expect_download() as download:
        page.get_by_role("link", name=link).click()
    return download.value.suggested_filename, Path(download.value.path())


def test_from_a_model_to_next_months_file_and_a_batch_to_check_it(open_page, service, client):
    dataset = calls.upload(client)
    results = calls.experiment(client, dataset, systems=["random_forest", "vader"], repeats=3)
    model = calls.model(client, experiment_id=results["experiment_id"], system="random_forest")
    page = open_page(service, viewport=PHONE)
    page.goto(f"/ui/models/{model['id']}")
    matches = f"matches your labels on {100 * model['expected']['accuracy']['value']:.0f} of 100"
    expect(page.locator(".lead")).to_contain_text(matches)
    expect(page.locator("#caveats li")).to_have_count(len(model["expected"]["caveats"]))
    is_plain_and_fits(page)
    expect(page.get_by_label("Service URL")).to_have_value(f"{service.url}/models/{model['id']}")
    name, path = saved(page, "Download the model")
    assert (name, load(path).info.system) == ("bus-comments.sentikappa", "random_forest")

    lines = "".join(f"Société x{n} closed y{n} lower in z{n},{n}\n" for n in range(150))
    file = {"name": "June.csv", "mimeType": "text/csv", "buffer": f"text,id\n{lines}".encode()}
    page.get_by_label("A file of texts").set_input_files(file)
    page.get_by_label("Texts that it is unsure of").select_option("0.5")
    page.get_by_role("button", name="Label the file").click()
    expect(page.locator("#drift")).to_contain_text("unlike")
    scoring = ok(client.get(f"/scorings/{page.url.rpartition('/')[2]}"))
    assert scoring["min_confidence"] == 0.5
    shares = [f"{share['value']:.0%}" for share in scoring["shares"].values()]
    expect(page.locator("#shares .number")).to_have_text(shares)
    expect(page.locator("#shares")).to_contain_text("rest on the model alone")
    is_plain_and_fits(page)
    name, path = saved(page, "Download the labels")
    assert (name, path.read_text("utf-8")[:6]) == ("June-predictions.csv", "\ufeffindex")
    assert saved(page, "Download for Excel")[0] == "June-predictions.xlsx"

    page.get_by_role("button", name="Check by labelling").dblclick()
    page.wait_for_url("**/ui/batches/*")
    batch = page.url.partition("/ui")[2]
    scoring_page = f"/ui/scorings/{scoring['id']}"
    page.goto(scoring_page)
    expect(page.get_by_role("link", name="Go on checking")).to_be_visible()
    checked = ok(client.get(batch))["dataset_id"]
    drawn = indices(client, batch)
    give(client, f"/datasets/{checked}", "a", {index: truth(index) for index in drawn})
    page.goto(f"/ui{batch}")
    page.get_by_role("link", name="See how the model did").click()
    found = ok(client.get(f"/scorings/{scoring['id']}"))["checked"]["accuracy"]["value"]
    expect(page.locator("#checked .lead")).to_contain_text(f"on {100 * found:.0f} of 100 rows (")
    expect(page.locator("#checked .lead")).to_contain_text("were expected")
    is_plain_and_fits(page)
    page.get_by_role("link", name="Measure this file's shares").click()
    page.get_by_role("button", name="Measure the shares").click()
    page.wait_for_url("**/ui/shares/*")
    estimates = ok(client.get(page.url.partition("/ui")[2] + "/estimates?wait=300"))
    assert (estimates["overall"]["row_count"], estimates["dataset_id"]) == (150, checked)
    assert estimates["system"]["system"] == f"model:{model['id']}"

    page.goto(f"{scoring_page}/delete")
    expect(page.locator(".lead")).to_contain_text("Its texts stay too")
    page.get_by_label("Delete that dataset too").check()
    page.get_by_role("button", name="Delete").click()
    expect(page.get_by_role("heading", name="Delete this dataset?")).to_be_visible()
    page.get_by_role("button", name="Delete").click()
    page.wait_for_url("**/ui/datasets")
    assert client.get(f"/datasets/{checked}").status_code == 404
    assert ok(client.get(f"/datasets/{dataset['id']}"))["version"] == 1
