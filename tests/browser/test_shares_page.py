from playwright.sync_api import expect

from tests.support.browsing import press, table
from tests.support.calls import ok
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


def month_of_stars(month):
    lines = [
        (f"Visit {n} of {month}", n % 5 + 1, "ab"[n % 2], "xyz"[n % 3], f"2025-0{month}-{n:02}")
        for n in range(1, 29)
    ]
    return table(("text", "stars", "shop", "till", "date"), *lines)


def test_the_form_keeps_last_month_s_choices_but_not_a_period_that_it_suggested(page, client):
    path = f"/datasets/{upload(client, month_of_stars(1))}"
    polarity = page.get_by_label("Group the labels as")

    def measure_and_add(month):
        press(page, "Measure the shares")
        expect(page.locator("h1")).to_contain_text("have the label")
        ok(client.post(f"{path}/rows", files={"file": ("next.csv", month_of_stars(month))}))
        page.goto(f"/ui{path}/shares")

    page.goto(f"/ui{path}/shares")
    expect(page.get_by_label("Over time")).to_have_value("week")
    expect(polarity).to_be_checked()
    polarity.uncheck()
    page.get_by_label("shop").uncheck()
    page.get_by_label("till").check()
    measure_and_add(2)
    expect(page.locator("[name=by]:checked")).to_have_value("till")
    expect(polarity).not_to_be_checked()
    expect(page.get_by_label("Over time")).to_have_value("month")

    page.get_by_label("Over time").select_option("quarter")
    measure_and_add(3)
    expect(page.get_by_label("Over time")).to_have_value("quarter")


def test_a_few_more_labels_for_many_groups_make_a_batch_that_can_be_drawn(page, client):
    # Only the first shop's share is still uncertain.
    lines = [
        (f"Visit {n} to {shop}", ["negative", "positive"][n % 2] if n >= left else "", shop)
        for shop, left in zip("abcdef", [12, 1, 1, 1, 1, 1], strict=True)
        for n in range(40)
    ]
    id = upload(client, table(("text", "label", "shop"), *lines))
    asked = {"dataset_id": id, "by": "shop", "system": "linear"}
    job = ok(client.post("/shares", json=asked))["id"]
    page.goto(f"/ui/shares/{job}")
    offer = page.locator("#more-labels form:has([name=by][value=shop]) button").first
    expect(offer).to_have_text("Label 12 more")
    needed = ok(client.get(f"/shares/{job}/estimates"))["labels_needed"]
    assert next(x["size"] for x in needed if x["by"]) < 12
    offer.click()
    expect(page.locator("progress")).to_have_attribute("max", "12")


def test_a_printed_table_breaks_no_word(open_page, service, client):
    page = open_page(service, viewport={"width": 680, "height": 900})
    topics = {
        "refrigeration": ["cold", "frozen", "delivery", "driver", "late"],
        "price": ["price*"],
    }
    asked = {"dataset_id": upload(client, labelled_at_random="true"), "system": "linear"}
    page.goto(f"/ui/shares/{ok(client.post('/shares', json=asked | {'topics': topics}))['id']}")
    cell = page.locator("#topics table").first.get_by_text("refrigeration")
    expect(cell).to_be_visible()
    page.emulate_media(media="print")
    count_lines = """cell => {
        const range = new Range();
        range.selectNodeContents(cell);
        return new Set([...range.getClientRects()].map((x) => x.top)).size;
    }"""
    assert cell.evaluate(count_lines) == 1
