"""Several targets in one text, on the pages."""

from playwright.sync_api import expect

from tests.support import calls
from tests.support.browsing import choose, press, stored, table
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
