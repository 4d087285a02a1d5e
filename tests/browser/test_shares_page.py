from playwright.sync_api import expect

from tests.support.shares import upload

PHONE = {"width": 360, "height": 740}


def test_the_example_goes_from_the_home_page_to_a_batch_and_back(open_page, service):
    page = open_page(service, viewport=PHONE)
    page.goto("/")
    page.locator("#example-shares").get_by_role("button").click()
    expect(page.get_by_label("depot")).to_be_checked()
    expect(page.get_by_label("Over time")).to_have_value("month")
    page.get_by_role("button", name="Measure the shares").click()

    expect(page.locator("h1")).to_contain_text("of the texts are negative")
    expect(page.locator("#overall")).to_contain_text("From Mar 2025 to Apr 2025, negative rose")
    assert page.locator("#grouping-2 .plot .change").count() >= 1
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    with page.expect_download() as download:
        page.get_by_role("link", name="Save the shares (CSV)").click()
    assert download.value.path().read_bytes().startswith(b"\xef\xbb\xbfgrouping,depot,date")

    result, offer = page.url, page.locator("#more-labels button").first
    size = offer.inner_text().split()[1]
    page.emulate_media(media="print")
    expect(offer).to_be_visible()
    page.emulate_media(media="screen")
    offer.click()
    expect(page.locator("progress")).to_have_attribute("max", size)
    page.get_by_label("Your name").fill("tester")
    page.get_by_role("button", name="Start labelling").click()
    with page.expect_response(
        lambda x: x.url.endswith("/step") and "neutral" in (x.request.post_data or "")
    ):
        page.get_by_role("button", name="neutral").click()

    page.goto(result)
    page.get_by_role("button", name="Measure again with the new labels").click()
    expect(page.locator(".lede")).to_contain_text("201 labels drawn at random")
    page.get_by_role("link", name="Delete this result").click()
    page.get_by_role("button", name="Delete").click()
    expect(page.locator("h1")).to_have_text("Shares")


def test_the_form_asks_about_unclear_dates(page, client):
    content = "text,label,sent\nGood,positive,01/02/2025\nBad,negative,02/03/2025\n"
    page.goto(f"/ui/datasets/{upload(client, content.encode())}/shares")
    page.get_by_role("button", name="Measure the shares").click()
    expect(page.get_by_role("alert")).to_contain_text("1 February 2025 or 2 January 2025")
    page.get_by_label("Order of the dates").select_option("dmy")
    page.get_by_role("button", name="Measure the shares").click()
    expect(page.locator("h1")).to_have_text("50% of the texts are negative")
    expect(page.locator("#grouping-1 .plot").first).to_contain_text("Mar 2025")


def test_without_a_random_sample_the_form_offers_one(page, client):
    page.goto(f"/ui/datasets/{upload(client)}/shares")
    expect(page.locator("#batch")).to_contain_text("Nothing can be said yet of 391 rows")
    page.get_by_role("button", name="Draw a sample and start labelling").click()
    expect(page.locator("progress")).to_have_attribute("max", "100")


def test_topics_are_suggested_edited_measured_and_there_again(open_page, service, client):
    page = open_page(service, viewport=PHONE)
    form = f"/ui/datasets/{upload(client, labelled_at_random='true')}/shares"
    page.goto(form)
    page.get_by_role("button", name="Suggest topics").click()
    expect(page.locator("#topic-0")).to_contain_text("mentions.")
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    second = page.get_by_label("Name of topic 2", exact=True).input_value()
    page.locator("#topic-0").get_by_role("button").click()
    expect(page.get_by_label("Name of topic 1", exact=True)).to_have_value(second)

    page.get_by_label("Name of topic 1", exact=True).fill("the new app")
    page.get_by_label("Words of topic 1", exact=True).fill("app, log in, crash*")
    page.keyboard.press("Enter")
    expect(page.locator("#topic-0 q").first).to_contain_text("app", ignore_case=True)
    page.get_by_label("Name of a new topic").fill("the new app")
    page.get_by_role("button", name="Measure the shares").click()
    expect(page.get_by_role("alert")).to_contain_text("Two topics have the same name")
    page.locator(".topics").get_by_role("button", name="Remove the new app").last.click()
    expect(page.get_by_role("alert")).to_have_count(0)
    page.get_by_role("button", name="Measure the shares").click()

    expect(page.locator("#what-about")).to_contain_text("mentions of “the new app” rose")
    expect(page.locator("#overall blockquote")).to_have_count(3)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    with page.expect_download() as download:
        page.locator(".lead-chart").get_by_role("link", name="SVG").click()
    assert download.value.path().read_text(encoding="utf-8").startswith("<svg")

    report = page.url.replace("/ui/", "/") + "/report"
    page.get_by_role("link", name="Edit the topics").click()
    expect(page.get_by_label("Words of topic 1", exact=True)).to_have_value("app, log in, crash*")

    # What an A4 page holds within its margins, at 96 pixels an inch.
    page.set_viewport_size({"width": 673, "height": 1_001})
    page.emulate_media(media="print")
    page.goto(report)
    first_screen = page.locator("#overall").bounding_box()
    assert first_screen["y"] + first_screen["height"] <= 1_001
