"""The labelling pages in a real browser."""

import csv
import io
import re

import pytest
from playwright.sync_api import expect

from sentikappa_service.web.label_keys import label_keys
from tests.support.calls import experiment, ok, upload
from tests.support.labelling import (
    SCALE,
    as_csv,
    comments,
    draw,
    give,
    indices,
    new_dataset,
    rows,
    truth,
    tweets_without_labels,
)
from tests.support.shared import needs_corpora

PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}


def open_screen(page, batch, labeller="a"):
    page.goto(f"/ui{batch}/label?labeller={labeller}")
    expect(page.locator("#row")).to_be_visible()


def shown(page):
    """The index of the comment on the screen."""
    expect(page.locator("#row")).to_be_visible()
    return int(page.locator("#text").inner_text().split()[1])


def press(page, label):
    page.keyboard.press(str(SCALE.index(label) + 1))


def saved(page):
    expect(page.locator("#saving")).to_have_text("Saved")


def labels(client, path):
    return {row["index"]: row["labels"] for row in rows(client, path)}


def test_keys_label_skip_and_undo(page, client):
    path = new_dataset(client, 30)
    page.goto(f"/ui{path}/labelling")
    page.get_by_label("How many texts").fill("many")
    page.get_by_role("button", name="Draw a batch").click()
    expect(page.get_by_role("alert").first).to_contain_text("How many texts")
    page.get_by_label("How many texts").fill("4")
    page.get_by_role("button", name="Draw a batch").click()
    page.get_by_label("Your name").fill("a")
    order = indices(client, page.url.partition("/ui")[2])
    page.keyboard.press("Enter")

    for index, key in zip([0, 1, 2, 1, 2, 3, 1], "1suS23s", strict=True):
        assert shown(page) == order[index]
        page.keyboard.press(key)
    expect(page.get_by_role("heading", name="No texts are left")).to_be_visible()
    page.keyboard.press("u")
    expect(page.get_by_text("Skipped earlier")).to_be_visible()
    page.keyboard.press("3")
    page.keyboard.press("Backspace")
    page.keyboard.press("1")
    page.get_by_role("link", name="Finish").click()
    expect(page.locator("#progress")).to_contain_text("4 of 4 labelled")
    expected = ["negative", "negative", "neutral", "positive"]
    assert labels(client, path) == {n: {"a": x} for n, x in zip(order, expected, strict=True)}


def test_two_people_get_different_texts_and_one_is_on_a_phone(open_page, service, client):
    path = new_dataset(client, 100)
    batch = draw(client, path, size=40)
    desk, phone = open_page(service), open_page(service, **PHONE)
    open_screen(desk, batch, "a")
    open_screen(phone, batch, "b")
    for _ in range(8):
        press(desk, truth(shown(desk)))
        phone.get_by_role("button", name=truth(shown(phone))).tap()
        phone.wait_for_timeout(250)  # Any quicker, and two taps are one double tap.
    saved(desk)
    saved(phone)
    found = labels(client, path)
    assert len(found) == 16 and all([*x.values()] == [truth(n)] for n, x in found.items())


def test_a_long_text_stays_text_and_the_buttons_stay_on_a_phones_screen(open_page, service, client):
    text = "<img src=x onerror=alert(1)> " + "W" * 300 + " word" * 2000
    dataset = upload(client, [{"text": text, "target": "<b>bus</b>"}], labels=list("01234"))
    page, path = open_page(service, **PHONE), f"/datasets/{dataset['id']}"
    open_screen(page, draw(client, path, size=1))
    assert page.locator("#text").text_content() == text
    expect(page.locator("#target")).to_have_text("About <b>bus</b>")
    for button in page.get_by_role("button").all():
        expect(button).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.keyboard.press("0")
    saved(page)
    assert labels(client, path) == {0: {"a": "0"}}


def test_texts_follow_without_waiting_and_answers_outlast_a_reload(page, client):
    path = new_dataset(client, 30)
    batch = draw(client, path, size=10)
    order = indices(client, batch)
    open_screen(page, batch)
    page.route("**/step", lambda route: route.fulfill(body="A proxy's page, and no answer"))
    for index in order[:3]:
        assert shown(page) == index
        press(page, truth(index))
    expect(page.get_by_role("alert")).to_contain_text("will be sent again")
    banner, text = (page.locator(part).bounding_box() for part in ("#offline", "#text"))
    assert banner["y"] + banner["height"] <= text["y"]
    assert labels(client, path) == {}

    page.on("dialog", lambda dialog: dialog.accept())
    page.reload()
    page.unroute("**/step")
    expect(page.locator("#count")).to_have_text("3 of 10")
    assert shown(page) == order[3]
    assert labels(client, path) == {n: {"a": truth(n)} for n in order[:3]}


def test_a_batch_goes_out_as_a_sheet_and_comes_back(page, client):
    path = new_dataset(client, 30)
    page.goto(f"/ui{draw(client, path, size=6)}")
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    content = download.value.path().read_bytes()
    assert content.startswith(b"\xef\xbb\xbf")
    header, *lines = csv.reader(io.StringIO(content.decode("utf-8-sig")))
    filled = as_csv([header, *([*line[:-1], truth(int(line[0]))] for line in lines)]).encode()
    file = {"name": "done.csv", "mimeType": "text/csv", "buffer": filled}
    page.get_by_role("link", name="Send the filled sheet").click()
    page.locator("#upload-file").set_input_files(file)
    expect(page.locator("#upload-refusal")).to_contain_text("Who gave these labels")
    page.get_by_label("Who gave these labels").fill("a")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Save these labels").click()
    expect(page.locator("#done")).to_contain_text("Saved 6 labels")
    page.get_by_role("link", name="Back to the batch").click()
    expect(page.locator("#progress")).to_contain_text("6 of 6 labelled")


def test_a_review_corrects_a_wrong_label_without_showing_it(page, client):
    path = new_dataset(client, 90, lambda n: True)
    give(client, path, "file", {30: truth(32)})
    experiment(client, ok(client.get(path)), systems=["linear"], repeats=30)
    page.goto(f"/ui{path}/labelling")
    with page.expect_response("**/step") as step:
        page.get_by_role("button", name="Start a review").click()
    assert not re.search("|".join(SCALE), step.value.text())
    for _ in range(2):
        press(page, truth(shown(page)))
    saved(page)
    assert ok(client.get(path))["reviewed"] == {"row_count": 2, "changed": 1}
    page.get_by_role("link", name="Finish").click()
    expect(page.locator("#outcome")).to_contain_text("changed 1 of the 2 labels")
    expect(page.get_by_role("row", name="Bus 30")).to_contain_text("file: positive")


@pytest.mark.parametrize(
    ("scale", "keys"),
    [
        (["bad", "good"], "12"),
        (["-1", "0", "1"], "-01"),
        (["-2", "-1", "0", "1", "2"], "ab012"),
        ([str(number) for number in range(11)], "0123456789a"),
        (["0 - poor", "1 - good"], "01"),
        (["0.5", "1", "1.5"], "a1b"),
    ],
)
def test_a_digit_is_never_the_key_of_another_number(scale, keys):
    assert "".join(label_keys(scale)) == keys


def test_the_last_answer_shows_and_any_can_be_changed_after_a_reload(page, client):
    dataset = upload(client, comments(6), labels=[-1, 0, 1])
    path = f"/datasets/{dataset['id']}"
    batch = draw(client, path, size=6)
    order = indices(client, batch)
    open_screen(page, batch)
    for key in "1-0":
        page.keyboard.press(key)
    saved(page)
    page.reload()
    expect(page.locator("#last")).to_contain_text(f"Last answer: 0 Bus {order[2]} ")
    page.keyboard.press("u")
    assert shown(page) == order[2]
    page.keyboard.press("-")

    page.get_by_role("button", name="Your answers").click()
    page.get_by_role("button", name=f"1 Bus {order[0]} ").click()
    expect(page.get_by_text("You labelled it 1")).to_be_visible()
    page.keyboard.press("0")
    assert shown(page) == order[3]
    saved(page)
    wanted = dict(zip(order, ["0", "-1", "-1"], strict=False))
    assert labels(client, path) == {index: {"a": label} for index, label in wanted.items()}
    page.keyboard.press("u")
    saved(page)
    assert labels(client, path)[order[0]] == {"a": "1"}


def test_after_a_click_space_scrolls_the_next_text_and_labels_nothing(page, client):
    long_texts = [{"text": f"Bus {n}" + " word" * 3000} for n in range(3)]
    path = f"/datasets/{upload(client, long_texts, labels=SCALE)['id']}"
    open_screen(page, draw(client, path, size=3))
    page.get_by_role("button", name="neutral").click()
    saved(page)
    page.keyboard.press("Space")
    expect(page.locator("#row")).not_to_have_js_property("scrollTop", 0)
    expect(page.locator("#count")).to_have_text("1 of 3")
    assert len(labels(client, path)) == 1


def test_no_button_closes_an_open_batch_without_asking(page, client):
    path = new_dataset(client, 1200)
    batch = draw(client, path, size=20, labellers=["a", "b"], overlap=0)
    passed_over, *later = indices(client, batch, labeller="b")[:4]
    give(client, path, "b", {index: truth(index) for index in later})
    page.goto(f"/ui{path}/shares")
    page.get_by_role("button", name="Draw a sample").click()
    page.get_by_role("link", name="Go on with that batch").click()
    expect(page.locator("#counted")).to_contain_text("has 0 of these 3 labels")
    expect(page.locator("#counted")).to_contain_text("waiting for b.")
    assert ok(client.get(batch))["status"] == "open"
    assert indices(client, batch, labeller="b")[0] == passed_over

    page.goto(f"/ui{path}/labelling")
    page.get_by_label("How many texts").fill("1,000")
    page.get_by_role("button", name="Draw a batch").click()
    page.get_by_role("button", name="Close it, and draw a new one").click()
    expect(page.get_by_role("heading", name="A batch of 1,000 rows")).to_be_visible()
    assert ok(client.get(batch))["status"] == "closed"


def test_a_batch_by_timestamp_leads_to_a_period_and_old_batches_can_be_reached(page, client):
    dated = comments(60)
    for n, row in enumerate(dated):
        row["fields"] = {"sent": f"0{1 + n % 3}/0{1 + n % 2}/2024 10:{n:02}"}
    path = f"/datasets/{upload(client, dated, labels=SCALE)['id']}"
    page.goto(f"/ui{path}/labelling")
    page.get_by_label("Sample equally from each").select_option("sent")
    page.get_by_role("button", name="Draw a batch").click()
    expect(page.get_by_role("alert")).to_contain_text("choose a “Sample equally over time”")
    page.get_by_label("Sample equally from each").select_option("")
    page.get_by_label("Sample equally over time").select_option("month")
    page.get_by_role("button", name="Draw a batch").click()
    page.get_by_label("Order of the dates").select_option("dmy")
    page.get_by_role("button", name="Draw a batch").click()
    expect(page.locator("#progress")).to_contain_text("from each month of “sent”")

    for _ in range(20):
        draw(client, path, size=2)
    page.goto(f"/ui{path}/labelling")
    page.get_by_role("link", name="Next").click()
    expect(page.get_by_role("link", name="A batch of 60 rows")).to_be_visible()


def test_a_second_opinion_ends_with_its_result_and_disputes_show_who_said_what(page, client):
    path = new_dataset(client, 30, lambda n: True)
    page.goto(f"/ui{path}/labelling#second-opinion")
    page.get_by_label("Texts for a second opinion").fill("5")
    page.get_by_label("Who will give it").fill("second")
    page.get_by_role("button", name="Ask for a second opinion").click()
    page.get_by_role("link", name="Label as second").click()
    disputed = shown(page)
    press(page, truth(disputed + 1))
    for _ in range(4):
        press(page, truth(shown(page)))
    page.get_by_role("link", name="Finish").click()
    expect(page.locator("#outcome")).to_contain_text("same on 80 of 100 rows (likely")

    page.get_by_role("link", name="settle the disputes").click()
    page.get_by_role("button", name="Settle the disputes").click()
    press(page, truth(shown(page)))
    page.get_by_role("link", name="Finish").click()
    said = f"file: {truth(disputed)}.*second: {truth(disputed + 1)}.*final: {truth(disputed)}"
    expect(page.locator("#outcome")).to_contain_text(re.compile(said))
    page.goto(f"/ui{path}/labelling")
    page.get_by_role("link", name="See who said what").click()
    expect(page.locator("table.rows tbody tr")).to_have_text([re.compile(said)])


def test_search_ignores_spaces_case_and_accents(page, client):
    dataset = upload(client, [("El CAFÉ  frío", "negative"), ("Buen té", "positive")])
    page.goto(f"/ui/datasets/{dataset['id']}/rows")
    for words in (" cafe frio ", "Cafe\u0301"):
        page.get_by_role("searchbox").fill(words)
        page.keyboard.press("Enter")
        expect(page.locator("#found")).to_have_text("1 row found")


@needs_corpora
def test_the_whole_round_on_tweets_whose_labels_are_hidden(page, client):
    content, hidden = tweets_without_labels()
    hidden = dict(hidden)

    def click(role, name):
        page.get_by_role(role, name=name, exact=True).click()

    def label_all(answer=hidden.get):
        while True:
            expect(page.locator("article:visible")).to_be_visible()
            if page.locator("#end").is_visible():
                return click("link", "Finish")
            press(page, answer(page.locator("#text").text_content()))

    def compare():
        page.get_by_role("link", name="Compare systems").first.click()
        page.get_by_role("radio", name="Quick").check()
        click("button", "Compare")
        expect(page.get_by_role("link", name="Read the full report")).to_be_visible()
        results = ok(client.get(page.url.partition("/ui")[2] + "/metrics"))
        click("link", "Tweets.csv")
        click("link", "Label")
        return results

    page.goto("/")
    file = {"name": "Tweets.csv", "mimeType": "text/csv", "buffer": content}
    page.get_by_label("Drop a file here").set_input_files(file)
    page.get_by_label("Label column").select_option("None: I will label them")
    click("button", "Use these labels")
    click("button", "Continue to label a sample")
    page.get_by_label("How many texts").fill("40")
    page.get_by_label("Who will label").fill("careful, hasty")
    page.get_by_label("Texts that all of them label").select_option("Half")
    click("button", "Draw a batch")
    click("link", "Label as careful")
    label_all()
    click("link", "Label as hasty")
    label_all(lambda text: hidden[text] if len(text) % 2 else "positive")
    click("link", "See agreement and disputes")
    expect(page.get_by_role("row", name="careful and hasty")).to_contain_text("20")
    click("button", "Settle the disputes")
    label_all()
    first = compare()
    expect(page.get_by_text("No dispute is left")).to_be_visible()

    page.get_by_label("How many texts", exact=True).fill("12")
    page.get_by_label("Sample equally from each").select_option("airline")
    click("button", "Draw a batch")
    page.get_by_label("Your name").fill("careful")
    click("button", "Start labelling")
    label_all()
    assert (first["row_count"], compare()["row_count"]) == (40, 52)


def test_a_pair_with_few_shared_rows_has_a_range_and_no_kappa(page, client):
    path = new_dataset(client, 20)
    give(client, path, "ann", {n: truth(n) for n in range(3)})
    give(client, path, "bo", {n: truth(n) for n in range(3)})
    page.goto(f"/ui{path}/labelling")
    cells = page.locator("#agreement tbody td")
    expect(cells).to_have_text(["3", "100% (43.9% to 100%)", "–", "–"])
    expect(page.locator("#agreement")).to_contain_text("κ takes 5 rows")
