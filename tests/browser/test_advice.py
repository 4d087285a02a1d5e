"""Following a page's advice, as a person would."""

from playwright.sync_api import expect

from tests.support import calls
from tests.support.browsing import choose, press, settle, stored, table, unfold
from tests.support.corpora import jargon


def test_a_failed_run_goes_back_to_its_form_and_the_advice_leads_to_the_control(page, client):
    # So many rows are split only once the work has started.
    rows = [{"text": x, "label": y, "fields": {"shop": "the only"}} for x, y in jargon(2_100)]
    page.goto(f"/ui/datasets/{calls.upload(client, rows, language='en')['id']}")
    page.get_by_role("radio", name="Quick").check()
    settle(page)
    unfold(page, "Choose the rows to test on")
    together = page.get_by_label("Keep together rows with the same")
    together.select_option("shop")
    settle(page)
    page.get_by_label("Splits", exact=True).fill("2")
    press(page, "Compare")
    back = page.get_by_role("link", name="Back to the form")
    expect(back).to_be_visible()
    expect(page.get_by_role("button", name="Try again")).to_have_count(0)

    back.click()
    expect(page.get_by_role("radio", name="Quick")).to_be_checked()
    expect(page.get_by_label("Splits", exact=True)).to_have_value("2")
    page.get_by_role("alert").get_by_role("link").click()
    expect(together).to_be_focused()
    expect(together).to_have_value("shop")
    together.select_option("")
    settle(page)
    press(page, "Compare")
    assert calls.finish(client, stored(page, client, "experiments")["id"])["status"] == "succeeded"


def test_advice_unfolds_the_control_that_it_names(page):
    page.goto("/")
    rows = [(f"The text of row {n}", "good" if n % 2 else "bad") for n in range(20)]
    choose(page, table(("text", "label"), *rows))
    unfold(page, "Keep only some rows")
    page.get_by_label("Keep only the first rows").fill("1")
    page.keyboard.press("Enter")
    settle(page)
    unfold(page, "Keep only some rows")
    for link in page.get_by_role("alert").get_by_role("link").all():
        link.click()
        expect(page.locator(link.get_attribute("href"))).to_be_visible()
    assert link


def test_distilled_is_offered_before_a_long_scoring(page, client):
    dataset = calls.upload(client, jargon(60), language="en")
    page.goto(f"/ui/models/{calls.model(client, dataset_id=dataset['id'], system='hybrid')['id']}")
    choose(page, table(["text"], *[[f"{'so ' * 300}late"]] * 8_000), field="#scoring-file")
    settle(page)
    press(page, "Label the file")
    expect(page.get_by_role("button", name="Start anyway")).to_be_visible()
    press(page, "Make a distilled model first")
    expect(page.get_by_role("heading", name="distilled", level=1)).to_be_visible()
