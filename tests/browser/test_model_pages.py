"""A model's page and a labelled file's page, as a person uses them."""

import re
from pathlib import Path

from playwright.sync_api import expect

from sentikappa import load
from tests.support import calls
from tests.support.calls import ok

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
    assert ok(client.get(f"/datasets/{dataset['id']}"))["unlabelled_count"] == 150
    page.goto(f"/ui/models/{model['id']}")
    expect(page.locator("#moved-on")).to_be_visible()
