"""Asking on the pages whether one system can replace another."""

from playwright.sync_api import expect

from tests.browser.test_web_page import quick
from tests.support import calls
from tests.support.browsing import press, settle, stored, unfold


def test_from_the_form_to_the_answer_and_its_table(page, client):
    page.goto(f"/ui/datasets/{calls.upload(client)['id']}")
    quick(page)
    unfold(page, "Check that a replacement is no worse")
    page.get_by_label("System to replace").select_option(label="VADER")
    settle(page)
    page.get_by_label("Loss that you would accept").fill("")
    press(page, "Compare")
    expect(page.locator("#experiment .refusal")).to_contain_text("“Loss that you would accept”")
    page.get_by_label("Loss that you would accept").fill("0.2")
    press(page, "Compare")

    results = calls.metrics(client, stored(page, client, "experiments")["id"])
    assert (results["protocol"]["baseline"], results["protocol"]["margin"]) == ("vader", 0.2)
    linear = calls.by_name(results)["linear"]
    assert linear["no_worse"] is None and linear["smallest_margin"] > 0.2
    expect(page.locator("#baseline")).to_contain_text("Can another system replace VADER?")
    expect(page.locator("#baseline")).to_contain_text(f"About {linear['labels_to_decide']:,} ")
    page.get_by_role("link", name="Read the full report").click()
    expect(page.locator("#table-baseline tbody tr")).to_have_count(3)
