"""From a dropped file to a dataset: what is stored is what was shown."""

import io

import pytest
from openpyxl import Workbook
from playwright.sync_api import expect

from sentikappa_service.examples import EXAMPLE, example_rows
from tests.support.browsing import choose, drop, press, settle, stored, table, unfold
from tests.support.calls import ok

GO_ON = "Continue to compare systems"


@pytest.fixture
def page(page):
    page.goto("/")
    return page


def shown_labels(page):
    return page.locator("#scale .label b")


def labelled(labels, count=24):
    rows = ((f"this is comment {n}", labels[n % len(labels)]) for n in range(count))
    return table(("text", "label"), *rows)


def store(page, client):
    settle(page)
    press(page, GO_ON)
    return stored(page, client, "datasets")


def test_a_mended_file_can_be_dropped_again_and_is_stored_as_previewed(page, client, tmp_path):
    file = tmp_path / "mine.csv"
    file.touch()
    drop(page, file)
    expect(page.locator(".refusal")).to_contain_text("empty")
    file.write_bytes(labelled(["bad", "good"], 120))
    drop(page, file)
    expect(page.locator("#read")).to_contain_text("120 rows")
    expect(page.locator(".refusal")).to_have_count(0)
    file.write_bytes(labelled(["bad", "good"], 300))
    assert store(page, client)["row_count"] == 120


def test_a_change_that_was_not_previewed_is_shown_before_it_is_stored(page, client):
    choose(page, labelled(["bad", "good"]))
    unfold(page, "Keep only some rows")
    page.get_by_label("Keep only the first rows").evaluate("field => field.value = '10'")
    press(page, GO_ON)
    expect(page.locator("#changed")).to_be_visible()
    expect(page.locator("#read")).to_contain_text("10 rows")
    assert store(page, client)["row_count"] == 10


def test_the_order_shown_is_stored_whatever_the_commas_and_the_pace(page, client):
    labels = ["so, so", "Awful", "junk", "spam", "wow, yes"]
    choose(page, labelled(labels, 50))
    expect(page.locator("#scale .refusal")).to_contain_text("with the arrows")
    expect(page.get_by_role("button", name="Continue")).to_be_disabled()
    start = shown_labels(page).all_inner_texts()

    # No answer arrives until every click has been made.
    page.evaluate(
        """() => {
            const send = fetch, released = new Promise((resolve) => (window.release = resolve));
            window.fetch = (...request) => released.then(() => send(...request));
        }"""
    )
    for label, way in (("wow, yes", "down"), ("Awful", "up")):
        for _ in start:
            page.get_by_label(f"Move {label} {way}", exact=False).click()
    page.get_by_label("Leave out junk").check()
    page.get_by_label("Leave out spam").check()
    page.get_by_label("Leave out junk").uncheck()
    page.evaluate("release()")
    expect(page.locator("#read")).to_contain_text("40 rows")

    shown = [x for x in shown_labels(page).all_inner_texts() if x.lower() != "spam"]
    assert (shown[0].lower(), shown[-1], len(shown)) == ("awful", "wow, yes", 4)
    assert store(page, client)["labels"] == shown


def test_labels_are_renamed_and_merged(page, client):
    choose(page, labelled([1, 2, 3, 4, 5], 25))
    for label, name in (("1", "poor"), ("2", "poor"), ("3", "so, so"), ("4", "top"), ("5", "top")):
        page.get_by_label(f"Rename {label}").fill(name)
    page.keyboard.press("Enter")
    expect(page.locator("#stored-labels")).to_contain_text("poor · so, so · top")
    assert store(page, client)["label_counts"] == {"poor": 10, "so, so": 5, "top": 10}


def test_rows_are_filtered_and_columns_dropped_from_lists(page, client):
    rows = [
        (f"trip {n} was fine", ("bad", "good")[n % 2], "ABC"[n % 3], f"u{n % 5}") for n in range(30)
    ]
    choose(page, table(("text", "label", "line", "author"), *rows))
    unfold(page, "Keep only some rows")
    page.get_by_label("Keep only rows where").select_option("line")
    page.get_by_label("The value").select_option("A")
    expect(page.locator("#read")).to_contain_text("10 rows")
    page.get_by_label("The value").select_option("C")
    page.locator("#kept-columns").get_by_label("author").uncheck()
    dataset = store(page, client)
    assert (dataset["read_as"]["where"], dataset["columns"]) == ("line=C", ["line"])


def test_refusals_are_corrected_by_keyboard(page, client):
    grades = {"negative": "joy", "neutral": "anger", "positive": "fear"}
    rows = [
        (x["text"], f"Thanks for message {n}", grades[x["label"]])
        for n, x in enumerate(example_rows())
    ]
    choose(page, table(("said", "answered", "grade"), *rows))
    column = page.get_by_label("Text column")
    expect(column).to_be_focused()
    expect(page.locator("#upload-text_column-field .refusal")).to_contain_text("Choose one.")
    page.keyboard.press("ArrowDown")
    expect(page.locator("#scale .refusal")).to_contain_text("order")
    expect(column).to_be_focused()
    page.get_by_label("These labels have no order").press("Space")
    expect(page.get_by_role("heading", name="Is this right?")).to_be_visible()
    page.get_by_text("Name, language and target").press("Enter")
    page.get_by_label("Name", exact=True).fill("Feelings")
    page.get_by_role("button", name=GO_ON).press("Enter")
    dataset = stored(page, client, "datasets")
    assert (dataset["name"], dataset["ordered"]) == ("Feelings", False)
    assert dataset["read_as"]["text_column"] == "said"
    expect(page.locator("#systems")).not_to_contain_text("VADER")


def test_another_file_starts_afresh(page):
    choose(page, EXAMPLE.read_bytes())
    page.get_by_label("Move positive up").click()
    page.get_by_label("Rename neutral").fill("meh")
    expect(shown_labels(page)).to_have_text(["negative", "positive", "neutral"])
    choose(page, labelled(["positive", "neutral", "negative"]))
    expect(page.locator("#read")).to_contain_text("24 rows")
    expect(shown_labels(page)).to_have_text(["negative", "neutral", "positive"])
    expect(page.get_by_label("Rename neutral")).to_have_value("")


def test_a_workbook_asks_for_its_sheet_and_is_named_after_it(page, client):
    book, saved = Workbook(), io.BytesIO()
    for name, labels in (("Stars", (1, 2)), ("Words", ("bad", "good"))):
        sheet = book.create_sheet(name)
        for row in [("text", "label"), *zip(("not for me", "just right"), labels, strict=True)]:
            sheet.append(row)
    book.save(saved)
    choose(page, saved.getvalue(), "mine.xlsx")
    expect(page.get_by_label("Sheet")).to_be_focused()
    page.get_by_label("Sheet").select_option("Words")
    expect(shown_labels(page)).to_have_text(["bad", "good"])
    expect(page.get_by_label("Sheet")).to_be_focused()
    page.get_by_label("Sheet").select_option("Stars")
    expect(shown_labels(page)).to_have_text(["1", "2"])
    assert store(page, client)["name"] == "mine.xlsx (Stars)"


@pytest.mark.parametrize(
    "files",
    [
        {"a.txt": "negative\npositive\n", "b.txt": "not for me\njust right\n"},
        {"negative.txt": "not for me\n", "positive.txt": "just right\n"},
    ],
    ids=["texts beside labels", "a file for each label"],
)
def test_files_dropped_together_are_paired(page, client, tmp_path, files):
    for name, lines in files.items():
        (tmp_path / name).write_text(lines)
    drop(page, *(tmp_path / name for name in files))
    expect(shown_labels(page)).to_have_text(["negative", "positive"])
    rows = ok(client.get(f"/datasets/{store(page, client)['id']}/rows"))["items"]
    assert {x["text"]: x["label"] for x in rows} == {
        "not for me": "negative",
        "just right": "positive",
    }


def test_a_file_without_labels_gets_a_scale_and_leads_to_labelling(page, client):
    choose(
        page, table(["text", "line"], *([f"this is comment {n}", "AB"[n % 2]] for n in range(12)))
    )
    page.get_by_label("Label column").select_option("None: I will label them")
    page.get_by_label("Remove neutral").click()
    page.get_by_label("Add a label").fill("delighted")
    page.keyboard.press("Enter")
    expect(shown_labels(page)).to_have_text(["negative", "positive", "delighted"])
    press(page, "Use these labels")
    press(page, "Continue to label a sample")
    page.wait_for_url("**/labelling")
    dataset = ok(client.get(f"/datasets/{page.url.split('/')[-2]}"))
    assert (dataset["labels"], dataset["unlabelled_count"]) == (
        ["negative", "positive", "delighted"],
        12,
    )


def test_labellers_columns_are_ticked_and_the_audit_shows_examples(page, client):
    pairs = [("bad", "bad"), ("good", "good"), ("bad", "good")]
    rows = [(f"this is comment {min(n, 20)}", *pairs[n % 3]) for n in range(24)]
    choose(page, table(("text", "first", "second"), *rows))
    unfold(page, "Several people")
    for name in ("first", "second"):
        page.locator("#label-columns").get_by_label(name).check()
    page.locator("#finding-duplicates").get_by_text("Show examples").click()
    expect(page.locator("#finding-duplicates bdi").first).to_have_text("this is comment 20")
    assert store(page, client)["labellers"] == ["first", "second"]


def test_a_ticket_export_is_offered_for_labelling_before_its_priority(page, client):
    rows = ((n + 500, f"printer {n} is broken", n % 3 + 1, f"agent {n}") for n in range(30))
    choose(page, table(("ticket_id", "description", "priority", "owner"), *rows))
    expect(page.locator("#reading-title")).to_have_text("This file seems to have no labels")
    expect(shown_labels(page)).to_have_text(["negative", "neutral", "positive"])
    press(page, "Use these labels")
    press(page, "Continue to label a sample")
    page.wait_for_url("**/labelling")
    dataset = ok(client.get(f"/datasets/{page.url.split('/')[-2]}"))
    assert (dataset["unlabelled_count"], dataset["columns"]) == (30, ["priority", "owner"])


def test_a_column_that_stops_being_the_labels_is_kept_while_another_is_dropped(page, client):
    lines = [(f"this is comment {n}", ["bad", "good"][n % 2], f"p{n}@x.org") for n in range(24)]
    choose(page, table(("text", "sentiment", "email"), *lines))
    unfold(page, "Keep only some rows")
    page.locator("#kept-columns").get_by_label("email").uncheck()
    settle(page)
    page.get_by_label("Label column").select_option("none")
    expect(page.locator(".refusal")).to_contain_text("no labels")
    expect(page.locator(".refusal")).not_to_contain_text("not named like labels")
    press(page, "Use these labels")
    expect(page.locator("#kept-columns").get_by_label("sentiment")).to_be_checked()
    press(page, "Continue to label a sample")
    page.wait_for_url("**/labelling")
    assert ok(client.get(f"/datasets/{page.url.split('/')[-2]}"))["columns"] == ["sentiment"]
