"""Several targets in one text, on the pages."""

import json

from playwright.sync_api import expect

from tests.support import calls
from tests.support.browsing import choose, press, stored, table, unfold
from tests.support.targets import MIXED, WORDS, labelled_rows


def test_a_model_labels_each_target_of_a_sentence_and_of_the_right_column(page, client):
    dataset = calls.upload(client, labelled_rows(), each_target=WORDS)
    model = calls.model(client, dataset_id=dataset["id"], system="linear")
    page.goto(f"/ui/models/{model['id']}")
    page.get_by_label("Your sentence").fill(MIXED)
    press(page, "Label it")
    expect(page.locator("#prediction .answer")).to_have_text(["positive", "negative"])

    rows = [("Thanks for your kind words", MIXED), ("We are sorry to hear it", "Closed on Monday")]
    choose(page, table(("text", "guest"), *rows), field="#scoring-file")
    expect(page.locator("#first-texts")).to_contain_text("Thanks for your kind words")
    page.get_by_label("Text column").select_option("guest")
    expect(page.locator("#first-texts")).to_contain_text("(about staff)")
    press(page, "Label the file")
    scoring = stored(page, client, "scorings")
    assert (scoring["read_as"]["text_column"], scoring["row_count"]) == ("guest", 3)
    expect(page.locator("main")).to_contain_text("1 text mentioned no target")


def test_a_file_with_stars_becomes_a_row_for_each_target(page, client):
    page.goto("/")
    choose(page, table(("text", "stars"), (MIXED, 3), ("Closed on Monday", 1), ("Good soup", 5)))
    unfold(page, "A text may be about several things")
    page.get_by_label("A row for each of these targets").fill("food: pizza*, soup\nstaff: waiter")
    page.keyboard.press("Tab")
    expect(page.locator(".refusal")).to_contain_text("about whole texts")
    page.get_by_label("Label column").select_option("none")
    press(page, "Use these labels")
    expect(page.locator("#read")).to_contain_text("3 rows")
    expect(page.locator("#audit")).to_contain_text("mentions no target")
    press(page, "Continue to label a sample")
    page.wait_for_url("**/labelling")
    dataset = calls.ok(client.get(f"/datasets/{page.url.split('/')[-2]}"))
    assert (list(dataset["each_target"]), dataset["columns"]) == (["food", "staff"], ["stars"])


def test_watson_s_replies_are_unfolded_as_the_page_advises(page):
    found = [
        {"text": "Acme", "score": 0.5, "label": "positive"},
        {"text": "Zenith", "score": -0.5, "label": "negative"},
    ]
    reply = {
        "usage": {"text_units": 1},
        "analyzed_text": "Acme beats Zenith",
        "sentiment": {"targets": found},
    }
    page.goto("/")
    choose(page, json.dumps([reply, reply]).encode(), "replies.json")
    page.get_by_label("A row for each item of").fill("sentiment.targets")
    page.keyboard.press("Enter")
    expect(page.locator("#read")).to_contain_text("4 rows")


def test_the_labelling_screen_marks_the_mention(page, client):
    rows = [{"text": "😀😀 <b>Pizzas</b> and soup, but no waiter"}]
    dataset = calls.upload(client, rows, each_target={"food": WORDS["food"]}, labels="bad,good")
    batch = calls.ok(client.post(f"/datasets/{dataset['id']}/batches", json={"size": 1}))
    page.goto(f"/ui/batches/{batch['id']}/label?labeller=a")
    expect(page.locator("#text mark")).to_have_text(["Pizzas", "soup"])
    expect(page.locator("#text")).to_have_text(rows[0]["text"])
    expect(page.locator("#target b")).to_have_text("food")
